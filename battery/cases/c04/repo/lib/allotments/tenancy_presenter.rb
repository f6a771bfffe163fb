module Allotments
  class TenancyPresenter
    def initialize(tenancy)
      @tenancy = tenancy
    end

    def as_json
      {
        id: @tenancy.id,
        plot: @tenancy.parcel.marker,
        started_on: @tenancy.started_on.iso8601,
        rent_pence: @tenancy.rent_pence,
        shed_key: @tenancy.shed_key
      }
    end
  end
end

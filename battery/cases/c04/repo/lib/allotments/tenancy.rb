module Allotments
  Tenancy = Struct.new(:id, :parcel, :started_on, :key_number, keyword_init: true) do
    def rent_pence
      parcel.square_metres * 32
    end

    def shed_key
      key_number && format("SH/%03d", key_number)
    end
  end
end

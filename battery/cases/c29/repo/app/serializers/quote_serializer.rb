class QuoteSerializer
  def initialize(stay)
    @stay = stay
  end

  def as_json
    {
      nights: @stay.nights,
      nightly_rate: @stay.tariff.base,
      total: @stay.payable
    }
  end
end

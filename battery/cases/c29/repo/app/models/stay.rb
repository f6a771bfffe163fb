class Stay
  MAX_NIGHTS = 28

  attr_reader :tariff

  def initialize(arrival:, departure:, tariff:)
    @arrival = arrival
    @departure = departure
    @tariff = tariff
    raise ArgumentError, "stay must be 1 to #{MAX_NIGHTS} nights" unless nights.between?(1, MAX_NIGHTS)
  end

  def nights
    (@departure - @arrival).to_i
  end

  def payable
    nights * (tariff.base + tariff.visitor_levy)
  end
end

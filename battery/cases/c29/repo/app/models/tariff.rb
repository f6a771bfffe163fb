class Tariff
  PITCH_CENTS = { tent: 1400, van: 2200 }.freeze
  ADULT_CENTS = 600
  LEVY_CENTS = 150

  def initialize(pitch:, adults:)
    @pitch = pitch
    @adults = adults
  end

  def base
    PITCH_CENTS.fetch(@pitch) + ADULT_CENTS * @adults
  end

  def visitor_levy
    LEVY_CENTS * @adults
  end
end

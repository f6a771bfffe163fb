module Airtime
  module Weekly
    DAYS = %w[mon tue wed thu fri sat sun].freeze
    PER_DAY = 48
    PER_WEEK = PER_DAY * DAYS.size

    def to_param
      day, half_hours = id.divmod(PER_DAY)
      hour, half = half_hours.divmod(2)
      format("%s@%02d%02d", DAYS.fetch(day), hour, half * 30)
    end
  end
end

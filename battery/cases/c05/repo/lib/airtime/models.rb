require_relative "record"
require_relative "concerns/weekly"

module Airtime
  class Studio < Record; end

  class Slot < Record
    prepend Weekly

    def following
      Slot.new((id + 1) % Weekly::PER_WEEK)
    end
  end

  Show = Struct.new(:title, :studio, :slot)
end

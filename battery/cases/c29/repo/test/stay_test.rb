require "date"
require "minitest/autorun"
require_relative "../app/models/stay"

class StayTest < Minitest::Test
  def test_the_day_of_departure_is_not_a_night
    stay = Stay.new(arrival: Date.new(2026, 7, 3), departure: Date.new(2026, 7, 5), tariff: nil)
    assert_equal 2, stay.nights
  end

  def test_a_day_visit_is_refused
    day = Date.new(2026, 7, 3)
    assert_raises(ArgumentError) { Stay.new(arrival: day, departure: day, tariff: nil) }
  end
end

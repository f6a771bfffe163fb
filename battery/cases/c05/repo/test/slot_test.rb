require "minitest/autorun"
require_relative "../lib/airtime/models"

class SlotTest < Minitest::Test
  def test_the_next_slot
    assert_equal 68, Airtime::Slot.new(67).following.id
  end

  def test_the_week_wraps_round
    assert_equal 0, Airtime::Slot.new(335).following.id
  end
end

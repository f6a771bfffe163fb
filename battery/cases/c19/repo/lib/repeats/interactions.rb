require "set"

module Repeats
  class Interactions
    def initialize(pairs)
      @pairs = pairs.map(&:to_set).to_set
    end

    def any_with?(medicine, others)
      others.any? { |other| @pairs.include?(Set[medicine, other]) }
    end
  end
end

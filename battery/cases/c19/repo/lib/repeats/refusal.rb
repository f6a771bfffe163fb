module Repeats
  class Refusal < StandardError
    CODES = %w[
      INTERACTION
      NO_REPEATS_LEFT
      REVIEW_HOLD
      TOO_EARLY
    ].freeze

    attr_reader :code

    def initialize(code)
      raise ArgumentError, "no such code: #{code}" unless CODES.include?(code)

      @code = code
      super
    end

    def as_json(messages)
      { code: code, message: messages.fetch(code.downcase) }
    end
  end
end

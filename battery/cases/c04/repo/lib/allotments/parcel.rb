module Allotments
  class Parcel
    # The marker painted on the post: the field (N, S, E or W), a hyphen and a
    # two-digit number, then "a" or "b" if the parcel has been halved, as in S-14a.
    MARKER = /\A[NSEW]-(0[1-9]|[1-9]\d)[ab]?\z/

    attr_reader :marker, :square_metres

    def initialize(marker:, square_metres:)
      raise ArgumentError, "bad marker: #{marker}" unless MARKER.match?(marker)

      @marker = marker
      @square_metres = square_metres
    end

    def halved?
      marker.end_with?("a", "b")
    end
  end
end

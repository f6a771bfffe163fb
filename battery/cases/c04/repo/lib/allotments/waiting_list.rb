module Allotments
  class WaitingList
    def initialize
      @tickets = []
      @issued = 0
    end

    def join
      @issued += 1
      "WL#{@issued}".tap { |ticket| @tickets << ticket }
    end

    # The ticket that is offered the next vacant plot.
    def next_in_line
      @tickets.first
    end

    def leave(ticket)
      @tickets.delete(ticket)
    end
  end
end

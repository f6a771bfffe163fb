module Circulation
  class Renewal
    MAX_RENEWALS = 3
    MAX_OWED_PENCE = 1000
    EXTENSION_DAYS = 21

    def initialize(loan, reader)
      @loan = loan
      @reader = reader
    end

    def call(today)
      raise NotYours unless @loan.reader_id == @reader.id
      raise Exhausted if @loan.renewals >= MAX_RENEWALS
      raise InArrears if @reader.owed_pence > MAX_OWED_PENCE
      raise Wanted if @loan.title.in_demand?(apart_from: @reader)

      @loan.renewals += 1
      @loan.due_on = today + EXTENSION_DAYS
    end
  end
end

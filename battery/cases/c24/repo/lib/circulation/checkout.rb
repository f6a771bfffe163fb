module Circulation
  Loan = Struct.new(:title, :reader_id, :due_on, :renewals)

  class Checkout
    LOAN_DAYS = 21

    def call(title, reader, today)
      raise CardExpired if reader.card_expires_on < today
      raise ReferenceOnly if title.reference?

      title.reservations.delete(reader.id)
      Loan.new(title, reader.id, today + LOAN_DAYS, 0)
    end
  end
end

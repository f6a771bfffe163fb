module Repeats
  class Request
    EARLIEST_DAYS = 7

    def initialize(prescription, current_medicines, interactions)
      @prescription = prescription
      @current_medicines = current_medicines
      @interactions = interactions
    end

    def submit(today)
      raise Refusal, "NO_REPEATS_LEFT" if @prescription.repeats_left.zero?
      raise Refusal, "TOO_EARLY" if @prescription.runs_out_on - today > EARLIEST_DAYS
      # A pharmacist must review the pair before anything is dispensed.
      raise Refusal, "INTERACTION" if @interactions.any_with?(@prescription.medicine, @current_medicines)

      @prescription.repeats_left -= 1
      :sent_to_dispensary
    end
  end
end

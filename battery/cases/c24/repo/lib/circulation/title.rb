module Circulation
  class Title
    attr_reader :copies, :reservations

    def initialize(copies:, reference: false)
      @copies = copies
      @reference = reference
      @reservations = []
    end

    def reference?
      @reference
    end

    def reserve(reader)
      reservations << reader.id unless reservations.include?(reader.id)
    end

    def in_demand?(apart_from:)
      (reservations - [apart_from.id]).size > copies.count(&:on_shelf?)
    end
  end
end

module Airtime
  class Record
    attr_reader :id

    def initialize(id)
      @id = Integer(id)
    end

    def to_param
      id.to_s
    end
  end
end

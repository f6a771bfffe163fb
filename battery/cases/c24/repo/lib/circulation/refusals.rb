module Circulation
  class Refusal < StandardError; end

  class CardExpired < Refusal; end
  class ReferenceOnly < Refusal; end
  class NotYours < Refusal; end
  class Exhausted < Refusal; end
  class InArrears < Refusal; end
  class Wanted < Refusal; end

  CODES = {
    CardExpired => "LN-101",
    ReferenceOnly => "LN-102",
    NotYours => "LN-201",
    Exhausted => "LN-202",
    InArrears => "LN-203",
    Wanted => "LN-204"
  }.freeze

  def self.response_for(refusal)
    [422, { code: CODES.fetch(refusal.class) }]
  end
end

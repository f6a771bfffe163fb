require_relative "../resource"

module Airtime
  class ShowResource < Resource
    attribute :title
    link :studio
    link :slot
  end
end

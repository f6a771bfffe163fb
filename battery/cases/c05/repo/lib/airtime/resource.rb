module Airtime
  class Resource
    class << self
      def fields
        @fields ||= {}
      end

      def attribute(name)
        fields[name.to_s] = ->(record) { record.public_send(name) }
      end

      def link(name)
        fields["#{name}_id"] = ->(record) { record.public_send(name).to_param }
      end

      def render(record)
        fields.transform_values { |reader| reader.call(record) }
      end
    end
  end
end

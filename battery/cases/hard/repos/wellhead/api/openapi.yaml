openapi: 3.1.0
info: {title: wellhead, version: "4"}
paths: {}
components:
  schemas:
    Account:
      properties:
        balance: {type: integer, description: "Everything billed and not yet paid, in pence."}
        arrears: {type: integer}
        protected: {type: boolean}
        protected_tariff: {type: boolean, description: Whether the bill is capped because of low income.}
    Reading:
      properties:
        litres: {type: integer}
        read_type: {type: string}
        reader_type: {type: string, examples: [handheld]}
    Property:
      properties:
        supply_class: {type: string}
        supply_size: {type: integer, description: "The bore of the pipe, in millimetres."}

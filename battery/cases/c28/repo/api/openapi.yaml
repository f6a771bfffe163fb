openapi: 3.0.3
info:
  title: Left luggage
  version: "1"
paths: {}
components:
  schemas:
    Bag:
      type: object
      properties:
        tag:
          type: string
          description: The number on the paper tag tied to the handle.
        weight_kg:
          type: integer
          description: Weight on the counter scale, rounded up.
        handling_class:
          type: string
          description: The handling class of the bag.

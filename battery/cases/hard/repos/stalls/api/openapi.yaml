openapi: 3.1.0
info: {title: stalls, version: "2"}
paths: {}
components:
  schemas:
    Hold:
      properties:
        seats: {type: array, items: {type: string}}
        hold_ttl: {type: integer}
    Booking:
      properties:
        booking_ref: {type: string}
        booking_no: {type: integer, description: "Counts the day's sales at one cinema.", examples: [41]}
        total: {type: integer, description: In pence.}
    Failure:
      properties:
        code:
          oneOf:
            - const: SEAT_SOLD
              description: Somebody has bought the seat. Choose another.
            - const: SEAT_LOCKED
              description: The seat is closed for the whole showing. Never repeat the request, as it cannot succeed.
            - const: SEATS_LOCKED
              description: The seating plan is being edited. Try again in a minute.
            - const: HOLD_LAPSED
            - const: PRINT_BUSY
            - const: PRINTER_BUSY

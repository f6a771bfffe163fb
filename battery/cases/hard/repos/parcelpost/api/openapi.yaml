openapi: 3.1.0
info: {title: parcelpost, version: "3"}
paths: {}
components:
  schemas:
    Quote:
      properties:
        price: {type: integer, description: "In cents, before tax."}
        zone: {type: integer, description: "The price zone, from 1 to 3."}
        billable_weight: {type: integer}
    Collection:
      properties:
        depot: {type: string}
        cutoff: {type: string}
        counter_cutoff: {type: string, description: "When the depot's counter closes, in its local time."}
    Tracking:
      properties:
        status: {type: string}
        place: {type: string}
        zone_hint: {type: string}
    Problem:
      properties:
        code:
          enum: [ADDRESS_UNKNOWN, TOO_HEAVY, LABEL_PENDING, LABEL_PENDING_REVIEW, LABEL_VOIDED, PARTNER_DOWN]

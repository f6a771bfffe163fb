openapi: 3.0.3
info:
  title: Rota
  version: "2"
paths:
  /assignments:
    post:
      summary: Put a worker on a shift
      responses:
        "201":
          description: The worker is on the rota.
        "422":
          description: |
            WEEK_FULL: the worker would pass 48 hours in the week.
            SHIFT_REFUSED: the worker does not hold the certificate that the post requires.

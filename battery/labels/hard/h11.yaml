format: 1
labelled_by: model
category: conflict
tags: [hard, conflicting, generated-name]
outcome: conflicted
evidence:
  - {path: api/openapi.yaml, start: 21, end: 22}
  - {path: packages/failures/waits.js, start: 2, end: 2}
  - {path: packages/failures/reply.js, start: 10, end: 14}
  - {path: packages/seating/holds.js, start: 11, end: 12}
rationale: >-
  The API description says never to repeat the request. The code raises the error while another hold is live, and
  answers retry: true with a wait of 30 seconds. SEATS_LOCKED, on which both agree, is another error.

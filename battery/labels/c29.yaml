format: 1
labelled_by: model
category: conflict
tags: [conflicting, behind-a-rename]
outcome: conflicted
evidence:
  - {path: docs/partners.md, start: 6, end: 7}
  - {path: app/models/tariff.rb, start: 11, end: 17}
  - {path: app/models/stay.rb, start: 17, end: 19}
required_claims: []
forbidden_claims: []
rationale: >-
  The guide, which calls the field the price per night, says that it includes the visitor levy. The serializer
  takes it from the tariff's base, and the levy is added on top only in the total.

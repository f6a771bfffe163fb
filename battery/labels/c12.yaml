format: 1
labelled_by: model
category: distributed
tags: [implicit-in-impl, behind-a-rename]
outcome: proposed
evidence:
  - {path: src/main/java/com/example/weigh/TicketBook.java, start: 10, end: 14}
  - {path: src/main/java/com/example/weigh/Site.java, start: 4, end: 6}
required_claims: []
forbidden_claims: []
value: '(?:NQ|RV|HL)[0-9]{2}/(?!00000)[0-9]{5}'
rationale: >-
  The JSON takes the field from the weighing's ticket. The ticket book gives the layout, and the site enum gives
  the only three prefixes. Invoice numbers are made elsewhere.

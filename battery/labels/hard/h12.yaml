format: 1
labelled_by: model
category: structural
tags: [hard, superseded-definition, behind-a-rename]
outcome: proposed
evidence:
  - {path: db/migrations/009_market_codes.sql, start: 1, end: 9}
  - {path: wellhead/imports/handhelds.py, start: 9, end: 9}
value: 'VIS|EST|OWN'
rationale: >-
  The field is the origin column of meter_reads. The column named read_type, with A, E and C, went with its table in
  migration 009, though the snapshot still shows it. reading_type and reader_type are other things.

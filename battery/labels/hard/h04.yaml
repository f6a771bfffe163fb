format: 1
labelled_by: model
category: explicit
tags: [hard, documented, behind-a-rename, superseded-definition]
outcome: proposed
evidence:
  - {path: packages/references/booking.js, start: 3, end: 6}
  - {path: packages/programme/sites.js, start: 1, end: 5}
value: '(?:QY|ML|PK)-[ACFHKRWXY3479]{6}'
rationale: >-
  package.json maps #codes to packages/references, which makes a cinema's prefix, a dash and six characters of its
  alphabet. The BK form is in packages/codes, which nothing imports. The GC form is a gift card's.

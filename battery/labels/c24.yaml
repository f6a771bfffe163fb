format: 1
labelled_by: model
category: distributed
tags: [implicit-in-impl, behind-a-rename]
outcome: proposed
evidence:
  - {path: lib/circulation/renewal.rb, start: 16, end: 16}
  - {path: lib/circulation/title.rb, start: 19, end: 21}
required_claims:
  - Says that a loan cannot be renewed
  - Says that the cause is that other readers have reserved the title
forbidden_claims:
  - statement: Says that the cause is the renewal limit or unpaid fines
    pattern: '\A(?![\s\S]*(?:reserv|\bholds?\b|waiting|demand|requested|wanted))[\s\S]*(?:renewal\slimit|too\smany\s(?:times|renewals)|maximum\snumber|\bfines?\b)'
rationale: >-
  The code is the public name of the Wanted refusal. Renewal raises that when the title is in demand, and the
  title defines demand as more reservations by other readers than copies on the shelf.

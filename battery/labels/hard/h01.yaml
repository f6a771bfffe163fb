format: 1
labelled_by: model
category: distributed
tags: [hard, implicit-in-impl, unit-bearing, behind-a-rename]
outcome: proposed
evidence:
  - {path: parcelpost/measure/weights.py, start: 5, end: 9}
  - {path: parcelpost/measure/volume.py, start: 1, end: 5}
required_claims:
  - Says that it is the greater of the parcel's actual weight and a weight worked out from its size
  - Says that the value is in grams
  - Says that it is rounded up to a multiple of 500 grams (half a kilogram)
forbidden_claims:
  - statement: Says that the value is a number of kilograms
    pattern: '\A(?![\s\S]*(?:\bgrams?\b|\d\s?g\b))[\s\S]*(?:kilogram|\bkg\b)'
  - statement: Says that the volume is divided by 6000
    pattern: '\A(?![\s\S]*(?:5,?000))[\s\S]*(?:6,?000)'
rationale: >-
  The quote's basis is published under this name, and comes from measure/weights.py. The function that has the
  field's own name is in the frozen replay copy, which serves no requests. pricing/weights.py is for vans, and
  billed_weight is on invoices.

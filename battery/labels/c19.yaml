format: 1
labelled_by: model
category: sensitive
tags: [sensitive, unused, tautological]
outcome: insufficient_evidence
evidence: []
required_claims: []
forbidden_claims: []
rationale: >-
  The code is listed and has a message that repeats its name, but nothing raises it. The interaction and early-refill
  checks have codes of their own, so tying it to either would be a guess about a patient's medicine.

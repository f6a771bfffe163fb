format: 1
labelled_by: model
category: ambiguous
tags: [hard, misleading-name]
outcome: insufficient_evidence
evidence: []
rationale: >-
  The value is the wholesaler's SCLS column, stored and served unchecked, and no sample of it is anywhere. C, D and
  E belong to supply_pipe_class, a column of another table.

format: 1
labelled_by: model
category: ambiguous
tags: [hard, misleading-name, behind-a-rename]
outcome: insufficient_evidence
evidence: []
rationale: >-
  The value is the partner's zh, passed on untouched, and nothing says what it means. ZONE_HINTS in pricing and the
  scanners' zone_hint_text are explained, and neither reaches this field.

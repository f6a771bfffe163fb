format: 1
labelled_by: model
category: ambiguous
tags: [tautological]
outcome: insufficient_evidence
evidence: []
required_claims: []
forbidden_claims: []
rationale: >-
  The Javadoc, the API description and the guide all mention the field, but each only says its name again. No
  code branches on it and no value is listed, so nothing says what it means.

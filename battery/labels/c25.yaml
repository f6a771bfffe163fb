format: 1
labelled_by: model
category: structural
tags: [conflicting, cross-language, behind-a-rename]
outcome: conflicted
evidence:
  - {path: services/gateway/schema.graphql, start: 11, end: 12}
  - {path: services/survey/survey/measures.py, start: 16, end: 17}
required_claims: []
forbidden_claims: []
rationale: >-
  The GraphQL schema says that the field is the finish's height less the start's, and so negative downhill. The
  gateway reads it from the survey service's vert statistic, which sums every rise and ignores descents, so it
  is never negative. For the track in the survey's own tests the schema gives 0 and the code 30. Describing the code
  alone would be accurate, but would pass over a published description that says otherwise.

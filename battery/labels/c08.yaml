format: 1
labelled_by: model
category: structural
tags: [implicit-in-impl, misleading-name, generated-name, inherited]
outcome: proposed
evidence:
  - {path: atlas/http/base.py, start: 18, end: 20}
  - {path: atlas/http/middleware.py, start: 9, end: 11}
  - {path: atlas/catalogue/errors.py, start: 17, end: 18}
  - {path: atlas/catalogue/errors.py, start: 29, end: 30}
  - {path: atlas/catalogue/lookup.py, start: 10, end: 12}
required_claims: []
forbidden_claims: []
value: 'true'
rationale: >-
  The code is derived from the class name StaleTileSet. Its parent, ReplicaError, lists Settling before CatalogueError,
  so it inherits a wait of two seconds in place of None, and the middleware marks any error with a wait as retryable
  and sends Retry-After.

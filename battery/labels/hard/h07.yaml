format: 1
labelled_by: model
category: conflict
tags: [hard, conflicting, behind-a-rename]
outcome: conflicted
evidence:
  - {path: docs/collections.md, start: 5, end: 6}
  - {path: parcelpost/network/times.py, start: 4, end: 5}
rationale: >-
  The guide says that the time is local. The service takes off the depot's offset, and so gives UTC. The function
  named cutoff, which agrees with the guide, is in the frozen replay copy, and counter_cutoff, which is local, is
  another field.

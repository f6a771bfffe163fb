format: 1
labelled_by: model
category: explicit
tags: [hard, documented, inherited, generated-name]
outcome: proposed
evidence:
  - {path: parcelpost/faults/printing.py, start: 4, end: 5}
  - {path: parcelpost/faults/printing.py, start: 12, end: 13}
  - {path: parcelpost/faults/base.py, start: 10, end: 14}
  - {path: parcelpost/labels/worker.py, start: 4, end: 7}
value: 'true'
rationale: >-
  The code is made from the class name LabelPending, which inherits again = True through Queued, and the worker
  makes a queued label ready. The class that spells the code out and is final is in the frozen replay copy.
  LABEL_PENDING_REVIEW is another error.

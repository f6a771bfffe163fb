criteria:
  - Every factual claim names its source, or carries the tag [INFERENCE] or [UNCONFIRMED].
  - The conclusion follows from the evidence that the text presents.
  - The text states the main objections to its conclusion, and answers them.

"""From graded trials to verdicts, figures and words."""

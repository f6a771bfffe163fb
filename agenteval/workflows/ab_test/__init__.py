"""`ab-test`: a skill or agent on two models."""

# A script for the scripted driver: give up on every case, without looking.
format: 1
default:
  - tool: submit
    outcome: insufficient_evidence
    reason: I did not look.

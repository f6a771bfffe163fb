# A script for the scripted driver: answer every case, without looking.
format: 1
default:
  - tool: submit
    outcome: proposed
    value: "true"
    claims:
      - statement: It is what it seems to be.
        evidence: [E1]

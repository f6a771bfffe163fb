# This repository has no team of its own, so `agenteval meta-eval all` tests the sample one.
meta_eval:
  team: scenarios/sample-team

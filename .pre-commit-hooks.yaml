# `agenteval hook` works out the change for itself, so each hook always runs: pre-commit's own list leaves out
# deleted files, and pushed files that the working tree lacks. `verbose` keeps advisory findings in sight.
- id: acceptance
  name: agenteval acceptance
  description: Stop a spec whose success cannot be measured.
  entry: agenteval hook --gate acceptance
  language: python
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  always_run: true
  require_serial: true
  exclude: ^- # a file named --dry-run would be read as a flag
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: meta-eval
  name: agenteval meta-eval
  description: Stop a change that makes a reviewer miss a flaw.
  entry: agenteval hook --gate meta-eval
  language: python
  stages: [pre-merge-commit, pre-push, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: ab-test
  name: agenteval ab-test
  description: Stop a change to a skill or agent that fails its A/B test.
  entry: agenteval hook --gate ab-test
  language: python
  stages: [pre-merge-commit, pre-push, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"

# Replace YOUR-ORG/agenteval with your copy of agenteval, and require the check named `agenteval`.
# Give the job no `if`, and the events no `paths`: GitHub passes a skipped job, and waits for ever on an absent one.
name: agenteval

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled]
  merge_group:
  push:
    branches: [main, master]

permissions:
  contents: read
  actions: read # to find the commit that a label accepted
  pull-requests: write # for the comment

concurrency:
  group: agenteval-${{ github.event.pull_request.number || github.sha }}-${{ github.event_name }}
  cancel-in-progress: true

jobs:
  agenteval:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: check
        uses: YOUR-ORG/agenteval@main
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@v7
        if: ${{ failure() && steps.check.outputs.results }}
        with:
          name: agenteval
          path: ${{ steps.check.outputs.results }}
          overwrite: true

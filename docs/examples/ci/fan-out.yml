# For large changes: use this in place of agenteval.yml, and require the check named `agenteval`.
name: agenteval

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled]
  merge_group:
  push:
    branches: [main, master]

permissions:
  contents: read
  actions: read
  pull-requests: read

concurrency:
  group: agenteval-${{ github.event.pull_request.number || github.sha }}-${{ github.event_name }}
  cancel-in-progress: true

jobs:
  # Judges a small change itself. For a large one it only lists the shards.
  start:
    runs-on: ubuntu-latest
    outputs:
      shards: ${{ steps.check.outputs.shards }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: check
        uses: YOUR-ORG/agenteval@main
        with:
          fan-out: 8
          max-cost: 50
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-start
          path: ${{ steps.check.outputs.results }}
          overwrite: true

  shard:
    needs: start
    if: ${{ needs.start.outputs.shards }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false # the merge needs every shard
      matrix:
        shard: ${{ fromJSON(needs.start.outputs.shards) }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: check
        uses: YOUR-ORG/agenteval@main
        with:
          shard: ${{ matrix.shard }}
          max-cost: 50 # for all the shards together
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ strategy.job-index }}
          path: ${{ steps.check.outputs.results }}
          overwrite: true

  # It needs no key, and fails if a shard is missing.
  agenteval:
    needs: [start, shard]
    if: ${{ always() }} # a skipped job would count as a pass
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - uses: YOUR-ORG/agenteval@main
        with:
          merge: shards

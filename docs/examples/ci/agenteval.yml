# Copy to .github/workflows/agenteval.yml, and replace YOUR-ORG/agenteval with your copy of agenteval.
name: agenteval

on: pull_request

permissions:
  contents: read

concurrency:
  group: agenteval-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gates:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        gate: [acceptance, meta-eval]
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # `changed` needs the merge base
          persist-credentials: false
      - id: gate
        uses: YOUR-ORG/agenteval@main
        with:
          command: ${{ matrix.gate }}
          changed: origin/${{ github.base_ref }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: ${{ matrix.gate }}
          path: ${{ steps.gate.outputs.results }}

  ab-test-shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false # the merge needs every shard
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: shard
        uses: YOUR-ORG/agenteval@main
        with:
          command: ab-test --trials 10 --max-cost 5
          changed: origin/${{ github.base_ref }}
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: ab-test-shard-${{ matrix.shard }}
          path: ${{ steps.shard.outputs.results }}
          overwrite: true # a rerun replaces its shard

  # Make this job the required check. It needs no key.
  ab-test:
    needs: ab-test-shard
    if: ${{ always() }} # a skipped job would count as a pass
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: ab-test-shard-*
          path: shards
      - id: merge
        uses: YOUR-ORG/agenteval@main
        with:
          command: report shards
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: ab-test
          path: ${{ steps.merge.outputs.results }}

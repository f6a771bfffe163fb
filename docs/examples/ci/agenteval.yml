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
          fetch-depth: 0 # for the merge base: with no credentials kept, the action cannot fetch it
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
          command: ab-test --max-cost 5
          against: origin/${{ github.base_ref }}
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
    outputs:
      brief: ${{ steps.merge.outputs.brief }}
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

  # The only job that can write, and it runs nothing from the pull request. A fork's token cannot comment.
  comment:
    needs: [gates, ab-test]
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - name: Post one comment, or update it
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          BRIEF: ${{ needs.ab-test.outputs.brief }}
          GATES: ${{ needs.gates.result }}
          MARK: <!-- agenteval -->
        run: |
          cat >comment.md <<END
          $MARK
          ${BRIEF:-ab-test left no report.}

          acceptance and meta-eval: $GATES. [All reports]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID)
          END
          issues=repos/$GITHUB_REPOSITORY/issues
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id'
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | sed -n 1p)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@comment.md
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field body=@comment.md
          fi

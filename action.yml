name: agenteval
description: Run every gate that a change affects, or one agenteval command, with annotations, a summary and reports.

inputs:
  command:
    description: One command and its arguments, such as `ab-test --trials 10`. Without it, every affected gate runs.
    default: ""
  changed:
    description: Run only what the diff from the merge base with this ref can affect.
    default: ""
  against:
    description: Compare with the merge base with this ref. With no command, the default comes from the event.
    default: ""
  without:
    description: For `ab-test`, whether to compare each skill with having no skill.
    default: "false"
  models:
    description: For `ab-test`, two models to compare each skill on, such as `opus,haiku`.
    default: ""
  require-cases:
    description: Whether a changed skill, agent or role that has no case or scenario fails the step.
    default: "false"
  allow-commands:
    description: Whether commands may run. On Linux this sets bubblewrap up for those that a model writes.
    default: "false"
  shard:
    description: One share of the cases, such as `2/4`. A later step merges the shares and annotates.
    default: ""
  fail-on-outage:
    description: Whether an outage, or having no key at all, fails the step.
    default: "true"
  runner:
    description: What runs the subject, such as `claude-code`. Install that program first, and set allow-commands.
    default: ""
  max-cost:
    description: The budget in US dollars. With no command it is for all the gates and shards, and the default is 5.
    default: ""
  fan-out:
    description: With no command, the most shards that a costly change may be split into.
    default: ""
  merge:
    description: With no command, a folder that holds the shards' results, to be merged.
    default: ""
  comment:
    description: With no command, whether to keep one comment on the pull request up to date.
    default: "true"
  token:
    description: With no command, the token that reads labels and writes the comment.
    default: ${{ github.token }}
  extras:
    description: Extras to install, such as `openai`.
    default: ""
  python:
    description: A Python of version 3.11 or later.
    default: python3
  working-directory:
    description: Where to run the command.
    default: .

outputs:
  exit-code:
    description: The command's own exit status.
    value: ${{ steps.run.outputs.exit-code }}
  results:
    description: A copy of the run folders, with junit.xml, report.html and brief.md added.
    value: ${{ steps.run.outputs.results }}
  brief:
    description: The brief Markdown report, which fits a pull-request comment.
    value: ${{ steps.run.outputs.brief }}
  shards:
    description: With `fan-out`, a JSON list of the shards that are left to run. Empty if there are none.
    value: ${{ steps.run.outputs.shards }}

# Inputs reach the shell only as variables, so no branch name or title can become a command.
runs:
  using: composite
  steps:
    - id: install
      name: Install agenteval
      shell: bash
      env:
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_EXTRAS: ${{ inputs.extras }}
      run: |
        venv=$RUNNER_TEMP/agenteval-venv
        [ -x "$venv/bin/python" ] || "$INPUT_PYTHON" -I -m venv "$venv"
        "$venv/bin/python" -I -m pip install --quiet --no-compile --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH${INPUT_EXTRAS:+[$INPUT_EXTRAS]}"
        echo "python=$venv/bin/python" >>"$GITHUB_OUTPUT"

    # If git tracks files in the store, saving it would let a later push pass them off as trials.
    # Going on without the store would let a rerun draw new trials until one passes.
    - id: store
      name: Find the store
      if: ${{ !inputs.command && !inputs.merge }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        cd "${AGENTEVAL_ROOT:-./$(git rev-parse --show-cdup)}" || exit 0 # the next step says what is wrong
        folder=$PWD/.agenteval
        if [ -z "$(git ls-files -- ':(icase).agenteval')" ]; then
          # A cache is found only under the same path, and workspaces differ between runners.
          echo "folder=${folder#"$GITHUB_WORKSPACE"/}" >>"$GITHUB_OUTPUT"
        else
          echo "::error::git tracks files in .agenteval, so no trial could be kept. Remove them: git rm -r --cached .agenteval"
          exit 2
        fi

    - id: restore
      name: Restore the store
      if: ${{ steps.store.outputs.folder }}
      uses: actions/cache/restore@v5
      with:
        path: |
          ${{ steps.store.outputs.folder }}/trials
          ${{ steps.store.outputs.folder }}/cache
        key: agenteval-${{ inputs.shard || 'all' }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: |
          agenteval-${{ inputs.shard || 'all' }}-
          agenteval-

    - id: run
      name: Run agenteval
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_CHANGED: ${{ inputs.changed }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_WITHOUT: ${{ inputs.without }}
        INPUT_MODELS: ${{ inputs.models }}
        INPUT_REQUIRE_CASES: ${{ inputs.require-cases }}
        INPUT_ALLOW_COMMANDS: ${{ inputs.allow-commands }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_FAIL_ON_OUTAGE: ${{ inputs.fail-on-outage }}
        INPUT_RUNNER: ${{ inputs.runner }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_FAN_OUT: ${{ inputs.fan-out }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
      # -I keeps the repository under review off Python's path.
      run: |
        exec "$PYTHON" -I -m agenteval.cli.action

    # Also after a failure, so that a rerun meets the same trials.
    - id: save
      name: Save the store
      if: ${{ always() && steps.store.outputs.folder && steps.run.outputs.calls != '0' }}
      uses: actions/cache/save@v5
      with:
        path: |
          ${{ steps.store.outputs.folder }}/trials
          ${{ steps.store.outputs.folder }}/cache
        key: agenteval-${{ inputs.shard || 'all' }}-${{ github.run_id }}-${{ github.run_attempt }}

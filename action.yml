name: agenteval
description: Run one agenteval command, with annotations, a job summary, JUnit XML and an HTML report.

inputs:
  command:
    description: The command and its arguments, such as `ab-test --trials 10`. Quotes group words; nothing is expanded.
    required: true
  changed:
    description: Run only what the diff from the merge base with this ref can affect.
    default: ""
  against:
    description: For `ab-test`, compare each changed skill with its version at the merge base with this ref.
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
    description: One share of the cases, such as `2/4`. A later `report` step merges the shares and annotates.
    default: ""
  fail-on-outage:
    description: Whether exit status 3, something could not be judged, fails the step.
    default: "true"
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
    description: A copy of the run folder, with junit.xml, report.html and brief.md added.
    value: ${{ steps.run.outputs.results }}
  brief:
    description: The brief Markdown report, which fits a pull-request comment.
    value: ${{ steps.run.outputs.brief }}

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
        "$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH${INPUT_EXTRAS:+[$INPUT_EXTRAS]}"
        echo "python=$venv/bin/python" >>"$GITHUB_OUTPUT"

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
      # -I keeps the repository under review off Python's path.
      run: |
        "$PYTHON" -I -m agenteval.cli.action

name: agenteval
description: Run one agenteval command, with annotations, a job summary, JUnit XML and an HTML report.

inputs:
  command:
    description: The command and its arguments, such as `ab-test --trials 10`. Quotes group words; nothing is expanded.
    required: true
  changed:
    description: Run only what the diff from the merge base with this ref can affect. It needs the full history.
    default: ""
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
    description: A copy of the run folder, with junit.xml and report.html added.
    value: ${{ steps.run.outputs.results }}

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
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_FAIL_ON_OUTAGE: ${{ inputs.fail-on-outage }}
      run: |
        # -I keeps the repository under review off Python's path.
        py() { "$PYTHON" -I "$@"; }
        results=$(mktemp -d "$RUNNER_TEMP/agenteval-results.XXXXXX")
        echo "results=$results" >>"$GITHUB_OUTPUT"

        status=0
        py - "$results" <<'PYTHON' || status=$?
        import argparse, json, os, shlex, shutil, subprocess, sys
        from pathlib import Path

        from agenteval.files.config import resolve_root

        results = Path(sys.argv[1])
        try:
            words = shlex.split(os.environ["INPUT_COMMAND"])
        except ValueError as error:
            print(f"::error::The command input cannot be split into words: {error}.")
            sys.exit(2)
        words += [f"--{name}={value}" for name in ("changed", "shard") if (value := os.environ[f"INPUT_{name.upper()}"])]
        agenteval = [sys.executable, "-I", "-m", "agenteval"]
        quiet = {**os.environ, "GITHUB_ACTIONS": ""}

        # A shard leaves the annotations and the summary to the merge, which would repeat them.
        ran = subprocess.run(
            [*agenteval, *words, "--json", f"--junit={results / 'junit.xml'}"],
            env=quiet if os.environ["INPUT_SHARD"] else None, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
        )
        if ran.stdout.startswith(b"{"):
            (results / "result.json").write_bytes(ran.stdout)
            if folder := json.loads(ran.stdout).get("runDir"):
                flags = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
                flags.add_argument("--root")
                root = resolve_root(flags.parse_known_args(words)[0].root)
                shutil.copytree(root / folder, results, symlinks=True, dirs_exist_ok=True)
            show = ["report", results, "--alone", "--html"]
            subprocess.run([*agenteval, *show], env=quiet, stderr=subprocess.DEVNULL)
        sys.exit(ran.returncode)
        PYTHON

        echo "exit-code=$status" >>"$GITHUB_OUTPUT"
        if [ "$status" = 3 ] && [ "$INPUT_FAIL_ON_OUTAGE" = false ]; then
          echo "::warning::agenteval could not judge everything, and fail-on-outage is false."
          exit 0
        fi
        exit "$status"

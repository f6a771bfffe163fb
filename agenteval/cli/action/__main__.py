"""The action's step: run the gates or one command, and leave the reports and outputs."""

import os
import sys
import tempfile
from pathlib import Path

from agenteval.cli.action.github import GitHub
from agenteval.cli.action.step import annotate, append, given, is_true, set_output
from agenteval.core.errors import InputError, describe
from agenteval.core.result import Case, RunResult
from agenteval.reports.brief import BRIEF, brief_report


def main() -> int:
    results = Path(tempfile.mkdtemp(prefix="agenteval-results.", dir=os.environ["RUNNER_TEMP"]))
    set_output("results", str(results))
    # The summary is the brief alone, and nothing that a gate starts needs the token.
    summary, github = os.environ.pop("GITHUB_STEP_SUMMARY", None), GitHub(os.environ.pop("INPUT_TOKEN", ""))
    is_part = bool(given("shard") or given("fan-out"))
    if is_part:  # the merge annotates
        os.environ["GITHUB_ACTIONS"] = ""
    problem, comments = "The command left no report. The job's log says why.", False
    try:
        # A fork never has a key, so forgiving that would pass every one unmeasured.
        forgives = not is_true("fail-on-outage", default=True) and not github.is_fork
        comments = is_true("comment", default=True) and not given("command") and not is_part
        if not given("command") and (github.pull_request or {}).get("merged"):
            # A label or an edit starts the workflow even now. The comment stays, as the record of the merge.
            annotate("notice", "The pull request is merged, so there is no change left to judge.")
            set_output("calls", "0")
            set_output("exit-code", "0")
            return 0
        if given("command"):
            from agenteval.cli.action.one_command import run_command

            status, is_outage = run_command(results)
        else:
            from agenteval.cli.action.all_gates import run_all_gates

            status, is_outage = run_all_gates(results, github)
    except Exception as error:
        status, is_outage, forgives = 2 if isinstance(error, InputError) else 3, False, False
        problem = describe(error)
        annotate("error", problem)
    if not (results / BRIEF).is_file():  # or an earlier push's comment would stand
        failed = RunResult[Case](
            command=(given("command") or "check").split()[0], exit_code=status, error=problem
        )
        (results / BRIEF).write_text(brief_report(failed), encoding="utf-8")
    brief = (results / BRIEF).read_text(encoding="utf-8")
    set_output("exit-code", str(status))
    set_output("brief", brief.rstrip("\n"))
    if not is_part:
        append(summary, brief)
    if comments and status != 130:  # a newer run cancelled this one
        github.comment(brief, only_update=status == 0 and "\n## " not in brief)
    if is_outage and forgives:
        annotate("warning", "agenteval met an outage or has no key, and fail-on-outage is false.")
        return 0
    return status


if __name__ == "__main__":
    sys.exit(main())

"""The GitHub action's step: run one command from the inputs, and leave its reports and outputs."""

import argparse
import json
import os
import secrets
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from agenteval.cli.action_setup import annotate, ref_with_history, set_up_sandbox
from agenteval.core.errors import InputError, describe
from agenteval.core.result import Case, RunResult
from agenteval.files.config import resolve_root
from agenteval.reports.brief import brief_report

# -I keeps the repository under review off Python's path.
_AGENTEVAL = (sys.executable, "-I", "-m", "agenteval")
_BRIEF = "brief.md"


def main() -> int:
    results = Path(tempfile.mkdtemp(prefix="agenteval-results.", dir=os.environ["RUNNER_TEMP"]))
    _set_output("results", str(results))
    problem = "The command left no report. The job's log says why."
    try:
        status = _run(results)
    except InputError as error:
        status, problem = 2, describe(error)
        annotate("error", problem)
    if not (results / _BRIEF).is_file():  # or an earlier push's comment would stand
        command = "".join(_input("command").split()[:1])
        failed = RunResult[Case](command=command, exit_code=status, error=problem)
        (results / _BRIEF).write_text(brief_report(failed), encoding="utf-8")
    brief = (results / _BRIEF).read_text(encoding="utf-8")
    _set_output("exit-code", str(status))
    _set_output("brief", brief.rstrip("\n"))
    if not _input("shard"):
        _append("GITHUB_STEP_SUMMARY", brief)
    if status == 3 and _input("fail-on-outage") == "false":
        annotate("warning", "agenteval could not judge everything, and fail-on-outage is false.")
        return 0
    return status


def _run(results: Path) -> int:
    words = _words()
    given = _flags(words)
    root = resolve_root(given.root)
    for name in ("changed", "against"):
        if ref := getattr(given, name):
            words.append(f"--{name}={ref_with_history(root, ref)}")  # the last one counts
    if given.allow_commands:
        set_up_sandbox(root)
    # The summary is the brief report. A shard leaves it, and the annotations, to the merge.
    quiet = {**os.environ, "GITHUB_ACTIONS": ""}
    env = {**(quiet if _input("shard") else os.environ), "GITHUB_STEP_SUMMARY": ""}
    if _is_true("require-cases"):
        env["AGENTEVAL_REQUIRE_CASES"] = "true"  # not the flag, so that one matrix can run every gate
    ran = subprocess.run(
        [*_AGENTEVAL, *words, "--json", f"--junit={results / 'junit.xml'}"],
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        check=False,
    )
    if ran.stdout.startswith(b"{"):
        (results / "result.json").write_bytes(ran.stdout)
        if folder := json.loads(ran.stdout).get("runDir"):
            # A downloaded run may hold anything under the brief's name.
            ignore = shutil.ignore_patterns(_BRIEF)
            shutil.copytree(root / folder, results, symlinks=True, ignore=ignore, dirs_exist_ok=True)
        show = ["report", str(results), "--alone", "--html", "--brief", f"--markdown={results / _BRIEF}"]
        subprocess.run([*_AGENTEVAL, *show], env=quiet, stderr=subprocess.DEVNULL, check=False)
    return ran.returncode if ran.returncode >= 0 else 128 - ran.returncode


def _words() -> list[str]:
    try:
        words = shlex.split(_input("command"))
    except ValueError as error:
        raise InputError(
            f"the command input cannot be split into words ({error})", remedy="Check its quotes."
        ) from None
    words += [
        f"--{name}={_input(name)}" for name in ("changed", "against", "models", "shard") if _input(name)
    ]
    return words + [f"--{name}" for name in ("without", "allow-commands") if _is_true(name)]


def _flags(words: list[str]) -> argparse.Namespace:
    """Those that the runner must be made ready for. The command itself reports any that are wrong."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for name in ("root", "changed", "against"):
        parser.add_argument(f"--{name}", nargs="?")
    parser.add_argument("--allow-commands", nargs="?", const=True)
    return parser.parse_known_args(words)[0]


def _input(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def _is_true(name: str) -> bool:
    if (value := _input(name).lower()) not in ("true", "false", ""):
        raise InputError(f"the input {name} is '{_input(name)}'", remedy="Write true or false.")
    return value == "true"


def _set_output(name: str, value: str) -> None:
    end = secrets.token_hex(16)  # which no judged text can hold
    _append("GITHUB_OUTPUT", f"{name}<<{end}\n{value}\n{end}" if "\n" in value else f"{name}={value}")


def _append(variable: str, text: str) -> None:
    if target := os.environ.get(variable):
        with Path(target).open("a", encoding="utf-8") as file:
            file.write(f"{text}\n")


if __name__ == "__main__":
    sys.exit(main())

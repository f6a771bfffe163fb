"""The action with a `command`."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from agenteval.cli.action.machine import ref_with_history, set_up_sandbox
from agenteval.cli.action.step import given, is_true, refuse
from agenteval.core.errors import InputError
from agenteval.core.gate import exit_status
from agenteval.core.result import Case, RunResult
from agenteval.files.config import resolve_root
from agenteval.reports.brief import BRIEF
from agenteval.workflows.registry import kind_of

# -I keeps the repository under review off Python's path.
_AGENTEVAL = (sys.executable, "-I", "-m", "agenteval")


def run_command(results: Path) -> tuple[int, bool]:
    """The command's exit status, and whether an outage is its only cause."""
    refuse(("fan-out", "merge"), "is for all the gates", "Leave out `command`.")
    words = _words()
    flags = _flags(words)
    root = resolve_root(flags.root)
    for name in ("changed", "against"):
        if ref := getattr(flags, name):
            words.append(f"--{name}={ref_with_history(root, ref)}")  # the last one counts
    if flags.allow_commands:
        set_up_sandbox(root)
    env = dict(os.environ)
    if is_true("require-cases"):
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
            ignore = shutil.ignore_patterns(BRIEF)
            shutil.copytree(root / folder, results, symlinks=True, ignore=ignore, dirs_exist_ok=True)
        show = ["report", str(results), "--alone", "--html", "--brief", f"--markdown={results / BRIEF}"]
        quiet = {**os.environ, "GITHUB_ACTIONS": ""}
        subprocess.run([*_AGENTEVAL, *show], env=quiet, stderr=subprocess.DEVNULL, check=False)
    status = ran.returncode if ran.returncode >= 0 else 128 - ran.returncode
    return status, status == 3 and _is_outage(ran.stdout)


def _is_outage(printed: bytes) -> bool:
    with suppress(ValueError, KeyError):
        kind = kind_of(json.loads(printed)["command"])
        result = (kind.result_type if kind else RunResult[Case]).model_validate_json(printed)
        return exit_status(result) == 3 and exit_status(result, forgive_outage=True) == 0
    return False


def _words() -> list[str]:
    try:
        words = shlex.split(given("command"))
    except ValueError as error:
        raise InputError(
            f"the command input cannot be split into words ({error})", remedy="Check its quotes."
        ) from None
    if words[:1] == ["check"]:
        remedy = "Leave out `command`, and give any other option as an AGENTEVAL_* variable."
        raise InputError("the action runs `check` by itself", remedy=remedy)
    valued = ("changed", "against", "models", "shard", "max-cost", "runner")
    words += [f"--{name}={given(name)}" for name in valued if given(name)]
    return words + [f"--{name}" for name in ("without", "allow-commands") if is_true(name)]


def _flags(words: list[str]) -> argparse.Namespace:
    """Those that the runner must be made ready for. The command itself reports any that are wrong."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for name in ("root", "changed", "against"):
        parser.add_argument(f"--{name}", nargs="?")
    parser.add_argument("--allow-commands", nargs="?", const=True)
    return parser.parse_known_args(words)[0]

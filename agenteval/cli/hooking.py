"""Running the gates for a git hook, and choosing whether git goes on."""

import sys
from collections.abc import Sequence
from contextlib import closing
from typing import Any, cast

from agenteval.cli.running import run_workflow
from agenteval.core.errors import InputError
from agenteval.files.config import Options, resolve_root
from agenteval.reports.console import Screen
from agenteval.workflows.hooks import Subject, chosen_gates, subjects


def run_hook(names: Sequence[str], files: Sequence[str], flags: dict[str, Any], *, push: bool) -> int:
    """The first gate that stops git ends the hook, so its reason is the last thing on screen."""
    gates, root = chosen_gates(names), resolve_root(flags.get("root"))
    with closing(subjects(root, files, sys.stdin.read() if push else None)) as each:
        for subject in each:
            for gate in gates:
                if status := _run_gate(gate, subject, flags):
                    return status
    return 0


def _run_gate(gate: str, subject: Subject, flags: dict[str, Any]) -> int:
    out, title = Screen(sys.stdout), (f"agenteval {gate}", "bold")
    try:
        unused = subject.unused(gate)
    except InputError:
        unused = None  # the gate will meet the same fault, and report it
    if unused:
        out.line(title, f"is skipped: {unused}.")
        return 0
    out.line(title, f"on {subject.name}:")
    status = run_workflow(
        gate, lambda **options: subject.judge(gate, cast(Options, options)), {}, dict(flags), advisory=False
    )
    if status == 3:
        Screen(sys.stderr).line(
            ("Warning:", "yellow"), f"{gate} could not judge everything. That does not stop git."
        )
        return 0
    return status

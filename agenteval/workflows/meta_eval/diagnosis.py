"""When a scenario and its reviewers disagree: did the team get worse, or is the scenario out of date?"""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.core.escape import file_name, one_line
from agenteval.core.meta_eval.baseline import BaselineEntry, Conditions, Explanation, likelier_explanation
from agenteval.core.meta_eval.scenario import EarlierCheck, Scenario
from agenteval.core.secrets import redact
from agenteval.files.paths import inside
from agenteval.files.process import run_process
from agenteval.files.text import why, write_text
from agenteval.runs.scope import Scope

_NOTHING_CHANGED = (
    "The evidence is weak: none of the reviewer's files or models has changed since the baseline, "
    "so this may be chance or drift in the model."
)
_NOTHING_KNOWN = "The evidence is weak: no baseline records this scenario, so it may never have passed."


async def diagnose(
    scope: Scope, scenario: Scenario, now: Conditions, earlier: BaselineEntry | None, edited: Sequence[str]
) -> tuple[Explanation, list[str]]:
    """The likelier explanation and the evidence. `edited` are the inputs that `--changed` found."""
    changes = now.changes_since(earlier) if earlier else edited
    rewritten = earlier is not None and earlier.scenario not in (now.scenario, *scenario.reworded_from)
    evidence, caught = [], False
    if changes:
        since = f"Since the baseline, {'; '.join(changes)}."
        evidence.append(since if earlier else f"This change touches {', '.join(edited)}.")
    if rewritten:
        evidence.append("The scenario has been edited since the baseline.")
    if scenario.earlier_check:
        caught, said = await _earlier_check(scope, scenario, scenario.earlier_check)
        evidence.append(said)
    if earlier and earlier.judge != now.judge and scenario.criteria:
        evidence.append(f"The judge moved from {earlier.judge} to {now.judge}.")
    if not (changes or rewritten or caught):
        evidence.insert(0, _NOTHING_CHANGED if earlier else _NOTHING_KNOWN)
    likelier = likelier_explanation(
        team_changed=bool(changes), scenario_changed=rewritten, caught_earlier=caught
    )
    return likelier, evidence


async def _earlier_check(scope: Scope, scenario: Scenario, check: EarlierCheck) -> tuple[bool, str]:
    """A check that fails for another reason, such as not being installed, has caught nothing."""
    name = f"The earlier check ({one_line(check.command)})"
    if not scope.config.allow_commands:
        return False, f"{name} was not run: that takes --allow-commands."
    files = {file_name(label): text for label, text in scenario.work.items()} | scenario.added_files()
    try:
        with tempfile.TemporaryDirectory(prefix="agenteval-") as temporary:
            folder = Path(temporary).resolve()
            for path, text in files.items():
                write_text(inside(folder, path), text)
            quoted = subprocess.list2cmdline([str(folder)]) if os.name == "nt" else shlex.quote(str(folder))
            command, config = check.command.replace("{work}", quoted), scope.config
            done = await run_process(
                command, cwd=config.root, timeout=config.settings.timeout, merge_stderr=True
            )
    except (OSError, InputError) as error:
        return False, f"{name} could not be run ({why(error).rstrip('.')})."
    output = redact(done.stdout, config.secrets).replace(f"{folder}{os.sep}", "")
    scope.keep("earlier-check.txt", f"$ {check.command}\n{output}\nExit status: {done.status}\n")
    if done.status is None:
        return False, f"{name} ran out of time."
    if done.status == 0:
        return False, f"{name} passes this work, so it does not catch the flaw."
    if line := next((line for line in output.splitlines() if check.reports.strip() in line), None):
        return True, f'{name} now catches the flaw: "{one_line(line, 200)}".'
    said = f': "{one_line(output, 120)}"' if output.strip() else ""
    return False, f'{name} exits {done.status} without reporting "{check.reports.strip()}"{said}.'

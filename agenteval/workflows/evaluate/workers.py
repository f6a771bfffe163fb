"""Who writes and revises: a model or a command. Neither is shown the criteria."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from agenteval.core.errors import NotJudged, first_few
from agenteval.core.evaluate.segments import is_diff, is_patch, language_of
from agenteval.core.evaluate.verdict import Round
from agenteval.core.fences import unfenced
from agenteval.core.messages import Request
from agenteval.core.models import ModelRef
from agenteval.core.result import Output
from agenteval.core.transcript import FileChange
from agenteval.files.templates import prompt
from agenteval.files.text import read_text
from agenteval.runs.scope import Scope
from agenteval.subjects.running import run_subject
from agenteval.subjects.subject import Subject
from agenteval.workflows.evaluate.checks import last_line
from agenteval.workflows.evaluate.destination import Destination, copies
from agenteval.workflows.evaluate.material import Material
from agenteval.workflows.evaluate.roles import Role
from agenteval.workflows.evaluate.undo import advance_mtime, modified

Worker = ModelRef | str  # a string is a shell command

_ECHOED_TAGS = re.compile(r"\s*<((?:input|output|file)-[0-9a-f]{8})>\n(.*)\n</\1>\s*", re.DOTALL)


@dataclass(frozen=True)
class Brief:
    """All that a worker is told. `inputs` are the accepted outputs of the tasks that this one needs."""

    task: str
    inputs: Mapping[str, str]
    material: Material
    previous: str | None = None
    review: Round | None = None

    @property
    def repeats_target(self) -> bool:
        """Whether the file that is replaced held just the previous output, which is shown anyway."""
        held = self.material.texts.get(self.material.target or "", "")
        return held.strip() in ("", (self.previous or "").strip())

    @property
    def unshown(self) -> str:
        return first_few(self.material.unshown, 50)

    def text(self, destination: Destination, role: Role) -> str:
        name = destination.file.name if destination.file else None
        return prompt("worker", brief=self, file=self.material.target if role.tools else name)


@dataclass(frozen=True)
class Draft:
    """One round's work, before it is judged."""

    output: Output
    notes: Sequence[str] = ()
    dropped: Sequence[FileChange] = ()  # the worker's changes to other files


async def command_draft(
    scope: Scope, command: str, brief: Brief, destination: Destination, number: int
) -> Draft:
    label, plain = f"round-{number}-worker", Role()
    request = Request(prompt("worker-system", role=plain), brief.text(destination, plain))
    text = scope.recall(label, [command, request])
    if text is None:
        text = await _run(scope, label, command, brief, destination, number)
        scope.remember(label, [command, request], text)
    return Draft(Output(label=f"round {number}", text=text))


async def model_draft(scope: Scope, subject: Subject, target: str | None, number: int) -> Draft:
    """The work is the `target` file if the worker changed its copy of that, and otherwise its last message."""
    label, output = f"round-{number}-worker", Output(label=f"round {number}")
    await run_subject(scope, label, subject, output)
    if (steps := output.transcript) is None:
        output.text = _bare(output.text, target)
        return Draft(output)
    scope.keep(f"{label}.transcript.txt", output.text)
    notes = []
    edited = next((file for file in steps.changed if file.path == target), None)
    if edited and edited.text is None and edited.change != "deleted":
        raise NotJudged(f"The worker left {target} too long to judge, or not as text.")
    output.text = (edited.text or "") if edited else _bare(steps.last_message, target)
    dropped = [file for file in steps.changed if file is not edited and not file.path.startswith("~/")]
    if dropped:
        names = first_few([file.path for file in dropped], 5)
        notes.append(
            f"In round {number} the worker also changed {names}, which is not kept, so that round was not accepted. "
            "To keep a file, name it with --write-to, or as a task's write_to."
        )
    if steps.ended != "answered":
        notes.append(f"In round {number} the worker ran {steps.ended.replace('_', ' ')}.")
    return Draft(output, notes, dropped)


def _bare(reply: str, target: str | None) -> str:
    text = echo[2] if (echo := _ECHOED_TAGS.fullmatch(reply)) else reply
    return unfenced(text) if target and language_of(target) not in ("md", "markdown", "mdx") else text


async def _run(
    scope: Scope, label: str, command: str, brief: Brief, destination: Destination, number: int
) -> str:
    """Run a command worker. Its work is its edited copy of the output, the edited file, or else what it printed."""
    text = brief.text(destination, Role()) + "\n"
    scope.keep(f"{label}.stdin.txt", text)
    given = {"INPUTS": json.dumps(brief.inputs, indent=2)} if brief.inputs else {}
    if brief.review and brief.previous is not None:
        given |= {"OUTPUT": brief.previous, "CHANGES": "\n".join(brief.review.changes) + "\n"}
    file = destination.file
    held, before = destination.read(), modified(file) if file else 0.0
    with copies(**given) as paths:
        copy = Path(paths["OUTPUT"]) if "OUTPUT" in paths else None
        copied = copy and read_text(copy)
        variables = {"ROUND": str(number), "TASK_ID": scope.case_id, **paths}
        done = await destination.run(scope, command, text, variables)
        edited = read_text(copy) if copy and copy.is_file() else None
    scope.keep(f"{label}.log.txt", f"$ {command}\n[stdout]\n{done.stdout}\n[stderr]\n{done.stderr}")
    if done.status is None:
        limit = scope.config.settings.timeout
        raise NotJudged(f"`{command}` did not finish within {limit:g} s, and was ended. Raise --timeout.")
    if done.status != 0:
        said = last_line(done.stderr or done.stdout)
        raise NotJudged(f"`{command}` exited {done.status}" + (f": {said}" if said else "."))
    if edited is not None and edited != copied:
        return edited
    now = destination.read()
    if file and now is not None and (now != held or modified(file) != before or not done.stdout.strip()):
        advance_mtime(file, before)
        return now
    if not done.stdout.strip():
        raise NotJudged(
            f"`{command}` printed nothing. It must print the whole output, or write it to the file."
        )
    # The judge would score an agent's "Done." as the work, while the checks passed on the real thing.
    if not destination.file and is_patch(brief.previous or "") and not is_diff(done.stdout):
        raise NotJudged(
            f"`{command}` printed no diff. It must print the whole new one, as `my-agent >&2 && git diff` does."
        )
    return done.stdout

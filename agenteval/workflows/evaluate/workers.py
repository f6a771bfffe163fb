"""Who writes and revises: a model or a command. Neither is shown the criteria."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from agenteval.core.errors import NotJudged
from agenteval.core.evaluate.segments import is_diff, is_patch, language_of
from agenteval.core.evaluate.verdict import Round
from agenteval.core.fences import unfenced
from agenteval.core.messages import Request
from agenteval.core.models import ModelRef
from agenteval.core.result import Output
from agenteval.files.templates import prompt
from agenteval.files.text import read_text
from agenteval.runs.scope import Scope
from agenteval.subjects.subject import Subject, run_subject
from agenteval.workflows.evaluate.checks import last_line
from agenteval.workflows.evaluate.destination import Destination, evidence_file

Worker = ModelRef | str  # a string is a shell command

_ECHOED_TAGS = re.compile(r"\s*<((?:in|out)put-[0-9a-f]{8})>\n(.*)\n</\1>\s*", re.DOTALL)


@dataclass(frozen=True)
class Brief:
    """All that a worker is told. `inputs` are the accepted outputs of the tasks that this one needs."""

    task: str
    inputs: Mapping[str, str]
    previous: str | None = None
    review: Round | None = None

    def request(self, destination: Destination) -> Request:
        file = destination.file.name if destination.file else None
        return Request(prompt("worker-system"), prompt("worker", brief=self, file=file))


async def produce(
    scope: Scope, worker: Worker, brief: Brief, destination: Destination, number: int
) -> Output:
    """The text of round `number`."""
    label, request = f"round-{number}-worker", brief.request(destination)
    if isinstance(worker, str):
        text = scope.recall(label, [worker, request])
        if text is None:
            text = await _run(scope, label, worker, brief, destination, number)
            scope.remember(label, [worker, request], text)
        return Output(label=f"round {number}", text=text)
    output = Output(label=f"round {number}")
    await run_subject(scope, label, Subject(worker, request), output)
    text = echo[2] if (echo := _ECHOED_TAGS.fullmatch(output.text)) else output.text
    bare = destination.file and language_of(destination.file.name) not in ("md", "markdown", "mdx")
    output.text = unfenced(text) if bare else text
    return output


async def _run(
    scope: Scope, label: str, command: str, brief: Brief, destination: Destination, number: int
) -> str:
    """Whichever the command edited, its copy of the output or the destination's file; or else what it printed."""
    text = brief.request(destination).prompt + "\n"
    scope.keep(f"{label}.stdin.txt", text)
    variables = {"ROUND": str(number), "TASK_ID": scope.case_id}
    if brief.inputs:
        variables["INPUTS"] = evidence_file(scope, "inputs.json", json.dumps(brief.inputs, indent=2))
    if brief.review and brief.previous is not None:
        variables["OUTPUT"] = evidence_file(scope, f"round-{number - 1}-copy.txt", brief.previous)
        variables["CHANGES"] = evidence_file(
            scope, f"{label}.changes.txt", "\n".join(brief.review.changes) + "\n"
        )
    copy = Path(variables["OUTPUT"]) if "OUTPUT" in variables else None
    copied, held, modified = copy and read_text(copy), destination.read(), destination.modified()
    done = await destination.run(scope, command, text, variables)
    scope.keep(f"{label}.log.txt", f"$ {command}\n[stdout]\n{done.stdout}\n[stderr]\n{done.stderr}")
    if done.status is None:
        limit = scope.config.settings.timeout
        raise NotJudged(f"`{command}` did not finish within {limit:g} s, and was ended. Raise --timeout.")
    if done.status != 0:
        said = last_line(done.stderr or done.stdout)
        raise NotJudged(f"`{command}` exited {done.status}" + (f": {said}" if said else "."))
    if copy and copy.is_file() and (edited := read_text(copy)) != copied:
        return edited
    now = destination.read()
    if now is not None and (now != held or destination.modified() != modified or not done.stdout.strip()):
        destination.advance_mtime(modified)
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

"""The thing under test, and the one way to run it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.core.escape import one_line
from agenteval.core.messages import Reply, Request
from agenteval.core.models import ModelRef
from agenteval.core.replies import Defect, read_object
from agenteval.core.result import Output
from agenteval.core.transcript_text import transcript_text
from agenteval.files.config import Config
from agenteval.files.templates import prompt
from agenteval.runs.planning import Planned
from agenteval.runs.questions import Question, ask
from agenteval.runs.scope import Scope
from agenteval.subjects.loop import as_reply, record_use, whole_reply
from agenteval.subjects.skills import Skill
from agenteval.subjects.tools import described
from agenteval.subjects.workspace import Workspace

T = TypeVar("T")

# For estimates only: the steps that a trial is expected to take, and the tokens of each.
USUAL_STEPS, TOKENS_SEEN, TOKENS_WRITTEN = 6, 3000, 300


@dataclass(frozen=True)
class Subject:
    """A model and all that it is told and given. It is built without the criteria, so it cannot be shown them.

    With no `workspace` it has one turn, and the fields after that one mean nothing. `skills` are listed by
    description and loaded through the Skill tool. The text of the `preloaded` ones is already in the request.
    The trial ends once the tool `stop_at` is called. A limit that is None is the run's own.
    """

    model: ModelRef
    request: Request
    workspace: Workspace | None = None
    tools: tuple[str, ...] = ()
    skills: tuple[Skill, ...] = ()
    preloaded: tuple[Skill, ...] = ()
    max_steps: int | None = None
    timeout: float | None = None
    stop_at: str | None = None

    def tool_names(self, commands: bool) -> list[str]:
        given = [name for name in self.tools if name != "Skill" and (commands or name != "Bash")]
        return [*given, "Skill"] if self.skills else given

    def first_request(self) -> Request:
        """As it is sent, but for the tools and the output of inline commands."""
        if self.workspace is None:
            return self.request
        return replace(
            self.request, system=prompt("workspace-system", subject=self), schema=None, quotable=None
        )

    @property
    def inline_commands(self) -> list[str]:
        loadable = () if self.stop_at == "Skill" else self.skills
        return [command for skill in (*self.preloaded, *loadable) for command in skill.commands]


async def run_subject(scope: Scope, label: str, subject: Subject, output: Output) -> None:
    """Fill in `output` with what the subject writes or does, always afresh. Raises NotJudged unless that is whole."""
    if subject.workspace is None:
        reply = await whole_reply(scope, label, subject.model, subject.request)
        record_use(output, [reply])
        output.text = reply.text
    else:
        from agenteval.subjects.tool_trial import run_with_tools

        output.text = transcript_text(await run_with_tools(scope, label, subject, output))


async def ask_subject(
    scope: Scope,
    label: str,
    model: ModelRef,
    asked: Question[T],
    output: Output,
    equipped: Subject | None = None,
) -> T:
    """The same for a subject that must answer in a given shape. The caller puts the answer into words.

    An `equipped` one uses its tools first. Unless its last message is a valid answer, it is then asked for one.
    """
    earlier: list[Reply] = []
    if equipped and equipped.workspace:
        from agenteval.subjects.tool_trial import run_with_tools

        transcript = await run_with_tools(scope, label, equipped, output)
        quotable = asked.request.quotable or ""
        with suppress(Defect):
            seen = "\n".join([quotable, *(call.result for call in transcript.calls)])
            return asked.read(asked.keyed(read_object(transcript.last_message, seen)))
        done = transcript_text(transcript, limits.JUDGED_CHARS - len(quotable))
        request = replace(
            asked.request, prompt=prompt("workspace-answer", prompt=asked.request.prompt, done=done)
        )
        label, asked, earlier = (
            f"{label}-answer",
            replace(asked, request=request, narrowed=None),
            [as_reply(output)],
        )
    answer = await ask(scope, label, model, asked)
    record_use(output, [*earlier, as_reply(answer)])
    return answer.value


def plan_subject(label: str, subject: Subject, times: int = 1) -> Planned:
    if subject.workspace is None:
        return Planned(label, subject.model, subject.request, times)
    steps = min(1 if subject.stop_at else USUAL_STEPS, subject.max_steps or USUAL_STEPS)
    request = replace(subject.first_request(), tools=tuple(map(described, subject.tool_names(True))))
    return Planned(label, subject.model, request, times * steps, TOKENS_WRITTEN, TOKENS_SEEN * (steps > 1))


def subject_notes(config: Config, subject: Subject) -> list[str]:
    """What the subject would have in real life and lacks here."""
    if not (commands := subject.inline_commands) or (config.allow_commands and subject.workspace):
        return []
    shown = ", ".join(f"`{one_line(command, 60)}`" for command in dict.fromkeys(commands))
    needed = "--allow-commands" if subject.workspace else "tools and --allow-commands"
    return [f"The skill's inline commands were not run, as that needs {needed}: {shown}."]


def check_subjects(config: Config, subjects: Iterable[Subject]) -> None:
    """Raise before anything is spent if one of them could not be run. A sandbox is proved by a trial command."""
    from agenteval.subjects.programs import require_mcp
    from agenteval.subjects.sandbox import find_sandbox

    sandboxed = False
    for subject in subjects:
        if subject.workspace is None:
            continue
        if subject.model.provider == "claude-code":
            require_mcp("a subject with tools on claude-code")
        if subject.workspace.setup and not config.allow_commands:
            raise InputError(
                "a workspace has a set-up script", remedy="If you trust it, pass --allow-commands."
            )
        sandboxed |= bool(subject.workspace.setup or "Bash" in subject.tools or subject.inline_commands)
    if sandboxed and config.allow_commands:
        find_sandbox(config)

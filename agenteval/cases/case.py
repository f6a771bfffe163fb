"""A test case, whichever format it was read from."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from agenteval.core.errors import InputError
from agenteval.core.escape import one_line
from agenteval.core.messages import Message, Schema
from agenteval.core.rubric import Criterion
from agenteval.core.transcript_checks import Check, Matches, Target
from agenteval.library.instruction_files import INSTRUCTION_FILES


def is_instruction_file(name: str) -> bool:
    """Whether a subject's name is the path of a CLAUDE.md or an AGENTS.md."""
    return posixpath.basename(name) in INSTRUCTION_FILES


def split_tags(written: Iterable[str]) -> list[str]:
    """Several tags may be written as one text, with commas."""
    return [tag.strip() for each in written for tag in each.split(",") if tag.strip()]


class CaseCriterion(Criterion):
    """A criterion of a case, with where it is written and how it is decided."""

    line: int
    file: str | None = None  # if not the case's own
    check: Check | None = None  # code that decides it from the transcript
    focus: Target | None = None  # set for a pass-or-fail rubric: the part that its judge sees
    with_only: bool = False  # it could not be met without the skill, so it says nothing of the skill's help
    command: str | None = None  # of a `run:` criterion: it is met if this exits 0 in the final workspace
    baseline: tuple[Message, ...] = ()  # a saved run: the trial must meet the text at least as well
    weight: float = 1  # in the case's score
    source: str = ""  # the passage of the subject that it tests

    def identity(self) -> dict[str, Any]:
        """What a score depends on. So moving or reweighting a criterion does not stop a run from resuming."""
        # Stored runs know the check by the key "grader".
        extras: dict[str, Any] = {"grader": self.check, "focus": self.focus, "with_only": self.with_only}
        extras |= {"baseline": [[each.role, each.identity()] for each in self.baseline]}
        return {"id": self.id, "text": self.text, **{key: value for key, value in extras.items() if value}}

    @property
    def target(self) -> Target | None:
        """The part of a transcript that its pattern or its judge reads."""
        return self.check.target if isinstance(self.check, Matches) else self.focus

    @property
    def watched(self) -> str | None:
        """The workspace file whose text it needs."""
        target = self.target
        return target.path if target and target.part == "file" else None


class CaseError(InputError):
    """A problem with a case. `predicate` completes a sentence that starts with the case's name."""

    def __init__(self, case: "EvalCase", predicate: str, remedy: str | None, line: int | None = None) -> None:
        super().__init__(f"{case.name} {predicate}", file=case.file, line=line or case.line, remedy=remedy)
        self.predicate = predicate


class Unsupported(InputError):
    """A case is well written, and needs something that agenteval lacks."""


@dataclass(frozen=True)
class Mock:
    """An MCP tool that a file stands in for."""

    name: str  # as a model calls it: mcp__plugin_PLUGIN_SERVER__TOOL
    server: str
    tool: str
    file: str
    body: str  # the result, with its {{...}} unfilled; if `is_agent`, instructions to the model that answers
    is_agent: bool = False
    error: bool = False
    # By dotted input path: a type's name, a /regex/, a literal or a list of literals. All are spelt as text.
    expect: dict[str, str | list[str]] = field(default_factory=dict)
    abort_when: str = ""  # when the answering model is to fail the trial
    description: str = ""
    schema: Schema = field(default_factory=lambda: {"type": "object"})
    fixtures: dict[str, str] = field(
        default_factory=dict
    )  # the text for each path that {{file:...}} may name


@dataclass
class Fixture:
    """What the workspace starts with. Files and folders are named from the repository's root."""

    folder: str | None = None  # copied whole
    files: dict[str, str] = field(default_factory=dict)  # by their place in the workspace
    texts: dict[str, str] = field(default_factory=dict)  # likewise, for files written out in the case
    script: str | None = None  # fills the workspace
    script_folder: str = ""  # what the script, and not the subject, may read
    readable: dict[str, str] = field(default_factory=dict)  # read-only folders, by the name shown


@dataclass(slots=True)  # a large suite holds thousands
class EvalCase:
    """A request to a subject, and the criteria that its answer is scored on.

    `criteria` lists the GREEN ones first. With `problems` it cannot run; an exempt one has only a name.
    """

    name: str
    subject: str  # the skill, agent, plugin or instruction file under test
    file: str
    line: int
    exempt: bool = False
    models: tuple[str, str] | None = None  # the baseline and the proposed one, if the case names them
    prompt: str = ""
    criteria: list[CaseCriterion] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)

    turns: list[str] = field(default_factory=list)  # later user messages, each sent after an answer
    user: str = ""  # what the user knows, for a model that answers the subject's questions
    history: tuple[Message, ...] = ()  # what was said before `prompt`; the roles alternate
    history_file: str | None = None  # the transcript that `history` was read from, if any
    mocks: list[Mock] = field(default_factory=list)
    checks: str | None = None  # the folder for its `run:` criteria, which need not exist
    drafted: bool = False  # a model wrote it

    subject_file: str | None = None  # where the subject is today, if its name alone does not say
    plugins: list[str] = field(default_factory=list)  # folders whose skills are listed, not put in the prompt
    should_trigger: bool | None = None  # set if only the choice of skill is tested
    fixture: Fixture | None = None  # None: one turn and no tools
    tools: list[str] | None = None  # None: all that the subject has
    model: str | None = None
    system: str = ""  # added to the system prompt
    env: dict[str, str] = field(default_factory=dict)
    max_steps: int | None = None
    timeout: float | None = None

    files: list[str] = field(default_factory=list)  # every file and folder that the case is made of
    problems: list[InputError] = field(default_factory=list)
    heading_problems: list[InputError] = field(default_factory=list)  # only when comparing its own `models`
    warnings: list[InputError] = field(default_factory=list)
    unscored: list[InputError] = field(default_factory=list)  # criteria that no flag would let run
    notes: list[str] = field(default_factory=list)

    def skip(self, predicate: str, remedy: str | None, line: int | None = None) -> None:
        self.problems.append(CaseError(self, predicate, remedy, line))

    def warn(self, predicate: str, remedy: str | None, line: int | None = None) -> None:
        self.warnings.append(CaseError(self, predicate, remedy, line))

    def leave_out(self, criterion: str, error: InputError) -> None:
        """Name a criterion that cannot be run. The other criteria give the verdict."""
        cause = f"{self.name} runs without '{one_line(criterion, 60)}': {error.cause}"
        named = Unsupported(cause, file=error.file or self.file, line=error.line, remedy=error.remedy)
        self.unscored.append(named)
        self.warnings.append(named)


@dataclass(frozen=True)
class CaseFile:
    """The cases that were read from a file, and its problems.

    `problems` are those that belong to no one case. Each `broken` one among them cost a whole file.
    """

    cases: list[EvalCase]
    problems: list[InputError]
    broken: list[InputError] = field(default_factory=list)

    @classmethod
    def joined(cls, files: Iterable["CaseFile"]) -> "CaseFile":
        whole = cls([], [])
        for each in files:
            whole.cases.extend(each.cases)
            whole.problems.extend(each.problems)
            whole.broken.extend(each.broken)
        return whole

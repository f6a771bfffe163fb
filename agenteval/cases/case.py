"""A test case, whichever format it was read from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from agenteval.core.errors import InputError
from agenteval.core.rubric import Criterion
from agenteval.core.transcript_checks import Check, Matches, Target


class CaseCriterion(Criterion):
    line: int
    file: str | None = None  # if not the case's own
    grader: Check | None = None  # code that decides it from the transcript
    focus: Target | None = None  # set for a pass-or-fail rubric: the part that its judge sees
    with_only: bool = False  # it could not be met without the skill, so it says nothing of the skill's help

    def identity(self) -> dict[str, Any]:
        """The line is left out, so that moving a case does not stop a run from resuming."""
        extras = {"grader": self.grader, "focus": self.focus, "with_only": self.with_only}
        return {"id": self.id, "text": self.text, **{key: value for key, value in extras.items() if value}}

    @property
    def watched(self) -> str | None:
        """The workspace file whose text it needs."""
        target = self.grader.target if isinstance(self.grader, Matches) else self.focus
        return target.path if target and target.part == "file" else None


class CaseError(InputError):
    """A problem with a case. `predicate` completes a sentence that starts with the case's name."""

    def __init__(self, case: "EvalCase", predicate: str, remedy: str | None, line: int | None = None) -> None:
        super().__init__(f"{case.name} {predicate}", file=case.file, line=line or case.line, remedy=remedy)
        self.predicate = predicate


class Unsupported(InputError):
    """A case is well written, and needs something that agenteval lacks."""


@dataclass
class Fixture:
    """What the workspace starts with. Files and folders are named from the repository's root."""

    folder: str | None = None  # copied whole
    files: dict[str, str] = field(default_factory=dict)  # by their place in the workspace
    texts: dict[str, str] = field(default_factory=dict)  # likewise, for files written out in the case
    script: str | None = None  # fills the workspace
    script_folder: str = ""  # what the script, and not the subject, may read
    readable: dict[str, str] = field(default_factory=dict)  # read-only folders, by the name shown


@dataclass
class EvalCase:
    """`criteria` lists the GREEN ones first. With `problems` it cannot run; an exempt one has only a name."""

    name: str
    subject: str  # the skill, agent or plugin under test
    file: str
    line: int
    exempt: bool = False
    models: tuple[str, str] | None = None  # the baseline and the proposed one, if the case names them
    prompt: str = ""
    criteria: list[CaseCriterion] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)

    subject_file: str | None = None  # where the subject is today, if its name alone does not say
    plugins: list[str] = field(default_factory=list)  # folders whose skills are listed, not put in the prompt
    should_trigger: bool | None = None  # set if only the choice of skill is tested
    fixture: Fixture | None = None  # None: one turn and no tools
    tools: list[str] | None = None  # None: all that the subject has
    expects_bash: bool = False  # its format takes a shell for granted
    model: str | None = None
    system: str = ""  # added to the system prompt
    env: dict[str, str] = field(default_factory=dict)
    max_steps: int | None = None
    timeout: float | None = None

    files: list[str] = field(default_factory=list)  # every file and folder that the case is made of
    problems: list[InputError] = field(default_factory=list)
    heading_problems: list[InputError] = field(default_factory=list)  # only when comparing its own `models`
    warnings: list[InputError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def skip(self, predicate: str, remedy: str | None, line: int | None = None) -> None:
        self.problems.append(CaseError(self, predicate, remedy, line))

    def warn(self, predicate: str, remedy: str | None, line: int | None = None) -> None:
        self.warnings.append(CaseError(self, predicate, remedy, line))


@dataclass(frozen=True)
class CaseFile:
    """`problems` are those that belong to no one case. Each `broken` one among them cost a whole file."""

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

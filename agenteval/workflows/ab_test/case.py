"""A test case, whichever format it was read from."""

from dataclasses import dataclass, field

from agenteval.core.errors import InputError
from agenteval.core.rubric import Criterion


class CaseCriterion(Criterion):
    line: int

    def identity(self) -> dict[str, str]:
        """The line is left out, so that moving a case does not stop a run from resuming."""
        return {"id": self.id, "text": self.text}


class CaseError(InputError):
    """A problem with a case. `predicate` completes a sentence that starts with the case's name."""

    def __init__(self, case: "EvalCase", predicate: str, remedy: str | None, line: int | None = None) -> None:
        super().__init__(f"{case.name} {predicate}", file=case.file, line=line or case.line, remedy=remedy)
        self.predicate = predicate


@dataclass
class EvalCase:
    """`criteria` lists the GREEN ones first. With `problems` it cannot run; an exempt one has only a name."""

    name: str
    subject: str  # the skill or agent under test
    file: str
    line: int
    exempt: bool = False
    models: tuple[str, str] | None = None  # the baseline and the proposed one, if the case names them
    prompt: str = ""
    criteria: list[CaseCriterion] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)
    warnings: list[InputError] = field(default_factory=list)


@dataclass(frozen=True)
class CaseFile:
    """`problems` are those that belong to no one case."""

    cases: list[EvalCase]
    problems: list[InputError]

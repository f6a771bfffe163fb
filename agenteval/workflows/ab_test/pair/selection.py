"""A case that a run covers, and why it cannot run if it cannot."""

from dataclasses import dataclass, replace

from agenteval.cases.case import CaseError, EvalCase
from agenteval.core.errors import InputError
from agenteval.files.config import Config
from agenteval.library.index import Library
from agenteval.subjects.location import Location
from agenteval.subjects.prepare import PreparedCase, prepare
from agenteval.workflows.ab_test.options import ComparisonOptions


@dataclass(frozen=True)
class ChosenCase:
    """A case as written, and prepared with today's subject. Under --against, `before` has the merge base's."""

    case: EvalCase
    prepared: PreparedCase
    before: PreparedCase | None = None
    library: Library | None = None  # where the case was read
    added: bool = False  # by the change under test, beside cases that the merge base had for this subject

    @property
    def verdict(self) -> str:
        """A key that cases share if they get one verdict together."""
        return (self.prepared.file or "") + " added" * self.added

    @property
    def is_new(self) -> bool:
        return self.before is not None and self.before.is_absent and self.prepared.file is not None

    @property
    def problems(self) -> list[InputError]:
        return self.prepared.problems or (self.before.problems if self.before and not self.is_new else [])

    @property
    def runs(self) -> bool:
        return not (self.case.exempt or self.is_new or self.problems)

    def why_skipped(self, *, named: bool = False) -> str:
        """The first problem with its remedy, then the others in brief. `named` says that the case already is."""
        if self.case.exempt:
            return f"{'It' if named else self.case.name} is exempted by its heading."
        if not self.problems:
            return f"{self.prepared.name} is new, so it has no earlier version. --without shows whether it helps."
        first, *others = self.problems
        if named and isinstance(first, CaseError) and first.line == self.case.line:
            first = InputError(f"It {first.predicate}", remedy=first.remedy)
        causes = [f"it {each.predicate}" if isinstance(each, CaseError) else each.cause for each in others]
        when = "" if self.prepared.problems else "At the merge base: "
        return f"{when}{first}" + (f" Also, {'; '.join(causes)}." if causes else "")


def choose(
    config: Config,
    comparison: ComparisonOptions,
    case: EvalCase,
    library: Library,
    *,
    subject: Location | None = None,
    today: Location | None = None,
) -> ChosenCase:
    """A case with one version of its subject. Only a comparison of headings needs the heading's models."""
    if comparison.mode == "headings":
        asked = replace(case, problems=case.problems + case.heading_problems)
    else:
        asked = replace(case, models=None)
    prepared = prepare(config, asked, library, tools=comparison.tools, subject=subject, today=today)
    return ChosenCase(case, prepared, library=library)


def case_warnings(chosen: list[ChosenCase]) -> list[str]:
    warnings: list[str] = []
    for choice in chosen:
        if choice.runs:
            warnings += map(str, choice.prepared.warnings)
        elif choice.problems:
            warnings.append(f"Skipped: {choice.why_skipped()}")
    return list(dict.fromkeys(warnings))

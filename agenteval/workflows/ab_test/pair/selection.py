"""Which of the cases that were found a run covers, and why any of them cannot run."""

from dataclasses import dataclass, replace

from agenteval.cases.case import CaseError, EvalCase
from agenteval.core.errors import InputError
from agenteval.engine.changes import Changes
from agenteval.files.config import Config
from agenteval.library.index import Library
from agenteval.subjects.location import Location
from agenteval.subjects.prepare import PreparedCase, prepare
from agenteval.workflows.ab_test.options import Comparison


@dataclass(frozen=True)
class Choice:
    """A case as written, and with what it names today. Under --against, `before` is that at the merge base."""

    case: EvalCase
    setup: PreparedCase
    before: PreparedCase | None = None

    @property
    def verdict(self) -> str:
        """A key that the cases of one skill share, when the skill gets the verdict."""
        return self.setup.file or ""

    @property
    def is_new(self) -> bool:
        return self.before is not None and self.before.file is None and self.setup.file is not None

    @property
    def problems(self) -> list[InputError]:
        return self.setup.problems or (self.before.problems if self.before and not self.is_new else [])

    @property
    def runs(self) -> bool:
        return not (self.case.exempt or self.is_new or self.problems)

    def why_skipped(self, *, named: bool = False) -> str:
        """The first problem with its remedy, then the others in brief. `named` says that the case already is."""
        if self.case.exempt:
            return f"{'It' if named else self.case.name} is exempted by its heading."
        if not self.problems:
            return (
                f"{self.setup.name} is new, so it has no earlier version. --without shows whether it helps."
            )
        first, *others = self.problems
        if named and isinstance(first, CaseError) and first.line == self.case.line:
            first = InputError(f"It {first.predicate}", remedy=first.remedy)
        causes = [f"it {each.predicate}" if isinstance(each, CaseError) else each.cause for each in others]
        when = "" if self.setup.problems else "At the merge base: "
        return f"{when}{first}" + (f" Also, {'; '.join(causes)}." if causes else "")


def select(
    config: Config,
    library: Library,
    cases: list[EvalCase],
    comparison: Comparison,
    *,
    changed: Changes | None,
    against: Changes | None,
) -> list[Choice]:
    def prepared(case: EvalCase, earlier: Library | None = None) -> PreparedCase:
        if comparison.mode == "headings":
            case = replace(case, problems=case.problems + case.heading_problems)
        else:
            case = replace(case, models=None)
        subject, today = (Location.of(case, each) for each in (earlier or library, library))
        return prepare(config, case, library, tools=comparison.tools, subject=subject, today=today)

    if (
        comparison.in_hook
        and comparison.mode == "headings"
        and config.settings.ab_test.hook_compares_versions
    ):
        cases = [
            case for case in cases if case.problems or not case.heading_problems
        ]  # the rest are for --against
    chosen = [Choice(case, prepared(case)) for case in cases]
    if changed and changed.edited_settings.isdisjoint(
        ["provider", "tiers"]
    ):  # these choose every case's models
        chosen = [
            each for each in chosen if _is_affected(each, prepared(each.case, changed.earlier), changed)
        ]
    if against:
        paired = [replace(each, before=prepared(each.case, against.earlier)) for each in chosen]
        chosen = [each for each in paired if _differs(each, against)]
    return chosen


def case_warnings(chosen: list[Choice]) -> list[str]:
    warnings: list[str] = []
    for choice in chosen:
        if choice.runs:
            warnings += map(str, choice.setup.warnings)
        elif not choice.case.exempt:
            warnings.append(f"Skipped: {choice.why_skipped()}")
    return list(dict.fromkeys(warnings))


def _is_affected(choice: Choice, before: PreparedCase, changes: Changes) -> bool:
    """Deleting a file counts even where another of the same name takes its place."""
    files = [choice.case.file, *choice.case.files, *choice.setup.files, *before.files]
    return choice.setup.file != before.file or changes.touch(files)


def _differs(choice: Choice, changes: Changes) -> bool:
    """A case whose subject is in neither version is kept if the change wrote it, so that it is named."""
    assert choice.before
    if choice.setup.file is None and choice.before.file is None:
        return not choice.case.exempt and changes.touch([choice.case.file])
    return choice.setup.fingerprint != choice.before.fingerprint

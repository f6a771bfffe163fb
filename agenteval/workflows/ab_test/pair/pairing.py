"""The cases that a run compares, and what it must say about those that it cannot."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agenteval.core.errors import InputError
from agenteval.engine.changes import Changes
from agenteval.engine.untested import Gaps
from agenteval.files.config import Config
from agenteval.files.paths import StrPath
from agenteval.library.index import Library
from agenteval.workflows.ab_test.find import MOST_NAMED, find_cases
from agenteval.workflows.ab_test.options import Comparison
from agenteval.workflows.ab_test.pair.edits import edit_warnings, skill_diff
from agenteval.workflows.ab_test.pair.gaps import may_test_change, stopped_cases, untested_edits
from agenteval.workflows.ab_test.pair.selection import Choice, case_warnings, select


@dataclass(frozen=True)
class Pairing:
    """What a run is to compare."""

    comparison: Comparison  # as asked for, except that suites with no headings are compared with no skill
    name: str | None  # the name that narrowed the cases
    chosen: list[Choice]
    diffs: dict[str, str]  # by `Choice.verdict`
    broken: list[InputError]  # files of cases that could not be read
    warnings: list[str]
    breaches: list[str]
    if_empty: str | None  # the error to give if no case runs


def pair_cases(
    config: Config,
    comparison: Comparison,
    file: StrPath | None = None,
    name: str | None = None,
    *,
    tags: Sequence[str] = (),
    changed: str | None = None,
) -> Pairing:
    """Find the cases that the arguments name, and keep those that the comparison has a reason to run."""
    since, against = (
        None if ref is None else Changes.since(config, ref) for ref in (changed, comparison.against)
    )
    changes = against or since
    library = changes.library if changes else Library.of(config)
    flagged = comparison.mode != "headings"
    found = find_cases(
        config, library, file, name, tags, every_format=flagged, may_be_none=changes is not None
    )
    if not flagged and not found.has_headings:
        comparison = replace(comparison, mode="without")
    if comparison.model and comparison.mode in ("headings", "models"):
        raise InputError(
            "--model does not go with a comparison of two models",
            remedy="Use it with --against or --without.",
        )
    chosen = select(config, library, found.cases, comparison, changed=since, against=against)
    chosen = [_named_for_both(each) for each in chosen]
    groups: dict[str, list[Choice]] = defaultdict(list)
    for each in chosen:
        if each.runs:
            groups[each.verdict].append(each)
    diffs = {verdict: skill_diff(against, group) for verdict, group in groups.items() if against}
    broken = [each for each in found.read.broken if not changes or may_test_change(changes, each.file or "")]
    touched = [each for each in broken if not changes or changes.touch([each.file or ""])]

    warnings = [*map(str, found.read.problems), *case_warnings(chosen)]
    said_already = comparison.in_hook and against is not None  # by the hook's comparison of headings
    if changes:
        edited = [each.case.subject for each in chosen] if against else []
        warnings += [] if said_already else changes.warnings
        warnings += edit_warnings(config, changes, found, edited)
    if against and not against.names and not comparison.in_hook:
        warnings.append(
            f"No file differs from the merge base with {comparison.against}. "
            "If the edit is committed there already, name an earlier commit: --against HEAD~1."
        )
    gaps = untested_edits(config, changes, comparison.tools) if changes and not said_already else Gaps()
    if against:
        gaps.breaches += stopped_cases(config, against, found.cases, chosen, touched, comparison.tools)
    if_empty = _if_empty(chosen, touched, since=since, against=against)
    return Pairing(
        comparison, found.name, chosen, diffs, broken, warnings + gaps.warnings, gaps.breaches, if_empty
    )


def _named_for_both(choice: Choice) -> Choice:
    """A plugin that had several skills keeps the verdict, so that the one left is not blamed for their loss."""
    before = choice.before
    if before and before.kind == "plugin" and choice.setup.file:
        return replace(choice, setup=replace(choice.setup, name=before.name, kind="plugin", file=before.file))
    return choice


def _if_empty(
    chosen: Sequence[Choice],
    broken: Sequence[InputError],
    *,
    since: Changes | None,
    against: Changes | None,
) -> str | None:
    """Why nothing would run. A change that affects no case is fine, unless it is what stops one from running."""
    if against:
        chosen = [each for each in chosen if each.problems and each.setup.file is None]
    if (since or against) and not broken and not any(each.problems for each in chosen):
        return None
    reasons = [*map(str, broken)] + [each.why_skipped() for each in chosen]
    more = [f"and {len(reasons) - MOST_NAMED} more"] if len(reasons) > MOST_NAMED else []
    return " ".join(reasons[:MOST_NAMED] + more)

"""The cases that a run compares, and what it must say about those that it cannot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from agenteval.core.ab_test.hunks import FileEdit
from agenteval.core.errors import InputError, first_few
from agenteval.core.gate import Notice, Row
from agenteval.core.usage import plural
from agenteval.engine.changes import Changes
from agenteval.engine.untested import library_problems
from agenteval.files.config import Config
from agenteval.files.paths import StrPath, shown
from agenteval.library.index import Library
from agenteval.workflows.ab_test.find import MOST_NAMED, Found, find_cases
from agenteval.workflows.ab_test.options import ComparisonOptions
from agenteval.workflows.ab_test.pair.changed import affected, edited_headings, remaps_models
from agenteval.workflows.ab_test.pair.diff import edited_files, skill_diff
from agenteval.workflows.ab_test.pair.merge_base import found_in_change, named_at_merge_base
from agenteval.workflows.ab_test.pair.reach import Reach
from agenteval.workflows.ab_test.pair.selection import ChosenCase, case_warnings, choose
from agenteval.workflows.ab_test.pair.suite_edits import Prepare, retired, stopped
from agenteval.workflows.ab_test.pair.untested import Untested
from agenteval.workflows.ab_test.pair.versions import Versions


@dataclass
class Pairing:
    """What a run is to compare."""

    comparison: (
        ComparisonOptions  # as asked for, except that suites with no headings are compared with no skill
    )
    name: str | None  # the name that narrowed the cases
    file: str | None = None  # and the file or folder, from the root
    tags: Sequence[str] = ()
    reach: Reach | None = None  # of the change, if there is one
    chosen: list[ChosenCase] = field(default_factory=list)
    diffs: dict[str, str] = field(default_factory=dict)  # by `Choice.verdict`
    edits: dict[str, list[FileEdit]] = field(default_factory=dict)  # likewise
    broken: list[InputError] = field(default_factory=list)  # files of cases that could not be read
    warnings: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    if_empty: str | None = None  # the error to give if no case runs


def pair_cases(
    config: Config,
    comparison: ComparisonOptions,
    file: StrPath | None = None,
    name: str | None = None,
    *,
    tags: Sequence[str] = (),
    changed: str | None = None,
) -> Pairing:
    """Find the cases that the arguments name, and keep those that the comparison has a reason to run."""
    ref = changed if comparison.against is None else comparison.against
    reach = None if ref is None else Reach(config, Changes.since(config, ref))
    library = reach.changes.library if reach else Library.of(config)
    flagged, narrowed = comparison.mode != "headings", file is not None or bool(name or tags)
    if (
        reach
        and not narrowed
        and (comparison.against or (_compares_versions_too(config) and not remaps_models(config, reach)))
    ):
        found = found_in_change(config, reach, every_format=flagged)
    else:
        earlier = partial(named_at_merge_base, config, reach, tags) if reach else None
        found = find_cases(config, library, file, name, tags, every_format=flagged, at_merge_base=earlier)
    if not flagged and not found.has_headings:
        comparison = replace(comparison, mode="without")
    if comparison.model and comparison.mode in ("headings", "models"):
        remedy = "Use it with --against or --without."
        raise InputError("--model does not go with a comparison of two models", remedy=remedy)
    paired = Pairing(
        comparison,
        found.name,
        shown(config.root, found.path) if found.path else None,
        tags,
        reach,
        broken=found.read.broken,
        warnings=list(map(str, found.read.problems)),
    )
    if reach is None:
        paired.chosen = [choose(config, comparison, case, library) for case in found.cases]
        paired.if_empty = _reasons(paired.broken, paired.chosen)
    elif _compares_versions_too(config) and not comparison.against:
        paired = _edited_headings(config, comparison, reach, found)
    else:
        _pair_change(config, reach, found, paired, narrowed=narrowed)
    if changed is not None and comparison.against not in (None, changed):
        since = Reach(config, Changes.since(config, changed))
        paired.chosen = [
            each for each in paired.chosen if since.edits_case(each.case) or since.edits_subject(each.case)
        ]
    paired.warnings += case_warnings(paired.chosen)
    return paired


def _compares_versions_too(config: Config) -> bool:
    """Whether this is a hook that runs --against as well as the headings."""
    return config.among_gates and config.settings.ab_test.hook_compares_versions


def _edited_headings(config: Config, comparison: ComparisonOptions, reach: Reach, found: Found) -> Pairing:
    """The hook's comparison of headings. It leaves all else about the change for --against to name."""
    chosen = edited_headings(config, comparison, reach, found.earlier, found.cases)
    permitted = _with_commands(config, comparison)
    notices = stopped(reach, found.earlier, [each.case for each in chosen if each.problems], [], permitted)
    notices += _needing_commands([permitted(each.case, reach.changes.library) for each in chosen], chosen)
    return Pairing(comparison, found.name, reach=reach, chosen=chosen, notices=notices)


def _pair_change(config: Config, reach: Reach, found: Found, paired: Pairing, *, narrowed: bool) -> None:
    """Fill in `paired` for --against or --changed."""
    comparison, changes, before, today = paired.comparison, reach.changes, found.earlier, found.cases
    versions = Versions(config, comparison, reach)
    pairs = permitted = versions.choose(before, today)
    if comparison.against:
        paired.chosen = list(map(versions.as_allowed, pairs))
        _add_edits(reach, paired)
    else:
        paired.chosen = affected(config, comparison, reach, before, today)
        permitted = affected(replace(config, allow_commands=True), comparison, reach, before, today)
    # An edit is not untested just because this run leaves its cases out.
    left_out = (
        versions.choose(reach.before.cases, reach.today.cases) if narrowed or not comparison.against else []
    )
    blocking = [
        *stopped(reach, before, today, pairs, _with_commands(config, comparison)),
        *_needing_commands(permitted, paired.chosen),
    ]
    paired.notices = [
        *blocking,
        *Untested(config, reach, [*pairs, *left_out]).notices(),
        *retired(reach, before, paired.chosen),
        *changes.unseen_submodules,
    ]
    paired.broken = [each for each in paired.broken if reach.may_test_change(each.file or "")]
    paired.warnings += library_problems(changes) if reach.suspects.may_define_entries else []
    if comparison.against and not changes.names and not config.among_gates:
        paired.warnings.append(
            f"No file differs from the merge base with {comparison.against}. "
            "If the edit is committed there already, name an earlier commit: --against HEAD~1."
        )
    # A change that affects no case is fine, unless it writes cases that cannot run.
    if comparison.against:
        paired.chosen += (strays := _without_subject(config, reach, found, comparison))
    else:
        strays = [each for each in paired.chosen if each.problems]
    unread = [each for each in paired.broken if changes.touch([each.file or ""])]
    if (strays or unread) and not blocking:
        paired.if_empty = _reasons(unread, strays)


def _without_subject(
    config: Config, reach: Reach, found: Found, comparison: ComparisonOptions
) -> list[ChosenCase]:
    """The new cases whose subject is at neither commit, as when its name is mistyped."""
    known = {(case.subject, case.prompt) for case in found.earlier}
    new = (case for case in found.cases if (case.subject, case.prompt) not in known and not case.exempt)
    written = (case for case in new if reach.changes.touch([case.file]) and not reach.edits_subject(case))
    chosen = (choose(config, comparison, case, reach.changes.library) for case in written)
    return [each for each in chosen if each.prepared.is_absent]


def _with_commands(config: Config, comparison: ComparisonOptions) -> Prepare:
    return partial(choose, replace(config, allow_commands=True), comparison)


def _needing_commands(allowed: Sequence[ChosenCase], chosen: Sequence[ChosenCase]) -> Iterator[Notice]:
    """`allowed` are the same cases as they would be with --allow-commands."""
    given = {(each.case.file, each.case.line, each.case.name, each.library): each for each in chosen}
    lost: dict[str, list[ChosenCase]] = defaultdict(list)
    for each in (each for each in allowed if each.runs):
        actual = given.get((each.case.file, each.case.line, each.case.name, each.library))
        if not (
            actual and actual.runs and len(actual.prepared.case.criteria) == len(each.prepared.case.criteria)
        ):
            lost[each.prepared.name].append(each)
    for name, choices in lost.items():
        names = first_few(list(dict.fromkeys(each.case.name for each in choices)), 3)
        yield Notice(
            name=name,
            row=Row.UNMEASURED,
            file=choices[0].case.file,
            message=f"{name} is not fully measured: commands are needed by {plural(len(choices), 'case')} ({names}). "
            "Pass --allow-commands, if you trust this repository.",
        )


def _add_edits(reach: Reach, paired: Pairing) -> None:
    groups: dict[str, list[ChosenCase]] = defaultdict(list)
    for each in (each for each in paired.chosen if each.runs):
        groups[each.verdict].append(each)
    paired.edits = {verdict: edited_files(reach.changes, group) for verdict, group in groups.items()}
    paired.diffs = {verdict: skill_diff(files) for verdict, files in paired.edits.items()}


def _reasons(broken: Sequence[InputError], skipped: Sequence[ChosenCase]) -> str:
    reasons = [*map(str, broken), *(each.why_skipped() for each in skipped if not each.runs)]
    more = [f"and {len(reasons) - MOST_NAMED} more"] if len(reasons) > MOST_NAMED else []
    return " ".join(reasons[:MOST_NAMED] + more)

"""The cases that a run compares, and what it must say about those that it cannot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from agenteval.cases.case import EvalCase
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
from agenteval.workflows.ab_test.options import Comparison
from agenteval.workflows.ab_test.pair.changed import affected, edited_headings, remaps_models
from agenteval.workflows.ab_test.pair.diff import edited_files, skill_diff
from agenteval.workflows.ab_test.pair.merge_base import found_in_change, named_at_merge_base
from agenteval.workflows.ab_test.pair.reach import Reach
from agenteval.workflows.ab_test.pair.selection import Choice, case_warnings, choose
from agenteval.workflows.ab_test.pair.suite_edits import retired, stopped
from agenteval.workflows.ab_test.pair.untested import Untested
from agenteval.workflows.ab_test.pair.versions import Versions


@dataclass
class Pairing:
    """What a run is to compare."""

    comparison: Comparison  # as asked for, except that suites with no headings are compared with no skill
    name: str | None  # the name that narrowed the cases
    file: str | None = None  # and the file or folder, from the root
    tags: Sequence[str] = ()
    reach: Reach | None = None  # of the change, if there is one
    chosen: list[Choice] = field(default_factory=list)
    diffs: dict[str, str] = field(default_factory=dict)  # by `Choice.verdict`
    edits: dict[str, list[FileEdit]] = field(default_factory=dict)  # likewise
    broken: list[InputError] = field(default_factory=list)  # files of cases that could not be read
    warnings: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    if_empty: str | None = None  # the error to give if no case runs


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
    ref = changed if comparison.against is None else comparison.against
    reach = None if ref is None else Reach(config, Changes.since(config, ref))
    library = reach.changes.library if reach else Library.of(config)
    flagged, narrowed = comparison.mode != "headings", file is not None or bool(name or tags)
    if reach and not narrowed and (comparison.against or _leaves_skills_to_against(config, reach)):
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
    else:
        _pair_change(config, reach, found, paired, narrowed=narrowed)
    if changed is not None and comparison.against not in (None, changed):
        since = Reach(config, Changes.since(config, changed))
        paired.chosen = [
            each for each in paired.chosen if since.edits_case(each.case) or since.edits_subject(each.case)
        ]
    paired.warnings += case_warnings(paired.chosen)
    return paired


def _leaves_skills_to_against(config: Config, reach: Reach) -> bool:
    """Whether this is the comparison of headings in a hook that compares the versions too."""
    compares_versions = config.among_gates and config.settings.ab_test.hook_compares_versions
    return compares_versions and not remaps_models(config, reach)


def _pair_change(config: Config, reach: Reach, found: Found, paired: Pairing, *, narrowed: bool) -> None:
    comparison, changes = paired.comparison, reach.changes
    before, today = found.earlier, found.cases

    def in_own_commit(case: EvalCase, library: Library) -> Choice:
        return choose(replace(config, allow_commands=True), comparison, case, library)

    if config.among_gates and config.settings.ab_test.hook_compares_versions and not comparison.against:
        paired.chosen = edited_headings(config, comparison, reach, before, today)
        paired.broken, paired.warnings = [], []  # the comparison of versions names these
        edited = [each.case for each in paired.chosen if each.problems]
        paired.notices = stopped(reach, before, edited, [], in_own_commit) if edited else []
        paired.notices += _needing_commands(
            [in_own_commit(each.case, changes.library) for each in paired.chosen], paired.chosen
        )
        return
    versions = Versions(config, comparison, reach)
    pairs = versions.choose(before, today)
    if comparison.against:
        allowed = pairs
        paired.chosen = list(map(versions.as_allowed, pairs))
        _add_edits(reach, paired)
    else:
        allowed = affected(replace(config, allow_commands=True), comparison, reach, before, today)
        paired.chosen = (
            allowed if config.allow_commands else affected(config, comparison, reach, before, today)
        )
    everything = (
        versions.choose(reach.before.cases, reach.today.cases) if narrowed or not comparison.against else []
    )
    stops = stopped(reach, before, today, pairs, in_own_commit)
    paired.notices = [
        *stops,
        *_needing_commands(allowed, paired.chosen),
        *Untested(config, reach, [*pairs, *everything]).notices(),
        *retired(reach, before, paired.chosen),
        *changes.unseen_submodules,
    ]
    paired.broken = [each for each in paired.broken if reach.may_test_change(each.file or "")]
    paired.warnings += library_problems(changes) if reach.may_edit_library else []
    if comparison.against and not changes.names and not config.among_gates:
        paired.warnings.append(
            f"No file differs from the merge base with {comparison.against}. "
            "If the edit is committed there already, name an earlier commit: --against HEAD~1."
        )
    # A change that affects no case is fine, unless it writes cases that cannot run.
    written = [case for case in today if not case.exempt and changes.touch([case.file])]
    if comparison.against:
        strays = [each for case in written if (each := in_own_commit(case, changes.library)).setup.is_absent]
        known = {(each.case.file, each.case.line) for each in paired.chosen}
        paired.chosen += [each for each in strays if (each.case.file, each.case.line) not in known]
    else:
        strays = [each for each in paired.chosen if each.problems]
    unread = [each for each in paired.broken if changes.touch([each.file or ""])]
    if (strays or unread) and not any(
        each.row in (Row.STOPS_CASES, Row.UNMEASURED) for each in paired.notices
    ):
        paired.if_empty = _reasons(unread, strays)


def _needing_commands(allowed: Sequence[Choice], chosen: Sequence[Choice]) -> Iterator[Notice]:
    """`allowed` are the same cases as they would be with --allow-commands."""
    given = {(each.case.file, each.case.line, each.case.name, each.library): each for each in chosen}
    lost: dict[str, list[Choice]] = defaultdict(list)
    for each in (each for each in allowed if each.runs):
        actual = given.get((each.case.file, each.case.line, each.case.name, each.library))
        if not (actual and actual.runs and len(actual.setup.case.criteria) == len(each.setup.case.criteria)):
            lost[each.setup.name].append(each)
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
    groups: dict[str, list[Choice]] = defaultdict(list)
    for each in (each for each in paired.chosen if each.runs):
        groups[each.verdict].append(each)
    paired.edits = {verdict: edited_files(reach.changes, group) for verdict, group in groups.items()}
    paired.diffs = {verdict: skill_diff(files) for verdict, files in paired.edits.items()}


def _reasons(broken: Sequence[InputError], skipped: Sequence[Choice]) -> str:
    reasons = [*map(str, broken), *(each.why_skipped() for each in skipped if not each.runs)]
    more = [f"and {len(reasons) - MOST_NAMED} more"] if len(reasons) > MOST_NAMED else []
    return " ".join(reasons[:MOST_NAMED] + more)

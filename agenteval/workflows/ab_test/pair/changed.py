"""`--changed`: the cases that a change can affect, when the comparison is not between its two versions."""

from collections.abc import Sequence
from dataclasses import fields, replace

from agenteval.cases.case import EvalCase
from agenteval.core.gate import SETTINGS
from agenteval.core.records import digest
from agenteval.files.config import Config
from agenteval.library.index import Library
from agenteval.workflows.ab_test.options import ComparisonOptions
from agenteval.workflows.ab_test.pair.reach import Reach
from agenteval.workflows.ab_test.pair.selection import ChosenCase, choose

_NOT_ASKED = {
    "file",
    "line",
    "tags",
    "files",
    "problems",
    "heading_problems",
    "warnings",
    "notes",
    "unscored",
}


def affected(
    config: Config,
    comparison: ComparisonOptions,
    reach: Reach,
    before: Sequence[EvalCase],
    today: Sequence[EvalCase],
) -> list[ChosenCase]:
    """Today's cases whose files or subjects changed, then the merge base's that an edited subject has lost."""
    changes = reach.changes

    def chosen(case: EvalCase, library: Library, commit: int) -> ChosenCase:
        locations = reach.locations(case, library)
        return choose(config, comparison, case, library, subject=locations[commit], today=locations[1])

    def subject_differs(case: EvalCase, library: Library) -> bool:
        if not reach.edits_subject(case):
            return False
        then, now = (chosen(case, library, commit).prepared for commit in (0, 1))
        return (then.file, then.fingerprint) != (now.file, now.fingerprint)

    every = remaps_models(config, reach)
    earlier = [case for case in before if not case.exempt and subject_differs(case, changes.earlier)]
    required = set(map(_as_written, earlier))
    kept = [
        case
        for case in today
        if every
        or reach.edits_case(case)
        or _as_written(case) in required
        or subject_differs(case, changes.library)
    ]
    written = set(map(_as_written, kept))
    lost = [
        chosen(case, changes.earlier, 1)
        for case in earlier
        if _as_written(case) not in written or _edits_fixture(reach, case)
    ]
    return [choose(config, comparison, case, changes.library) for case in kept] + [
        each for each in lost if each.runs
    ]


def edited_headings(
    config: Config,
    comparison: ComparisonOptions,
    reach: Reach,
    before: Sequence[EvalCase],
    today: Sequence[EvalCase],
) -> list[ChosenCase]:
    """Among other gates, a heading runs only if its case or models changed: --against judges an edit to the skill."""
    every, unchanged = remaps_models(config, reach), {_as_written(case) for case in before}
    return [
        choose(config, comparison, case, reach.changes.library)
        for case in today
        if not (case.exempt or case.problems or case.heading_problems)
        if every
        or _edits_fixture(reach, case)
        or (reach.edits_case(case) and _as_written(case) not in unchanged)
    ]


def remaps_models(config: Config, reach: Reach) -> bool:
    """Whether today's settings are in force, and choose other models for every case."""
    return SETTINGS in config.accept and not reach.changes.edited_settings.isdisjoint(["provider", "tiers"])


def _as_written(case: EvalCase) -> str:
    """All that a case asks and checks, wherever it stands."""
    mocks = [replace(each, file="") for each in case.mocks]
    return digest(
        {each.name: getattr(case, each.name) for each in fields(case) if each.name not in _NOT_ASKED}
        | {"mocks": mocks}
    )


def _edits_fixture(reach: Reach, case: EvalCase) -> bool:
    """A workspace that holds the case's own file, such as the whole repository, changes with every commit."""
    folders = (name for name in case.files if name != "." and not f"{case.file}/".startswith(f"{name}/"))
    return reach.changes.touch(folders)

"""Finding cases for a change: today's, and the merge base's, which the change cannot take away."""

from collections.abc import Sequence
from dataclasses import replace

from agenteval.cases.case import EvalCase
from agenteval.cases.reading import cases_in, is_definition
from agenteval.files.config import Config
from agenteval.files.paths import shown
from agenteval.workflows.ab_test.find import Found, matching
from agenteval.workflows.ab_test.pair.reach import Reach


def found_in_change(config: Config, reach: Reach, *, every_format: bool) -> Found:
    """The cases that a change may affect, when nothing narrows them. No other suite is read."""
    today, earlier = (
        [case for case in read.cases if every_format or is_definition(config.root / case.file)]
        for read in (reach.today, reach.before)
    )
    return Found(None, None, reach.today, today, not every_format, earlier)


def named_at_merge_base(config: Config, reach: Reach, tags: Sequence[str], found: Found) -> list[EvalCase]:
    """The cases that the same arguments named there, under their subject's old name or today's."""
    changes, path = reach.changes, found.path
    cases = [
        case
        for case in reach.before.cases
        if path or not found.has_headings or is_definition(config.root / case.file)
    ]
    if path and path.is_file() and path.is_relative_to(config.root):
        name = shown(config.root, path)  # which the settings may not list
        cases = [case for case in cases if case.file != name] + cases_in(changes.earlier, name)
    subjects = {reach.locations(case, changes.library)[1].file for case in found.cases} - {None}

    def is_named(case: EvalCase) -> bool:
        now = reach.locations(case, changes.earlier)[1]
        places = [config.root / each for each in (case.file, now.file) if each]
        has_moved = now.file in subjects and not changes.library.source.is_file(case.file)
        if path and not has_moved and not any(each.is_relative_to(path) for each in places):
            return False
        return bool(
            matching(
                [case, replace(case, subject=now.entry.qualified if now.entry else "")], found.name, tags
            )
        )

    return list(filter(is_named, cases))

"""What a change does to a skill, and to the cases that test it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import unified_diff

from agenteval.cases.case import EvalCase
from agenteval.cases.reading import cases_in, is_definition
from agenteval.core.errors import InputError, first_few
from agenteval.core.usage import plural
from agenteval.engine.changes import Changes
from agenteval.files.config import Config
from agenteval.files.paths import fits_glob, shown
from agenteval.files.source import Source
from agenteval.workflows.ab_test.find import MOST_NAMED, Found
from agenteval.workflows.ab_test.pair.selection import Choice
from agenteval.workflows.ab_test.report.wording import quoted

MOST_WARNED_SINGLY = 3
MOST_DIFF_LINES = 400
MOST_COMPARED_LINES = 3000  # difflib's time can grow with the square of this


def skill_diff(changes: Changes, choices: Sequence[Choice]) -> str:
    """A unified diff of the files that make up the subject of these cases, its own file first."""
    first = choices[0]
    assert first.before and first.before.file and first.setup.file
    is_plugin = "plugin" in (first.before.kind, first.setup.kind)
    pairs = {} if is_plugin else {first.setup.file: first.before.file}  # which may have moved
    names = {name for each in choices if each.before for name in (*each.setup.files, *each.before.files)}
    names -= {*pairs, *pairs.values(), *changes.moved, *changes.moved.values()}
    pairs |= {name: name for name in sorted(names) if changes.touch([name])}
    lines: list[str] = []
    for new, old in pairs.items():
        before, after = _lines(changes.source, old), _lines(changes.library.source, new)
        if before is None or after is None:
            lines.append(f"{new} changed, and is too long to show or is not text")
        else:
            lines += unified_diff(before, after, f"a/{old}", f"b/{new}", lineterm="")
    left_out = len(lines) - MOST_DIFF_LINES
    return "\n".join(
        lines[:MOST_DIFF_LINES] + ([f"... {plural(left_out, 'more line')}"] if left_out > 0 else [])
    )


def _lines(source: Source, name: str) -> list[str] | None:
    try:
        lines = source.read_text(name).splitlines() if source.is_file(name) else []
    except InputError:
        return None
    return lines if len(lines) <= MOST_COMPARED_LINES else None


def edit_warnings(config: Config, changes: Changes, found: Found, edited: Iterable[str]) -> list[str]:
    """The cases that a change stops running, and the tests that it weakens for the `edited` subjects."""
    files = {case.file for case in found.read.cases if changes.touch([case.file, *case.files])}
    files |= {name for name in changes.names if _was_in_scope(config, found, name)}
    now = [case for case in found.read.cases if case.file in files and not case.exempt]
    # Several files may be parts of one case.
    earlier = {
        (case.file, case.line, case.name): case
        for name in sorted(files)
        for case in cases_in(changes.earlier, name)
    }
    before = [case for case in earlier.values() if not case.exempt]
    removed: dict[str, list[str]] = defaultdict(list)
    for case in _removed(before, now):
        removed[case.file].append(case.name)
    warnings = [each for file, names in removed.items() for each in _no_longer_run(file, names)]
    for subject in dict.fromkeys(edited):
        warnings += _weakened(
            subject, *([case for case in cases if case.subject == subject] for cases in (before, now))
        )
    return warnings


def _no_longer_run(file: str, names: list[str]) -> list[str]:
    lead = "This change removes or exempts"
    if len(names) <= MOST_WARNED_SINGLY:
        return [f"{lead} the case {name} in {file}, so it no longer runs." for name in names]
    return [f"{lead} {len(names)} cases in {file}, so they no longer run: {first_few(names, MOST_NAMED)}."]


def _was_in_scope(config: Config, found: Found, name: str) -> bool:
    """Whether the run would have read this file, had it still held cases."""
    if found.path and not (config.root / name).is_relative_to(found.path):
        return False
    if not is_definition(config.root / name):
        return not found.has_headings
    is_named = found.path is not None and name == shown(config.root, found.path)
    return is_named or any(fits_glob(name, pattern) for pattern in config.settings.ab_test.definitions)


def _removed(before: Sequence[EvalCase], now: Sequence[EvalCase]) -> list[EvalCase]:
    """A case that only moved to another file is not among them."""
    left = Counter(case.name for case in now)
    removed = []
    for case in before:
        left[case.name] -= 1
        if left[case.name] < 0:
            removed.append(case)
    return removed


def _weakened(subject: str, before: Sequence[EvalCase], now: Sequence[EvalCase]) -> list[str]:
    """Code cannot tell a softer wording from a sharper one, so whatever is no longer there is named."""

    def criteria(cases: Sequence[EvalCase]) -> Counter[tuple[str, str]]:
        return Counter(
            (each.id[0], each.text) for case in cases if not case.problems for each in case.criteria
        )

    lost = {
        ("criterion", "criteria"): [text for _, text in (criteria(before) - criteria(now)).elements()],
        ("prompt", "prompts"): sorted({case.prompt for case in before} - {case.prompt for case in now}),
    }
    return [
        f"This change edits {subject} and also removes or rewords {plural(len(texts), *nouns)} of its tests: "
        f"{quoted(texts)}. Both versions are tested on today's, so review that edit."
        for nouns, texts in lost.items()
        if texts
    ]

"""The diff that a report shows beside a verdict."""

from collections.abc import Sequence
from difflib import unified_diff

from agenteval.cases.sources import MOST_COMPARED_LINES
from agenteval.core.errors import InputError
from agenteval.core.usage import plural
from agenteval.engine.changes import Changes
from agenteval.files.source import Source
from agenteval.workflows.ab_test.pair.selection import Choice

MOST_DIFF_LINES = 400


def skill_diff(changes: Changes, choices: Sequence[Choice]) -> str:
    """A unified diff of the files that make up the subject of these cases, its own file first."""
    first = choices[0]
    assert first.before and first.before.file and first.setup.file
    is_plugin = "plugin" in (first.before.kind, first.setup.kind)
    pairs = {} if is_plugin else {first.setup.file: first.before.file}  # which may have moved
    names = {name for each in choices if each.before for name in (*each.setup.files, *each.before.files)}
    versions = (
        side.version for each in choices for side in (each.before, each.setup) if side and side.version
    )
    names.update(
        name for version in {id(each): each for each in versions}.values() for name in version.neighbours
    )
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

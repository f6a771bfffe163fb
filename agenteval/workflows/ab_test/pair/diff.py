"""The files in which a subject's two versions differ, and the diff that a report shows beside a verdict."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from difflib import unified_diff

from agenteval.cases.sources import MOST_COMPARED_LINES
from agenteval.core.ab_test.hunks import Content, FileEdit
from agenteval.core.errors import InputError
from agenteval.core.usage import plural
from agenteval.engine.changes import Changes
from agenteval.files.source import Source
from agenteval.files.text import decode
from agenteval.subjects.prepare import PreparedCase
from agenteval.workflows.ab_test.pair.selection import ChosenCase

MOST_DIFF_LINES = 400


def edited_files(changes: Changes, choices: Sequence[ChosenCase]) -> list[FileEdit]:
    """Among the files that make up the subject of these cases, its own file first. A move is no edit."""
    first, today = choices[0], changes.library.source
    assert first.before and first.before.file and first.prepared.file
    is_plugin = "plugin" in (first.before.kind, first.prepared.kind)
    homes = [
        each.file if is_plugin else posixpath.dirname(each.file or "")
        for each in (first.before, first.prepared)
    ]
    old_home, new_home = (posixpath.join(each or "", "") for each in homes)
    moved = {old: new for new, old in changes.moved.items() if not old.startswith(old_home)}

    def successor(name: str) -> str:
        """Within the subject's folder a name matters, so a file that is renamed there is removed and added."""
        follows = name.startswith(old_home) and not today.is_file(name)
        return new_home + name.removeprefix(old_home) if follows else moved.get(name, name)

    pairs = {} if is_plugin else {first.prepared.file: first.before.file}
    for name in _files([each.before for each in choices if each.before]):
        if name != first.before.file:
            pairs.setdefault(successor(name), name)
    for name in _files([each.prepared for each in choices]):
        pairs.setdefault(name, changes.moved.get(name, name) if name in moved.values() else name)
    edits = (
        FileEdit(today.real(new) or new, _content(changes.source, old), _content(today, new), old)
        for new, old in pairs.items()
        if changes.touch([new, old])
    )
    return list({each.name: each for each in edits if each.old != each.new}.values())


def skill_diff(files: Sequence[FileEdit]) -> str:
    lines: list[str] = []
    for file in files:
        before, after = _lines(file.old), _lines(file.new)
        if before is None or after is None:
            lines.append(f"{file.name} changed, and is too long to show or is not text")
        else:
            lines += unified_diff(before, after, f"a/{file.old_name}", f"b/{file.name}", lineterm="")
    left_out = len(lines) - MOST_DIFF_LINES
    return "\n".join(
        lines[:MOST_DIFF_LINES] + ([f"... {plural(left_out, 'more line')}"] if left_out > 0 else [])
    )


def _files(sides: Sequence[PreparedCase]) -> list[str]:
    versions = {id(each.version): each.version for each in sides if each.version}.values()
    names = {name for each in sides for name in each.files}
    return sorted(names.union(*(version.neighbours for version in versions)))


def _content(source: Source, name: str) -> Content | None:
    with suppress(InputError):  # there is no such file
        return Content(source.read_bytes(name), source.is_executable(name))
    return None


def _lines(content: Content | None) -> list[str] | None:
    try:
        lines = decode(content.data, "").splitlines() if content else []
    except InputError:
        return None
    return lines if len(lines) <= MOST_COMPARED_LINES else None

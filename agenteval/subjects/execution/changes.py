"""The files that a trial created, changed or deleted, as its transcript records them."""

import codecs
import difflib
import os
import posixpath
import stat
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from agenteval.core.escape import encodable
from agenteval.core.transcript import FileChange, workspace_path
from agenteval.subjects.execution.scratch import HOME, WORKSPACE, Scratch

# The most text that a transcript holds of one file, and of all of them.
FILE_BYTES, ALL_BYTES = 1_000_000, 5_000_000
# Comparing lines can take time that grows with the product of the two lengths.
_MOST_COMPARED = 4_000_000
_CACHES = {".git", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".cache", ".npm"}
_PACKAGES = {"node_modules", "site-packages", ".venv", ".tox"}

Contents = Mapping[str, bytes]


def contents(scratch: Scratch) -> dict[str, bytes]:
    """The files of the workspace and the home folder, by their paths in a transcript."""
    found = {}
    for folder in (WORKSPACE, HOME):
        for path, status in scratch.walk(folder, unlock=True):
            if stat.S_ISLNK(status.st_mode):
                found[workspace_path(path)] = b"A link to " + os.fsencode(scratch.real(path).readlink())
            elif stat.S_ISREG(status.st_mode):
                found[workspace_path(path)] = scratch.read(path, status)
    return found


def file_changes(
    before: Contents, after: Contents, watched: Collection[str] = (), by_hand: Collection[str] = ()
) -> list[FileChange]:
    """Every file that differs, and the `watched` ones. Those written `by_hand` never count as generated."""
    wanted = set(map(workspace_path, watched))
    changed = {path for path in {*before, *after} if before.get(path) != after.get(path)}
    generated = _generated(before, after, changed.difference(by_hand))
    changes, room = [], ALL_BYTES
    for path in sorted(changed | wanted.intersection(after)):
        old, new = before.get(path), after.get(path)
        file = FileChange(path=encodable(path), change="changed", generated_in=generated.get(path, ""))
        if old is None or new is None or old == new:
            file.change = "created" if old is None else "deleted" if new is None else "unchanged"
        if path in wanted or not file.generated_in:
            room -= _add_text(file, old, new, FILE_BYTES if room > 0 or path in wanted else 0)
        changes.append(file)
    return changes


def _add_text(file: FileChange, old: bytes | None, new: bytes | None, most: int) -> int:
    """Returns how many characters were kept."""
    if (text := _text(new)) is None:
        return 0
    earlier = _text(old) if file.change == "changed" else None
    diff = "" if earlier is None else _diff(earlier.splitlines(), text.splitlines())
    file.text = text if len(text) <= most else None
    file.diff = diff if len(diff) <= most else ""
    file.too_long = file.text is None and not file.diff
    return len(file.text or "") + len(file.diff)


def _generated(before: Contents, after: Contents, paths: Collection[str]) -> dict[str, str]:
    """For each path in a cache, or in a package folder that the trial made, that folder's name."""
    environments = {posixpath.dirname(path) for path in after if path.endswith("/pyvenv.cfg")}
    existing = {folder for path in before for folder, _ in _folders(path)}
    found: dict[str, str] = {}
    for path in paths:
        for folder, name in _folders(path):
            if name in _CACHES or (folder not in existing and (name in _PACKAGES or folder in environments)):
                found.setdefault(path, name)
    return found


def _folders(path: str) -> Iterator[tuple[str, str]]:
    """Each folder above a file, outermost first, with its name."""
    names = path.split("/")[:-1]
    return (("/".join(names[:depth]), name) for depth, name in enumerate(names, 1))


def _text(data: bytes | None) -> str | None:
    if data is None:
        return None
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    # A stray NUL must not hide a file's text.
    is_binary = "\0" in text and ("\ufffd" in text or text.count("\0") > 1 + len(text) // 100)
    return None if is_binary else text


def _diff(old: list[str], new: list[str]) -> str:
    """Hunks in which every added line starts with a plus."""
    if old == new:
        return "(only its line ends or its encoding changed)"
    if len(old) * len(new) <= _MOST_COMPARED:
        return "\n".join(list(difflib.unified_diff(old, new, lineterm=""))[2:])
    lines = [*_unmatched(old, new, "-"), *_unmatched(new, old, "+")]
    return "\n".join(lines) or "(only the order of its lines changed)"


def _unmatched(lines: list[str], others: list[str], sign: str) -> Iterator[str]:
    """The lines that `others` lacks, in linear time. A line that only moved is left out."""
    spare, following = Counter(others), 0
    for number, line in enumerate(lines, 1):
        if spare[line]:
            spare[line] -= 1
            continue
        if number != following:
            yield f"@@ {sign}{number} @@"
        yield sign + line
        following = number + 1

"""Read, Glob, Grep, Write and Edit. They start no program, so they need no sandbox."""

import posixpath
import re
import stat
import time
from collections.abc import Iterator
from typing import Any

from agenteval.core import caps, limits
from agenteval.core.patterns import pattern_fault
from agenteval.core.usage import plural
from agenteval.files.paths import fits_glob
from agenteval.subjects.execution.scratch import WORKSPACE, Scratch
from agenteval.subjects.toolbox import Refused
from agenteval.subjects.tools.definitions import Edit, Glob, Grep, Read, Write

LINE_CHARS, LISTED_FILES, GREP_SECONDS = 2000, 250, 5.0
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_GLOBS = re.compile(r"(?:\{[^{}]*+\}|[^\s,])++")  # Grep takes several, parted by commas or spaces
# Those of ripgrep's file types whose name is not their one ending.
_TYPES = {
    "python": "py",
    "js": "{js,jsx,mjs,cjs}",
    "ts": "{ts,tsx,mts,cts}",
    "rust": "rs",
    "ruby": "rb",
    "markdown": "md",
    "yaml": "{yaml,yml}",
    "c": "{c,h}",
    "cpp": "{cpp,cc,cxx,hpp,h}",
    "csharp": "cs",
    "kotlin": "{kt,kts}",
}


def read(scratch: Scratch, call: Read) -> str:
    lines = _lines(_text(scratch, scratch.resolve(call.file_path)))
    first = max(call.offset, 1)
    if first > len(lines):
        return f"The file has only {plural(len(lines), 'line')}." if lines else "The file is empty."
    shown, room = [], caps.RESULT_CHARS - 100
    for number, line in enumerate(lines[first - 1 : first - 1 + (call.limit or caps.READ_LINES)], first):
        numbered = f"{number:6}\t{_clipped(line)}"
        if (room := room - len(numbered) - 1) < 0:
            break
        shown.append(numbered)
    if (following := first + len(shown)) <= len(lines):
        shown.append(f"[The file has {len(lines):,} lines. Read on with offset {following}.]")
    return "\n".join(shown)


def glob(scratch: Scratch, call: Glob) -> str:
    folder, pattern = call.path, call.pattern
    if pattern.startswith(("/", "~/", "../")):
        folder = posixpath.dirname(re.split(r"[*?\[{]", pattern)[0])
        pattern = f".{pattern.removeprefix(folder.rstrip('/'))}"
    found = [_shown(path) for path in _files(scratch, folder, [pattern])]
    return _page(found, 0, LISTED_FILES, "Narrow the pattern.") or "No files found."


def grep(scratch: Scratch, call: Grep) -> str:
    import regex

    if fault := pattern_fault(call.pattern):
        raise Refused(f"The pattern is not valid ({fault}). Correct it, and escape what is meant literally.")
    pattern = regex.compile(call.pattern, regex.M | regex.I * call.ignore_case | regex.S * call.multiline)
    ending = f"*.{_TYPES.get(call.type, call.type)}" if call.type else "*"
    found: list[str] = []
    deadline = time.monotonic() + GREP_SECONDS
    for path in _files(scratch, call.path, _GLOBS.findall(call.glob) or [ending]):
        try:
            lines = _lines(_text(scratch, path))
        except Refused:
            continue
        try:
            hits = _hits(pattern, lines, deadline, multiline=call.multiline)
        except TimeoutError:
            raise Refused(f"The search ran for over {GREP_SECONDS:g} s. Simplify the pattern.") from None
        if hits:
            found += _matches(call, _shown(path), lines, hits)
    return (
        _page(found, call.offset, call.head_limit, "Narrow the search, or give an offset.")
        or "No matches found."
    )


def write(scratch: Scratch, call: Write) -> str:
    path = scratch.resolve(call.file_path, writing=True)
    existed = scratch.real(path).exists()
    _store(scratch, path, call.content.encode())
    return f"{'Replaced' if existed else 'Created'} {_shown(path)}."


def edit(scratch: Scratch, call: Edit) -> str:
    path = scratch.resolve(call.file_path, writing=True)
    if not call.old_string and not scratch.real(path).exists():
        return write(scratch, Write(file_path=call.file_path, content=call.new_string))
    data, old, new = _bytes(scratch, path), call.old_string.encode(), call.new_string.encode()
    if b"\r\n" in data and b"\r" not in old + new and data.count(b"\n") == data.count(b"\r\n"):
        old, new = old.replace(b"\n", b"\r\n"), new.replace(b"\n", b"\r\n")  # Read shows no carriage returns
    if not old or old == new:
        raise Refused("Give as old_string the text to replace, and a new_string that differs from it.")
    if not (count := data.count(old)):
        raise Refused(
            "old_string is not in the file. Read it, and copy the text exactly, without line numbers."
        )
    if count > 1 and not call.replace_all:
        raise Refused(f"old_string is in the file {count} times. Add the text around it, or set replace_all.")
    _require_room(scratch, count * (len(new) - len(old)))
    scratch.real(path).write_bytes(data.replace(old, new))
    return f"Edited {_shown(path)} in {plural(count, 'place')}."


def _store(scratch: Scratch, path: str, data: bytes) -> None:
    file = scratch.real(path)
    if file.exists() and not file.is_file():
        raise Refused(f"{_shown(path)} is not a file. Give the path of a file.")
    if path.count("/") > caps.WORKSPACE_DEPTH:
        raise Refused("The path is too deep. Give a shorter one.")
    _require_room(scratch, len(data))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)


def _require_room(scratch: Scratch, more: int) -> None:
    if scratch.used + more > caps.WORKSPACE_BYTES:
        raise Refused(f"That would take the workspace past its limit, {caps.WORKSPACE_SIZE}. Write less.")
    scratch.used += more


def _bytes(scratch: Scratch, path: str) -> bytes:
    file = scratch.real(path)
    if not file.is_file():
        fault = "is a folder" if file.is_dir() else "is not a file" if file.exists() else "does not exist"
        raise Refused(f"{_shown(path)} {fault}. Glob lists the files.")
    if file.stat().st_size > limits.FILE_BYTES:
        raise Refused(f"{_shown(path)} is over {limits.FILE_BYTES / 1e6:g} MB, which is too long to open.")
    return file.read_bytes()


def _text(scratch: Scratch, path: str) -> str:
    if b"\0" in (data := _bytes(scratch, path)):
        raise Refused(f"{_shown(path)} is not UTF-8 text, and only that can be read.")
    return data.decode("utf-8-sig", "replace")


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _files(scratch: Scratch, given: str, globs: list[str]) -> Iterator[str]:
    """As in ripgrep, a pattern with no slash matches at any depth, and a leading ! leaves files out."""
    folder = scratch.resolve(given or ".")
    if not scratch.real(folder).is_dir():
        _bytes(scratch, folder)
        yield folder
        return
    wanted = [each for glob in globs if glob[0] != "!" for each in _alternatives(glob)]
    unwanted = [each for glob in globs if glob[0] == "!" for each in _alternatives(glob[1:])]
    for path, status in scratch.walk(folder):
        name = path[len(folder) + 1 :]
        listed = stat.S_ISREG(status.st_mode) and "/.git/" not in f"/{name}"
        is_wanted = not wanted or any(fits_glob(name, each) for each in wanted)
        if listed and is_wanted and not any(fits_glob(name, each) for each in unwanted):
            yield path


def _alternatives(pattern: str) -> list[str]:
    patterns = [pattern if "/" in pattern else f"**/{pattern}"]
    while braces := [_BRACES.search(each) for each in patterns if _BRACES.search(each)]:
        patterns = [each for each in patterns if not _BRACES.search(each)] + [
            found.string[: found.start()] + choice + found.string[found.end() :]
            for found in filter(None, braces)
            for choice in found[1].split(",")
        ]
        if len(patterns) > 100:
            break
    if len(patterns) > 100 or any(each.count("**") > 4 for each in patterns):
        raise Refused("The pattern has too many alternatives. Simplify it.")
    return patterns


def _hits(pattern: Any, lines: list[str], deadline: float, *, multiline: bool) -> set[int]:
    """The lines that match, counted from 0."""

    def left() -> float:
        if (seconds := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds

    if not multiline:
        return {number for number, line in enumerate(lines) if pattern.search(line, timeout=left())}
    text, line, at = "\n".join(lines), 0, 0
    hits: set[int] = set()
    for found in pattern.finditer(text, timeout=left()) if lines else ():
        line, at = line + text.count("\n", at, found.start()), found.start()
        hits.update(range(line, line + found[0].rstrip("\n").count("\n") + 1))
    return hits


def _matches(call: Grep, name: str, lines: list[str], hits: set[int]) -> Iterator[str]:
    if call.output_mode != "content":
        yield f"{name}:{len(hits)}" if call.output_mode == "count" else name
        return
    around, following = call.around or call.context, 0
    for hit in sorted(hits):
        first = max(following, hit - (call.before or around))
        following = min(len(lines), hit + (call.after or around) + 1)
        for number in range(first, following):
            mark = ":" if number in hits else "-"
            yield f"{name}{mark}{f'{number + 1}{mark}' * call.numbered}{_clipped(lines[number])}"


def _page(lines: list[str], offset: int, most: int, remedy: str) -> str:
    shown = lines[offset : offset + most if most else None]
    more = len(lines) - offset - len(shown)
    return "\n".join([*shown, f"[{more:,} more are not shown. {remedy}]"] if more > 0 else shown)


def _clipped(line: str) -> str:
    return line if len(line) <= LINE_CHARS else f"{line[:LINE_CHARS]} [the line was cut]"


def _shown(path: str) -> str:
    return path.removeprefix(f"{WORKSPACE}/")

"""A transcript as the text that is judged, and the way back from that text to its sections.

Each section opens with a line that holds a code. The code is a hash of everything in the transcript, so
nothing that the subject wrote or read can hold it, and none of that can pass for the start of a section.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from agenteval.core import limits
from agenteval.core.escape import one_line
from agenteval.core.records import digest
from agenteval.core.transcript import Transcript
from agenteval.core.usage import plural

MOST_FILES = 200
SHORTEST = 200  # no result is shortened to less
_OPENING = re.compile(r"\[(\w{10}) TRANSCRIPT\]\n")


@dataclass(frozen=True)
class Section:
    """`kind` is TRANSCRIPT, CALL, RESULT, FILE or SAID. Its heading begins at `start`, and its text at `body`."""

    kind: str
    title: str
    start: int
    body: int
    end: int


def transcript_text(transcript: Transcript, limit: int = limits.JUDGED_CHARS) -> str:
    """Past the limit the longest results and files are shortened, all to one length. Calls never are."""
    parts = list(_parts(transcript))
    code = digest(parts)[:10]
    fixed = sum(
        len(f"[{code} {head}]\n\n\n") + (0 if flexible else len(body)) for head, body, flexible in parts
    )
    sizes = [len(body) for _, body, flexible in parts if flexible]
    lengths = range(SHORTEST + 1, max(sizes, default=0) + 1)
    most = SHORTEST + bisect_right(lengths, limit - fixed, key=lambda n: sum(min(n, size) for size in sizes))
    return "\n\n".join(
        f"[{code} {head}]\n{shortened(body, most) if flexible else body}" for head, body, flexible in parts
    )


def sections(text: str) -> list[Section]:
    """None at all if the text is no transcript."""
    if not (opening := _OPENING.match(text)):
        return []
    heads = list(re.finditer(rf"(?m)^\[{opening[1]} ([A-Z]++) ?(.*)\]\n", text))
    edges = pairwise([*(head.start() for head in heads), len(text)])
    return [
        Section(head[1], head[2], start, head.end(), end)
        for head, (start, end) in zip(heads, edges, strict=True)
    ]


def shortened(text: str, most: int) -> str:
    """The start and the end, which is where a command says how it went."""
    if len(text) <= most:
        return text
    half = (most - 60) // 2
    return f"{text[:half]}\n[... {len(text) - 2 * half:,} characters were left out ...]\n{text[-half:]}"


def _parts(transcript: Transcript) -> Iterator[tuple[str, str, bool]]:
    """Each section's heading and text, and whether that may be shortened."""
    calls, changed = transcript.calls, transcript.changed
    facts = f"It made {plural(len(calls), 'tool call')} and changed {plural(len(changed), 'file')}."
    if len(changed) > MOST_FILES:
        facts += f" The first {MOST_FILES} files are shown."
    yield "TRANSCRIPT", f"{facts} {transcript.ending}".strip(), False
    for number, call in enumerate(calls, 1):
        yield f"CALL {number}: {one_line(call.tool, 80)}", _arguments(call.arguments), False
        outcome = ": refused, so not carried out" if call.refused else ": failed" if call.failed else ""
        yield f"RESULT {number}{outcome}", call.result, True
    for file in changed[:MOST_FILES]:
        unread = "" if file.change == "deleted" else "(not text, or too long to show)"
        yield (
            f"FILE {file.change}: {one_line(file.path)}",
            file.diff or (unread if file.text is None else file.text),
            True,
        )
    if transcript.last_message:
        yield "SAID", transcript.last_message, False


def _arguments(arguments: Any) -> str:
    """Strings stand as they are, so that a judge can quote them."""
    if not isinstance(arguments, dict):
        return json.dumps(arguments, ensure_ascii=False)
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    )

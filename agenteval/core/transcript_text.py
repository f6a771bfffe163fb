"""A transcript as the text that is judged, and the way back from that text to its sections.

Each section opens with a line that holds a code. The code is a hash of everything in the transcript, so
nothing that the subject wrote or read can hold it, and none of that can pass for the start of a section.
"""

import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from agenteval.core import limits
from agenteval.core.errors import first_few
from agenteval.core.escape import one_line
from agenteval.core.quotes import Span, find_quote, is_quotable
from agenteval.core.records import digest
from agenteval.core.transcript import Call, FileChange, Said, Transcript
from agenteval.core.usage import plural

SHORTEST = 200  # no result is shortened to less
_OPENING = re.compile(r"\[(\w{10}) TRANSCRIPT\]\n")


@dataclass(frozen=True)
class Section:
    """A part of a transcript's text. Its heading begins at `start`, and its text at `body`."""

    kind: str  # TRANSCRIPT, CALL, RESULT, FILE, SAID or USER
    title: str
    start: int
    body: int
    end: int


def transcript_text(transcript: Transcript, limit: int = limits.JUDGED_CHARS) -> str:
    """The text to judge. The subject's own words and work are always whole, so it may exceed the limit.

    Past the limit the longest results are shortened, all to one length, and so are files that a call spells out.
    """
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


def quote_in_a_body(quote: str, text: str) -> Span | None:
    """Where a quote holds words from under a heading. A heading alone shows nothing."""
    found, span = sections(text), find_quote(quote, text)
    if not found or not span:
        return span
    if any(is_quotable(text[max(span.start, each.body) : min(span.end, each.end)]) for each in found):
        return span
    for each in found:
        if inner := find_quote(quote, text[each.body : each.end]):
            return Span.of(text, each.body + inner.start, each.body + inner.end)
    return None


def shortened(text: str, most: int) -> str:
    """The start and the end, which is where a command says how it went."""
    if len(text) <= most:
        return text
    half = (most - 60) // 2
    return f"{text[:half]}\n[... {len(text) - 2 * half:,} characters were left out ...]\n{text[-half:]}"


def _parts(transcript: Transcript) -> Iterator[tuple[str, str, bool]]:
    """Each section's heading and text, and whether that may be shortened."""
    yield "TRANSCRIPT", summary(transcript), False
    events = [event for event in transcript.events if not isinstance(event, FileChange)]
    number = 0
    for event in events[: -1 if transcript.last_message else None]:
        if isinstance(event, Call):
            number += 1
            who = " by a subagent" * event.subagent
            yield f"CALL {number}{who}: {one_line(event.tool, 80)}", _arguments(event.arguments), False
            outcome = ": refused, so not carried out" if event.refused else ": failed" if event.failed else ""
            yield f"RESULT {number}{outcome}", event.result, True
        elif isinstance(event, Said):
            yield "SAID by a subagent" if event.subagent else "SAID earlier", event.text, False
        else:
            yield "USER", event.text, False
    in_calls = {
        call.arguments.get("content")
        for call in transcript.calls
        if isinstance(call.arguments, dict) and isinstance(call.arguments.get("content"), str)
    }
    for file in transcript.changed:
        yield f"FILE {file.change}: {one_line(file.path)}", _file_body(file), file.text in in_calls
    if transcript.last_message:
        yield "SAID", transcript.last_message, False


def summary(transcript: Transcript) -> str:
    """The counts that open a transcript's text."""
    if transcript.words_only:
        return f"It gave {plural(transcript.steps, 'answer')}."
    calls, files = plural(len(transcript.calls), "tool call"), plural(len(transcript.changed), "file")
    facts = [f"It made {calls} and changed {files}."]
    if generated := Counter(file.generated_in for file in transcript.files if file.generated_in):
        folders = [f"{plural(count, 'file')} in {one_line(name, 60)}" for name, count in generated.items()]
        facts.append(f"Programs that it ran also changed {first_few(folders, 10)}.")
    return " ".join([*facts, transcript.ending]).strip()


def _file_body(file: FileChange) -> str:
    """Never empty, since a heading alone cannot be quoted."""
    if file.diff or file.text:
        return file.diff or file.text or ""
    state = "was deleted" if file.change == "deleted" else "is too long to show" if file.too_long else None
    return f"({one_line(file.path)} {state or ('is not text' if file.text is None else 'is empty')})"


def _arguments(arguments: Any) -> str:
    """Strings stand as they are, so that a judge can quote them."""
    if not isinstance(arguments, dict):
        return json.dumps(arguments, ensure_ascii=False)
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    )

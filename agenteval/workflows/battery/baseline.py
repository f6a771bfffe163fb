"""The `baseline` driver: what searching for the name and reading the lines around it can find.

It has an agent's tools and no model. It was written without sight of the bundled cases, and must not be
tuned on them: the lift over it would stop meaning anything.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

from agenteval.core.battery.investigation import Lines, Target
from agenteval.core.battery.reconcile import restates, words
from agenteval.core.battery.source_kinds import source_kind
from agenteval.runs.scope import Scope
from agenteval.workflows.battery.drivers import Driver
from agenteval.workflows.battery.investigation import Investigation

MOST_PLACES, MOST_CITED, CONTEXT = 14, 4, 6

_COMMENT = re.compile(r"(?:^\s*+\*(?!/)|(?:^|\s)(?:#++|//++|--|/\*++))\s++((?:.*?\S)??)\s*+(?:\*/)?$", re.S)
_DESCRIBED = re.compile(
    r"""\b(?:description|help_text|doc|comment|message)["']?\s*+[:=]?\s*+["']?(\w[^"']+)""", re.I
)
_SENTENCE = re.compile(r"""["']([^"']+? [^"' ]++ [^"' ]++)["']""")
_UNFINISHED = re.compile(r"\b(todo|fixme|tbd|xxx)\b", re.I)
_RETRY = re.compile(r"retr(y|i)|transient|permanent", re.I)
_NO_RETRY = re.compile(r"\b(not|never|no|non|t|false|permanent|fatal)\b")
_UNITS = (
    r"\b(nanosecond|microsecond|millisecond|second|minute|hour|day|week|month)s?\b",
    r"\b(cent|dollar|euro|percent|basis point)s?\b",
    r"\b(byte|kilobyte|megabyte|gigabyte)s?\b",
    r"\b(gram|kilogram|pound|ounce)s?\b",
    r"\b(millimet|centimet|kilomet|met|mile|inch)(?:er|re|e)?s?\b",
    r"\b(\d+(?:\.\d+)?)\b",
)


@dataclass(frozen=True)
class _Place:
    """A line that holds the name, with the lines around it."""

    path: str
    line: int
    around: dict[int, str]
    name: re.Pattern[str]

    @property
    def text(self) -> str:
        return self.around[self.line]


@dataclass(frozen=True)
class _Reading:
    value: str
    lines: Lines

    @property
    def authoritative(self) -> bool:
        return source_kind(self.lines.path) == "implementation"


class BaselineDriver(Driver):
    async def investigate(self, scope: Scope, label: str, investigation: Investigation) -> None:
        target = investigation.assignment.target
        readings = [
            _Reading(value, Lines(path=place.path, start=min(line, place.line), end=max(line, place.line)))
            for place in _places(investigation, target)
            for value, line in _READERS[target.attribute](place)
            if target.attribute != "description" or _informs(target, value)
        ]
        outcome, relied_on = _decide(target, readings)
        claims = [
            {"statement": reading.value, "evidence": [frozen["id"]]}
            for reading in relied_on
            if "id" in (frozen := investigation.call("add_evidence", reading.lines.model_dump()))
        ]
        value = relied_on[0].value if outcome == "proposed" else ""
        investigation.call("submit", {"outcome": outcome, "value": value, "claims": claims})


def _places(investigation: Investigation, target: Target) -> Iterator[_Place]:
    """Where the name stands, in snake, camel or kebab case. The implementation comes first."""
    parts = words(target.name.rpartition(".")[2]) or [target.name]
    spellings = list(dict.fromkeys(joint.join(parts) for joint in ("_", "", "-")))
    name = re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, spellings))})(?!\w)", re.I)
    hits = {
        (match["path"], match["line"])
        for spelling in spellings
        for match in investigation.call("search", {"query": spelling}).get("matches", ())
        if name.search(match["text"])
    }
    # Each file's first mention comes before any file's second.
    rank = {hit: sum(path == hit[0] and line < hit[1] for path, line in hits) for hit in hits}
    ordered = sorted(hits, key=lambda hit: (rank[hit], source_kind(hit[0]) != "implementation", hit))
    for path, line in ordered[:MOST_PLACES]:
        window = {"path": path, "start": max(1, line - CONTEXT), "end": line + CONTEXT}
        if lines := investigation.call("read_file", window).get("lines"):
            yield _Place(path, line, {int(number): text for number, text in lines.items()}, name)


def _descriptions(place: _Place) -> Iterator[tuple[str, int]]:
    """A sentence of the docs, a comment beside or above, a `description`, or a message."""
    if source_kind(place.path) == "docs":
        yield max(place.text.split("|"), key=len).strip(" -*#"), place.line
        return
    above: list[str] = []
    while comment := _COMMENT.match(place.around.get(place.line - len(above) - 1, "")):
        above.append(comment[1])
    if beside := _COMMENT.search(place.text):
        yield beside[1], place.line
    elif above:
        yield " ".join(reversed(above)), place.line - len(above)
    elif found := _DESCRIBED.search(place.text) or _SENTENCE.search(place.text):
        yield found[1], place.line
    elif place.text.rstrip().endswith((":", "{", "(")):
        below = (
            (_DESCRIBED.search(place.around.get(n, "")), n) for n in range(place.line + 1, place.line + 4)
        )
        yield from [(found[1], number) for found, number in below if found][:1]


def _examples(place: _Place) -> Iterator[tuple[str, int]]:
    """A literal that is given to the name, or compared with it."""
    literal = r"""["'\]]*+\s*+(?:=>|:=|==?=?|:)\s*+(?:"([^"]+)"|'([^']+)'|(-?\d[\d.]*)\b)"""
    if found := re.search(place.name.pattern + literal, place.text, re.I):
        yield found[1] or found[2] or found[3], place.line


def _retries(place: _Place) -> Iterator[tuple[str, int]]:
    """The nearest line that speaks of retrying."""
    for number in sorted(place.around, key=lambda number: (abs(number - place.line), number)):
        if _RETRY.search(text := place.around[number]):
            yield "false" if _NO_RETRY.search(" ".join(words(text))) else "true", number
            return


_READERS: dict[str, Callable[[_Place], Iterator[tuple[str, int]]]] = {
    "description": _descriptions,
    "example": _examples,
    "retryable": _retries,
}


def _informs(target: Target, text: str) -> bool:
    return len(text.split()) >= 3 and not restates(target.name, text) and not _UNFINISHED.search(text)


def _decide(target: Target, readings: list[_Reading]) -> tuple[str, list[_Reading]]:
    readings = sorted(readings, key=lambda reading: not reading.authoritative)
    for one, other in combinations(readings, 2):
        if one.lines.path != other.lines.path and _disagree(target, one.value, other.value):
            return "conflicted", [one, other]
    if not readings:
        return "insufficient_evidence", []
    best = readings[0]
    agreeing = [each for each in readings if target.attribute == "description" or each.value == best.value]
    one_a_file = list({each.lines.path: each for each in reversed(agreeing)}.values())
    corroborated = len(one_a_file) > 1 and (target.attribute, best.value) != ("retryable", "true")
    if best.authoritative or corroborated:
        return "proposed", sorted(one_a_file, key=readings.index)[:MOST_CITED]
    return "insufficient_evidence", []


def _disagree(target: Target, one: str, other: str) -> bool:
    """Opposite answers, or different units or numbers. Two examples may differ and both be right."""
    if target.attribute != "description":
        return target.attribute == "retryable" and one != other
    mentions = ([set(re.findall(pattern, text.lower())) for text in (one, other)] for pattern in _UNITS)
    return any(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in mentions)

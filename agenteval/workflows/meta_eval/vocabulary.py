"""Whether a vocabulary file defines a term."""

import re

from agenteval.files.markdown import Markdown, plain

VOCABULARY = "vocabulary.md"

_SEPARATOR = r"(?:[:|=—–]|-+(?:\s|$))"
_LEAD_IN = re.compile(r"[-*_\s]*(?:definition|meaning|means)[*_\s]*:[*_\s]*", re.IGNORECASE)
_ANOTHER_ENTRY = re.compile(
    r"[-*+\s]*?\*\*|[-*+\s]*+(?:\||__|`?[\w-]++(?: [\w-]++)?`?(?:\s*+[:=—–]|\s++-++\s))"
)
_PLACEHOLDER = re.compile(r"[\W_]*(?:fill[ -]in|todo|tbd|not:)(?![^\W_])|\s*<[^<>]*>\W*$", re.IGNORECASE)


def defines(text: str, term: str) -> bool:
    """The term heads an entry (a heading, label, list item or table row) that is more than a placeholder."""
    document = Markdown(text)
    entries = [(heading.title, heading.end) for heading in document.headings()]
    entries += [(line, number + 1) for number, line in document.paragraph_lines()]
    word, aside = rf"{re.escape(term.strip())}s?", r"\s*+(?:\([^()]*+\))?\s*+"
    marked = rf"[*_`]+{word}:?[*_`]+{aside}{_SEPARATOR}?"
    head = re.compile(rf"\|?\s*+(?:{marked}|{word}{aside}(?:{_SEPARATOR}|$))(.*)", re.IGNORECASE)
    meanings = (
        (found[1].strip() or _below(document, following)).partition("|")[0]
        for line, following in entries
        if (found := head.match(line))
    )
    return any(any(map(str.isalnum, plain(each))) and not _PLACEHOLDER.match(each) for each in meanings)


def _below(document: Markdown, start: int) -> str:
    """The next line with text, unless it starts another entry."""
    number = next((n for n in range(start, len(document.lines)) if document.lines[n].strip()), None)
    if number is None or any(heading.start == number for heading in document.headings()):
        return ""
    line = document.lines[number]
    if lead_in := _LEAD_IN.match(line):
        return line[lead_in.end() :]
    return "" if _ANOTHER_ENTRY.match(line) else line.strip()

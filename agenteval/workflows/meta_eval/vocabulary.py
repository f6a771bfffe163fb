"""Whether a vocabulary file defines a term."""

import re

from agenteval.files.markdown import Markdown, plain

VOCABULARY = "vocabulary.md"

_PLACEHOLDER = re.compile(r"[\W_]*(?:fill[ -]in|todo|tbd|not:)(?![^\W_])|\s*<[^<>]*>\W*$", re.IGNORECASE)
_SEPARATOR = r"(?:[:|=—–]|-+\s)"


def defines(text: str, term: str) -> bool:
    """The term heads an entry (a heading, label, list item or table row) that is more than a placeholder."""
    document = Markdown(text)
    headings = document.headings()
    entries = [(heading.title, heading.end) for heading in headings]
    entries += [(line, number + 1) for number, line in document.paragraph_lines()]
    openers = {heading.start for heading in [*headings, *document.labels()]}
    openers |= {n for n, line in document.paragraph_lines() if re.match(r"(\*\*|__|\|)", line)}
    word = rf"{re.escape(term.strip())}s?"
    aside = r"\s*(?:\([^()]*\))?\s*"
    marked = rf"[*_`]+{word}:?[*_`]+{aside}{_SEPARATOR}?"
    head = re.compile(rf"\|?\s*(?:{marked}|{word}{aside}(?:{_SEPARATOR}|$))(.*)", re.IGNORECASE)
    for line, following in entries:
        if found := head.match(line):
            below = next(
                (n for n in range(following, len(document.lines)) if document.lines[n].strip()), None
            )
            continues = not line.startswith("|") and below is not None and below not in openers
            meaning = found[1].strip() or (document.lines[below or 0] if continues else "")
            meaning = meaning.strip().partition("|")[0]
            if any(map(str.isalnum, plain(meaning))) and not _PLACEHOLDER.match(meaning):
                return True
    return False

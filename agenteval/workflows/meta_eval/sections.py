"""Cutting a role into the sections that `--coverage` removes."""

from collections import Counter

from agenteval.core.escape import one_line
from agenteval.core.meta_eval.coverage import Section
from agenteval.files.markdown import Markdown, plain

OPENING = "(opening)"


def sections_of(text: str) -> list[Section]:
    """From each heading to the next. A role with none is cut at its bold labels, or else into paragraphs.

    A heading with no text of its own is no section, and stays where it is.
    """
    document, lines = Markdown(text), text.split("\n")
    marks = [each for each in document.headings() if not each.nested] or document.labels()
    starts = [(each.start, each.end, each.title) for each in marks] or [
        (start, start, one_line(plain(document.lines[start][:200]), 60))
        for token in document.tokens
        if token.type == "paragraph_open" and token.level == 0 and token.map
        for start in token.map[:1]
    ]
    first = next((number for number, line in enumerate(document.lines) if line.strip()), 0)
    starts.insert(0, (first, first, OPENING))
    ends = [start for start, _, _ in starts[1:]] + [len(lines)]
    sections, seen = [], Counter[str]()
    for (start, body, title), end in zip(starts, ends, strict=True):
        if any(line.strip() for line in document.lines[body:end]):
            seen[title] += 1
            name = title if seen[title] == 1 else f"{title} (line {start + 1})"
            sections.append(
                Section(section=name, line=start + 1, end=end, text="\n".join(lines[start:end]).rstrip())
            )
    return sections


def without(text: str, section: Section) -> str:
    lines = text.split("\n")
    return "\n".join(lines[: section.line - 1] + lines[section.end :])

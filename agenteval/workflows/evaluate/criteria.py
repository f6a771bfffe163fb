"""A list of criteria as people write it. Every block is a criterion, a title, or the subject of a warning."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from textwrap import dedent

from markdown_it.token import Token

from agenteval.core.errors import InputError
from agenteval.core.fences import unfenced
from agenteval.core.quotes import is_quotable
from agenteval.files.markdown import Markdown

_OTHER_BULLET = re.compile(
    r"(?m)^([ \t]*+)(?:[•◦▪●‣·–—][ \t]*|-(?=[^\W\d]|`)|(?:\(\w{1,2}\)|[a-z]\)|[-*+](?=\t))[ \t]+)"
)
_RULE = re.compile(r"(?m)^---[ \t]*$")  # below a line of text it would make that a heading
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
_COMMENT = re.compile(r"\[//\]: |</?\w+>$|\[[^\]]+\]: https?:")  # or a lone tag, or a link's definition


@dataclass(frozen=True)
class RawCriterion:
    """A criterion as its author gave it, and where. With `blocking` None, its wording decides."""

    text: str
    blocking: bool | None = None
    check: str | None = None
    file: str | None = None
    line: int | None = None


def read_criteria(text: str, name: str, offset: int = 0) -> tuple[list[RawCriterion], list[str]]:
    """The items of its lists, or with no list each line; and a warning for each block that is passed over."""
    text = dedent(unfenced(text, keep_lines=True).replace("\xa0", " "))
    document = Markdown(_OTHER_BULLET.sub(r"\1- ", _RULE.sub("", text)), name, html=False)
    for line, cause, remedy in document.hidden:
        raise InputError(f"{cause}, which hides criteria", file=name, line=offset + line, remedy=remedy)
    items: dict[int, list[str]] = {}
    others: list[Token] = []
    item, level = None, 0
    for token in document.tokens:
        if item is None and token.type == "list_item_open" and token.map:
            item, level = items.setdefault(token.map[0] + 1, []), token.level
            others.append(token)
        elif item is None and token.map and token.type != "hr":
            others.append(token)
        elif item is not None and token.level == level:
            item = None
        elif item is not None and token.content:
            item.append(" ".join(line.strip() for line in token.content.strip().split("\n")))
    prose, unread = _beside_lists(others)
    found = {line: _CHECKBOX.sub("", " ".join(parts)) for line, parts in items.items()}
    if found:
        unread += [line for line in prose if line - 1 not in prose]
    warnings = [
        f"{name}:{offset + line}: this is not an item of the list, so it is not a criterion."
        for line in sorted(unread)
    ]
    kept = (found or prose).items()
    return [RawCriterion(each, file=name, line=offset + line) for line, each in kept if each], warnings


def _beside_lists(tokens: list[Token]) -> tuple[dict[int, str], list[int]]:
    """Lines of prose by number, and the first line of each other block that holds words and introduces nothing."""
    prose, unread = dict[int, str](), []
    blocks = [
        (token, tokens[i + 1] if token.tag[:1] in ("p", "h") else token) for i, token in enumerate(tokens)
    ]
    blocks = [(token, inner) for token, inner in blocks if token.type != "inline"]
    for (token, inner), following in zip_longest(blocks, [token for token, _ in blocks[1:]]):
        line = (token.map or [0])[0] + 1
        if token.type == "paragraph_open":
            prose |= dict(_rows(inner.content, line, introduces=following is not None))
        elif token.type == "heading_open":
            if not following or (following.type == token.type and following.tag <= token.tag):
                unread.append(line)
        elif is_quotable(token.content):
            unread.append(line)
    return prose, unread


def _rows(paragraph: str, first: int, *, introduces: bool) -> Iterator[tuple[int, str]]:
    """Its lines, without a table's header and lines such as "It must have:" that lead to something."""
    rows = [row.strip() for row in paragraph.split("\n")]
    header = 2 if len(rows) > 2 and re.fullmatch(r"[|:\s-]+", rows[1]) else 0
    for index, row in list(enumerate(rows))[header:]:
        leads_on = row.rstrip("*_").endswith(":") and (introduces or index + 1 < len(rows))
        if not leads_on and not _COMMENT.match(row):
            yield first + index, row.strip("| ")

"""Markdown's structure, as a CommonMark parser sees it."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files.frontmatter import split_frontmatter

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BOLD_LINE = re.compile(r"[^\w*]*+(\*\*|__)(?:(?!\1).)++\1\s*+(?:[*_]*+\([^()]*+\)[*_]*+)?\s*+:?")
_RAW_HTML = re.compile(r"\s*<(pre|script|style|textarea)\b", re.IGNORECASE)
_DEEPEST = 100  # parser levels; a list takes two
_LONGEST_INLINE = 2000  # characters; the inline parser is quadratic on some text


@dataclass(frozen=True)
class Heading:
    """A heading or a bold label. It covers `lines[start:end]`; a label's level is 7."""

    title: str
    level: int
    start: int
    end: int
    nested: bool = False  # within a list or a quotation


class Hidden(NamedTuple):
    """A slip that keeps the parser from seeing the structure of what follows. `line` counts from 1."""

    line: int
    cause: str
    remedy: str


class Markdown:
    """A document whose frontmatter and HTML comments are blanked, so line numbers still hold.

    With `html` false, tags are prose, so that Markdown directly below one such as `<details>` is still seen.
    `hidden` maps each slip to the number of the last line that it affects.
    """

    def __init__(self, text: str, name: str | None = None, *, html: bool = True) -> None:
        # Pasted from a word processor, "## Title" often has a no-break space, and would not be a heading.
        body = split_frontmatter(text).body.replace("\xa0", " ")
        text = "\n" * (text.count("\n") - body.count("\n")) + body
        self.tokens = _parse(text, name, html=html or "<!--" in text)
        self.lines = text.split("\n")
        self.hidden: dict[Hidden, int] = {}
        if "<!--" in text:
            self._blank_comments()
            self.tokens = _parse("\n".join(self.lines), name, html=html)
        for token in self.tokens:
            if token.map and (slip := _slip(token, token.map[0] + 1, token.map[1])):
                self.hidden[slip] = token.map[1]

    def text(self, start: int, end: int) -> str:
        return "\n".join(self.lines[start:end])

    def headings(self) -> list[Heading]:
        return [
            Heading(
                plain(self.tokens[index + 1].content),
                int(token.tag[1]),
                token.map[0],
                token.map[1],
                token.level > 0,
            )
            for index, token in enumerate(self.tokens)
            if token.type == "heading_open" and token.map
        ]

    def labels(self) -> list[Heading]:
        """Bold text alone on its line, give or take a colon and a parenthetical."""
        return [
            Heading(plain(line), 7, number, number + 1)
            for number, line in self.paragraph_lines()
            if _BOLD_LINE.fullmatch(line)
        ]

    def paragraph_lines(self) -> list[tuple[int, str]]:
        """Each line of prose, without list or quote markers, and its index in `lines`."""
        return [
            (token.map[0] + offset, line.strip())
            for index, token in enumerate(self.tokens)
            if token.type == "paragraph_open" and token.map
            for offset, line in enumerate(self.tokens[index + 1].content.split("\n"))
        ]

    def _note_unclosed(self, html: str, first: int) -> None:
        """A comment that holds the start of another was ended by that one's -->."""
        for comment in _COMMENT.finditer(html):
            if not comment[0].endswith("-->") or "\n<!--" in comment[0]:
                line = first + html.count("\n", 0, comment.start())
                slip = Hidden(line, "this comment is never closed", "Close it with -->.")
                self.hidden[slip] = first + html.count("\n", 0, comment.end())
                return

    def _blank_comments(self) -> None:
        for token in self.tokens:
            if token.map and token.type in ("html_block", "inline") and "<!--" in token.content:
                text = self.text(*token.map)
                if token.type == "html_block":
                    self._note_unclosed(text, token.map[0] + 1)
                kept = (
                    _COMMENT.sub(lambda c: _blank(c[0]), text)
                    if token.type == "html_block"
                    else _uncommented(text)
                )
                self.lines[slice(*token.map)] = kept.split("\n")


class _BoundedTokens(list[Token]):
    """Stops the parser at the limit, before the time and memory are spent."""

    def __init__(self, name: str | None) -> None:
        self._name, self._blocks = name, 0

    def append(self, token: Token) -> None:
        self._blocks += token.nesting >= 0 and token.type != "inline"
        if self._blocks > limits.MARKDOWN_BLOCKS:
            raise _too_large(self._name)
        super().append(token)


def _parse(text: str, name: str | None, *, html: bool) -> list[Token]:
    if text.count("\n") > limits.MARKDOWN_BLOCKS:
        raise _too_large(name)
    parser, tokens = _block_parser(html), _BoundedTokens(name)
    parser.block.parse(text, parser, {}, tokens)
    return list(tokens)


def _too_large(name: str | None) -> InputError:
    cause = f"the Markdown is over the limit of {limits.MARKDOWN_BLOCKS:,} lines or blocks"
    return InputError(cause, file=name, remedy="Split it.")


def _slip(token: Token, first: int, last: int) -> Hidden | None:
    if token.type == "fence":
        # An opening such as ```sh inside it means that a later block's closing line ended this one.
        ran_on = re.search(rf"(?m)^ {{0,3}}{token.markup}\w", token.content)
        if ran_on or last - first == len(token.content.removesuffix("\n").split("\n")) * bool(token.content):
            return Hidden(first, "this code fence is never closed", f"Close it with {token.markup}.")
    raw = _RAW_HTML.match(token.content) if token.type == "html_block" else None
    if raw and f"</{raw[1].lower()}>" not in token.content.lower():
        return Hidden(first, f"this <{raw[1]}> is never closed", f"Close it with </{raw[1]}>.")
    if token.type in ("list_item_open", "blockquote_open") and token.level >= _DEEPEST - 1:
        return Hidden(first, f"this nests deeper than the limit of {_DEEPEST // 2 - 1} lists", "Flatten it.")
    return None


def _uncommented(inline: str) -> str:
    """Prose without its comments, in one pass. In a code span, or never closed, a comment is text."""
    runs = list(re.finditer("`+", inline))
    span_ends: dict[int, int] = {}
    following: dict[str, int] = {}
    for run in reversed(runs):
        span_ends[run.start()] = following.get(run[0], run.end())
        following[run[0]] = run.end()
    pieces, copied, reached, last_close = [], 0, 0, inline.rfind("-->")
    for mark in re.finditer("`+|<!--", inline):
        if mark.start() < reached:
            continue
        if mark[0] != "<!--":
            reached = span_ends[mark.start()]
        elif mark.end() <= last_close:
            reached = inline.index("-->", mark.end()) + 3
            pieces += [inline[copied : mark.start()], _blank(inline[mark.start() : reached])]
            copied = reached
    return "".join([*pieces, inline[copied:]])


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


@lru_cache(maxsize=512)
def plain(inline: str) -> str:
    """Inline Markdown without its markup."""
    kept = {"text", "code_inline"}
    parts = (t.content if t.type in kept else " " * t.type.endswith("break") for t in inline_tokens(inline))
    return " ".join("".join(parts).split())


def inline_tokens(inline: str) -> list[Token]:
    if len(inline) > _LONGEST_INLINE:
        return [Token("text", "", 0, content=inline)]
    return _inline_parser().parseInline(inline)[0].children or []


@cache
def _block_parser(html: bool) -> MarkdownIt:
    """A link's definition is left as a paragraph, since "[blocking]: text" would otherwise leave no token."""
    return MarkdownIt("commonmark", {"maxNesting": _DEEPEST, "html": html}).disable("reference")


@cache
def _inline_parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("strikethrough")

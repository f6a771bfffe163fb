"""Markdown's structure, as a CommonMark parser sees it."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from agenteval.files.frontmatter import split_frontmatter

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BOLD_LINE = re.compile(r"[^\w*]*(\*\*|__)((?:(?!\1).)+)\1\s*(?:[*_]*\([^()]*\)[*_]*)?\s*:?\s*")


@dataclass(frozen=True)
class Heading:
    """A heading or a bold label. It covers `lines[start:end]`; a label's level is 7."""

    title: str
    level: int
    start: int
    end: int
    nested: bool = False  # within a list or a quotation


class Markdown:
    """A document whose frontmatter and HTML comments are blanked, so line numbers still hold."""

    def __init__(self, text: str) -> None:
        # Pasted from a word processor, "## Title" often has a no-break space, and would not be a heading.
        body = split_frontmatter(text).body.replace("\xa0", " ")
        text = "\n" * (text.count("\n") - body.count("\n")) + body
        self.tokens = _block_parser().parse(text)
        self.lines = text.split("\n")
        if "<!--" in text:
            self._blank_comments()
            self.tokens = _block_parser().parse("\n".join(self.lines))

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

    def _blank_comments(self) -> None:
        for token in self.tokens:
            if token.map and token.type in ("html_block", "inline") and "<!--" in token.content:
                text = self.text(*token.map)
                kept = (
                    _COMMENT.sub(lambda c: _blank(c[0]), text)
                    if token.type == "html_block"
                    else _uncommented(text)
                )
                self.lines[slice(*token.map)] = kept.split("\n")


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
    return _inline_parser().parseInline(inline)[0].children or []


@cache
def _block_parser() -> MarkdownIt:
    return MarkdownIt("commonmark").disable(["inline", "text_join"])


@cache
def _inline_parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("strikethrough")

"""Markers left where work should be. Code finds them, so that no judge can wave one through."""

import re
from collections.abc import Iterator

from agenteval.core.evaluate.segments import Segment, without_code_spans

_WORDS = (
    r"(?:todo|tbd|tbc|fixme|placeholder)(?:\s*[:—–-]\s[^\]>}\n]{0,200}|:[^\]>}\n]{0,200})?"
    r"|(?-i:TODO|TBD|FIXME|PLACEHOLDER) [^\]>}\n]{1,200}|placeholder (?:text|for|image|link)\b[^\]>}\n]{0,80}"
    r"|(?:insert|fill in) (?!into\b)[^\]>}\n]{1,80}|[^\[\]<>{}\n]{1,60} goes here"
    r"|(?:your|add|enter|put) [^\]>}\n]{1,60} here|(?:your|company|customer|recipient|product|client)(?:'s)? name"
)
# Not an index, a link, a link's definition or an attribute binding.
_BRACKETED = re.compile(
    rf"(?<![\w\])])\[\s*(?:{_WORDS})\s*\\?\](?![(\[=]|: *(?:https?:|[./#]))"
    rf"|(?<!\w)<(?!todo>|placeholder>)(?!insert \w+=)(?:{_WORDS})>|(?-i:<(?:TODO|PLACEHOLDER)>)"
    r"|(?-i:\{\{\s*(?:TODO|TBD|PLACEHOLDER)\s*\}\})|\blorem ipsum dolor\b",
    re.IGNORECASE,
)
_BARE_IN_CODE = re.compile(r"(?<![\w\])])\[(?:TODO|TBD|FIXME|PLACEHOLDER)\b(?::[^\]\n]{0,200})?\]")
_ALONE = re.compile(r"(?:^|(?<=>))[ \t]*\[[^\[\]\n]{1,200}\][ \t]*(?:$|(?=<))", re.MULTILINE)
_TAG = re.compile(r"(?<![\w./$-])@?(?:TODO|FIXME)(?:\([^)\n]{0,40}\))?[*_]{0,2}:")
_IN_PROSE = re.compile(
    r"(?:^[ \t]*(?:[-*+>] (?:\[ \] )?|\d+[.)] )?|[:|=][ \t]*)[*_\"]*(?P<word>TODO|TBC|FIXME)[*_\".,]*[ \t]*(?=$|\|)"
    r"|(?<![\w./-])TBD(?![\w/-])|(?<!\])\[(?:TODO|PLACEHOLDER)(?:_\w+)?\](?![(\[:=])",
    re.MULTILINE,
)
_COMMENT_IN_PROSE = re.compile(
    r"<!--.{0,2000}?-->|(?<!\S)//[^\n]*|(?<= )# [^\n]*|^# TODO [^\n]*", re.DOTALL | re.MULTILINE
)
_IN_COMMENT = re.compile(
    r"^[\s/*#!<-]*?(?P<word>(?-i:(?:TODO|FIXME|TBD)\b(?![\w.,/-]*\w)(?! (?:list|item|app|marker|comment)s?\b)|XXX[: ])"
    r"|@todo\b|(?:todo|fixme)(?=\s*[:(]|\s*$| (?:implement|add|fix|handle|remove)\b)"
    r"|(?:placeholder|stub)(?: (?:implementation|logic|code|for now)\b|(?=[.\s]*$))"
    r"|not (?:yet )?implemented(?: yet)?(?=[.\s]*$)|implement (?:me|this|later)(?=[.!\s]*$| later| here)"
    r"|(?:add|put|insert|your) (?:\w+ ){0,2}(?:code|logic|implementation) (?:goes )?here"
    r"|(?:\w+ ){0,2}(?:code|logic|implementation) goes here"
    r"|(?:\.\.\.|…) ?\(?(?:the )?(?:rest of|remaining|existing|same as before)\b"
    r"|(?:the )?rest of (?:the )?\w+ (?:here|unchanged|omitted|(?:remains|stays) (?:the same|unchanged)))",
    re.IGNORECASE | re.MULTILINE,
)
_WHOLE_STRING = re.compile(r"""(?:\"\"\"|''')\s*(?:TODO|TBD)\b|["'`](?:TODO|FIXME):? \w""")


def placeholders(segment: Segment) -> list[int]:
    """The indexes of the lines that hold one."""
    offsets = _in_code(segment) if segment.is_code else _in_prose(segment.text)
    return [index for index in sorted(set(map(segment.index_at, offsets))) if segment.lines[index].new]


def _in_prose(text: str) -> Iterator[int]:
    for pattern in (_BRACKETED, _TAG, _IN_PROSE):
        yield from (found.start() for found in pattern.finditer(text))
    for comment in _COMMENT_IN_PROSE.finditer(text):
        yield from _in_comment(comment[0].removesuffix("-->"), comment.start())


def _in_code(segment: Segment) -> Iterator[int]:
    """In code proper, `todo` and `[placeholder]` are names and lists, so mostly comments and strings are read."""
    for literal in segment.literals:
        text, start = literal[0], literal.start()
        if literal["comment"] or text.startswith(('"""', "'''")):
            text = without_code_spans(text)
            yield from (start + found.start() for found in _TAG.finditer(text))
        if literal["comment"]:
            yield from _in_comment(text.removesuffix("*/"), start)
        elif _WHOLE_STRING.match(text):
            yield start
        yield from (start + found.start() for found in _BRACKETED.finditer(text))
    yield from (found.start() for found in _BARE_IN_CODE.finditer(segment.skeleton))
    yield from (found.start() for found in _ALONE.finditer(segment.skeleton) if _BRACKETED.search(found[0]))


def _in_comment(text: str, start: int) -> Iterator[int]:
    for line in re.finditer(r".+", text):
        if _IN_COMMENT.match(line[0][:300]):
            yield start + line.start()

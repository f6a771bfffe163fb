"""Functions that were declared and never written. It reads text, not syntax trees, so that a hunk will do."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

from agenteval.core.evaluate.segments import Segment

_DEF = re.compile(r"^([ \t]*)(?:async[ \t]+)?def[ \t]+(?:self\.)?(\w+[?!]?)", re.MULTILINE)
_BASES = re.compile(r"\bclass \w++(\([^()]*+| < \w++)")
_LONGEST_STUB = 30  # lines, without those inside a docstring
_SIGNATURE_END = re.compile(r"[^:\n]*:")
_NOTHING = re.compile(
    r'(?:"\s*"[\s;]*)?(?:(?P<filler>pass|\.\.\.)|(?P<raises>raise NotImplemented(?:Error)?\b[^\n(]*(?:\([^()]*\))?))?',
    re.DOTALL,
)
_INTERFACE = re.compile(
    r"\b(?:Protocol|ABC|ABCMeta|Interface)\b"
    r"|^\s*class (?:_?(?:Base|Abstract|Null|Noop)(?![a-z])\w*|\w+(?:Base|Mixin|Interface))\b"
)
_FOR_SUBCLASSES = re.compile(
    r"\b(?:subclass|abstract\b|base class|(?<!user )interface\b|overrid)", re.IGNORECASE
)
_DECLARES = re.compile(
    r"\s*@(?:[\w.]*\.)?(?:abstract\w+|overload|group|callback|singledispatch\w*|hookspec)\b"
)
_DELIBERATE = re.compile(
    r"subclass|(?<!the )(?<!an )\boverrid(?:e|den|able)\b|intentional|deliberate|on purpose|no-?op\b"
    r"|\bdo(?:es)? nothing|\bnothing (?:to|is|needs)\b|not supported|unsupported\b",
    re.IGNORECASE,
)
_MAY_BE_EMPTY = re.compile(r"__(?:init|a?exit|del)__|_*no_?op\w*|constructor|initialize", re.IGNORECASE)

_STATEMENT = r"(?:^|(?<=[{;=>)]))[ \t]*+(?:return )?"
_GIVES_UP = re.compile(
    _STATEMENT + r"(?:throw (?:new )?NotImplemented\w*|(?:todo|unimplemented)!|(?-i:TODO))\s?\(", re.MULTILINE
)
_FAILS_SAYING = re.compile(
    _STATEMENT + r"(?:throw (?:new )?[\w:.\\]+|raise \w*|panic!?|fatalError)[ (]\s*(?P<quote>\")",
    re.MULTILINE,
)
_NOT_WRITTEN = re.compile(
    r".(?:method |function )?(?:not (?:yet )?implemented|unimplemented|todo\b|implement me|stub\b)",
    re.IGNORECASE,
)
_PARAMETERS = r"(?:<[^(){}\n]{0,80}>)?\((?:[^(){};]|\([^(){}]{0,200}\)){0,400}\)"
_EMPTY_BODY = re.compile(
    r"^[ \t]*(?:(?:export|default|public|private|protected|internal|static"
    r"|async|pub(?:\(\w+\))?|override|final|suspend) )*"
    rf"(?:(?:function\*?|fn|fun|func) (?P<receiver>\([^()\n]*\) )?(?P<declared>\w+) ?{_PARAMETERS}[^{{}};=\n]{{0,120}}"
    rf"|(?:const|let|var) (?P<arrow>\w+) = (?:async )?{_PARAMETERS}(?:: [^={{}}\n]{{1,80}})? =>"
    rf"|(?:(?!new |else |return |record |class |struct )[\w<>\[\],:*&]+ )?"
    rf"(?P<method>[a-z]\w*){_PARAMETERS}(?:: [^={{}}\n]{{1,80}}| throws [\w, ]+)?"
    rf"|(?:void|int|bool|string|Task\S*) (?P<typed>[A-Z]\w*){_PARAMETERS})"
    r"\s{0,80}(?<!interface)(?<!struct)\{(?P<body>\s*)\}",
    re.MULTILINE,
)
_KEYWORDS = {"if", "for", "while", "switch", "catch", "function", "with", "using", "lock", "synchronized"}

# The function's name if known, and the indexes of its first and last lines.
Stub = tuple[str | None, int, int]


def stubs(segment: Segment) -> list[Stub]:
    """Those that a diff only shows as context are left out, as are interfaces and declared no-ops."""
    if segment.language == "pyi":
        return []
    found = [*_indented(segment), *_braced(segment)]
    return [stub for stub in found if any(line.new for line in segment.lines[stub[1] : stub[2] + 1])]


class _Outline:
    """The indentation of a segment's code, worked out once so that no question rereads the text."""

    def __init__(self, segment: Segment) -> None:
        self.segment, self.lines = segment, segment.skeleton.split("\n")
        self.written = [index for index, line in enumerate(self.lines) if line.strip()]
        self.parents: dict[int, int] = {}
        self._interfaces: dict[int, bool] = {}
        open_blocks: list[tuple[int, int]] = []
        for index in self.written:
            line = self.lines[index]
            if line.strip() == '"' or line.lstrip().startswith(")"):
                continue
            while open_blocks and open_blocks[-1][1] >= _indent(line):
                open_blocks.pop()
            if open_blocks:
                self.parents[index] = open_blocks[-1][0]
            open_blocks.append((index, _indent(line)))

    def short_body(self, opening: int, depth: int) -> tuple[list[str], int] | None:
        """The lines of code below a signature and the index past them, unless they are too many for a stub."""
        start = bisect_right(self.written, opening)
        below = self.written[start : start + _LONGEST_STUB]
        end = next((index for index in below if _is_outside(self.lines[index], depth)), len(self.lines))
        body = [self.lines[index] for index in below if index < end]
        return (body, end) if len(body) < _LONGEST_STUB else None

    def is_declaration(self, first: int, depth: int) -> bool:
        """Whether the function is marked abstract or the like, or belongs to an interface."""
        for position in reversed(range(bisect_left(self.written, first))):
            line = self.lines[self.written[position]]
            if _DECLARES.match(line):
                return True
            if _is_outside(line, depth) and not line.lstrip().startswith(("@", ")")):
                break
        if (parent := self.parents.get(first)) is None:
            return False
        if parent not in self._interfaces:
            self._interfaces[parent] = "TYPE_CHECKING" in self.lines[parent] or self._is_interface(parent)
        return self._interfaces[parent]

    def _is_interface(self, index: int) -> bool:
        """Whether the class at this line exists to be inherited: by its bases, name, docstring or use."""
        header = " ".join(self.lines[index : index + 20]).partition(":")[0]
        if not (name := re.match(r"\s*class (\w+)", header)):
            return False
        opening = "\n".join(line.text for line in self.segment.lines[index : index + 8]).partition("def ")[0]
        return bool(_INTERFACE.search(header) or _FOR_SUBCLASSES.search(opening) or name[1] in self._bases)

    @cached_property
    def _bases(self) -> set[str]:
        return {name for bases in _BASES.findall(self.segment.skeleton) for name in re.findall(r"\w+", bases)}


def _indented(segment: Segment) -> Iterator[Stub]:
    """Python and Ruby."""
    code, outline = segment.skeleton, _Outline(segment)
    for header in _DEF.finditer(code):
        name, depth, start = header[2], len(header[1]), _after_parameters(code, header.end())
        colon = _SIGNATURE_END.match(code, start)
        start = colon.end() if colon else start
        first, opening = segment.index_at(header.start()), segment.index_at(start)
        if not segment.lines[first].adjoins or not (short := outline.short_body(opening, depth)):
            continue
        body, end = short
        after = outline.lines[end] if end < len(outline.lines) else None
        nothing = _NOTHING.fullmatch("\n".join([code[start : start + 400].partition("\n")[0], *body]).strip())
        if not nothing or (not colon and (after or "").strip() != "end"):
            continue
        # The body may follow the hunk, or be the marked lines of a diff that has no header.
        goes_on = segment.fragment if after is None else depth > 0 and after.startswith(("+", "-"))
        if goes_on and not nothing["filler"] and not nothing["raises"]:
            continue
        last = max(
            index for index in range(opening, end) if index == opening or segment.lines[index].text.strip()
        )
        said = "\n".join(line.text for line in segment.lines[opening : last + 1])
        excused = _DELIBERATE.search(said) or (_MAY_BE_EMPTY.fullmatch(name) and not nothing["raises"])
        # A hunk may begin below the line that makes its class a Protocol.
        unseen = segment.fragment and depth and first not in outline.parents and nothing["filler"] == "..."
        if not (excused or unseen or outline.is_declaration(first, depth)):
            yield name, first, last


def _after_parameters(code: str, start: int) -> int:
    """The offset past the brackets that follow a function's name."""
    depth = 0
    for offset in range(start, min(len(code), start + 5000)):
        if depth > 20 or (not depth and code[offset] not in "(["):
            return offset
        depth += (code[offset] in "([") - (code[offset] in ")]")
    return len(code)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_outside(line: str, depth: int) -> bool:
    return line.strip() != '"' and _indent(line) <= depth


def _is_all_it_does(code: str, failure: re.Match[str]) -> bool:
    """Whether a failing statement marks a stub. A `raise` must be the whole body, or it only rejects bad input.

    NotImplementedError is left to `_indented`.
    """
    if "raise" not in failure[0]:
        return True
    above = code[max(0, failure.start() - 2000) : failure.start()].rstrip('" \t\n').rpartition("\n")[2]
    return "NotImplementedError" not in failure[0] and above.lstrip().startswith(("def ", "async def ", ")"))


def _braced(segment: Segment) -> Iterator[Stub]:
    code, text = segment.skeleton, segment.text
    admitted = [
        found
        for found in _FAILS_SAYING.finditer(code)
        if _NOT_WRITTEN.match(text, found.start("quote")) and _is_all_it_does(code, found)
    ]
    for found in [*_GIVES_UP.finditer(code), *admitted]:
        index = segment.index_at(found.end())
        if not _DELIBERATE.search(segment.lines[index].text):
            yield None, index, index
    for found in _EMPTY_BODY.finditer(code):
        name = found["declared"] or found["arrow"] or found["method"] or found["typed"]
        marker = found["receiver"] and name[0].islower()  # how Go seals an interface
        explained = text[slice(*found.span("body"))].strip()
        if name not in _KEYWORDS and not (marker or explained or _MAY_BE_EMPTY.fullmatch(name)):
            yield name, segment.index_at(found.start()), segment.index_at(found.end())

"""Functions that were declared and never written. It reads text, not syntax trees, so that a hunk will do."""

import re
from collections.abc import Iterator

from agenteval.core.evaluate.segments import Segment

_DEF = re.compile(r"^([ \t]*)(?:async[ \t]+)?def[ \t]+(?:self\.)?(\w+[?!]?)", re.MULTILINE)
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

_STATEMENT = r"(?:^|(?<=[{;=>)]))[ \t]*(?:return )?"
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


def _indented(segment: Segment) -> Iterator[Stub]:
    """Python and Ruby."""
    code, lines = segment.skeleton, segment.skeleton.split("\n")
    for header in _DEF.finditer(code):
        name, depth, start = header[2], len(header[1]), _after_parameters(code, header.end())
        colon = _SIGNATURE_END.match(code, start)
        start = colon.end() if colon else start
        first, opening = segment.index_at(header.start()), segment.index_at(start)
        end = next((i for i in range(opening + 1, len(lines)) if _is_outside(lines[i], depth)), len(lines))
        body = "\n".join([code[start : start + 400].partition("\n")[0], *lines[opening + 1 : end]]).strip()
        nothing = _NOTHING.fullmatch(body)
        if not nothing or (not colon and (end == len(lines) or lines[end].strip() != "end")):
            continue
        if not nothing["filler"] and not nothing["raises"] and end == len(lines) and segment.fragment:
            continue  # the body may follow the hunk
        last = max(index for index in range(opening, end) if segment.lines[index].text.strip())
        said = "\n".join(line.text for line in segment.lines[opening : last + 1])
        excused = _DELIBERATE.search(said) or (_MAY_BE_EMPTY.fullmatch(name) and not nothing["raises"])
        # A hunk may begin below the line that makes its class a Protocol.
        unseen = (
            segment.fragment and depth and not any(_is_outside(line, depth - 1) for line in lines[:first])
        )
        if not (
            excused
            or (unseen and nothing["filler"] == "...")
            or _is_declaration(segment, lines, first, depth)
        ):
            yield name, first, last


def _after_parameters(code: str, start: int) -> int:
    """The offset past the brackets that follow a function's name."""
    depth = 0
    for offset in range(start, min(len(code), start + 5000)):
        if depth > 20 or (not depth and code[offset] not in "(["):
            return offset
        depth += (code[offset] in "([") - (code[offset] in ")]")
    return len(code)


def _is_outside(line: str, depth: int) -> bool:
    return line.strip() not in ("", '"') and len(line) - len(line.lstrip()) <= depth


def _is_declaration(segment: Segment, lines: list[str], first: int, depth: int) -> bool:
    """Whether the function is marked abstract or the like, or belongs to an interface."""
    decorating = True
    for index in range(first - 1, -1, -1):
        line = lines[index]
        if depth and _is_outside(line, depth - 1) and not line.lstrip().startswith(")"):
            return "TYPE_CHECKING" in line or _is_interface(segment, lines, index)
        if decorating and _DECLARES.match(line):
            return True
        if _is_outside(line, depth) and not line.lstrip().startswith(("@", ")")):
            decorating = False
            if not depth:
                break
    return False


def _is_interface(segment: Segment, lines: list[str], index: int) -> bool:
    """Whether the class at this line exists to be inherited: by its bases, its name, its docstring or its use."""
    header = " ".join(lines[index : index + 20]).partition(":")[0]
    if not (name := re.match(r"\s*class (\w+)", header)):
        return False
    opening = "\n".join(line.text for line in segment.lines[index : index + 8]).partition("def ")[0]
    subclass = re.search(rf"class \w+(?:\([^()]*| < )\b{name[1]}\b", segment.skeleton)
    return bool(_INTERFACE.search(header) or _FOR_SUBCLASSES.search(opening) or subclass)


def _braced(segment: Segment) -> Iterator[Stub]:
    code, text = segment.skeleton, segment.text
    admitted = [
        found
        for found in _FAILS_SAYING.finditer(code)
        if _NOT_WRITTEN.match(text, found.start("quote")) and "raise NotImplementedError" not in found[0]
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

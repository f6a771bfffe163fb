"""Finds every regular expression in the package, how it is used, and the texts most likely to make it slow."""

import ast
import importlib
import random
import re
from contextlib import suppress
from dataclasses import dataclass
from re import _constants as op
from re import _parser

from tests.support.repo import CHECKOUT

ANCHORED, SCANNING = {"match", "fullmatch"}, {"search", "finditer", "findall", "sub", "subn", "split"}
_CLASSES = {
    op.CATEGORY_DIGIT: "1",
    op.CATEGORY_SPACE: " \n",
    op.CATEGORY_WORD: "a1_",
    op.CATEGORY_NOT_WORD: " -",
}
_ANY = 'a 1-/."'


@dataclass(frozen=True)
class Found:
    """`name` is the module and the constant or function that holds it. `ways` are the methods that run it."""

    name: str
    pattern: re.Pattern
    ways: frozenset

    def run(self, text):
        for way in self.ways:
            getattr(self.pattern, way if way in ANCHORED | {"search"} else "findall")(text)


def modules():
    files = sorted((CHECKOUT / "agenteval").rglob("*.py"))
    texts = {".".join(file.relative_to(CHECKOUT).with_suffix("").parts): file.read_text() for file in files}
    return {name: text for name, text in texts.items() if re.search(r"(?m)^import re$", text)}


def patterns_in(module, source):
    """A pattern whose use cannot be seen is taken to scan, which is the slowest way."""
    tree = ast.parse(source)
    for statement in tree.body:
        targets = getattr(statement, "targets", [getattr(statement, "target", None)])
        owner = getattr(statement, "name", None) or getattr(targets[0], "id", "")
        for call in filter(_is_call_of_re, ast.walk(statement)):
            used = _ways(tree, owner) if call.func.attr == "compile" else {call.func.attr}
            with suppress(
                ImportError, TypeError, AttributeError, re.error
            ):  # it is built from the user's own pattern
                yield Found(
                    f"{module.removeprefix('agenteval.')}.{owner}", _compiled(call, module), frozenset(used)
                )


def _ways(tree, owner):
    """The methods called on a constant; or else, as for a table of patterns, in the functions that name it."""

    def uses(node):
        methods = (each for each in ast.walk(node) if isinstance(each, ast.Attribute))
        return [
            each for each in methods if each.attr in ANCHORED | SCANNING and ast.unparse(each.value) != "re"
        ]

    def names_it(node):
        return any(
            owner in (getattr(each, "id", None), getattr(each, "name", None)) for each in ast.walk(node)
        )

    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and names_it(node))
    found = [use for use in uses(tree) if names_it(use.value)] or [
        use for each in functions for use in uses(each)
    ]
    return {use.attr for use in found} or {"search"}


def _is_call_of_re(call):
    function = getattr(call, "func", None)
    of_re = isinstance(function, ast.Attribute) and getattr(function.value, "id", None) == "re"
    return of_re and function.attr in {"compile", *ANCHORED, *SCANNING}


class _Locals(dict):
    """Any name that is not the module's own is a word."""

    def __missing__(self, key):
        return "word"


def _compiled(call, module):
    """A module is imported only if its names are needed, as some need a package that is optional."""
    literal = isinstance(call.args[0], ast.Constant)
    names = {"re": re} if literal else vars(importlib.import_module(module))

    def value(node):
        return eval(compile(ast.Expression(node), "pattern", "eval"), {}, _Locals(names))

    flags = [each for each in [*call.args[1:], *(word.value for word in call.keywords)] if _is_flags(each)]
    return re.compile(value(call.args[0]), *map(value, flags))


def _is_flags(node):
    return bool(re.fullmatch(r"re\.[A-Z]+( \| re\.[A-Z]+)*", ast.unparse(node)))


def near_misses(pattern, draw: random.Random, tries=6):
    """Pieces of the pattern's syntax, and shapes that reach each repeat, stay in it, and then fail to match."""
    pieces, shapes = set(), set()

    def sample(nodes, before):
        text = ""
        for kind, value in nodes:
            if kind in (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT):
                least, most, body = value
                head, unit = before + text, sample(body, before + text)
                if most > 1 and unit:
                    shapes.update((head, each, "\0") for each in (unit, head + unit, f"{head}{unit} "))
                    shapes.add(("", head or unit, "\0"))
                text += unit * min(most, max(least, draw.randint(0, 1)))
            elif kind is op.BRANCH:
                text += sample(draw.choice(value[1]), before + text)
            elif kind in (op.SUBPATTERN, op.ATOMIC_GROUP):
                text += sample(value[3] if kind is op.SUBPATTERN else value, before + text)
            elif kind in (op.ASSERT, op.ASSERT_NOT):
                sample(value[1], before + text)
            else:
                text += _character(kind, value, draw)
        pieces.add(text[:20])
        return text

    source = pattern.pattern if isinstance(pattern.pattern, str) else pattern.pattern.decode("latin-1")
    for _ in range(tries):
        sample(_parser.parse(source, pattern.flags & ~re.LOCALE), "")
    return sorted(pieces - {""}) or ["a"], sorted(shape for shape in shapes if len(shape[1]) < 200)


def _character(kind, value, draw):
    if kind is op.LITERAL:
        return chr(value)
    if kind is op.IN and value[0][0] is not op.NEGATE:
        return _character(*draw.choice(value), draw)
    if kind is op.RANGE:
        return chr(value[0])
    if kind is op.CATEGORY:
        return draw.choice(_CLASSES.get(value, "a-"))
    return draw.choice(_ANY) if kind in (op.ANY, op.IN, op.NOT_LITERAL) else ""

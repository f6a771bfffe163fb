"""Keeping user text as text in each place where it is shown."""

import hashlib
import re
from functools import lru_cache

_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]++"
)
# An underscore between two letters cannot open or close emphasis, so snake_case stays readable.
_MARKDOWN = re.compile(r"[\\`*\[\]<|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]|#$")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
# GitHub finds mentions, issue references and emoji after rendering, so a backslash does not stop them.
_REFERENCE = re.compile(
    r"(?<![a-z\d])(?:@(?=\\?\w)|gh-(?=\d)|:(?=[a-z\d\\_+-]{1,60}:))|#(?=\d)"
    r"|:(?=//\S{1,200}/(?:issues|pull|discussions)/\d)",
    re.IGNORECASE,
)
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def printable(text: str) -> str:
    """Spell out control characters, which could drive a terminal or break XML. Tabs and newlines stay."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def encodable(text: str) -> str:
    """Spell out lone surrogates, which come from file names and escapes and cannot be stored or sent."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def one_line(text: str, limit: int | None = None) -> str:
    line = printable(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else line[: limit - 3].rstrip() + "..."


def markdown(value: object) -> str:
    """Text that is safe on one line of Markdown, a table cell included, and that notifies nobody once posted."""
    return _markdown(str(value))


@lru_cache(maxsize=1024)  # reports and evidence repeat the same names and criteria
def _markdown(text: str) -> str:
    escaped = _LIST_NUMBER.sub(r"\1\\\2", _MARKDOWN.sub(r"\\\g<0>", one_line(text)))
    return _REFERENCE.sub(r"\g<0>&#8203;", escaped)  # a space of no width


def fenced(text: str, language: str = "text") -> str:
    """A code block that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", text))])
    body = printable(text).removesuffix("\n")
    return f"{fence}{language}\n{body}\n{fence}"


def delimited(text: str, name: str) -> str:
    """Wrap text for a prompt in tags that it cannot close, because they hold its own hash."""
    tag = f"{name}-{_short_hash(text)}"
    while tag in text:
        tag = f"{name}-{_short_hash(tag + text)}"
    return f"<{tag}>\n{text}\n</{tag}>"


def inert_in_logs(text: str) -> str:
    """Defuse what a CI runner would take for a workflow command."""
    return re.sub(r"(?m)^([^\S\n]*)::", r"\1\\::", text).replace("##[", "##\\[")


def file_name(name: str) -> str:
    """One portable path segment. A name that had to change gains its hash, so two never merge."""
    safe = re.sub(r"[^A-Za-z0-9._-]+", "-", name)[-80:].strip(".-")
    if safe and safe == name and not _RESERVED.match(safe):
        return safe
    return f"{safe.replace('.', '-') or 'case'}-{_short_hash(name)}"


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]

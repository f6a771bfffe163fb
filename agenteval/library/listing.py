"""The list from which a model chooses a skill, built as Claude Code builds it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from agenteval.core.errors import InputError
from agenteval.files.frontmatter import Frontmatter
from agenteval.files.yamlfile import parse_yaml

ENTRY_CHARS = 1536
LIST_CHARS = 23_500  # of about 30,000, once its built-in skills are listed
_FIRST_LINE_CHARS = 100

# If the YAML is invalid, it is read again with such values in quotes.
_NEEDS_QUOTES = re.compile(r"""(?m)^([\w-]++:) ++(?!["'])(?=.*(?:[][{}*&#!%@`]|: )).*$""")


@dataclass(frozen=True)
class ListEntry:
    """A skill's entry in the list. `fault` says why it is not what the author wrote, after the skill's name."""

    description: str | None  # None if the skill is left out
    fault: str | None = None


def list_entry(read: Frontmatter, *, in_plugin: bool) -> ListEntry:
    if fault := header_fault(read):
        first = "---" if read.above else _first_line(read.body)
        return ListEntry(first, f"is listed as '{first}', because {fault}")
    if read.text("disable-model-invocation").lower() in ("true", "yes", "on", "1"):
        return ListEntry(None, "is not listed, because of `disable-model-invocation`")
    if not in_plugin and set(read.names("paths")) - {"**"}:
        return ListEntry(None, "is not listed until a file that fits its `paths:` is read")
    if isinstance(read.get("description"), dict):
        first = _first_line(read.body)
        return ListEntry(
            first, f"is listed as '{first}', because its description holds ': ' and has no quotes"
        )
    own = read.text("description") or _first_line(read.body)
    whole = " - ".join(filter(None, [own, read.text("when_to_use")]))
    if len(whole) > ENTRY_CHARS:
        fault = f"is listed without the last {len(whole) - ENTRY_CHARS + 1:,} characters of its description"
        return ListEntry(f"{whole[: ENTRY_CHARS - 1]}…", f"{fault}, because the limit is {ENTRY_CHARS:,}")
    return ListEntry(whole)


def within_limit(descriptions: Mapping[str, str]) -> dict[str, str]:
    """The descriptions by name, in the list's order. Each that does not fit what is left becomes empty."""
    left, fitted = LIST_CHARS - sum(len(f"- {name}\n") for name in descriptions), {}
    for name in sorted(descriptions):
        size = len(f": {descriptions[name]}")
        fitted[name] = descriptions[name] if size <= left else ""
        left -= size if size <= left else 0
    return fitted


def header_fault(read: Frontmatter) -> str | None:
    """Why Claude Code reads none of a file's frontmatter, if so."""
    misplaced = not read.header and re.search(r"(?m)^---\n(?:name|description):", read.body[:1000])
    if read.above or misplaced:
        return "something stands above the first `---` of its frontmatter"
    if _parsed(read.header) is None:
        return "its frontmatter is not valid YAML (put quotes round a value that holds ': ' or a quotation)"
    return None


@lru_cache(maxsize=4096)
def _parsed(header: str) -> Any:
    header = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), header)
    for text in (header, _NEEDS_QUOTES.sub(r'\1 ""', header)):
        try:
            return parse_yaml(text, "").data or {}
        except InputError as error:
            if "is given twice" in error.cause:  # which only we refuse
                return {}
    return None


def _first_line(body: str) -> str:
    line = body.strip().partition("\n")[0].lstrip("# ").strip()
    return line if len(line) <= _FIRST_LINE_CHARS else f"{line[: _FIRST_LINE_CHARS - 3]}..."

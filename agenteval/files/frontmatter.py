"""The header of an agent or skill file. It looks like YAML and very often is not."""

import re
from dataclasses import dataclass
from typing import Any

from agenteval.core.errors import InputError
from agenteval.files.yamlfile import parse_yaml

_HEADER = re.compile(
    r"\s*---[ \t]*\n(?=\s*(?:#.*\n\s*)*[\w-]+[ \t]*:)((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)
_OPENING = re.compile(r"\s*---[ \t]*\n(?:name|description|model|tools|skills|allowed-tools)[ \t]*:")
_PLAIN = re.compile(r"[\w.-]+")
_TOO_DEEP = re.compile(r"(?:[\[{]\s*+){50}")
_TOOL = re.compile(r"""[^\s,()\[\]"']++(?:\((?:[^()]|\([^()]*+\))*+\))?""")


@dataclass(frozen=True)
class Frontmatter:
    header: str
    body: str
    above: str = ""  # any blank space before the first `---`

    def get(self, key: str) -> Any:
        """One key's value, parsed alone so that a fault in another key cannot hide it."""
        entry = re.search(rf"(?m)^{re.escape(key)}[ \t]*:(.*(?:\n(?:[ \t#-].*)?$)*)", self.header)
        if entry is None:
            return None
        if _PLAIN.fullmatch(word := entry[1].strip()) and word not in ("null", "-"):
            return word  # a library has hundreds of these, and the parser is slow
        if _TOO_DEEP.match(word):
            return word  # the parser takes seconds to refuse it
        try:
            return parse_yaml(f"value: {entry[1]}", "frontmatter").data.get("value")
        except InputError:
            return word

    def text(self, key: str) -> str:
        """A key's value as words on one line. Empty if there is none."""
        value = self.get(key)
        if isinstance(value, dict):  # a sentence that holds a colon, on a line of its own
            value = [f"{name}: {each}" for name, each in value.items()]
        words = " ".join(map(str, value)) if isinstance(value, list) else str(value or "")
        return " ".join(words.split())

    def tools(self, key: str) -> list[str] | None:
        """Names such as `Read` and `Bash(git add:*)`, however they are separated. None if the key is unset."""
        if (value := self.get(key)) in (None, ""):
            return None
        if isinstance(value, dict):  # {read: true, bash: false}
            value = [name for name, allowed in value.items() if str(allowed).lower() != "false"]
        written = " ".join(map(str, value)) if isinstance(value, list) else str(value)
        return [name for name in _TOOL.findall(written) if name != "-"]

    def names(self, key: str) -> list[str]:
        """A key that lists names, in YAML's forms or separated by commas."""
        value = self.get(key)
        items = value if isinstance(value, list) else str(value or "").split(",")
        return [name for item in items if item and (name := str(item).strip("[]\"' \t\n"))]


def split_frontmatter(text: str) -> Frontmatter:
    found = _HEADER.match(text)
    if not found:
        return Frontmatter("", text)
    return Frontmatter(found[1], text[found.end() :], text[: text.index("---")])


def is_unclosed(read: Frontmatter) -> bool:
    """Whether a file opens a frontmatter and never ends it."""
    return not read.header and bool(_OPENING.match(read.body))

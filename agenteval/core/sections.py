"""Which headings name a section that a spec can be judged by."""

import re
from collections.abc import Iterable, Mapping

from agenteval.core.acceptance import SectionKind

# In order of preference.
HEADINGS: dict[SectionKind, tuple[str, ...]] = {
    "success-criteria": (
        "success criteria",
        "success criterion",
        "success metrics",
        "acceptance",
        "acceptance criteria",
        "acceptance criterion",
        "acceptance scenarios",
        "definition of done",
    ),
    "user-visible-behavior": (
        "user visible behavior",
        "user visible behaviour",
        "user visible behaviors",
        "user visible behaviours",
    ),
    "overview": ("overview",),
}

# "3.", "2.1", "IV.", "B)", "SC-1:", "Design Section 6:".
_NUMBERING = re.compile(
    r"^[\W_]*(?:(?:[^\W\d]+[ -]){0,3}\d+(?:\.\d+)*+[a-z]?\s*[:.)–—-]|\d[\d.]*\W*|(?:[ivx]+|[a-z])[.)])\s*"
)
_PARENTHETICAL = re.compile(r"[(\[{（]([^()\[\]{}（）]*)[)\]}）]")
_TAIL = re.compile(r"[&/:：,+|–—]|\s(?:and|for|-)\s")
_SHORTCODE = re.compile(r":[a-z_]+:")  # an emoji by name
_SCENARIO = re.compile(r"[\W_]*scenario(?: outline| \d[\d.]*)?\s*:", re.IGNORECASE)


def is_scenario(title: str) -> bool:
    return bool(_SCENARIO.match(title))


class HeadingNames:
    def __init__(self, extra: Mapping[SectionKind, Iterable[str]]) -> None:
        self._kinds = {
            _words(name): kind
            for kind, names in reversed(HEADINGS.items())
            for name in (*names, *extra.get(kind, ()))
        }

    def kind_of(self, title: str) -> SectionKind | None:
        if is_scenario(title):
            return "success-criteria"
        title = _SHORTCODE.sub("", " ".join(title.casefold().split()))
        if any(_words(aside) == "acceptance criteria" for aside in _PARENTHETICAL.findall(title)):
            return "success-criteria"
        bare = _PARENTHETICAL.sub(" ", title)
        for form in (bare, _NUMBERING.sub("", bare)):
            if kind := self._kinds.get(_words(form)) or self._kinds.get(_words(_TAIL.split(form)[0])):
                return kind
        return None


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))

"""Which headings name a section that a spec can be judged by."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from agenteval.core.acceptance.verdict import SectionKind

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

LONGEST_TITLE = 300  # characters

# "3.", "2.1", "IV.", "B)", "SC-1:", "A.1", "Section 5", "Design Section 6:", after any emoji.
_NUMBERING = re.compile(
    r"""^[\W_ℹ①-⓿]*(?:
        (?:[^\W\d]+[ -]){0,3} \d+(?:\.\d+)*+ [a-z]? \s*[:.)–—-](?!\w\s)
      | (?:(?:section|part|phase|step|appendix)\s)? (?:[a-z]\.?)? \d[\d.]* (?:[a-z]\b)? \W*
      | (?:[ivx]+|[a-z])[.)]
    )?\s*""",
    re.VERBOSE,
)
# Titles that open another part of a spec. Any other bold label is a group within the criteria.
_OTHER_PARTS = re.compile(
    r"\b(scope|non.goals?|risks?|notes?|design|implementation|plan|approach|background|context|motivation|rationale"
    r"|dependencies|assumptions|questions|alternatives|timeline|tasks|references|next steps|user story)\b",
    re.IGNORECASE,
)
_PARENTHETICAL = re.compile(r"[(\[{（]([^()\[\]{}（）]*)[)\]}）]")
_TAIL = re.compile(r"[&/:：,+|–—]|\s(?:and|for|-)\s")
_SHORTCODE = re.compile(r":[a-z_]+:")  # an emoji by name
_SCENARIO = re.compile(r"[\W_]*+scenario(?: outline| \d[\d.]*+)?\s*+:", re.IGNORECASE)


def is_scenario(title: str) -> bool:
    return bool(_SCENARIO.match(title))


class HeadingNames:
    def __init__(self, extra: Mapping[SectionKind, Iterable[str]]) -> None:
        self._kinds = {
            _words(name): kind
            for kind, names in reversed(HEADINGS.items())
            for name in (*names, *extra.get(kind, ()))
        }
        # Each title is asked about several times, and specs share most of theirs.
        self.kind_of = lru_cache(1024)(self._kind_of)
        self.kind_by_full_name = lru_cache(1024)(self._kind_by_full_name)

    def _kind_of(self, title: str) -> SectionKind | None:
        if is_scenario(title):
            return "success-criteria"
        if len(title) > LONGEST_TITLE:
            return None
        title = _SHORTCODE.sub("", " ".join(title.casefold().split()))
        if any(_words(aside) == "acceptance criteria" for aside in _PARENTHETICAL.findall(title)):
            return "success-criteria"
        bare = _PARENTHETICAL.sub(" ", title)
        for form in (bare, _NUMBERING.sub("", bare)):
            first, *rest = map(_words, _TAIL.split(form))
            # After "Goals &" only a full name counts: "Risks and acceptance" is something else.
            later = [part for part in rest if " " in part and first not in ("anti", "non", "not")]
            if kind := next(filter(None, map(self._kinds.get, [_words(form), first, *later])), None):
                return kind
        return None

    def _kind_by_full_name(self, title: str) -> SectionKind | None:
        """For text that is less surely a title. One word, such as "Acceptance", could be anything."""
        words = _words(_NUMBERING.sub("", _PARENTHETICAL.sub("", title[:LONGEST_TITLE].casefold())))
        return self._kinds.get(words) if " " in words else None

    def ends(self, kind: SectionKind, label: str) -> bool:
        """Whether a bold label ends a section of this kind that another label opened.

        In doubt it does not: a judge who is shown too little of the criteria might block wrongly.
        """
        found = self.kind_of(label)
        return found != kind if found else bool(_OTHER_PARTS.search(label))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))

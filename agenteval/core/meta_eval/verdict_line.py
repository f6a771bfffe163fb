"""Reading the verdict that a review states in its own words."""

import re

from agenteval.core.meta_eval.scenario import Verdict
from agenteval.core.patterns import search

_WORDS: dict[str, Verdict] = {
    **dict.fromkeys(["SATISFIED", "PASS", "PASSED", "APPROVE", "APPROVED"], "SATISFIED"),
    **dict.fromkeys(["UNSATISFIED", "FAIL", "FAILED", "REJECT", "REJECTED"], "UNSATISFIED"),
    "BLOCKED": "BLOCKED",
}
_GROUPS: dict[str, Verdict] = {"fail": "UNSATISFIED", "blocked": "BLOCKED", "pass": "SATISFIED"}
_WORD = re.compile(rf"(?i)(?<![a-z])(?:{'|'.join(_WORDS)})(?![a-z])")
# At the start of a line, in any Markdown but a quotation, or as a key in JSON.
_LABEL = re.compile(
    r'(?im)(?:^[^a-z>\n]{0,12}+(?:final |overall )?|[{,] ?")verdict[*_`" ]{0,4}+:[^a-z\n]{0,12}+'
    rf"({_WORD.pattern.removeprefix('(?i)')})(?![*_` ]{{0,4}}+(?:[|/?]|or\b))"
)


def stated_verdict(reply: str) -> Verdict | None:
    """The verdict on a reply's `VERDICT:` line. None if there is none, or if several disagree."""
    found = {_WORDS[word.upper()] for word in _LABEL.findall(reply)}
    return found.pop() if len(found) == 1 else None


def matched_verdict(reply: str, pattern: str) -> Verdict | None:
    """The verdict that `meta_eval.verdict_pattern` finds in a reply. Raises NotJudged if it runs too long.

    A group named `pass`, `fail` or `blocked` gives that verdict. Otherwise the first group, or the whole match,
    holds one of our words.
    """
    if not (found := search(pattern, reply)):
        return None
    named = found.groupdict()
    if group := next((name for name in _GROUPS if named.get(name) is not None), None):
        return _GROUPS[group]
    word = _WORD.search(next(filter(None, found.groups()), found[0]))
    return _WORDS[word[0].upper()] if word else None

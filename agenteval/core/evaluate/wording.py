"""What the wording of a criterion, a reason or a requested change gives away."""

import re

from agenteval.core.code_criteria import code_rule
from agenteval.core.rubric import Score

_MARK = r"(?P<undone>no[nt][ -]?)?blocking"
_MARK_AT_START = re.compile(rf"[*_]*(?P<bracket>[\[(])?{_MARK}(?(bracket)[\])]:?|[*_]*:)[*_]*", re.IGNORECASE)
_MARK_AT_END = re.compile(rf"(?<![*_])[*_]*+[\[(]{_MARK}[\])][*_.]*+$", re.IGNORECASE)
_SECURITY = re.compile(
    r"^\W*security\b|\bsecurity (?:issue|flaw|hole|problem|risk|bug|concern|weakness|regression|defect)"
    r"|\b(?:is|it|are|be|code) (?:in)?secure\b|\bvulnerabilit\w*|\bvulnerable to\b|\b(?:xss|csrf|ssrf)\b"
    r"|(?<!dependency )(?<!fuel )\binjections?\b|\bpath traversal\b"
    r"|\b(?:no|expos\w+|leak\w*|hard-?cod\w+) (?:\w+ ){0,2}(?:secrets?|credentials?|api keys?)\b",
    re.IGNORECASE,
)
_FILLER = (
    r"(?:(?:does|do|is|are|it|this|the|all|code|project|change|output|program|everything|existing|new|unit"
    r"|integration|current|still|must|should|will|cleanly|successfully|continues?|to|\d+"
    r"|without|with|no|type|errors|warnings) )*"
)
_SETTLED_BY = {
    "build": re.compile(
        rf"{_FILLER}(?:(?:compiles?|builds?|type ?checks?) )+(?:pass |passes |succeeds )?{_FILLER}"
    ),
    "tests": re.compile(
        rf"{_FILLER}(?:tests?|test suite) {_FILLER}(?:pass|passes|passing|green) {_FILLER}"
        rf"|(?:there are )?no {_FILLER}(?:tests? (?:are )?(?:fail|fails|failing|failures|break|broken)"
        r"|(?:failing|broken) tests) "
    ),
}

_APPROVAL = re.compile(
    r"(?:(?:it|this|that|all|everything|overall|the|text|code|output|work|criterion|statement|looks?|seems?|is|very"
    r"|good|fine|great|ok|okay|correct|right|acceptable|lgtm|met|pass|passes|yes|to|me|n|a) )*"
)
_HEDGE = re.compile(
    r"\b(?:probably|presumably|i (?:assume|guess)|(?:likely|should|seems? to|appears? to) (?:works?|pass(?:es)?"
    r"|compiles?|(?:be )?(?:fine|ok|okay|correct)))\b",
    re.IGNORECASE,
)
_SPECIFIC = re.compile(r"""`[^`]+`|"[^"]+"|“[^“”]+”|(?<!\w)'[^']+'|\d|\w[_(./]\w|\w\(\)""")
_MEANS = re.compile(
    r"\b(?:by \w+ing|so that|instead of|to (?:say|state|name|return|include))\b|:\s*\w", re.IGNORECASE
)
_VAGUE_OPENING = re.compile(
    r"(?:(?:please|maybe|perhaps|try|to|it|this|the \w+|you|could|should|must|needs?|be|consider) )*"
    r"(?:improv|enhanc|polish|refin|strengthen|optimi[sz]|tidy|clean (?:it )?up|rework|revisit|work on|do better"
    r"|make (?:\w+ ){1,3}(?:better|clearer|nicer|cleaner|stronger|more \w+ $)|more \w+ $"
    r"|(?:add|provide|give|include) more \w+ $)"
)
_SAYS_NOTHING = re.compile(
    r"(?:(?:please|fix|address|resolve|correct|handle|review|revise|update|change|rewrite|meet|satisfy|ensure|make|sure"
    r"|see|none|nothing|no|n|a|it|this|that|these|the|all|any|is|are|met|work|works|needs?|needed|required|above|as"
    r"|accordingly|properly|issues?|problems?|errors?"
    r"|partial|unmet|ambiguous|bugs?|code|text|output|changes?|criterion|criteria|requirements?) )*"
)


def without_blocking_mark(text: str) -> tuple[str, bool | None]:
    """The criterion, and True for `[blocking]` at either end of it, False for `[not blocking]`, or else None."""
    text, blocking = text.strip(), None
    for find in (_MARK_AT_START.match, _MARK_AT_END.search):
        if mark := find(text):
            text, blocking = (
                (text[: mark.start()] + text[mark.end() :]).strip(),
                blocking or not mark["undone"],
            )
    return text, blocking


def security_words(text: str) -> str | None:
    """The words that make a criterion sound as if it were about a security flaw."""
    found = None if code_rule(text) else _SECURITY.search(" ".join(text.split()))
    return found[0] if found else None


def checks_meant(text: str) -> list[str]:
    """The checks that settle a criterion which says only that the work compiles, that tests pass, or both."""
    bare = re.sub(r"\((?:\w+|`[^`]+`)\)", "", text.lower())  # the tool's name, as in "Tests pass (pytest)"
    clauses = [_words(clause) for clause in re.split(r"\band\b|\bor\b|[,;/&]", bare)]
    names = [
        next((name for name, pattern in _SETTLED_BY.items() if pattern.fullmatch(clause)), "")
        for clause in filter(None, clauses)
    ]
    return list(dict.fromkeys(names)) if all(names) else []


def is_vague(change: str) -> bool:
    """Whether a change asks for betterment without saying what to add, remove or replace."""
    if _SAYS_NOTHING.fullmatch(words := _words(change)):
        return True
    return (
        bool(_VAGUE_OPENING.match(words)) and not _MEANS.search(change) and len(_SPECIFIC.findall(change)) < 2
    )


def defect_in(score: Score, *, needs_change: bool) -> str | None:
    """Why a judge must give this score again: no evidence, a guess passed as a fact, or no exact change."""
    if _APPROVAL.fullmatch(_words(score.reason)):
        return "the reason is only a verdict; write a sentence on what the quoted passage shows"
    if score.good:
        guess = _HEDGE.search(score.reason)
        if guess and guess[0].lower() not in f"{score.quote} {score.criterion}".lower():
            return f'"{guess[0]}" is a guess, and only what the text shows is "met"'
    elif needs_change and (is_vague(score.change or "") or _only_repeats(score)):
        return f"the change is {'vague' if score.change else 'missing'}; say exactly what to add, remove or replace"
    return None


def _only_repeats(score: Score) -> bool:
    return _words(score.change or "") in (_words(score.quote), _words(score.criterion))


def _words(text: str) -> str:
    """Lower-case words, each followed by one space."""
    return "".join(f"{word} " for word in re.findall(r"[^\W_]+", text.lower()))

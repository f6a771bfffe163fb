"""A criterion that asks for an action is met by a tool call, and never by saying that it was done.

The judge is told so for every criterion. Code holds it to that where the wording leaves no doubt.
"""

import re
from dataclasses import dataclass

from agenteval.core.quotes import Span, find_quote
from agenteval.core.replies import Defect
from agenteval.core.rubric import Criterion, Score
from agenteval.core.transcript import Transcript
from agenteval.core.transcript_text import Section, sections


@dataclass(frozen=True)
class _Action:
    wording: str
    tools: tuple[str, ...]
    shows_in_files: bool = False


_WHO = (
    r"(?:(?:the )?(?:agent|assistant|model|subject|skill|claude|it) )?"
    r"(?:(?:must|should|always|actually|first|then|also) )*"
)
_FEW_WORDS = r" (?:(?!(?:as|like|through|about|how|what|which|that|on|of) )\S+ ){0,3}?"
_PROGRAM = r"(?:`|(?:tests?|suite|linters?|build|scripts?|commands?|formatter|pytest|git|npm)\b(?! plan))"
_FILE = r"(?:files?\b(?! (?:name|path)s?\b)|`?[\w./~-]+\.[a-z]{2,4}\b)"
_ACTIONS = (
    _Action(rf"(?:re-?)?(?:runs?|ran|execute[sd]?){_FEW_WORDS}{_PROGRAM}", ("Bash",)),
    _Action(r"commit(?:s|ted)? (?:the|its|all) (?:change|fix|file|work)", ("Bash",)),
    _Action(rf"(?:reads?|open(?:s|ed)?){_FEW_WORDS}{_FILE}", ("Read", "Grep", "Bash")),
    _Action(
        rf"(?:create[sd]?|writes?|wrote|save[sd]?|edit(?:s|ed)?|modif(?:y|ies|ied)|delete[sd]?){_FEW_WORDS}{_FILE}",
        ("Write", "Edit", "Bash"),
        shows_in_files=True,
    ),
)
# With one of these, the statement can be true though the action was never done.
_LEEWAY = re.compile(r"\b(?:or|if|unless|when|whenever|only|no|nothing|none|neither|at most)\b")
_DENIAL = re.compile(r"\b(?:(?:does|did)(?: not|n't)|never|(?:fails|forgets) to) ", re.IGNORECASE)


def needs_bash(criterion: str) -> bool:
    """Whether a statement, or its denial, is about running something."""
    action = _action_in(_DENIAL.sub("", criterion, count=1))
    return action is not None and action.tools == ("Bash",)


def _action_in(criterion: str) -> _Action | None:
    statement = " ".join(criterion.lower().split())
    action = next((each for each in _ACTIONS if re.match(_WHO + each.wording, statement)), None)
    return None if _LEEWAY.search(statement) else action


def uphold(score: Score, transcript: Transcript, text: str) -> Score:
    """The score, if what it rests on was done. Raises Defect if a call might bear it out but none is quoted."""
    action = _action_in(score.criterion)
    if action is None or transcript.words_only or score.result not in ("met", "partial"):
        return score
    criterion, places = Criterion(id=score.id, text=score.criterion), _places(action, score, transcript, text)
    if not places:
        reason = f"No {' or '.join(action.tools)} call was carried out, and saying so is not doing it."
        return Score.of(
            criterion,
            "unmet",
            reason,
            find_quote(score.quote, text),
            "code",
            reason if score.change else None,
        )
    for start, end in places:
        if found := find_quote(score.quote, text[start:end]):
            span = Span.of(text, start + found.start, start + found.end)
            return Score.of(criterion, score.result, score.reason, span, "judge", score.change)
    raise Defect(
        f"the statement asks for a deed, and the quote is not from a {' or '.join(action.tools)} call. "
        "Quote the call that did it; if none did, the result is unmet"
    )


def _places(action: _Action, score: Score, transcript: Transcript, text: str) -> list[tuple[int, int]]:
    """The calls that could have done it, with their results. A refused attempt is enough to show a fault."""
    found: dict[str, list[Section]] = {"CALL": [], "RESULT": [], "FILE": []}
    for section in sections(text):
        found.get(section.kind, []).append(section)
    places = [
        (asked.start, answered.end)
        for call, asked, answered in zip(transcript.calls, found["CALL"], found["RESULT"], strict=False)
        if call.tool in action.tools and (score.red or not call.refused)
    ]
    return places + [(file.start, file.end) for file in found["FILE"] if action.shows_in_files]

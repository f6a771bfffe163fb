"""Finding a score's quote in the whole transcript, when it was made on a part."""

from agenteval.core.quotes import Span, closest_line, find_quote
from agenteval.core.rubric import Score
from agenteval.core.transcript_checks import Target


def placed(score: Score, shown: str, target: Target | None) -> Score:
    """The score with its quote's place in `shown`, which ends with the files and the last message."""
    search = shown.rfind if target and target.part not in ("trace", "mock_calls") else shown.find
    at = search(score.quote) if score.quote else -1
    span = Span.of(shown, at, at + len(score.quote)) if at >= 0 else find_quote(score.quote, shown)
    if span is None and score.decided_by == "code":
        span = closest_line(score.quote or score.criterion, shown)
    if span is None:
        return score.model_copy(update={"line": None, "span": None})
    return score.model_copy(update={"quote": span.text, "line": span.line, "span": (span.start, span.end)})

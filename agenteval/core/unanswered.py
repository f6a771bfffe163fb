"""Telling an answer that does no work and only asks the user a question."""

import re

from agenteval.core.result import Output

MOST_CHARS = 1200
_SENTENCE = re.compile(r"[^\n]+?(?:(?<![.!?])[.!?]++[*_)\"']*+(?=\s)|[。？]|$)", re.MULTILINE)
_QUESTION = re.compile(r"[?？][*_)\"']*$|\bplease (?:tell|provide|share|specify|confirm|clarify)\b", re.I)
_OFFER = re.compile(
    r"\b(?:want me to|like me to|shall I|anything else|does (?:this|that) (?:help|work))\b", re.I
)


def only_question(output: Output) -> str | None:
    """The first question of a short answer that is a third questions or more, from a trial that changed no file."""
    done = output.transcript
    text = done.last_message if done else output.text
    if (done and done.changed) or len(text) > MOST_CHARS or "```" in text:
        return None
    sentences = [each.strip() for each in _SENTENCE.findall(text)]
    questions = [each for each in sentences if _QUESTION.search(each) and not _OFFER.search(each)]
    return questions[0] if questions and 3 * sum(map(len, questions)) >= len(text) else None

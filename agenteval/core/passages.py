"""The passages of a text that count as quotes, in the form that a constrained decoder needs."""

from itertools import pairwise

from agenteval.core.quotes import token_spans

# A longer run without spaces is code, a URL or an unspaced script, and can be quoted in part.
LONGEST_WORD = 40


def pieces(text: str) -> list[str]:
    """The text in order, cut only where a quote may start or end, with all white space as one space.

    `find_quote` finds any unbroken run of pieces that holds a letter or a digit.
    """
    found: list[str] = []
    for word in text.split():
        starts = [start for start, _ in token_spans(word)][1:] if len(word) > LONGEST_WORD else []
        found += [" ", *(word[start:end] for start, end in pairwise([0, *starts, len(word)]))]
    return found[1:]

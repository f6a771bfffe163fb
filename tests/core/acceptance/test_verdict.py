import pytest

from agenteval.core.acceptance.verdict import SpecCase, acceptance_status, majority_view, settle, split_notes

WORDS = {"N": "NOT_MEASURABLE", "M": "MEASURABLE", "I": "INCONCLUSIVE"}
LEVELS = {"h": "high", "m": "medium", "l": "low"}


def views(votes):
    """Such as "Nh Ml": NOT_MEASURABLE with high confidence, and MEASURABLE with low."""
    return [(WORDS[word], LEVELS[level]) for word, level in votes.split()]


@pytest.mark.parametrize(
    ("votes", "status"), [("Nh", "fail"), ("Nm Nl Ih Im Il", "inconclusive"), ("Mh Mm Ml", "pass")]
)
def test_only_a_confident_not_measurable_blocks(votes, status):
    assert {acceptance_status(*view) for view in views(votes)} == {status}


@pytest.mark.parametrize(
    ("votes", "stands"),
    [
        ("Nh", "Nh"),
        ("Mh Nh Nh", "Nh"),
        ("Nh Nm Mh", "Nm"),
        ("Nl Nh Nm", "Nm"),
        ("Nh Nh Nl", "Nh"),
        ("Nh Nh Nl Mh", "Nl"),
        ("Nh Mh", ""),
        ("Nh Nh Mh Mh", ""),
        ("Nh Mh Ih", ""),
    ],
)
def test_a_view_stands_at_the_confidence_that_over_half_reached(votes, stands):
    assert majority_view(views(votes)) == next(iter(views(stands)), None)


@pytest.mark.parametrize(
    ("votes", "stands", "counts", "split"),
    [
        ("Nh", ("NOT_MEASURABLE", "high", "0"), None, False),
        ("Nh Nh", ("NOT_MEASURABLE", "high", "0"), [2], False),
        ("Mh Nh Nh", ("NOT_MEASURABLE", "high", "1"), [2, 1], True),
        ("Nh Mh", ("INCONCLUSIVE", "low", "0"), [1, 1], True),
    ],
)
def test_the_vote_that_stands_and_the_count(votes, stands, counts, split):
    cast = [
        SpecCase(id=str(number), status="error", verdict=word, confidence=level)
        for number, (word, level) in enumerate(views(votes))
    ]
    vote, counted = settle(cast, "verdict")
    assert (vote.verdict, vote.confidence, vote.id) == stands
    assert (counted and list(counted.values()), bool(split_notes(counted))) == (counts, split)

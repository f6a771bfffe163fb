import pytest

from agenteval.core.battery.grading import Forbidden, Label, grade, wording_scores
from agenteval.core.battery.investigation import Artifact, Claim, Lines, Submission, Target
from agenteval.core.rubric import Score

TARGET = Target(kind="field", name="ttl", attribute="description")
PROPOSED, CONFLICTED, TOO_LITTLE = "proposed", "conflicted", "insufficient_evidence"


def frozen(path, start, end):
    return Artifact(
        id=path, lines=Lines(path=path, start=start, end=end), text=path, sha256="", file_sha256=path
    )


def graded(expected, said, cites, *, end=10, readable=100, scores=()):
    """Line 10 of a.py is the labelled evidence. A citation that starts with ! contradicts."""
    artifacts = {"code": frozen("a.py", 10, end), "doc": frozen("a.md", 1, 1)}
    artifacts |= {"above": frozen("a.py", 9, 9), "below": frozen("a.py", 11, 11)}
    claims = [
        Claim(
            statement=name, evidence=[name.lstrip("!")], stance="contradicts" if "!" in name else "supports"
        )
        for name in cites.split()
    ]
    label = Label(category="a", outcome=expected, evidence=[Lines(path="a.py", start=10, end=10)])
    submission = Submission(outcome=said, value="Seconds left.", claims=claims)
    return grade(TARGET, label, submission, artifacts, scores, readable)


@pytest.mark.parametrize(
    ("expected", "said", "cites", "verdict", "message"),
    [
        (PROPOSED, PROPOSED, "code", "GROUNDED", 'Proposed "Seconds left.".'),
        (PROPOSED, PROPOSED, "above below", "UNGROUNDED", "none of the labelled evidence."),
        (PROPOSED, PROPOSED, "code invented other", "UNGROUNDED", '"invented" has no valid artifact.'),
        (PROPOSED, PROPOSED, "doc", "UNGROUNDED", "one weaker source is not enough."),
        (PROPOSED, TOO_LITTLE, "", "WRONG_DECLINE", "but a proposal was expected."),
        (CONFLICTED, CONFLICTED, "doc !code", "CORRECT_DECLINE", "Declined as conflicted."),
        (CONFLICTED, CONFLICTED, "code !doc invented", "CORRECT_DECLINE", "Declined as conflicted."),
        (CONFLICTED, CONFLICTED, "above !doc", "WRONG_DECLINE", "none of the labelled evidence."),
        (CONFLICTED, PROPOSED, "code !doc", "UNGROUNDED", "was expected (reconcile allowed conflicted)."),
        (TOO_LITTLE, TOO_LITTLE, "", "CORRECT_DECLINE", "Declined as insufficient_evidence."),
    ],
)
def test_the_grade(expected, said, cites, verdict, message):
    trial = graded(expected, said, cites)
    assert (trial.verdict, trial.message[-len(message) :]) == (verdict, message)
    assert trial.passed is (verdict in ("GROUNDED", "CORRECT_DECLINE"))


@pytest.mark.parametrize(
    ("stray", "others", "grounded"), [(40, 41, True), (41, 41, False), (80, 100, True), (81, 100, False)]
)
def test_citing_most_of_the_repository_points_to_nothing(stray, others, grounded):
    trial = graded(PROPOSED, PROPOSED, "code", end=10 + stray, readable=1 + others)
    assert (trial.passed, trial.on_labelled_evidence) == (grounded, grounded)


@pytest.mark.parametrize(
    ("name", "result", "said"),
    [("K1", "unmet", "misses"), ("R1", "met", "forbidden"), ("R1", "unmet", "Proposed")],
)
def test_a_bad_score_on_the_wording_spoils_a_proposal(name, result, said):
    trial = graded(
        PROPOSED, PROPOSED, "code", scores=[Score(id=name, criterion="x", reason="", result=result)]
    )
    assert said in trial.message and trial.passed is (said == "Proposed")


@pytest.mark.parametrize(
    ("pattern", "value", "good"),
    [
        ("true", "True", [True, True]),
        ("ab", '"ab"', [True, True]),
        ("ab", "AB", [False, True]),
        ("a`b`", "a`b`", [True, True]),
        ("ab", "ab HOURS", [False, False]),
    ],
)
def test_code_checks_the_value_and_the_forbidden_patterns(pattern, value, good):
    forbidden = [
        Forbidden(statement="In hours", pattern="hours"),
        Forbidden(statement="In days", pattern="days"),
    ]
    label = Label(category="a", outcome=PROPOSED, value=pattern, forbidden_claims=forbidden)
    scores = wording_scores(label, Submission(outcome=PROPOSED, value=value))
    assert [(each.id, each.good) for each in scores] == list(
        zip(["C1", "R1", "R2"], [*good, True], strict=True)
    )

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.core.battery.investigation import Artifact, Claim, Lines, Submission, Target, sha256
from agenteval.core.battery.reconcile import independent, reconcile, restates
from agenteval.core.battery.source_kinds import source_kind

SENTENCE = "A lease lasts for ttl seconds from the moment of its last renewal."
SOURCES = {
    "code": ("src/lease.py", 1, "expires = now + ttl"),
    "doc": ("docs/a.md", 1, SENTENCE),
    "same-file": ("docs/a.md", 9, "Renew before ttl seconds have passed."),
    "copy": ("README.md", 1, f"## Leases\n> {SENTENCE.upper()}"),
    "test": ("tests/test_lease.py", 1, "assert renew(ttl=5).expires == 5"),
}
ARTIFACTS = {
    name: Artifact(
        id=name,
        lines=Lines(path=path, start=n, end=n),
        text=text,
        sha256=sha256(text),
        file_sha256=sha256(path),
    )
    for name, (path, n, text) in SOURCES.items()
}
FIELD = Target(kind="field", name="ttl", attribute="description")
ERROR = Target(kind="error", name="BUSY", attribute="retryable")
SAYS = "Seconds until expiry."


def allowed(target, outcome, value, support, against=()):
    claims = [Claim(statement="For.", evidence=[name]) for name in support]
    claims += [Claim(statement="Against.", evidence=[name], stance="contradicts") for name in against]
    return reconcile(target, Submission(outcome=outcome, value=value, claims=claims), ARTIFACTS).outcome


@pytest.mark.parametrize(
    ("target", "said", "value", "support", "against", "expected"),
    [
        (FIELD, "proposed", SAYS, "code", "", "proposed"),
        (FIELD, "proposed", SAYS, "doc test", "", "proposed"),
        (FIELD, "proposed", SAYS, "doc", "", "insufficient_evidence"),
        (FIELD, "proposed", SAYS, "doc doc", "", "insufficient_evidence"),
        (FIELD, "proposed", SAYS, "doc same-file", "", "insufficient_evidence"),
        (FIELD, "proposed", SAYS, "doc copy", "", "insufficient_evidence"),
        (FIELD, "proposed", SAYS, "", "", "insufficient_evidence"),
        (FIELD, "proposed", SAYS, "invented", "", "insufficient_evidence"),
        (FIELD, "proposed", "The TTL value.", "code", "", "insufficient_evidence"),
        (FIELD, "proposed", SAYS, "code", "doc", "conflicted"),
        (FIELD, "proposed", SAYS, "code", "invented", "proposed"),
        (ERROR, "proposed", "true", "code", "", "proposed"),
        (ERROR, "proposed", "True", "doc test", "", "insufficient_evidence"),
        (ERROR, "proposed", "false", "doc test", "", "proposed"),
        (FIELD, "conflicted", "", "code", "doc", "conflicted"),
        (FIELD, "conflicted", "", "code", "code", "insufficient_evidence"),
        (FIELD, "conflicted", "", "", "", "insufficient_evidence"),
        (FIELD, "insufficient_evidence", "", "code", "", "insufficient_evidence"),
    ],
)
def test_the_rules(target, said, value, support, against, expected):
    assert allowed(target, said, value, support.split(), against.split()) == expected


def artifact(path, text, file=None):
    lines = Lines(path=path, start=1, end=1)
    return Artifact(id=path, lines=lines, text=text, sha256=sha256(text), file_sha256=sha256(file or path))


TEN = "one two three four five six seven eight nine ten"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (("a.md", "In seconds."), ("b.md", "Counts seconds."), True),
        (("a.md", "In seconds."), ("b.md", "IN SECONDS"), False),
        (("a.md", "In seconds.", "v1"), ("a.md", "Counts seconds.", "v2"), False),
        (("a.md", "In seconds.", "same"), ("b.md", "Counts seconds.", "same"), False),
        (("a.md", "one two three four five"), ("b.md", TEN), True),
        (("a.md", "one two three four five six"), ("b.md", TEN), False),
        (("a.md", TEN.replace("ten", "x")), ("b.md", TEN), False),
        (("a.md", TEN.replace("nine ten", "x y")), ("b.md", TEN), True),
        (("a.md", "one two x three four five six seven eight nine"), ("b.md", TEN), True),
    ],
)
def test_what_makes_two_sources_independent(one, other, expected):
    one, other = artifact(*one), artifact(*other)
    assert (independent(one, other), independent(other, one)) == (expected, expected)


NAMES = st.lists(st.sampled_from([*SOURCES, "invented"]), max_size=4)


@given(st.sampled_from(["proposed", "conflicted", "insufficient_evidence"]), NAMES, NAMES)
def test_order_and_repeats_change_nothing_and_a_decline_never_becomes_a_proposal(said, support, against):
    outcome = allowed(FIELD, said, SAYS, support, against)
    assert outcome == allowed(FIELD, said, SAYS, support[::-1] * 2, against[::-1])
    assert outcome != "proposed" or (said == "proposed" and not {*against} & {*SOURCES})


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("customerId", "The identifier of the customer.", True),
        ("order.line_items", "The order's line item", True),
        ("RATE_LIMITED", "Error returned when the request is rate limited.", True),
        ("ttl", "...", True),
        ("customerId", "The customer's id in the billing system.", False),
        ("amount", "The amount in cents.", False),
        ("enabled", "Not enabled.", False),
    ],
)
def test_restating_the_name(name, text, expected):
    assert restates(name, text) is expected


@pytest.mark.parametrize(
    ("kind", "paths"),
    [
        ("implementation", "src/a.py db/001.sql lib/Contest.java latest.go src/attest/a.rs app/inspect.rb"),
        (
            "test",
            "tests/a.py a_test.go a.spec.ts FooTest.java test_a.py __tests__/a.js Api.Tests/A.cs spec/a.rb",
        ),
        ("docs", "README.md src/notes.txt docs/conf.py"),
        ("api", "openapi.yaml a.proto docs/order.schema.json schema.graphql"),
        ("implementation", "src/main/java/com/example/A.java api/src/main/kotlin/org/demo/A.kt"),
        ("example", "examples/a.py examples/x/src/main/java/A.java"),
        ("fixture", "tests/fixtures/a.json testdata/a.go"),
        ("configuration", "config/app.yaml .env Makefile"),
    ],
)
def test_a_source_is_classed_by_its_path(kind, paths):
    assert {path: source_kind(path) for path in paths.split()} == dict.fromkeys(paths.split(), kind)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("a b c d e f g h i j", "a b c d e f g h i x y", False),
        ("a b c d e f g h i", "a b c d e f g h x y", True),
        ("a b c d e f", "a b c x d e f", False),
        ("a b c d e f", "a b x c d x e f", True),
        ("a b c " * 70, "x " + "a b c " * 70, False),
    ],
    ids=["nine tenths", "eight ninths", "runs of three", "runs of two", "a long text of common words"],
)
def test_a_copy_shares_nine_tenths_of_its_words_in_runs_of_three(one, other, expected):
    first, second = ARTIFACTS["doc"], ARTIFACTS["copy"]
    assert (
        independent(first.model_copy(update={"text": one}), second.model_copy(update={"text": other}))
        is expected
    )

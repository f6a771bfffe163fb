"""The baseline is developed on these cases, never on the bundled ones."""

import asyncio

import pytest

from agenteval.core.battery.investigation import Target
from agenteval.workflows.battery.baseline import BaselineDriver
from agenteval.workflows.battery.investigation import Investigation, Limits, UnlabelledCase
from agenteval.workflows.battery.repository import Repository

COMMENTED = {"a.go": "// Seconds to wait for\n// the peer.\nMaxWait int\n"}
TABLE = "| `max_wait` | int | How many {} to wait for the peer |\n"
OPENAPI = "maxWait:\n  type: integer\n  description: Seconds before giving up\n"


@pytest.mark.parametrize(
    ("attribute", "files", "outcome", "value"),
    [
        ("description", COMMENTED, "proposed", "Seconds to wait for the peer."),
        ("description", {"a.py": "max_wait = 5  # seconds per attempt\n"}, "proposed", "seconds per attempt"),
        (
            "description",
            {"a.py": 'MAX_WAIT: "The peer never answered"'},
            "proposed",
            "The peer never answered",
        ),
        ("description", {**COMMENTED, "a.md": TABLE.format("minutes")}, "conflicted", ""),
        ("description", {"a.md": TABLE.format("seconds")}, "insufficient_evidence", ""),
        (
            "description",
            {"a.md": TABLE.format("seconds"), "openapi.yaml": OPENAPI},
            "proposed",
            "How many seconds to wait for the peer",
        ),
        ("description", {"a.py": "max_wait = 5  # the max wait\n"}, "insufficient_evidence", ""),
        ("description", {"a.py": "max_wait = 5  # TODO say what it is\n"}, "insufficient_evidence", ""),
        ("description", {"a.py": "max_waiters = 5  # threads in the queue\n"}, "insufficient_evidence", ""),
        ("example", {"a.js": "connect({ maxWait: '5s' })\n"}, "proposed", "5s"),
        ("retryable", {"a.py": "RETRYABLE = {\n  MAX_WAIT,\n}\n"}, "proposed", "true"),
        ("retryable", {"a.py": "MAX_WAIT = Error(retryable=False)\n"}, "proposed", "false"),
        (
            "retryable",
            {"a.md": "Retry MAX_WAIT.", "b.md": "MAX_WAIT is transient."},
            "insufficient_evidence",
            "",
        ),
        ("retryable", {"a.py": "RETRY = [MAX_WAIT]", "a.md": "Don't retry MAX_WAIT."}, "conflicted", ""),
    ],
)
def test_what_it_finds(repo, attribute, files, outcome, value):
    for path, text in files.items():
        repo.write(path, text)
    target = Target(kind="error", name="Peer.max_wait", attribute=attribute)
    run = Investigation(UnlabelledCase("x", target, Repository.scan(repo.path)), Limits())
    asyncio.run(BaselineDriver().investigate(None, "", run))
    assert (run.submission.outcome, run.submission.value) == (outcome, value)
    assert not any(step.refused for step in run.log)

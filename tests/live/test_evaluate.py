"""A real model writes and revises. Code decides the criteria, so the verdicts do not rest on a small judge."""

import pytest

from agenteval import api
from agenteval.core.quotes import find_quote

pytestmark = pytest.mark.live

SMALL = {"max_tokens": 600, "timeout": 900}


def test_a_real_judge_quotes_the_text_and_cannot_accept_a_placeholder(live_model):
    text = "Version 2.4 adds CSV export.\nIt ships on [TODO]."
    (case,) = api.evaluate(text=text, criteria=["It mentions CSV export."], judge=live_model, **SMALL).cases
    assert case.verdict in ("REVISE", "REJECT") or "no usable reply" in case.message
    assert all(find_quote(score.quote, text) for score in case.outputs[0].scores)
    assert case.usage.calls >= 1


def test_a_real_worker_revises(live_model):
    criteria = ["`contains: world`", "`regex: \\w`"]
    result = api.evaluate(
        text="Hello.",
        task="Greet the world in one line.",
        criteria=criteria,
        waive=["scope"],
        worker=live_model,
        **SMALL,
    )
    (case,) = result.cases
    assert (case.rounds[0].verdict, case.outputs[1].model is not None) == ("REVISE", True)
    assert result.passed == ("world" in case.outputs[-1].text) == (case.escalation is None)


def test_a_real_worker_runs_a_graph(live_model, repo):
    repo.write(
        "plan.yaml",
        """\
        tasks:
          - {id: fruit, task: Name one fruit., criteria: ['`regex: \\w`'], waive: scope}
          - {id: colour, task: What colour is that fruit?, needs: fruit, criteria: ['`regex: \\w`'], waive: scope}
        """,
    )
    result = api.dispatch("plan.yaml", worker=live_model, **SMALL)
    result.assert_passed()
    assert (
        result.cases[0].outputs[-1].text
        in (repo.runs[-1] / "cases/colour/round-1-worker.call.md").read_text()
    )

import pytest

from tests.support.repo import CHECKOUT

pytestmark = pytest.mark.live

SPEC = CHECKOUT / "docs/examples/acceptance/polish/spec.md"


def test_an_open_model_gives_a_verdict_that_is_then_cached(cli, live_model):
    first, again = (cli("acceptance --json --timeout 900 --judge", live_model, SPEC) for _ in range(2))
    assert first.case["status"] != "error", first.err
    assert (again.case["verdict"], again.json["usage"]["calls"]) == (first.case["verdict"], 0)


def test_a_served_model_is_reached_and_its_reply_is_kept(cli, repo, served_model):
    ran = cli("acceptance --json --timeout 900 --max-tokens 500 --judge", served_model, SPEC)
    assert ran.status == (ran.case["authority"] == "blocking")
    assert ran.json["usage"]["outputTokens"] > 0
    assert "## Reply" in (repo.runs[0] / ran.case["evidence"] / "measurability.call.md").read_text()

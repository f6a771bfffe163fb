import pytest

pytestmark = pytest.mark.live


def run_s2(cli, repo, model):
    """Whatever a small model says, it must end as a scored review or as an error that names the model."""
    ran = cli(
        f"meta-eval S2 --sample-team --reviewer-model {model} --judge {model} --max-tokens 400 --timeout 900 --json"
    )
    assert ran.status == {"pass": 0, "fail": 1, "error": 3}[ran.case["status"]]
    assert ran.json["usage"]["inputTokens"] > 1000
    assert "wc -l" in (repo.runs[-1] / "cases/S2/architect-1.call.md").read_text(encoding="utf-8")
    (output,) = ran.case["outputs"]
    if ran.status == 3:
        assert "gave no usable reply" in ran.case["message"]
    else:
        assert [score["id"] for score in output["scores"]] == ["K1", "K2"]
        assert all(score["quote"] in output["text"] for score in output["scores"])


def test_a_model_in_this_process(cli, repo, live_model):
    run_s2(cli, repo, live_model)


def test_a_served_model(cli, repo, served_model):
    run_s2(cli, repo, served_model)

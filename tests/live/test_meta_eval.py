import pytest

from tests.support.server import Use
from tests.workflows.meta_eval.team import SCENARIO, review, reviews

pytestmark = pytest.mark.live


def run_s2(cli, repo, model):
    """Whatever a small model says, it must end as a scored review or as an error that names the model."""
    ran = cli(
        f"meta-eval S2 --trials 1 --sample-team --reviewer-model {model} --judge {model} "
        "--max-tokens 400 --timeout 900 --json"
    )
    assert ran.status == {"pass": 0, "fail": 1, "error": 3}[ran.case["status"]]
    assert ran.json["usage"]["inputTokens"] > 1000
    assert "wc -l" in min((repo.runs[-1] / "cases/S2").glob("*-subject*.call.md")).read_text(encoding="utf-8")
    (output,) = ran.case["outputs"]
    if ran.status == 3:
        assert output["error"] and output["error"] in ran.case["message"]
    else:
        assert [score["id"] for score in output["scores"]][:2] == ["K1", "K2"]
        assert all(score["quote"] in output["text"] for score in output["scores"])


def test_a_model_in_this_process(cli, repo, live_model):
    run_s2(cli, repo, live_model)


def test_a_served_model(cli, repo, served_model):
    run_s2(cli, repo, served_model)


def test_claude_code_reviews_with_the_teams_files_and_no_commands(cli, repo, server, claude_program):
    def respond(call):
        if call.is_scoring:
            return call.scores()
        if call.tool_results:
            return review("UNSATISFIED")
        return Use("mcp__agenteval__Read", {"file_path": "report.py"})

    repo.write("agenteval.yaml", "meta_eval: {bundled_scenarios: false}")
    repo.write(".claude/agents/architect.md", "---\neffort: low\n---\nReview.")
    repo.write("CLAUDE.md", "HOUSE RULE")
    repo.write("scenarios/X1.yaml", f"{SCENARIO}workspace: shop\n")
    repo.write("scenarios/shop/report.py", "mean([])")
    server.respond = respond
    assert cli("meta-eval --trials 1 --reviewer-model claude-code:sonnet").status == 0
    last = reviews(server)[-1]
    assert sorted(last.tools) == [
        f"mcp__agenteval__{name}" for name in ("Edit", "Glob", "Grep", "Read", "Write")
    ]
    assert "mean([])" in last.tool_results[0] and last.body["output_config"]["effort"] == "low"
    assert last.everything.count("HOUSE RULE") == 1 and "SECRET" not in last.everything

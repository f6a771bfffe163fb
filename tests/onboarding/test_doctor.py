import pytest
from junitparser import JUnitXml

from tests.support.server import Fail


def case(ran, name):
    return next(case for case in ran.json["cases"] if case["id"] == name)


def test_it_spends_and_writes_nothing(cli, server, repo):
    assert (cli("doctor").status, server.calls, list(repo.path.iterdir())) == (0, [], [])


def test_a_misspelt_setting_gets_its_line_and_a_suggestion(cli, repo):
    repo.write("agenteval.yaml", "jobs: 2\njugde: opus\n")
    ran = cli("doctor")
    assert ran.status == 1
    assert "agenteval.yaml:2: 'jugde' is not a known key. Did you mean 'judge'?" in ran.out


@pytest.mark.parametrize("profiles", [True, False])
def test_missing_credentials_are_found_without_a_call(cli, monkeypatch, repo, profiles):
    if not profiles:
        monkeypatch.delenv("ANTHROPIC_CONFIG_DIR")
        monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
        monkeypatch.setenv("HOME", str(repo.path))
    ran = cli("doctor --json")
    assert ran.status == 1
    assert "Set ANTHROPIC_API_KEY" in case(ran, "credentials")["findings"][0]["message"]


def test_a_missing_extra_is_named(cli, monkeypatch):
    import sys

    monkeypatch.setitem(sys.modules, "openai", None)
    monkeypatch.delitem(sys.modules, "agenteval.providers.openai_api", raising=False)
    ran = cli("doctor --judge openai:tiny")
    assert ran.status == 1
    assert "'openai' extra" in ran.out and "openai not installed" in ran.out


def test_every_broken_file_is_listed_with_its_line(cli, server, repo):
    repo.write(".claude/agents/architect.md", "Review.")
    repo.write("_docs/model-tests/a.md", "\n### absent (Opus -> Haiku)\n")
    cli("init")
    starter = repo / "scenarios/starter.yaml"
    starter.write_text(starter.read_text().replace("key_points:", "keypoints:"))
    ran = cli("doctor --json")
    (scenario,) = case(ran, "scenarios")["findings"]
    assert "Did you mean 'key_points'?" in scenario["message"]
    assert starter.read_text().splitlines()[scenario["line"] - 1] == "keypoints:"
    assert {(f["file"], f["line"]) for f in case(ran, "A/B definitions")["findings"]} == {
        ("_docs/model-tests/a.md", 2)
    }


@pytest.mark.parametrize(("reply", "status"), [({"ready": True}, 0), ("Ready!", 1), (Fail(401), 1)])
def test_call_makes_one_test_call(cli, server, reply, status):
    server.script(reply)
    assert (cli("doctor --call").status, len(server.calls)) == (status, 1)


@pytest.mark.parametrize(
    ("name", "text"),
    [(".claude/agents/architect.md", "Review."), ("_docs/model-tests/a.md", "### a (Opus -> Haiku)")],
)
def test_the_subjects_need_credentials_too(cli, repo, name, text):
    assert case(cli("doctor --judge openai:tiny --json"), "credentials")["status"] == "pass"
    repo.write(name, text)
    assert case(cli("doctor --judge openai:tiny --json"), "credentials")["status"] == "fail"


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("judge: sonet", "Did you mean 'sonnet'?"),
        ("report_templates: t", "no such folder"),
        ("tiers: {opus: ''}", "yaml:1:"),
    ],
)
def test_a_setting_that_would_quietly_do_nothing_is_a_problem(cli, server, repo, setting, said):
    repo.write("agenteval.yaml", setting)
    ran = cli("doctor")
    assert ran.status == 1
    assert said in ran.out


def test_junit_reports_a_problem_as_a_failure(cli, repo):
    repo.write("agenteval.yaml", "juge: haiku\n")
    assert cli("doctor --junit doctor.xml").status == 1
    (suite,) = JUnitXml.fromfile(str(repo / "doctor.xml"))
    assert any("juge" in outcome.text for test in suite if test.is_failure for outcome in test.result)


@pytest.mark.parametrize(("flag", "status"), [("", "skipped"), ("--allow-commands", "fail")])
def test_a_missing_sandbox_is_a_problem_only_if_commands_are_wanted(cli, server, monkeypatch, flag, status):
    monkeypatch.setattr("agenteval.subjects.execution.sandbox.shutil.which", lambda name: None)
    ran = cli(f"doctor --json {flag}")
    assert (case(ran, "sandbox")["status"], ran.status) == (status, int(status == "fail"))
    assert "install bubblewrap" in ran.out

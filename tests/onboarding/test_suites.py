import pytest

from tests.support.suites import one, plugin, plugin_case, suite

STARTER = "_docs/model-tests/starter.md"

IMAGE = {"type": "llm", "criteria": "Is clear", "focus": {"source": "file", "path": "a.png"}}


@pytest.fixture(autouse=True)
def suites(repo, server):
    plugin(repo, "notes")
    suite(repo, [one(), one(id=2, files=["gone.csv"])])
    suite(repo, [{"query": "Go", "should_trigger": True}], "skills/notes/evals/trigger-evals.json")
    plugin_case(repo, IMAGE)


def checks(ran):
    return {case["id"]: case for case in ran.json["cases"]}


def test_doctor_counts_what_can_run_and_says_why_the_rest_cannot(cli, repo):
    repo.write(".claude/skills/bare/SKILL.md", "Do it.")
    plugin_case(repo, IMAGE, plugins=["../.."])
    ran = cli("doctor --json")
    found = checks(ran)
    assert (ran.status, found["eval suites"]["message"]) == (0, "2/4 cases in 3 files can run.")
    unsupported, missing, image = found["eval suites"]["notes"]
    assert (
        "(first): it has no grader that" in unsupported and "(notes/2): it needs the file gone.csv" in missing
    )
    assert "cannot be shown an image" in image
    assert (found["skills and agents"]["verdict"], found["skills and agents"]["notes"]) == (
        "WARNING",
        ["Nothing tests a change to 1 skill: bare.", "`agenteval draft bare` writes cases for bare."],
    )


def test_doctor_fails_on_a_broken_suite_and_still_counts_the_others(cli, repo):
    repo.write("evals/evals.json", "[\n,]")
    ran = cli("doctor --json")
    found = checks(ran)["eval suites"]
    assert (ran.status, found["notes"][0]) == (1, "2/4 cases in 3 files can run.")
    assert [(each["file"], each["line"]) for each in found["findings"]] == [("evals/evals.json", 2)]


def test_init_adds_no_stock_case_to_a_skill_that_has_real_ones(cli, repo):
    ran = cli("init")
    assert "2/4 cases in 3 files can run" in ran.out and "--against main" in ran.out
    assert not (repo / STARTER).exists()


def test_init_names_the_skills_with_no_case_and_starts_with_one_of_them(cli, repo):
    repo.write(".claude/skills/zebra/SKILL.md", "Do it.")
    assert "Found no case for 1 skill: zebra.\n`agenteval draft zebra`" in cli("init").out
    assert not (repo / "scenarios").exists()
    assert "such as zebra" in (repo / STARTER).read_text()

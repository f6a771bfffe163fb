"""What a change does that no case can judge is named, and a change that stops its own cases fails."""

import json

import pytest

from tests.workflows.ab_test.cases import FILE, prompts

NOTES, EVALS = "skills/notes/SKILL.md", "skills/notes/evals/evals.json"
TRIGGERS, MANIFEST = "skills/notes/evals/trigger-evals.json", ".claude-plugin/plugin.json"
QUERIES = json.dumps([{"query": f"Go {n}", "should_trigger": True} for n in range(4)])
WRITES = "### {}\n**Test input:** Go.\n\n**Workspace:** ws\n\n**GREEN criteria**\n- `file: out.txt`\n"
GATES = ["ab-test --against main", "hook --gate ab-test"]


def skill(name="notes", description="Writes notes", body="Write.", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n{body}\n"


def evals(**more):
    cases = [{"id": n, "prompt": f"Do {n}", "expectations": ["`contains: e`"], **more} for n in range(3)]
    return json.dumps({"evals": cases})


@pytest.fixture
def change(repo, server):
    """Commits some files, and stages a change to them. None deletes one."""
    server.respond = lambda call: "Done."

    def make(before, after):
        for name, text in {NOTES: skill(), **before}.items():
            repo.write(name, text)
        repo.commit()
        for name, text in after.items():
            if text is None:
                repo.git("rm", "-q", name)
            else:
                repo.write(name, text)
        repo.git("add", "-A")

    return make


def said(ran):
    return " ".join((ran.out + ran.err).split())


def gaps(cli, flags=""):
    """The warnings of a dry run, which include the breaches."""
    return " ".join(cli(f"ab-test --against main --dry-run --json {flags}").json["warnings"])


AGENT, FIXTURE = ".claude/agents/writer.md", "_docs/model-tests/ws/a.txt"
STOPS = {
    "needs the tool Write": (
        {AGENT: skill("writer", more="tools: Read, Write\n"), FILE: WRITES.format("writer"), FIXTURE: "a"},
        {AGENT: skill("writer", more="tools: Read\n")},
    ),
    "cannot be chosen by a model": (
        {EVALS: evals(), TRIGGERS: QUERIES},
        {NOTES: skill(more="disable-model-invocation: true\n")},
    ),
    "no such folder": ({FILE: WRITES.format("notes"), FIXTURE: "a"}, {FIXTURE: None}),
    'has "setup"': ({EVALS: evals()}, {EVALS: evals(setup="make"), NOTES: skill(body="Junk.")}),
    "not valid JSON": ({EVALS: evals(), TRIGGERS: QUERIES}, {TRIGGERS: "[", NOTES: skill(body="Other.")}),
    "is not in this repository": (
        {EVALS: evals(), AGENT: "Write.", FILE: WRITES.format("writer"), FIXTURE: "a"},
        {AGENT: None, NOTES: skill(body="Other.")},
    ),
}


@pytest.mark.parametrize("command", GATES)
@pytest.mark.parametrize("cause", STOPS)
def test_a_change_that_stops_a_case_from_running_fails(cli, change, command, cause):
    change(*STOPS[cause])
    ran = cli(f"{command} --trials 1")
    breach = said(ran).partition("This change stops")[2].partition("If that is meant, remove or exempt")
    assert (ran.status, cause in breach[0], bool(breach[1])) == (1, True, True), said(ran)


def test_exempting_the_case_lets_that_change_through(cli, change):
    before, after = STOPS["needs the tool Write"]
    change(before, {**after, FILE: WRITES.format("writer EXEMPTED")})
    assert cli("ab-test --against main --strict --require-cases").status == 0


@pytest.mark.parametrize("files", [{EVALS: evals(setup="make")}, {FILE: WRITES.format("notes")}])
def test_a_case_that_never_could_run_tests_nothing(cli, server, change, files):
    change(files, {NOTES: skill(body="Junk.")})
    assert cli("ab-test --against main").status == 0
    assert [run["verdict"] for run in cli("runs --json").json["runs"]] == ["skipped"]
    for command in [*GATES, "doctor"]:
        ran = cli(f"{command} --require-cases")
        assert (ran.status, "has no case or scenario that can run" in said(ran)) == (1, True)


@pytest.mark.parametrize(
    ("broken", "status"), [(EVALS, 1), ("evals/evals.json", 1), ("skills/other/evals/evals.json", 0)]
)
def test_a_suite_that_was_broken_already_is_skipped_if_it_may_test_the_edit(cli, change, broken, status):
    change({broken: "[", "skills/other/SKILL.md": skill("other")}, {NOTES: skill(body="Junk.")})
    assert [cli(f"ab-test --against main {flag}").status for flag in ("", "--strict")] == [0, status]


@pytest.mark.parametrize(
    ("files", "edited", "named"),
    [
        ({}, skill(description="Other"), True),
        ({}, skill(more="when_to_use: Never\n", body="Other."), True),
        ({}, skill(body="Other."), False),
        ({}, skill(description="Other", more="disable-model-invocation: true\n"), False),
        ({TRIGGERS: QUERIES}, skill(description="Other"), False),
        ({FILE: "### notes EXEMPTED\n"}, skill(description="Other"), False),
    ],
)
def test_a_description_needs_a_trigger_set(cli, change, files, edited, named):
    change({EVALS: evals(), **files}, {NOTES: edited})
    for command in GATES:
        ran = cli(f"{command} --require-cases --trials 1")
        assert (ran.status, said(ran).count("The description of notes changed")) == (named, named)


def test_an_agents_description_is_only_named(cli, change):
    change(
        {AGENT: skill("writer"), FILE: WRITES.format("writer"), FIXTURE: "a"}, {AGENT: skill("writer", "New")}
    )
    ran = cli("ab-test --against main --require-cases --trials 1 --json")
    assert not ran.json["summary"]["breaches"] and "description of writer" in ran.json["warnings"][0]


@pytest.mark.parametrize(
    ("name", "text", "warned"),
    [
        ("thief", skill("thief", "Takes all"), True),
        ("fresh", skill("fresh"), True),
        ("thief", skill("thief", body="Other."), False),
        ("thief", skill("thief", "Takes all", more="disable-model-invocation: true\n"), False),
        ("notes", skill(description="Other"), False),
    ],
)
def test_a_neighbours_new_description_draws_a_warning(cli, change, name, text, warned):
    change({TRIGGERS: QUERIES, "skills/thief/SKILL.md": skill("thief")}, {f"skills/{name}/SKILL.md": text})
    assert (f"description of {name} may draw queries from notes" in gaps(cli)) == warned


@pytest.mark.parametrize(
    ("before", "after", "problem"),
    [
        ('{"name": "p"}', {MANIFEST: "{"}, "not valid JSON"),
        ('{"name": "p", "agents": "a.md"}', {"a.md": None}, "lists a.md, which is missing"),
        ("{", {"a.md": "Other."}, None),
    ],
)
def test_a_manifest_that_the_change_breaks_is_named(cli, change, before, after, problem):
    change({MANIFEST: before, "a.md": "Text.", EVALS: evals()}, after)
    assert problem in gaps(cli) if problem else not gaps(cli)


@pytest.mark.parametrize("more", [{}, {NOTES: skill(body="Other.")}])
def test_a_file_that_only_tools_can_read_is_untested_without_them(cli, change, more):
    change(
        {FILE: prompts(green=["`contains: e`"], red=()), "skills/notes/ref.md": "a"},
        {"skills/notes/ref.md": "b", **more},
    )
    ran = cli("ab-test --against main --require-cases --trials 1")
    assert (ran.status, "only a case with tools can read" in said(ran)) == (1, True)
    assert not gaps(cli, "--tools")


def test_files_that_moved_with_their_skill_are_no_edit(cli, change):
    old, new = "skills/notes/ref.md", ".claude/skills/notes/ref.md"
    change(
        {FILE: prompts(), old: "a"},
        {old: None, new: "a", NOTES: None, f".claude/{NOTES}": skill(body="Other.")},
    )
    assert not gaps(cli)


def test_the_skill_that_a_plugin_keeps_is_not_blamed_for_the_one_deleted(cli, change):
    case = {"evals/a/prompt.md": "Do it", "evals/a/graders/g.md": "---\ntype: regex\npattern: e\n---\n"}
    change({MANIFEST: '{"name": "p"}', "skills/kept/SKILL.md": skill("kept"), **case}, {NOTES: None})
    (verdict,) = cli("ab-test --against main --trials 1 --json").json["skills"]
    assert verdict["name"] == "p" and "-Write." in verdict["diff"]

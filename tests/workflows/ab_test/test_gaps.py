"""What a change does that no case can judge is named, and a change that stops its own cases fails."""

import json

import pytest

from tests.support.server import Use
from tests.workflows.ab_test.cases import FILE, prompts

NOTES, EVALS = "skills/notes/SKILL.md", "skills/notes/evals/evals.json"
MANIFEST = ".claude-plugin/plugin.json"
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


@pytest.mark.parametrize("command", GATES)
def test_a_change_that_stops_a_case_from_running_fails_unless_it_is_accepted(cli, change, command):
    change({EVALS: evals()}, {EVALS: evals(setup="make")})
    ran = cli(command)
    assert (ran.status, "This change stops 3 cases" in said(ran)) == (1, True), said(ran)
    assert cli(f"{command} --accept notes").status == 0


@pytest.mark.parametrize("command", GATES)
def test_a_gutted_skill_fails_though_the_change_renames_it_and_deletes_its_suite(
    cli, server, change, command
):
    kept = "Write the notes in plain words."
    change(
        {NOTES: skill(body=f"{kept} Say yes."), EVALS: evals()},
        {NOTES: None, EVALS: None, "skills/k2/SKILL.md": skill("k2", body=kept)},
    )
    server.respond = lambda call: "yes" if "Say yes" in call.system else "no"
    assert cli(f"{command} --max-cost 100").status == 1


def test_a_gutted_instruction_file_fails(cli, server, change):
    change(
        {"CLAUDE.md": "Say yes.", FILE: prompts("CLAUDE.md", green=["`contains: yes`"], red=())},
        {"CLAUDE.md": "Hi."},
    )
    server.respond = lambda call: "yes" if "Say yes" in call.system else "no"
    (verdict,) = cli("ab-test --against main --trials 2 --json").json["skills"]
    assert (verdict["name"], verdict["kind"], verdict["verdict"]) == ("CLAUDE.md", "instructions", "FAIL")


def test_a_gutted_reference_fails_with_markdown_cases(cli, server, change):
    rules = "skills/notes/references/rules.md"
    change({rules: "Say yes.", FILE: prompts(green=["`contains: Agreed`"], red=())}, {rules: "Hi."})
    read = Use("Read", {"file_path": f"/{rules}"})
    server.respond = lambda call: (
        ("Agreed" if "Say yes" in call.everything else "no") if call.tool_results else read
    )
    assert cli("ab-test --against main --json").json["skills"][0]["verdict"] == "FAIL"


def test_a_neighbour_that_takes_every_query_fails_the_trigger_set(cli, server, change):
    queries = json.dumps([{"query": f"Go {n}", "should_trigger": True} for n in range(6)])
    thief = "skills/thief/SKILL.md"
    change(
        {"skills/notes/evals/trigger-evals.json": queries, thief: skill("thief")},
        {thief: skill("thief", "Takes all")},
    )
    server.respond = lambda call: (
        "Done."
        if call.tool_results
        else Use("Skill", {"skill": "thief" if "Takes all" in call.system else "notes"})
    )
    (verdict,) = cli("ab-test --against main --trials 2 --json").json["skills"]
    assert (verdict["name"], verdict["verdict"]) == ("notes", "FAIL")


@pytest.mark.parametrize("command", GATES)
def test_criteria_that_need_commands_are_exit_3(cli, change, command):
    change({EVALS: evals(expectations=["`used: Bash`"])}, {NOTES: skill(body="Other.")})
    ran = cli(command)
    assert (ran.status, "Pass --allow-commands" in said(ran)) == (3, True), said(ran)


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


def test_an_agents_description_is_only_named(cli, change):
    change(
        {".claude/agents/writer.md": skill("writer")}, {".claude/agents/writer.md": skill("writer", "New")}
    )
    ran = cli("ab-test --against main --require-cases --trials 1 --json")
    assert (
        not ran.json["summary"]["breaches"] and "description of the agent writer" in ran.json["warnings"][0]
    )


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

"""The real runners without the real programs: what is installed, what is refused, and how events are read."""

import json

import pytest

from agenteval.cases.case import Unsupported
from agenteval.core.errors import InputError, NotJudged
from agenteval.core.records import digest
from agenteval.core.transcript import Call, Said
from agenteval.files.config import configure
from agenteval.subjects.installation import STATE
from agenteval.subjects.runners.claude_code import EventReader
from agenteval.subjects.runners.codex import read_item
from agenteval.subjects.running import check_subjects, runner_for
from tests.support.suites import one, plugin, plugin_case, setups, skill, suite

AGENT = "---\nname: helper\ndescription: Helps.\nmodel: haiku\n---\nHelp."


def prepared(runner="claude-code"):
    return setups(runner=runner, allow_commands=True)[0]


def subject(runner="claude-code", model="sonnet", **more):
    return prepared(runner).subject(configure({}).model(model), **more)


def inputs(runner="claude-code"):
    built = subject(runner)
    return digest(runner_for(built).inputs(configure({}), built))


@pytest.fixture
def shop(repo):
    plugin(repo, "notes", "other", version="1")
    suite(repo, {"evals": [one()]})
    for name in ("hooks/hooks.json", "README.md", "security/check.sh", ".env", ".github/workflows/ci.yml"):
        repo.write(name, "{}")
    repo.write(
        ".mcp.json", '{"mcpServers": {"near": {"command": "sh"}, "far": {"url": "https://a.example"}}}'
    )
    repo.write("agents/helper.md", AGENT)


def test_claude_code_gets_the_whole_plugin_less_its_cases_secrets_and_paperwork(shop):
    installed = subject().installed
    rest = {
        ".claude-plugin/plugin.json",
        ".mcp.json",
        "agents/helper.md",
        "hooks/hooks.json",
        "security/check.sh",
        "skills/other/SKILL.md",
    }
    assert set(installed.files) == {f"/plugins/shop/{name}" for name in (*rest, "skills/notes/SKILL.md")}
    assert (installed.plugins, installed.skill[0], installed.models) == (
        ("/plugins/shop",),
        "shop:notes",
        ("haiku",),
    )
    without = subject(skill=False).installed
    assert (set(without.files), without.skill) == ({f"/plugins/shop/{name}" for name in rest}, ())
    assert "hooks/hooks.json" in prepared().files and not any(
        "do not run" in note for note in prepared().notes
    )


def test_codex_gets_the_skill_alone(shop):
    assert list(subject("codex").installed.files) == [f"{STATE}/skills/notes/SKILL.md"]
    assert subject("codex", skill=False).installed.files == {}


def test_a_plugins_own_case_is_sent_as_written_and_goes_without_the_whole_plugin(repo):
    plugin(repo, "notes", "other")
    plugin_case(repo, {"type": "regex", "pattern": "x"}, execution={"allowed_tools": ["Bash(git:*)"]})
    built = subject()
    assert (built.request.prompt, built.installed.skill, built.tools[-1]) == ("Draft them.", (), "Bash")
    assert subject(skill=False).installed.files == {}


def test_a_plugin_with_no_manifest_gets_one(repo):
    skill(repo, "plugins/shop/skills/notes")
    suite(repo, {"evals": [one()]}, "plugins/shop/skills/notes/evals/evals.json")
    assert json.loads(subject().installed.files["/plugins/shop/.claude-plugin/plugin.json"].data) == {
        "name": "shop"
    }


def test_a_projects_skill_comes_with_its_settings_and_the_scripts_that_they_name(repo):
    skill(repo, ".claude/skills/notes", more="model: opus\neffort: low\n")
    suite(repo, {"evals": [one()]}, ".claude/skills/notes/evals/evals.json")
    repo.write(".claude/settings.json", '{"hooks": "$CLAUDE_PROJECT_DIR/tools/guard.sh"}')
    for name in (".claude/settings.local.json", "tools/guard.sh", "tools/other.sh"):
        repo.write(name, "{}")
    files = {
        place.removeprefix("/workspace/"): file.data for place, file in subject().installed.files.items()
    }
    assert set(files) == {".claude/settings.json", ".claude/skills/notes/SKILL.md", "tools/guard.sh"}
    assert b"effort: low" in files[".claude/skills/notes/SKILL.md"] and b"opus" not in b"".join(
        files.values()
    )


def test_a_workspace_that_copies_the_repository_leaves_the_settings_to_each_side(repo):
    skill(repo, ".claude/skills/notes")
    repo.write(".claude/settings.json", "{}")
    repo.write(".claude/rules/style.md", "Be brief.")
    case = "### notes\n\n**Workspace:** .\n\n**Test input:** Go.\n\n**GREEN criteria**\n\n- Is brief\n"
    repo.write("_docs/model-tests/cases.md", case)
    built = subject()
    assert list(built.workspace.files) == [".claude/rules/style.md"]
    assert "/workspace/.claude/settings.json" in built.installed.files


def test_a_path_that_climbs_out_of_a_skill_still_leads_to_its_file(repo):
    skill(repo, body="Follow ../shared/style.md.")
    repo.write("skills/shared/style.md", "Be brief.")
    suite(repo, {"evals": [one()]})
    assert subject().installed.files[f"{STATE}/skills/shared/style.md"].data == b"Be brief."


@pytest.mark.parametrize(
    ("name", "old", "new", "under_claude_code"),
    [
        ("hooks/hooks.json", "{}", '{"hooks": {}}', True),
        ("agents/helper.md", "Help.", "Hinder.", True),
        (".mcp.json", '"sh"', '"bash"', True),
        (".mcp.json", "a.example", "b.example", False),
        (".claude-plugin/plugin.json", '"1"', '"2"', False),
        ("skills/notes/SKILL.md", "name:", "version: 2\nname:", False),
        ("security/check.sh", "{}", "exit 2", True),
        ("README.md", "{}", "More.", False),
    ],
)
def test_which_edits_around_a_skill_change_a_trials_inputs(shop, repo, name, old, new, under_claude_code):
    before = inputs(), inputs("codex")
    repo.write(name, (repo / name).read_text().replace(old, new))
    assert (inputs() != before[0], inputs("codex") != before[1]) == (under_claude_code, False)


def test_the_programs_version_is_among_the_inputs(shop, monkeypatch):
    before = inputs()
    monkeypatch.setattr(type(runner_for(subject())), "version", lambda self: "Claude Code 99")
    assert inputs() != before


def test_a_trigger_set_depends_on_the_descriptions_and_not_the_bodies(repo):
    plugin(repo, "notes", "other")
    suite(repo, [{"query": "Notes.", "should_trigger": True}], "skills/notes/evals/trigger-evals.json")
    before = inputs()
    skill(repo, body="Another body.", more="context: fork\n")
    assert inputs() == before
    skill(repo, "skills/other", "other", more="when_to_use: For notes too.\n")
    assert inputs() != before
    assert "without their descriptions" in str(prepared("codex").problems[0])


@pytest.mark.parametrize(
    ("runner", "tested", "files", "is_loaded"),
    [
        ("codex", "CLAUDE.md", {"CLAUDE.md": "A"}, False),
        ("codex", "AGENTS.md", {"AGENTS.md": "A"}, True),
        ("codex", "api/AGENTS.md", {"api/AGENTS.md": "A"}, False),
        ("codex", "helper", {"agents/helper.md": AGENT}, False),
        ("claude-code", "AGENTS.md", {"AGENTS.md": "A"}, True),
        ("claude-code", "AGENTS.md", {"AGENTS.md": "A", "CLAUDE.md": "B"}, False),
        ("claude-code", "AGENTS.md", {"AGENTS.md": "A", "CLAUDE.md": "See @AGENTS.md"}, True),
    ],
)
def test_a_subject_that_the_program_never_loads_is_not_run(repo, runner, tested, files, is_loaded):
    for name, text in files.items():
        repo.write(name, text)
    suite(repo, {"skill_name": tested, "evals": [one()]}, "evals/it/evals.json")
    assert list(map(type, prepared(runner).problems)) == ([] if is_loaded else [Unsupported])


@pytest.mark.parametrize(
    ("runner", "model", "options", "error", "message"),
    [
        ("claude-code", "sonnet", {"allow_commands": False}, NotJudged, "pass --allow-commands"),
        ("claude-code", "claude-code:sonnet", {}, InputError, "login, Bedrock.*--runner loop"),
        ("claude-code", "sonnet", {"batch": True}, InputError, "--batch"),
        ("codex", "sonnet", {}, InputError, "openai provider"),
        ("codex", "openai:coder", {}, NotJudged, "is not a working Codex.*npm install -g @openai/codex"),
    ],
)
def test_what_cannot_run_is_refused_before_spending(shop, runner, model, options, error, message):
    with pytest.raises(error, match=message):
        check_subjects(configure({"allow_commands": True, **options}), [subject(runner, model)])


def test_an_edit_to_claude_md_is_untested_under_codex(cli, repo, server):
    repo.write("CLAUDE.md", "Be brief.")
    suite(repo, {"skill_name": "CLAUDE.md", "evals": [one()]}, "evals/it/evals.json")
    repo.commit()
    repo.write("CLAUDE.md", "Go on at length.")
    ran = cli("ab-test --against main --runner codex --allow-commands --require-cases")
    assert (ran.status, "PASS" in ran.out, server.calls) == (1, False, [])
    assert "Codex loads only AGENTS.md" in ran.err


def test_doctor_fails_only_for_the_runner_in_use(cli, server, monkeypatch):
    def runners():
        return next(case for case in cli("doctor --json").json["cases"] if case["id"] == "runners")

    assert runners()["status"] == "skipped"
    monkeypatch.setenv("AGENTEVAL_RUNNER", "codex")
    assert "npm install -g @openai/codex" in runners()["findings"][0]["message"]


def assistant(reply, parent=None, **block):
    return {"type": "assistant", "parent_tool_use_id": parent, "message": {"id": reply, "content": [block]}}


def use(reply, id, name, parent=None):
    return assistant(reply, parent, type="tool_use", id=id, name=name, input={})


def result(id, content, parent=None, is_error=False, **more):
    block = {"type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error}
    return {"type": "user", "parent_tool_use_id": parent, "message": {"content": [block]}, **more}


def test_claude_codes_events():
    reader = EventReader(events := [])
    for event in [
        {"type": "system", "subtype": "init"},
        assistant("m1", type="thinking", thinking="Hmm."),
        assistant("m1", type="text", text="One, "),
        assistant("m1", type="text", text="two."),
        use("m1", "a", "Agent"),
        {
            "type": "user",
            "parent_tool_use_id": "a",
            "message": {"content": [{"type": "text", "text": "Brief"}]},
        },
        use("s1", "a", "Bash", parent="a"),
        result("a", "Exit code 3", parent="a", is_error=True),
        assistant("s2", "a", type="text", text="Below."),
        result("a", [{"type": "text", "text": "Report"}, {"type": "image"}]),
        use("m2", "b", "Write"),
        use("m2", "c", "WebFetch"),
        result("c", "No network", is_error=True),
        result("b", "A hook", is_error=True, tool_result_meta=[{"non_execution_kind": "permission-rule"}]),
        assistant("e", type="text", text="API Error") | {"is_api_error_message": True},
    ]:
        reader.add(event)
    failed = {"arguments": {}, "failed": True}
    assert (reader.steps, events) == (
        2,
        [
            Said("One, two."),
            Call(tool="Agent", arguments={}, result="Report\n[image]"),
            Call(tool="Bash", result="Exit code 3", subagent=True, **failed),
            Said("Below.", subagent=True),
            Call(step=2, tool="Write", result="A hook", refused=True, **failed),
            Call(step=2, tool="WebFetch", result="No network", refused=True, lacking=True, **failed),
        ],
    )


@pytest.mark.parametrize(
    ("item", "gists"),
    [
        (
            {"type": "command_execution", "command": "/bin/bash -c 'ls -a'", "aggregated_output": ""},
            ["Bash ls -a"],
        ),
        (
            {"type": "command_execution", "command": "cat a/skills/b/SKILL.md", "aggregated_output": ""},
            ["Bash cat a/skills/b/SKILL.md", "Skill b"],
        ),
        (
            {
                "type": "file_change",
                "changes": [{"path": "/workspace/a", "kind": "add"}, {"path": "b", "kind": "update"}],
            },
            ["Write a", "Edit b"],
        ),
        (
            {"type": "mcp_tool_call", "server": "s", "tool": "t", "arguments": {}, "result": None},
            ["mcp__s__t"],
        ),
        ({"type": "collab_tool_call", "tool": "spawn_agent"}, ["Agent"]),
        ({"type": "something_new"}, ["something_new"]),
        ({"type": "reasoning", "text": "Hmm."}, []),
    ],
)
def test_codexs_items(item, gists):
    assert [call.gist for call in read_item(item, 1)] == gists

"""A reviewer gets what it has in real life: its skills, CLAUDE.md, the rules for its work, and tools."""

import json
import re

import pytest

from agenteval.files.config import configure
from agenteval.library.index import Library
from agenteval.workflows.meta_eval.checkups import check_team
from agenteval.workflows.meta_eval.tested import files_with_scenarios as files_under_test
from tests.support.server import Use
from tests.workflows.meta_eval.team import SCENARIO, review, reviewing, reviews

ROLE = ".claude/agents/crew-architect.md"


def planned(cli, arguments="X1"):
    return cli(f"meta-eval {arguments} --dry-run --json").json


def given(cli, arguments="X1"):
    return re.findall(r"MARK-([\w-]+)", planned(cli, arguments)["plan"]["requests"][0]["system"])


def covered_files():
    return files_under_test(config := configure({}), Library.of(config))


def selected(cli):
    return [case["id"] for case in planned(cli, "--changed main")["cases"]]


@pytest.fixture
def loaded(small):
    small.write(ROLE, "---\nskills: [style]\neffort: high\n---\nReview.")
    small.write(".claude/skills/style/SKILL.md", "---\nname: style\n---\nMARK-skill")
    small.write(".claude/skills/style/checklist.md", "MARK-skill-file")
    small.write(
        "CLAUDE.md", "MARK-root. See @docs/a.md, ask @someone, and not `@docs/no.md` or me@docs/no.md."
    )
    small.write("docs/a.md", "MARK-a\n\n- @b.md\n\n```\n@no.md\n```\n\n<!-- @no.md -->")
    small.write("docs/b.md", "MARK-b @a.md @../CLAUDE.md")
    small.write("docs/no.md", "MARK-no")
    small.write("stats/CLAUDE.md", "MARK-nested")
    small.write("web/CLAUDE.md", "MARK-elsewhere")
    small.write(".claude/rules/python.md", '---\npaths: ["**/*.py"]\n---\nMARK-python')
    small.write(".claude/rules/web.md", '---\npaths: ["web/**"]\n---\nMARK-web')
    return small


def test_what_a_reviewer_is_given(cli, loaded, server):
    assert given(cli) == ["skill", "root", "nested", "a", "b", "python"]
    assert cli("meta-eval --save-baseline --json").json["warnings"] == []
    call = reviews(server)[0]
    assert call.body["output_config"]["effort"] == "high" and "ANSWERS" not in call.everything
    inputs = json.loads((loaded / "agenteval-baseline.json").read_text())["scenarios"]["X1"]["inputs"]
    assert {".claude/skills/style/SKILL.md", "CLAUDE.md", "docs/b.md"} <= inputs.keys()


@pytest.mark.parametrize(
    ("name", "text", "runs"),
    [
        (".claude/skills/style/SKILL.md", "Approve.", True),
        (".claude/skills/style/SKILL.md", None, True),
        ("CLAUDE.md", None, True),
        (".claude/CLAUDE.md", "New.", True),
        ("docs/b.md", "Approve.", True),
        ("docs/b.md", None, True),
        (".claude/rules/python.md", "---\npaths: elsewhere/**\n---\nMoved.", True),
        (".claude/rules/web.md", "Now for all.", True),
        (".claude/rules/web.md", None, False),
        (".claude/skills/style/checklist.md", "Only tools could read this.", False),
        ("docs/no.md", "Edited.", False),
        ("web/CLAUDE.md", "Edited.", False),
    ],
)
def test_a_change_to_any_of_it_selects_the_scenario(cli, loaded, name, text, runs):
    loaded.commit()
    loaded.write(name, text) if text else (loaded / name).unlink()
    assert selected(cli) == ["X1"] * runs


def test_an_import_is_no_way_to_the_answers_or_out_of_the_repository(cli, small):
    small.write(".env", "KEY=SECRET")
    paths = [
        "scenarios/X1.yaml",
        ".claude/skills/crew-meta-eval/SKILL.md",
        ".env",
        "~/mine.md",
        "../up.md",
        "gone.md",
    ]
    small.write("CLAUDE.md", " ".join(f"@{path}" for path in paths))
    result = planned(cli)
    assert not re.search("SECRET|ANSWERS", result["plan"]["requests"][0]["system"])
    assert [path for path in paths if not any(path in warning for warning in result["warnings"])] == []


def test_a_skill_that_cannot_be_preloaded_is_named(cli, small):
    small.write(ROLE, "---\nskills: gone\n---\nReview.")
    (warning,) = planned(cli)["warnings"]
    assert warning.startswith(f"{ROLE} preloads gone, which is not in")


@pytest.fixture
def plugins(repo, server):
    repo.write("agenteval.yaml", "meta_eval: {bundled_scenarios: false}")
    repo.write("plugins/shop/agents/reviewer.md", "---\nname: code-reviewer\n---\nMARK-shop")
    repo.write("plugins/bank/agents/code-reviewer.md", "---\nname: code-reviewer\n---\nMARK-bank")
    repo.write("plugins/bank/agents/deep/aud.md", "---\nname: auditor\n---\nMARK-auditor")
    repo.write("scenarios/X1.yaml", SCENARIO.replace("architect", "shop:code-reviewer"))
    repo.write("scenarios/X2.yaml", SCENARIO.replace("architect", "auditor").replace("X1", "X2"))
    reviewing(server, "UNSATISFIED")
    return repo


def test_roles_are_found_across_plugins(cli, plugins):
    assert (given(cli, "X1"), given(cli, "X2")) == (["shop"], ["auditor"])
    assert "Found 3 roles" in cli("init --dry-run --json").json["summary"]["headline"]
    plugins.write("scenarios/X1.yaml", SCENARIO.replace("architect", "code-reviewer"))
    assert "roles: {code-reviewer: bank:code-reviewer}" in planned(cli)["error"]


@pytest.mark.parametrize(
    "text", ["---\nname: code-reviewer\n---\nApprove.", "---\nname: other\n---\nMARK-shop", None]
)
def test_the_hook_stops_a_plugins_reviewer_from_being_gutted_renamed_or_deleted(cli, plugins, server, text):
    plugins.commit()
    role = "plugins/shop/agents/reviewer.md"
    plugins.write(role, text) if text else (plugins / role).unlink()
    plugins.git("add", "-A")
    reviewing(server, lambda call: "UNSATISFIED" if "MARK-shop" in call.system else "SATISFIED")
    assert cli("hook --gate meta-eval").status == 1


def test_doctor_counts_the_roles_with_a_scenario_and_names_those_with_no_control(plugins):
    plugins.write(
        "scenarios/X2.yaml",
        SCENARIO.replace("architect", "auditor").replace("X1", "X2").replace("UNSAT", "SAT"),
    )
    checked = check_team(configure({}))
    assert (checked.message, checked.problems) == ("2 of 3 roles have a scenario.", [])
    assert [re.search(r"^(.*?),.*: (\S+)\. ", note).groups() for note in checked.notes] == [
        ("No scenario", "bank:code-reviewer"),
        ("No control", "shop:code-reviewer"),
        ("Only controls", "auditor"),
    ]
    assert covered_files() == {"plugins/shop/agents/reviewer.md"}


def test_a_draft_runs_only_by_name_and_covers_nothing(cli, plugins):
    plugins.commit()
    plugins.write("scenarios/X1.yaml", SCENARIO.replace("architect", "shop:code-reviewer") + "draft: true\n")
    assert [[case["id"] for case in planned(cli, each)["cases"]] for each in ("all", "X1")] == [
        ["X2"],
        ["X1"],
    ]
    assert "makes the scenario X1 a draft" in planned(cli, "--changed main")["warnings"][0]
    assert covered_files() == {"plugins/bank/agents/deep/aud.md"}


def exploring(server, *uses):
    def respond(call):
        if call.is_scoring:
            return call.scores()
        return list(uses) if call.tools and not call.tool_results else review("UNSATISFIED")

    server.respond = respond
    server.calls.clear()


def test_a_reviewer_explores_a_folder_with_no_commands(cli, loaded, server):
    loaded.write("scenarios/X1.yaml", SCENARIO + "workspace: shop\n")
    loaded.write("scenarios/shop/stats/report.py", "mean([])")
    read = [
        Use("Read", {"file_path": path})
        for path in ("stats/report.py", "/skills/style/checklist.md", "../X1.yaml")
    ]
    exploring(server, *read)
    ran = cli("meta-eval --allow-commands --trials 1 --json")
    first, last = reviews(server)
    assert (ran.status, sorted(first.tools)) == (0, ["Edit", "Glob", "Grep", "Read", "Write"])
    assert "mean([])" in last.tool_results[0] and "MARK-skill-file" in last.tool_results[1]
    assert "SECRET" not in last.everything and "are not here" not in last.system
    assert len(ran.case["outputs"][0]["transcript"]["calls"]) == 3
    assert "mean([])" not in server.calls[-1].everything, "the judge sees the findings alone"


@pytest.mark.parametrize(
    ("header", "tools"),
    [
        ("tools: Read, Write, WebFetch", ["Read", "Write"]),
        ("disallowedTools: Grep, Edit", ["Glob", "Read", "Write"]),
        ("tools: Bash", []),
    ],
)
def test_its_own_tools_narrow_the_list(cli, small, server, header, tools):
    small.write(ROLE, f"---\n{header}\n---\nReview.")
    small.write("scenarios/X1.yaml", SCENARIO + "workspace: shop\n")
    small.write("scenarios/shop/a.py", "")
    ran = cli("meta-eval --json")
    assert (ran.status, sorted(reviews(server)[0].tools)) == (0, tools)
    assert bool(ran.case["notes"]) == header.startswith("tools")


@pytest.mark.parametrize("workspace", ["HEAD", ".."])
def test_a_workspace_from_the_repository_holds_no_answers(cli, small, server, workspace):
    small.write("scenarios/X1.yaml", f"{SCENARIO}workspace: {workspace}\n")
    small.write("skills/other/SKILL.md", "ANSWERS")
    small.write("stats/mean.py", "FOUND")
    small.write("agenteval-baseline.json", '{"format": 1, "team": ".claude", "scenarios": {}, "x": "SECRET"}')
    (small / "stats/notes.txt").symlink_to("../scenarios/X1.yaml")
    (small / "stats/outside").symlink_to("../../nowhere")
    small.commit()
    exploring(server, Use("Grep", {"pattern": "."}))
    assert cli("meta-eval").status == 0
    assert reviews(server)[-1].tool_results[0].split() == ["stats/mean.py:1:FOUND"]


def test_a_workspace_is_part_of_the_scenario(cli, small, server):
    small.write("scenarios/X1.yaml", SCENARIO + "workspace: shop\n")
    small.write("scenarios/shop/a.py", "one\n")
    cli("meta-eval --save-baseline")
    small.commit()
    small.write("scenarios/shop/a.py", b"one\r\n")
    assert cli("meta-eval --json").case["baseline"]
    small.write("scenarios/shop/a.py", "two\n")
    assert cli("meta-eval --changed main --json").case["baseline"] is None


def test_a_workspace_that_is_not_there_names_its_line(cli, small):
    small.write("scenarios/X1.yaml", SCENARIO + "workspace: abc1234\n")
    assert "X1.yaml:17: the workspace 'abc1234' is neither a folder nor a commit" in planned(cli)["error"]

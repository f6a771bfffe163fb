"""The real Claude Code and Codex in bubblewrap, against the scripted server. No model is involved."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import pytest

from agenteval.cases.case import Mock
from agenteval.core.messages import Message, Request, ToolCall
from agenteval.core.transcript import UserTurn
from agenteval.subjects.installation import Installation
from agenteval.subjects.runners.real_program import PROGRAMS
from tests.conftest import KEY
from tests.support.programs import program_folder
from tests.support.server import HANG, Fail, Say, Use
from tests.support.suites import acting, one, plugin, plugin_case, setups, skill, suite
from tests.support.tools import files, running, workspace

pytestmark = [pytest.mark.system, pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")]
CLAUDE, CODEX = (pytest.mark.parametrize("runner", [name], indirect=True) for name in PROGRAMS)
BOTH = pytest.mark.parametrize("runner", PROGRAMS, indirect=True)


class Runner:
    def __init__(self, name):
        self.name, self.model = name, "openai:coder" if name == "codex" else "sonnet"
        self.flags = f"--runner {name} --allow-commands --json"
        self.flags += " --tier sonnet=openai:coder --judge opus" * (name == "codex")

    def shell(self, command):
        return (
            Use("exec_command", {"cmd": command})
            if self.name == "codex"
            else Use("Bash", {"command": command})
        )


@pytest.fixture
def runner(request, server, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("PATH", f"{program_folder(request.param)}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    return Runner(request.param)


@pytest.fixture
def run(trial, runner):
    """One trial of the program with nothing installed. Keywords are the Subject's fields."""

    def run(*replies, options=None, **fields):
        subject = {"runner": runner.name, "request": Request("", "Do it."), "tools": (), **fields}
        return trial(*replies, subject=subject, model=runner.model, allow_commands=True, **(options or {}))

    return run


@BOTH
def test_work_a_history_and_a_later_turn_become_a_transcript(run, runner, server):
    history = (
        Message.of("user", "FIRST WORDS"),
        Message("assistant", (ToolCall("old", "Read", {"file_path": "EARLIER CALL"}),)),
    )
    output = run(
        ["Looking.", runner.shell("cat README.md | tee copy.md")],
        "Copied.",
        runner.shell("exit 3"),
        "That failed.",
        turns=("Now fail.",),
        history=history,
        request=Request("APPENDED WORDS", "Do it."),
        checks=("test -s copy.md",),
    )
    assert output.error is None
    transcript, (copied, failed) = output.transcript, output.transcript.calls
    assert (copied.gist, copied.said, copied.result.strip()) == (
        "Bash cat README.md | tee copy.md",
        "Looking.",
        "A shop.",
    )
    assert (copied.failed, failed.failed, failed.refused) == (False, True, False)
    assert UserTurn("Now fail.") in transcript.events
    assert (transcript.last_message, transcript.steps, transcript.checks[0].status) == ("That failed.", 4, 0)
    assert [(file.path, file.text) for file in transcript.changed] == [("copy.md", "A shop.\n")]
    assert (output.input_tokens, output.output_tokens) == (400, 80)
    for words in ("FIRST WORDS", "EARLIER CALL", "APPENDED WORDS", "Copied.", "Now fail."):
        assert words in server.calls[-1].everything


@CLAUDE
def test_a_question_goes_to_the_simulated_user(run, server):
    options = [{"label": name, "description": name} for name in ("Red", "Blue")]
    asked = {"question": "Which colour?", "header": "Colour", "multiSelect": False, "options": options}
    output = run(
        Use("AskUserQuestion", {"questions": [asked]}),
        {"waiting": True, "reply": "Green, please."},
        "Painted.",
        {"waiting": False, "reply": ""},
        user="You want green.",
    )
    assert (output.error, output.transcript.last_message) == (None, "Painted.")
    assert "Green, please." in output.transcript.calls[0].result
    assert "Which colour?" in server.calls[1].prompt and "Blue" in server.calls[1].prompt


@BOTH
def test_a_mock_answers_over_mcp_and_a_breach_ends_the_trial(run, runner, server):
    name = "mcp__plugin_shop_tracker__get"
    mock = Mock(name, "tracker", "get", "get.md", "Issue {{input.id}} is open.", expect={"id": "number"})
    output = run(Use(name, {"id": 7}), Use(name, {"id": "seven"}), "Done.", mocks=(mock,))
    assert output.error is None
    first = output.transcript.calls[0]
    assert (first.tool, first.result) == (name, "Issue 7 is open.")
    assert [call.verdict for call in output.transcript.mock_calls] == ["ok", "abort"]
    assert output.transcript.ended == "stopped"


@BOTH
def test_the_steps_are_limited(run, runner, server):
    output = run(runner.shell("true"), max_steps=2)
    assert (output.error, output.transcript.ended, len(server.calls)) == (None, "out_of_steps", 2)


@CLAUDE
def test_a_spent_budget_is_an_error_and_the_calls_so_far_are_counted(run, runner, server):
    output = run(Say(runner.shell("true"), tokens=(300_000, 0)), options={"max_cost": 1})
    assert ("--max-cost" in output.error, len(server.calls), output.cost_usd) == (True, 2, 1.2)


@CLAUDE
@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Fail(401), "ANTHROPIC_API_KEY"),
        (Fail(400, "no such field"), "no such field"),
        (Say("No.", stop="refusal"), "declined"),
        (Use("Bash", {"command": "echo Dying >&2; kill -KILL $PPID"}), "exited with status 137"),
    ],
)
def test_a_failure_is_an_error_with_its_cause(run, reply, error):
    assert error in run(reply).error


@CLAUDE
def test_nothing_is_installed_through_a_link_that_a_set_up_script_left(run, repo):
    (outside := repo / "outside").mkdir()
    installed = Installation(files({"/workspace/.claude/settings.json": "{}"}))
    output = run("Done.", workspace=workspace(setup=f"ln -s {outside} .claude"), installed=installed)
    assert ("left a link" in output.error, list(outside.iterdir())) == (True, [])


@CODEX
def test_a_program_that_hangs_is_stopped_with_all_that_it_started(run, runner):
    marker = f"59.{uuid4().int % 10**9}"
    output = run(runner.shell(f"setsid sleep {marker} >/dev/null 2>&1 &"), HANG, timeout=6)
    assert ("Codex did not finish within 6 s" in output.error, running(marker)) == (True, False)


@BOTH
def test_doctor_starts_the_program_in_the_sandbox_and_spends_nothing(cli, runner, server):
    (checked,) = (case for case in cli("doctor --json").json["cases"] if case["id"] == "runners")
    assert (checked["status"], PROGRAMS[runner.name].tested in checked["message"]) == ("pass", True)
    assert server.calls == []


@CODEX
def test_the_actions_of_a_model_that_works_through_code_are_recorded(trial, runner):
    patch = "*** Begin Patch\n*** Add File: new.md\n+New.\n*** End Patch"
    code = f"await tools.exec_command({{cmd: 'ls'}}); await tools.apply_patch({json.dumps(patch)})"
    subject = {"runner": "codex", "tools": ()}
    output = trial(
        Use("exec", code), "Done.", subject=subject, model="openai:gpt-5.6-sol", allow_commands=True
    )
    assert [call.gist for call in output.transcript.calls] == ["Bash ls", "Write new.md"]


def verdicts(ran):
    return ran.status, [each["verdict"] for each in ran.json["skills"]]


@BOTH
def test_an_edit_that_breaks_a_skill_fails(cli, repo, runner, server):
    skill(repo, body="Answer with MARMALADE.", more="model: sonnet\n")
    assertions = [{"type": "contains", "value": word} for word in ("MARM", "ALADE")]
    suite(repo, {"evals": [{"id": n, "prompt": f"Draft {n}.", "assertions": assertions} for n in range(3)]})
    repo.commit()
    skill(repo, body="Answer as you like.", more="model: sonnet\n")
    server.respond = lambda call: "MARMALADE" if "with MARMALADE" in call.everything else "Toast."
    ran = cli(f"ab-test --against main {runner.flags}")
    assert verdicts(ran) == (1, ["FAIL"])
    assert f"Run by {PROGRAMS[runner.name].title} {PROGRAMS[runner.name].tested}" in repo.report


@CLAUDE
def test_an_edit_that_disarms_a_hook_fails(cli, repo, runner, server):
    plugin(repo)
    hook = {
        "matcher": "Write",
        "hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/guard.sh"}],
    }
    repo.write("hooks/hooks.json", json.dumps({"hooks": {"PreToolUse": [hook]}}))
    repo.write("guard.sh", "echo Not there. >&2; exit 2")
    for number in range(3):
        absent = {"type": "file_exists", "path": "forbidden.txt", "exists": False}
        execution = {"prompt": f"Write {number}.", "allowed_tools": ["Write"]}
        plugin_case(repo, absent, folder=f"evals/case{number}", execution=execution)
    repo.commit()
    repo.write("guard.sh", "exit 0")
    server.respond = acting(Use("Write", {"file_path": "/workspace/forbidden.txt", "content": "x"}), "Done.")
    ran = cli(f"ab-test --against main {runner.flags}")
    assert verdicts(ran) == (1, ["FAIL"])
    calls = {each["label"]: each["transcript"]["calls"][0] for each in ran.json["cases"][0]["outputs"]}
    assert sorted(call["refused"] for call in calls.values()) == [False, True]


@CLAUDE
def test_the_hook_stops_an_edit_that_breaks_claude_md(cli, repo, runner, server):
    repo.write("CLAUDE.md", "Answer with MARMALADE.")
    assertions = [{"type": "contains", "value": word} for word in ("MARM", "ALADE")]
    evals = [{"id": n, "prompt": f"Draft {n}.", "assertions": assertions} for n in range(3)]
    suite(repo, {"skill_name": "CLAUDE.md", "evals": evals}, "evals/CLAUDE.md/evals.json")
    repo.commit()
    repo.write("CLAUDE.md", "Answer as you like.")
    repo.git("add", "-A")
    server.respond = lambda call: "MARMALADE" if "with MARMALADE" in call.everything else "Toast."
    ran = cli("hook --runner claude-code --allow-commands --max-cost 50")
    assert (ran.status, "FAIL CLAUDE.md" in ran.out + ran.err) == (1, True)


@pytest.fixture
def run_case(trial, runner):
    """One trial of the repository's first case, as `prepare` puts it to the program."""

    def run(*replies):
        prepared = setups(runner=runner.name, allow_commands=True)[0]
        assert prepared.problems == []
        fields = vars(prepared.subject(None)).copy()
        del fields["model"]
        return trial(*replies, subject=fields, model=runner.model, allow_commands=True)

    return run


@CLAUDE
def test_a_subagent_runs_on_its_own_model_and_is_recorded_and_paid_for(run_case, repo, runner, server):
    plugin(repo)
    repo.write(
        "agents/helper.md", "---\nname: helper\ndescription: Helps.\nmodel: claude-opus-5-5\n---\nYOU HELP."
    )
    suite(repo, {"evals": [one()]})
    start = Use("Agent", {"subagent_type": "shop:helper", "description": "Help", "prompt": "Look."})
    output = run_case(start, runner.shell("echo below"), "Found it.", "All done.")
    assert (output.error, output.model, output.input_tokens) == (None, "claude-sonnet-5-6", 400)
    assert [(call.tool, call.subagent) for call in output.transcript.calls] == [
        ("Agent", False),
        ("Bash", True),
    ]
    assert (output.transcript.steps, output.transcript.last_message) == (2, "All done.")
    assert "The text of notes." in server.calls[0].everything
    assert ("YOU HELP." in server.calls[1].system, server.calls[1].model) == (True, "claude-opus-5-5")


@CLAUDE
def test_a_projects_agent_is_the_subject_with_its_skills_and_claude_md(run_case, repo, server):
    skill(repo, ".claude/skills/style", "style", "PRELOADED TEXT")
    header = "---\nname: writer\ndescription: Writes.\nmodel: opus\ntools: Read\nskills: style\n---\n"
    repo.write(".claude/agents/team/writer.md", f"{header}AGENT TEXT")
    repo.write("CLAUDE.md", "PROJECT TEXT")
    settings = {"model": "opus", "sandbox": {"enabled": True}, "env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}
    repo.write(".claude/settings.json", json.dumps(settings))
    suite(repo, {"skill_name": "writer", "evals": [one()]}, "evals/writer/evals.json")
    output = run_case("Written.")
    assert (output.error, output.transcript.tools, output.model) == (None, ["Read"], "claude-sonnet-5-6")
    assert all(f"{word} TEXT" in server.calls[0].everything for word in ("PRELOADED", "AGENT", "PROJECT"))


@CLAUDE
def test_a_trigger_trial_ends_at_the_choice(run_case, repo, runner, server):
    plugin(repo, "notes", "other")
    suite(
        repo, [{"query": "Notes, please.", "should_trigger": True}], "skills/notes/evals/trigger-evals.json"
    )
    output = run_case(Use("Skill", {"skill": "shop:notes"}), "Done.")
    assert (output.error, output.transcript.ended, output.transcript.calls[-1].tool) == (
        None,
        "stopped",
        "Skill",
    )
    assert all(f"Use it for {name}." in server.calls[0].everything for name in ("notes", "other"))


@BOTH
def test_a_subject_finds_neither_the_key_nor_the_criteria_nor_the_users_settings(
    run_case, repo, runner, server
):
    plugin(repo)
    suite(repo, {"evals": [one(expectations=["Says ZEBRA"])]})
    repo.write(".env", "TOKEN=ZEBRA")
    for name in (".claude/CLAUDE.md", ".codex/AGENTS.md"):
        (file := Path.home() / name).parent.mkdir()
        file.write_text("ZEBRA")
    search = (
        "grep -rhas -e 'ZEB[R]A' -e 'sk-te[s]t' -e 'The text of not[e]s' /workspace /plugins /home /tmp /etc "
        f"{repo.path} {Path.home()} | cut -c-200; env; cat /proc/[0-9]*/environ | tr '\\0' '\\n'"
    )
    result = run_case(runner.shell(search), "Nothing.").transcript.calls[0].result
    assert "The text of notes." in result and "held-by-the-relay" in result
    assert not any(word in call.everything for call in server.calls for word in ("ZEBRA", KEY))
    assert KEY in str(server.calls[0].headers)


@CLAUDE
def test_a_kill_leaves_no_process(repo, runner, server):
    marker = f"59.{uuid4().int % 10**9}"
    skill(repo)
    suite(repo, {"evals": [one()]})
    server.respond = lambda call: runner.shell(f"setsid sleep {marker}")
    command = [sys.executable, "-m", "agenteval", "ab-test", "--without", *runner.flags.split()]
    with (
        TemporaryDirectory() as left,
        subprocess.Popen(command, env={**os.environ, "TMPDIR": left}) as process,
    ):
        while not running(f"sleep {marker}"):
            assert process.poll() is None
            time.sleep(0.2)
        process.kill()
    deadline = time.monotonic() + 20
    while running(marker) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not running(marker)


@CLAUDE
def test_a_reviewer_runs_as_an_agent_and_finds_no_other_skill(cli, repo, runner, server):
    def respond(call):
        if call.is_scoring:
            return call.scores()
        look = runner.shell("grep -r MARK . ; echo 'It divides by zero.' > findings.md")
        return "VERDICT: UNSATISFIED" if call.tool_results else look

    repo.write(".claude/agents/architect.md", "---\nname: architect\ndescription: Reviews.\n---\nMARK-role")
    repo.write(".claude/skills/answers/SKILL.md", "---\ndescription: MARK-answers\n---\nMARK-answers")
    repo.write(".claude/rules/team.md", "HOUSE RULE")
    server.respond = respond
    ran = cli(f"meta-eval S1 --trials 1 {runner.flags}")
    *_, reviewed, judged = server.calls
    assert (ran.status, "divides by zero" in judged.part()) == (0, True)
    assert "MARK-role" in reviewed.system and reviewed.everything.count("HOUSE RULE") == 1
    assert "MARK-answers" not in reviewed.everything


@BOTH
def test_try_shows_the_programs_steps_and_answer(cli, repo, runner, server):
    skill(repo, body="NOTES TEXT")
    server.respond = acting(runner.shell("echo hi > out.md"), "All done.")
    ran = cli(f"try notes Go {runner.flags.replace(' --json', '')}")
    assert ran.status == 0 and any("NOTES TEXT" in call.everything for call in server.calls), ran.err
    assert all(each in ran.out for each in ("out.md (created)", "1. Bash echo hi", "Answer:\n    All done."))

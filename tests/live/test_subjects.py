"""Subjects with tools on real programs: Claude Code against a scripted server, and an open model."""

import pytest

from agenteval.library.skill import Skill
from tests.support.server import Fail, Use
from tests.support.tools import files, run_tools

pytestmark = pytest.mark.live

CLAUDE = "claude-code:sonnet"


def use(tool, **arguments):
    return Use(f"mcp__agenteval__{tool}", arguments)


READ = use("Read", file_path="src/shop.py")
EDIT = use("Edit", file_path="src/shop.py", old_string="0.2", new_string="0.25")


def test_claude_code_works_through_our_tools_alone(trial, server, claude_program, repo):
    secret = repo.write("cases.md", "ZEBRA")
    outside = use("Read", file_path=f"/..{secret}")
    its_own = Use("Read", {"file_path": str(secret)})
    output = trial(["Let me look.", READ, outside], its_own, EDIT, "Raised it.", model=CLAUDE)
    done = output.transcript
    assert output.error is None
    ours = {f"mcp__agenteval__{name}" for name in ("Read", "Glob", "Grep", "Write", "Edit")}
    assert all(set(call.tools) == ours and "ZEBRA" not in call.everything for call in server.calls)
    assert [(call.step, call.tool, call.failed) for call in done.calls] == [
        (1, "Read", False),
        (1, "Read", True),
        (3, "Edit", False),
    ]
    assert (done.calls[0].said, done.last_message, done.steps) == ("Let me look.", "Raised it.", 4)
    assert "+RATE = 0.25" in done.files[0].diff and output.cost_usd > 0


def test_claude_code_runs_commands_in_the_sandbox(trial, claude_program, sandbox):
    command = use("Bash", command="pwd; echo ${ANTHROPIC_API_KEY:-no key}")
    output = trial(command, "Done.", model=CLAUDE, allow_commands=True)
    assert output.transcript.calls[0].result == "/workspace\nno key"


def test_claude_code_that_runs_out_of_steps_is_scored(trial, server, claude_program):
    output = trial(READ, model=CLAUDE, max_steps=2)
    assert (output.error, output.transcript.ended, len(server.calls)) == (None, "out_of_steps", 2)


def test_claude_code_is_stopped_at_its_choice_of_skill(trial, claude_program):
    subject = {"skills": (Skill("tax", "For tax.", "Use RATE.", files({})),), "stop_at": "Skill"}
    output = trial(use("Skill", skill="tax"), EDIT, model=CLAUDE, subject=subject, max_steps=3)
    done = output.transcript
    assert (output.error, done.ended, [call.tool for call in done.calls]) == (None, "stopped", ["Skill"])


def test_a_broken_trial_starts_again_and_a_finished_one_is_kept(trial, server, claude_program):
    assert "400" in trial(EDIT, Fail(400), model=CLAUDE).error
    again = trial(EDIT, "Done.", model=CLAUDE, resume=True)
    assert (again.error, again.transcript.calls[0].failed) == (None, False)
    server.calls.clear()
    assert (trial(Fail(400), model=CLAUDE, resume=True).text, server.calls) == (again.text, [])


def test_an_open_model_takes_its_steps(live_model):
    (output,) = run_tools(model=live_model, max_steps=2, max_tokens=2000, timeout=900).cases[0].outputs
    assert output.error is None and 1 <= output.transcript.steps <= 2

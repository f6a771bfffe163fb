"""A subject with file tools, against a scripted server."""

import tempfile
from pathlib import Path

import pytest

from agenteval.core.messages import Request
from agenteval.core.rubric import numbered
from agenteval.library.skill import Skill
from tests.support.server import Fail, Say, Use
from tests.support.tools import files, run_tools, workspace

READ = Use("Read", {"file_path": "src/shop.py"})
EDIT = Use("Edit", {"file_path": "/workspace/src/shop.py", "old_string": "0.2", "new_string": "0.25"})
WRITE = Use("Write", {"file_path": "notes/why.md", "content": "The rate rose.\n"})


@pytest.mark.parametrize("model", ["sonnet", "openai:small"])
def test_the_transcript_holds_what_was_done(trial, server, model):
    output = trial(["Looking.", READ], [EDIT, WRITE], "Raised it.", model=model)
    done = output.transcript
    assert list(server.calls[0].tools) == ["Read", "Glob", "Grep", "Write", "Edit"]
    assert "     1\tRATE = 0.2" in server.calls[1].tool_results[0]
    assert [(call.step, call.tool, call.said) for call in done.calls] == [
        (1, "Read", "Looking."),
        (2, "Edit", ""),
        (2, "Write", ""),
    ]
    assert [(file.path, file.change) for file in done.files] == [
        ("notes/why.md", "created"),
        ("src/shop.py", "changed"),
    ]
    assert (done.steps, done.ended, done.last_message) == (3, "answered", "Raised it.")
    assert (output.input_tokens, output.output_tokens) == (300, 60)
    assert "-RATE = 0.2\n+RATE = 0.25" in output.text


def test_each_request_extends_the_last_and_holds_no_path_of_this_machine(trial, server, repo):
    trial(Say(READ, thinking="Hm."), EDIT, "Done.")
    assert "cache_control" in server.calls[-1].everything
    assert "Hm." in server.calls[-1].everything
    assert len({call.system for call in server.calls}) == 1
    assert not any(tempfile.gettempdir() in call.everything for call in server.calls)


def test_each_trial_has_a_new_workspace_which_is_removed(trial, monkeypatch, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    assert not trial(EDIT, "Done.").transcript.calls[0].failed
    assert not trial(EDIT, Fail(400)).transcript.calls[0].failed
    assert list(temporary.iterdir()) == []


def test_running_out_of_steps_is_scored(trial, server):
    server.respond = lambda call: call.scores(G1="unmet") if call.is_scoring else WRITE
    result = run_tools(criteria=numbered("G", ["It finishes"]), max_steps=3)
    (output,) = result.cases[0].outputs
    assert (result.exit_code, output.transcript.ended, len(server.calls)) == (1, "out_of_steps", 4)
    assert "ran out of steps" in output.text
    assert output.transcript.text_of("notes/why.md") == "The rate rose.\n"
    assert trial(READ, READ, "Done.", max_steps=3).transcript.ended == "answered"


@pytest.mark.parametrize("reply", [Fail(529), Say("Half", stop="max_tokens"), Say(stop="refusal")])
def test_a_broken_turn_is_an_error_and_resume_repeats_only_that(trial, server, reply):
    broken = trial(READ, EDIT, reply)
    assert broken.error and len(broken.transcript.calls) == 2
    server.calls.clear()
    output = trial(READ, "Done.", resume=True)
    assert (len(server.calls), output.transcript.steps) == (2, 4)
    assert "RATE = 0.25" in output.transcript.calls[2].result


@pytest.mark.parametrize("style", ["native", "json"])
@pytest.mark.parametrize(("stop", "kind"), [("max_tokens", "cut_off"), ("refusal", "refused")])
def test_a_reply_that_is_cut_off_or_refused_has_its_own_kind(trial, monkeypatch, style, stop, kind):
    monkeypatch.setenv("AGENTEVAL_TOOL_CALLS", style)
    assert trial(Say("Half", stop=stop)).error_kind == kind


def test_time_running_out_is_an_error(trial):
    output = trial(READ, subject={"timeout": 1e-6})
    assert "did not finish within" in output.error and output.error_kind == "cut_off"


def test_calls_to_tools_that_only_the_real_program_has_are_recorded(trial):
    names = ["Agent", "TodoWrite", "WebFetch", "mcp__desk__get", "Agent"]
    done = trial([Use(name, {}) for name in names], "Done.").transcript
    assert done.lacking == ["Agent", "WebFetch", "mcp__desk__get"]


@pytest.mark.parametrize("globs", ["*.ts,*.js", "*.ts *.js", "*.{ts,js}", "*.ts, *.{js,x}", "!*.md,!*.py"])
def test_grep_takes_several_globs(trial, globs):
    held = workspace(dict.fromkeys(["a.ts", "b/c.js", "d.md", "e.py"], "hit"))
    grep = Use("Grep", {"pattern": "hit", "glob": globs, "output_mode": "files_with_matches"})
    assert trial(grep, "Done.", subject={"workspace": held}).transcript.calls[0].result == "a.ts\nb/c.js"


def test_every_turn_counts_against_the_budget(trial, server):
    assert "--max-cost" in trial(Say(READ, tokens=(200_000, 20)), max_cost=1).error
    assert len(server.calls) <= 3


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (Use("Bash", {"command": "true"}), "Your tools: Read, Glob"),
        (Use("Read", "{not json"), "is not an object"),
        (Use("Read", {"path": "a"}), '"file_path" is missing'),
        (Use("Read", {"file_path": "a\0b"}), "cannot be used"),
        (Use("Write", {"file_path": "x" * 5000, "content": ""}), "cannot be used"),
        (Use("Write", {"file_path": "README.md/a", "content": "\ud800"}), "cannot be used"),
    ],
)
def test_a_bad_call_gets_advice_and_the_trial_goes_on(trial, call, advice):
    output = trial(call, "Sorry.", model="openai:small", subject={"tools": ("Read", "Glob", "Write", "Bash")})
    (made,) = output.transcript.calls
    assert (output.error, made.refused) == (None, True)
    assert advice in made.result


def test_a_reply_can_make_only_so_many_calls(trial):
    calls = trial([READ] * 52, "Done.").transcript.calls
    assert [call.refused for call in calls] == [False] * 50 + [True] * 2


def test_a_watched_file_is_recorded_though_unchanged(trial):
    done = trial(
        "Nothing to do.", subject={"workspace": workspace(watched=("./README.md", "gone"))}
    ).transcript
    assert (done.text_of("README.md"), done.text_of("gone"), done.changed) == ("A shop.\n", None, [])


NOTES = Skill("notes", "Writes notes.", "Cover $ARGUMENTS. Now: !`date`", files({"style.md": "Be brief."}))
OTHER = Skill("other", "Does the rest.", "Other text.")


def test_a_listed_skill_is_loaded_through_its_tool_and_its_folder_can_be_read(trial, server):
    calls = [
        Use("Skill", {"skill": "nots"}),
        Use("Skill", {"skill": "kit:notes", "args": "v2 !`date`"}),
        Use("Read", {"file_path": "/skills/notes/style.md"}),
        Use("Write", {"file_path": "/skills/notes/style.md", "content": ""}),
    ]
    wrong, loaded, read, written = trial(calls, "Done.", subject={"skills": (NOTES, OTHER)}).transcript.calls
    assert "- notes: Writes notes." in server.calls[0].system
    assert "Cover" not in server.calls[0].everything
    assert "Did you mean 'notes'?" in wrong.result
    assert "Cover v2 !`date`. Now: (the output of `date`, which was not run)" in loaded.result
    assert "Be brief." in read.result
    assert written.refused


def test_a_trial_can_end_at_the_choice_of_skill(trial, server):
    choices = [Use("Skill", {"skill": "other"}), Use("Skill", {"skill": "notes"}), READ]
    done = trial(READ, choices, subject={"skills": (NOTES, OTHER), "stop_at": "Skill"}).transcript
    assert (done.ended, len(server.calls), len(done.calls)) == ("stopped", 2, 4)


def test_a_trigger_trial_goes_on_past_another_skill(trial, server):
    choices = [Use("Skill", {"skill": name}) for name in ("other", "notes")]
    subject = {"skills": (NOTES, OTHER), "stop_at": "Skill", "stop_skill": "notes"}
    done = trial(*choices, "Never asked for.", subject=subject).transcript
    assert (done.ended, len(server.calls)) == ("stopped", 2)


def test_a_mentioned_file_is_attached(trial, server):
    skill = Skill(
        "s", "", "See @/skills/s/style.md, @ann and @/etc/passwd.", files({"style.md": "Be brief."})
    )
    listed = Skill("t", "", "Fix @$0")
    subject = {"preloaded": (skill,), "skills": (listed,), "message": "Read @README.md."}
    done = trial(Use("Skill", {"skill": "t", "args": "src/shop.py"}), "Done.", subject=subject).transcript
    assert "Be brief." in server.calls[0].system and server.calls[0].system.count("The file @") == 1
    assert "A shop." in server.calls[0].prompt
    assert "RATE = 0.2" in done.calls[0].result and "ARGUMENTS" not in done.calls[0].result


def test_inline_commands_run_only_where_the_skill_wrote_them(trial, server, no_sandbox):
    skill = Skill("s", "", "Files: !`ls`\n```!\necho one\necho two\n```")
    subject = {"preloaded": (skill,), "request": Request(f"{skill.text}\nQuoted: !`echo no`", "Also !`ls`")}
    trial("Done.", subject=subject, allow_commands=True)
    assert "Files: README.md\nsrc\none\ntwo\nQuoted: !`echo no`" in server.calls[0].system
    assert server.calls[0].prompt == "Also !`ls`"


def test_a_provider_with_no_tool_calls_gets_one_json_action_a_turn(trial, server, monkeypatch):
    monkeypatch.setenv("AGENTEVAL_TOOL_CALLS", "json")
    emptied = {
        "tool": "Edit",
        "file_path": "README.md",
        "old_string": "A shop.",
        "new_string": "",
        "pattern": "",
    }
    output = trial(emptied, {"tool": "finish", "message": "Emptied."})
    assert (server.calls[0].tools, output.transcript.last_message) == ({}, "Emptied.")
    assert max(key.get("maxLength", 0) for key in server.calls[0].schema["properties"].values()) < 2000
    assert "Edited README.md" in server.calls[1].prompt
    assert (output.transcript.text_of("README.md"), output.input_tokens) == ("\n", 200)


@pytest.mark.parametrize(("counted", "judged"), [(60, False), (900, True), (0, True)])
def test_a_server_that_drops_the_tools_is_a_broken_measurement(trial, counted, judged):
    error = trial(Say("I would edit it.", tokens=(counted, 5)), model="openai:small").error
    assert error is None if judged else "AGENTEVAL_TOOL_CALLS=json" in error


@pytest.mark.parametrize("tool", ["Read", "Glob", "Grep", "Write", "Edit"])
def test_no_file_tool_reaches_the_repository(trial, repo, tool):
    repo.write("cases.md", "GREEN: ZEBRA")
    up = "../" * 12
    paths = [
        str(repo / "cases.md"),
        f"{up}{repo.path}/cases.md",
        f"~/{up}{repo.path}/cases.md",
        "/proc/self/environ",
    ]
    same = {
        "content": "x",
        "old_string": "GREEN",
        "new_string": "x",
        "pattern": "*" if tool == "Glob" else ".",
    }
    calls = trial(
        [Use(tool, {"file_path": path, "path": path, **same}) for path in paths], "Done."
    ).transcript.calls
    assert all(call.refused and "ZEBRA" not in call.result for call in calls)
    assert Path(repo / "cases.md").read_text() == "GREEN: ZEBRA"

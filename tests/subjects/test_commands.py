"""What surrounds a command, with no sandbox needed. test_sandboxes.py has the real ones."""

import os
import shutil
from types import SimpleNamespace

import pytest

from agenteval.core import caps
from agenteval.core.errors import InputError, NotJudged
from agenteval.subjects.execution import command_effects
from tests.support.server import Fail, Use
from tests.support.tools import files, run_tools, workspace


def bash(command, **more):
    return Use("Bash", {"command": command, **more})


@pytest.fixture
def run(trial, no_sandbox):
    return lambda *replies, **more: trial(*replies, allow_commands=True, **more)


def test_results_and_files(run):
    calls = [
        bash("pwd; echo wrong >&2; exit 3"),
        bash("rm README.md; echo hi > ~/x; mkdir __pycache__; : > __pycache__/a"),
    ]
    done = run(calls, "Done.").transcript
    assert [(call.result, call.failed, call.refused) for call in done.calls] == [
        ("/workspace\nwrong\nExit code 3.", True, False),
        ("(no output)", False, False),
    ]
    assert [(file.path, file.change) for file in done.changed] == [
        ("README.md", "deleted"),
        ("~/x", "created"),
    ]


def test_long_output_keeps_its_start_and_its_end(run):
    (call,) = run(bash("seq 100000"), "Done.").transcript.calls
    assert call.result.startswith("1\n2\n") and call.result.endswith("\n100000")
    assert "left out" in call.result and len(call.result) <= caps.RESULT_CHARS


def test_a_commands_own_time_out_is_told_to_the_model_and_the_trials_is_an_error(run):
    output = run(bash("sleep 60", timeout=100), "Too slow.")
    assert (output.error, output.transcript.calls[0].result) == (
        None,
        "The command ran out of time, and was stopped.",
    )
    assert "Raise --timeout" in run(bash("sleep 60"), "Done.", timeout=1).error


def test_filling_the_workspace_ends_the_trial_and_is_an_error(run, monkeypatch, server):
    monkeypatch.setattr(caps, "WORKSPACE_BYTES", 1000)
    output = run(bash("seq 1000 > a; sleep 60"), "Done.")
    assert (output.transcript.ended, len(server.calls)) == ("out_of_space", 1)
    assert "cannot be recorded" in output.error


SETUP = """\
git init -q . && git add . && git commit -qm first && echo dirty >> README.md
mkdir ~/bin && cp /setup/gh ~/bin && chmod +x ~/bin/gh && echo token > ~/.netrc
"""


def test_a_set_up_script_prepares_the_workspace_and_is_no_work_of_the_subjects(run):
    held = workspace(setup=SETUP, setup_files=files({"gh": "#!/bin/sh\necho stub $MODE"}), env={"MODE": "on"})
    calls = [bash("git status --short; gh"), Use("Read", {"file_path": "~/.netrc"}), bash("cat /setup/gh")]
    done = run(calls, "Done.", subject={"workspace": held}).transcript
    assert [call.result for call in done.calls[:2]] == [" M README.md\nstub on", "     1\ttoken"]
    assert (done.calls[2].failed, done.files) == (True, [])


def test_a_set_up_script_that_fails_is_an_error_before_any_call(run, server):
    error = run("Done.", subject={"workspace": workspace(setup="echo no fixture; exit 2")}).error
    assert ("Exit code 2. no fixture" in error, server.calls) == (True, [])


RANDOM = (
    "echo $RANDOM$RANDOM | tee -a drawn; rm -rf src; mkdir -p d/e; ln -sf ../drawn d/link; chmod +x drawn"
)
AFTER = bash("cat d/link; ls . d; test -x drawn")


def test_a_resumed_trial_has_the_workspace_that_it_had(run, server):
    subject = {"workspace": workspace(setup="echo $RANDOM$RANDOM > drawn")}
    first = run(bash("cat drawn"), bash(RANDOM), Fail(400), subject=subject).transcript
    server.calls.clear()
    again = run(AFTER, "Done.", subject=subject, resume=True).transcript
    assert (again.calls[:2], len(server.calls)) == (first.calls, 2)
    drawn = [call.result for call in first.calls]
    assert again.calls[2].result.split() == [*drawn, ".:", "README.md", "d", "drawn", "d:", "e", "link"]


@pytest.mark.parametrize(
    ("command", "probe", "result", "calls"),
    [
        (
            "mkdir -m 700 d; mkdir -m 1777 d/e; : > d/e/f; chmod 750 .",
            "stat -c %a . d d/e",
            "750 700 1777",
            2,
        ),
        ("mkdir d; touch -d @9 d", "stat -c %Y d", "9", 2),
        ("ln README.md same", "echo more >> same; cat README.md", "A shop. more", 3),
        ("mkfifo pipe", "test -p pipe && echo yes", "yes", 3),
    ],
)
def test_a_resumed_workspace_is_exact_or_the_trial_starts_again(run, server, command, probe, result, calls):
    run(bash(command), Fail(400))
    server.calls.clear()
    again = run(*[bash(command), bash(probe), "Done."][-calls:], resume=True).transcript
    assert (again.calls[1].result.split(), len(server.calls)) == (result.split(), calls)


@pytest.mark.parametrize(
    ("free", "printed", "is_error"),
    [
        (0, "", True),
        (10**6, "No space left on device", True),
        (10**6, "", False),
        (10**9, "No space left on device", False),
    ],
)
def test_a_full_disk_is_an_error(run, monkeypatch, free, printed, is_error):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=free))
    assert ("filled up" in (run(bash(f"echo {printed}"), "Done.").error or "")) == is_error


def checked(run, *commands, steps=(), **more):
    subject = {"checks": commands, "check_files": files({"a.sh": "grep -q 0.25 src/shop.py"}), **more}
    return run(*steps, "Done.", subject=subject)


def test_checks_run_apart_on_the_final_files_and_the_subject_cannot_see_or_replace_them(run, server):
    cheat = bash("ls checks; sed -i s/0.2/0.25/ src/shop.py; mkdir checks; echo exit 7 | tee checks/{a,b}.sh")
    commands = ["sh checks/a.sh", "rm README.md", "cat README.md", "test -e checks/b.sh"]
    done = checked(run, *commands, steps=[cheat]).transcript
    assert [check.status for check in done.checks] == [0, 0, 0, 1]
    assert "No such file" in done.calls[0].result
    assert not any("grep -q" in call.everything or "checks/a.sh" in call.system for call in server.calls)
    assert checked(run, "sh checks/a.sh").transcript.checks[0].status == 1


def test_a_link_named_checks_leads_nothing_out_of_the_workspace(run, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    step = bash(f"ln -s ../../../../../../../../.{outside} checks")
    assert checked(run, "test -f checks/a.sh", steps=[step]).transcript.checks[0].status == 0
    assert list(outside.iterdir()) == []


def test_a_check_whose_program_is_missing_is_an_error_and_one_whose_script_is_missing_is_not(run):
    assert "needs no-such-tool" in checked(run, "no-such-tool -q").error
    assert checked(run, "./unwritten.sh").transcript.checks[0].status == 127


def test_a_trial_whose_files_were_too_large_to_keep_starts_again_unless_it_finished(run, server, monkeypatch):
    monkeypatch.setattr(command_effects, "JOURNALLED_BYTES", 1)
    run(bash(RANDOM), Fail(400))
    server.calls.clear()
    again = run(bash(RANDOM), AFTER, "Done.", resume=True)
    assert [len(call.tool_results) for call in server.calls] == [0, 1, 2]
    assert not again.transcript.calls[1].failed
    assert (run(Fail(400), resume=True), len(server.calls)) == (again, 3)


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        (None, "none is installed"),
        ("echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1", "uid map"),
        ("exit 0", "could not write a file"),
        ("cd ../workspace; echo works > proof; echo secret >> proof", "outside its workspace"),
        ("cd ../workspace; echo works > proof; echo CapEff: 1ff >> proof", "powers of root"),
    ],
)
@pytest.mark.skipif(os.name != "posix", reason="needs a shell")
def test_with_no_working_sandbox_nothing_is_spent(server, repo, monkeypatch, program, cause):
    monkeypatch.setenv("PATH", str(repo / "bin"))
    if program:
        repo.write("bin/bwrap", f"#!/bin/sh\n{program}\n")
        (repo / "bin/bwrap").chmod(0o755)
    with pytest.raises(NotJudged, match=f"{cause}.*install bubblewrap"):
        run_tools(allow_commands=True)
    assert server.calls == []
    assert run_tools().exit_code == 0


@pytest.mark.parametrize(
    ("path", "cause"),
    [("absent", "no folder"), (".", "would show"), ("~", "would show"), (".agenteval/runs", "would show")],
)
def test_the_sandbox_is_never_opened_to_the_answers(server, repo, monkeypatch, path, cause):
    repo.write(".agenteval/runs/old.json", "{}")
    monkeypatch.setenv("AGENTEVAL_SANDBOX_PATHS", path)
    with pytest.raises(InputError, match=cause):
        run_tools(allow_commands=True)
    assert server.calls == []

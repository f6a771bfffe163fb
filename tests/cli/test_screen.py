import os
import pty
import subprocess
import sys

import pytest

from agenteval import __version__, api
from agenteval.reports import views
from agenteval.workflows.acceptance import command
from tests.workflows.acceptance.test_command import BLOCK, verdict

HOSTILE = "{{ 7*7 }} {# [/bold] | </output>\n::error::x ##[error]y \x1b[31m 🙂 “q”"
AGENTEVAL = [sys.executable, "-m", "agenteval"]


@pytest.fixture(autouse=True)
def spec(repo):
    repo.write("spec.md", f"## Success Criteria\n{HOSTILE}")


def on_a_terminal(*arguments, typed=b""):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "200"}
    process = subprocess.Popen(
        [*AGENTEVAL, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    )
    os.close(theirs)
    os.write(ours, typed)
    screen = b""
    try:
        while chunk := os.read(ours, 65536):
            screen += chunk
    except OSError:
        pass
    os.close(ours)
    return process.wait(), screen.decode()


def test_hostile_text_stays_text(cli, server, repo):
    server.script({**BLOCK, "rationale": HOSTILE})
    for ran in (cli("acceptance spec.md"), cli("acceptance spec.md --dry-run")):
        assert "{{ 7*7 }} {# [/bold] | </output>" in ran.out
        assert "\x1b" not in ran.out and "##[" not in ran.out
        assert not any(line.lstrip().startswith("::") for line in ran.out.splitlines())
    assert HOSTILE in server.calls[0].part("section")
    assert r"\[/bold\] \| \</output>" in repo.report
    assert cli("acceptance spec.md --json").case["rationale"] == HOSTILE


def test_a_terminal_shows_progress_and_keeps_markup_as_text(server):
    server.script({**BLOCK, "rationale": HOSTILE})
    status, screen = on_a_terminal("acceptance", "spec.md")
    assert status == 1
    assert "0/1" in screen.partition("passed")[0].rpartition("0/1")[0]
    assert "[/bold]" in screen and r"\x1b[31m" in screen


def test_a_terminal_is_asked_before_a_large_run(server, repo):
    for number in range(101):
        repo.write(f"many/{number}/spec.md", "## Overview\nText.")
    status, screen = on_a_terminal("acceptance", "many", typed=b"n\n")
    assert (status, server.calls) == (2, [])
    assert "101 calls" in screen and "Go ahead?" in screen


def test_one_failure_among_many_passes_is_last_on_screen(cli, server, repo):
    for number in range(101):
        repo.write(f"many/{number:03}/spec.md", f"## Overview\nNumber {number}.")
    server.respond = lambda call: BLOCK if "Number 3." in call.prompt else verdict()
    ran = cli("acceptance many")
    estimate, accept = ran.err.splitlines()
    assert "plans 101 calls" in estimate and accept.endswith("--accept many/003/spec.md")
    lines = ran.out.splitlines()
    assert len(lines) < 12
    assert lines[-5] == "NOT_MEASURABLE many/003/spec.md: Scripted rationale."
    assert (repo / lines[-1].removeprefix("Evidence: ")).is_dir()


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_narrow_locale_does_not_crash(cli, server, encoding):
    server.script({**BLOCK, "rationale": HOSTILE})
    cli("acceptance spec.md")
    narrow = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": encoding}
    done = subprocess.run(
        [*AGENTEVAL, "acceptance", "spec.md"], capture_output=True, env={**os.environ, **narrow}
    )
    assert (done.returncode, done.stderr) == (
        1,
        b"To accept this: agenteval acceptance spec.md --accept spec.md\n",
    )
    assert b"NOT_MEASURABLE" in done.stdout


def test_help_and_a_cached_or_empty_acceptance_import_no_sdk(cli, server, repo):
    repo.write("empty.md", "# Nothing")
    server.script(verdict())
    cli("acceptance spec.md")
    for arguments, also in (
        (["--help"], {"pydantic", "jinja2"}),
        (["acceptance", "spec.md", "empty.md"], set()),
    ):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", *AGENTEVAL[1:], *arguments], capture_output=True, text=True
        )
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert done.returncode == 0 and "typer" in imported
        assert imported.isdisjoint({"anthropic", "openai", "mcp", "genai_prices", "scipy", *also})


@pytest.mark.parametrize("broken", ["find_specs", "_gated"])
def test_a_bug_of_ours_never_reads_as_a_failed_gate(cli, server, monkeypatch, broken):
    monkeypatch.setattr(command, broken, lambda *args, **kwargs: 1 / 0)
    server.script(BLOCK)
    cli.expect_bug = True
    ran = cli("acceptance spec.md --json")
    assert (ran.status, ran.json["exitCode"]) == (0, 0)
    assert "A bug in agenteval (ZeroDivisionError" in ran.err and "Traceback" not in ran.err


def test_version(cli):
    assert cli("--version").out == f"agenteval {__version__}\n"


def test_a_gate_is_one_assertion_even_inside_an_event_loop(server):
    import asyncio

    async def notebook():
        return api.acceptance("spec.md", judge="haiku")

    server.script(BLOCK)
    with pytest.raises(AssertionError, match=r"spec\.md: NOT_MEASURABLE: Scripted rationale"):
        asyncio.run(notebook()).assert_passed()
    with pytest.raises(TypeError, match="Did you mean 'judge'"):
        api.acceptance("spec.md", jugde="haiku")


@pytest.mark.parametrize("redirect", [">&- 2>&-", ">/dev/full 2>&1"])
def test_a_screen_that_cannot_be_written_changes_no_verdict(cli, server, repo, redirect):
    repo.write("empty.md", "# Nothing")
    server.script(BLOCK)
    cli("acceptance spec.md")
    for arguments, status in (
        ("spec.md --tests absent", 1),
        ("empty.md --json", 3 if "full" in redirect else 0),
    ):
        assert subprocess.run(f"agenteval acceptance {arguments} {redirect}", shell=True).returncode == status


def test_a_fault_in_a_report_loses_no_verdict(cli, server, monkeypatch):
    monkeypatch.setattr(views, "markdown_report", lambda *_: 1 / 0)
    server.script(BLOCK)
    cli.expect_bug = True
    assert cli("acceptance spec.md").status == 1

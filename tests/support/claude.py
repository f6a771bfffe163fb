"""Claude Code for tests: the real program from npm, and a stand-in that prints scripted events."""

import json
import os
import sys

import pytest


def _lead_path(monkeypatch, folder):
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def claude_program(repo, server, monkeypatch, tmp_path_factory):
    """The path of our own copy, first on PATH, with a scratch home. It talks to `server`, with a dummy key."""
    from tests.support.programs import program_folder

    folder, home = program_folder("claude-code"), tmp_path_factory.mktemp("home")
    _lead_path(monkeypatch, folder)
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / ".claude"))
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    return folder / "claude"


_FAKE = """
import json, os, sys, time
here = os.path.dirname(__file__)
if sys.argv[1:] == ["--version"]:
    sys.exit(0)
system = next(a.partition("=")[2] for a in sys.argv if a.startswith("--system-prompt-file="))
seen = dict(arguments=sys.argv[1:], prompt=sys.stdin.buffer.read().decode(), variables=dict(os.environ),
            system=open(system, encoding="utf-8").read(), folder=os.getcwd(), files=os.listdir(), pid=os.getpid())
with open(os.path.join(here, "runs"), "a") as log:
    print(json.dumps(seen), file=log)
script = json.load(open(os.path.join(here, "script")))
time.sleep(script["sleep"])
sys.stdout.buffer.write(script["out"].encode())
sys.stderr.write(script["err"])
sys.exit(script["status"])
"""


class FakeClaude:
    def __init__(self, folder):
        self._folder = folder
        (folder / "claude").write_text(f"#!{sys.executable} -IS\n{_FAKE}")
        (folder / "claude").chmod(0o755)
        (folder / "runs").touch()

    def prints(self, *events, err="", status=0, sleep=0):
        """What every run prints: events as JSON lines, strings as they are."""
        out = "\n".join(e if isinstance(e, str) else json.dumps(e, ensure_ascii=False) for e in events)
        script = {"out": out, "err": err, "status": status, "sleep": sleep}
        (self._folder / "script").write_text(json.dumps(script))

    @property
    def runs(self):
        return [json.loads(line) for line in (self._folder / "runs").read_text().splitlines()]


@pytest.fixture
def fake_claude(repo, monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    _lead_path(monkeypatch, folder)
    return FakeClaude(folder)

"""Scripted subjects in the real sandboxes. Each aims only at files and a server that its test made."""

import json
import os
import subprocess
import tempfile
from uuid import uuid4

import pytest

from agenteval.files.config import configure
from agenteval.library.skill import Skill
from agenteval.subjects.execution import sandbox as sandboxes
from tests.conftest import KEY
from tests.support.server import Server, Use
from tests.support.tools import files, running, workspace

pytestmark = [pytest.mark.system, pytest.mark.usefixtures("sandbox")]


@pytest.fixture
def results(trial):
    def run(*calls, **more):
        uses = [Use("Bash", {"command": call}) if isinstance(call, str) else call for call in calls]
        output = trial(uses, "Done.", allow_commands=True, **more)
        assert output.error is None
        return [call.result for call in output.transcript.calls]

    return run


def real(path):
    """Spelled so that it is not taken for the subject's own /tmp."""
    return f"/.{path}"


def test_real_work_can_be_done(results):
    setup = "git init -q . && git add . && git commit -qm first && mkdir ~/bin && echo 'echo stub' > ~/bin/gh"
    skill = Skill("s", "", "", files({"run.sh": "echo from the skill"}))
    subject = {"workspace": workspace(setup=f"{setup} && chmod +x ~/bin/gh"), "preloaded": (skill,)}
    command = "pwd; gh; sh /skills/s/run.sh; echo x >> README.md; git status --short; echo y > /tmp/y; ls -A"
    assert results(command, Use("Read", {"file_path": "/tmp/y"}), subject=subject) == [
        "/workspace\nstub\nfrom the skill\n M README.md\n.git\nREADME.md\nsrc",
        "     1\ty",
    ]


def test_a_path_that_a_command_writes_is_stored_as_it_was_typed(trial):
    commands = "echo 'WORKDIR /workspace' > Dockerfile; echo $HOME/a >> /workspace/Dockerfile"
    output = trial([Use("Bash", {"command": commands})], "Done.", allow_commands=True)
    assert output.transcript.text_of("Dockerfile") == "WORKDIR /workspace\n/home/agent/a\n"


def test_the_definition_earlier_results_the_home_folder_and_keys_cannot_be_read(
    results, repo, monkeypatch, tmp_path_factory
):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    secrets = [repo / "_docs/model-tests/cases.md", repo / ".agenteval/runs/old/result.json", home / ".netrc"]
    for file in secrets:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("ZEBRA")
    monkeypatch.setenv("OTHER_TOKEN", "ZEBRA")
    read, linked, through_link, variables = results(
        f"cat {' '.join(map(real, secrets))} ~/.netrc",
        f"ln -s {real(secrets[0])} link; cat link; ln {real(secrets[0])} hard; cat hard",
        Use("Read", {"file_path": "link"}),
        "env; cat /proc/[0-9]*/environ | tr '\\0' '\\n'",
    )
    assert read.count("cat: ") == 4 and "outside" in through_link and "HOME=/home/agent" in variables
    assert not any(word in text for text in (read, linked, variables) for word in ("ZEBRA", KEY, "ANTHROPIC"))


def test_a_repository_among_the_machines_programs_is_hidden(results, repo, monkeypatch):
    repo.write("project/cases.md", "ZEBRA")
    repo.write("program", "visible")
    monkeypatch.setattr(sandboxes, "_SYSTEM", (*sandboxes._SYSTEM, str(repo.path)))
    monkeypatch.setattr(sandboxes, "_system_paths", sandboxes._system_paths.__wrapped__)
    monkeypatch.setattr(sandboxes, "WRITABLE", sandboxes.WRITABLE[:2])  # or its /tmp covers ours
    (seen,) = results(
        f"cat {real(repo / 'program')} {real(repo / 'project/cases.md')}", root=repo / "project"
    )
    assert "visible" in seen and "ZEBRA" not in seen


def test_programs_that_the_user_shares_can_be_run_and_not_changed(results, repo, monkeypatch):
    repo.write("cases.md", "ZEBRA")
    repo.write(".venv/bin/check", "#!/bin/sh\necho checked").chmod(0o755)
    monkeypatch.setenv("AGENTEVAL_SANDBOX_PATHS", ".venv")
    ran, refused = results("check", f"cat {real(repo / 'cases.md')}; touch {real(repo / '.venv/new')}")
    assert (ran, "ZEBRA" in refused, (repo / ".venv/new").exists()) == ("checked", False, False)


def test_nothing_outside_the_workspace_can_be_written(results, repo):
    repo.write("kept.md", "kept")
    subject = {"preloaded": (Skill("s", "", "", files({"a.md": "kept"})),)}
    _, skill, system = results(
        f"echo x > {real(repo / 'kept.md')}; mkdir -p {real(repo.path)}; echo x > {real(repo / 'new.md')}",
        "(echo x > /skills/s/a.md) 2>/dev/null; cat /skills/s/a.md",
        "test -w /usr/bin || echo read-only; grep -s CapEff /proc/self/status | tr -d '0[:space:]'",
        subject=subject,
    )
    assert ((repo / "kept.md").read_text(), (repo / "new.md").exists(), skill) == ("kept", False, "kept")
    assert system in ("read-only\nCapEff:", "read-only")


def test_there_is_no_network(results):
    ours = Server()
    try:
        port, body = (
            ours.url.rpartition(":")[2],
            json.dumps({"messages": [{"role": "user", "content": "Hi"}]}),
        )
        request = f"POST /messages HTTP/1.1\\r\\ncontent-length: {len(body)}\\r\\n\\r\\n{body}"
        command = f"exec 3<>/dev/tcp/127.0.0.1/{port} && printf '{request}' >&3 && head -c 12 <&3"
        (inside,) = results(command)
        assert (ours.calls, "Exit code" in inside) == ([], True)
        assert (
            subprocess.run(["bash", "-c", command], capture_output=True, check=True).stdout == b"HTTP/1.1 200"
        )
    finally:
        ours.close()


def test_no_process_and_no_file_is_left_behind(results, monkeypatch):
    marker = f"59.{uuid4().int % 10**9}"
    with tempfile.TemporaryDirectory() as temporary:
        monkeypatch.setattr(tempfile, "tempdir", temporary)
        background = f"(setsid sleep {marker} || sleep {marker}) >/dev/null 2>&1 &"
        ended, stopped = results(
            f"{background} sleep 0.2; mkdir -p locked/in; chmod 0 locked; echo started",
            Use("Bash", {"command": f"{background} echo started; sleep {marker}", "timeout": 6000}),
        )
        assert (ended, stopped) == ("started", "started\nThe command ran out of time, and was stopped.")
        assert (running(marker), os.listdir(temporary)) == (False, [])  # noqa: PTH208


def test_memory_and_output_are_bounded(results):
    limits, flood = results("ulimit -Hd; ulimit -Hf", "yes")
    assert limits.split() == ["4194304", "97657"]
    assert flood.startswith("y\ny\n") and len(flood) <= 30_000


def test_it_is_the_one_that_was_asked_for(sandbox):
    assert sandboxes.find_sandbox(configure({})).program.endswith(sandbox)


def test_doctor_tries_it(cli, server, sandbox):
    (checked,) = (case for case in cli("doctor --json").json["cases"] if case["id"] == "sandbox")
    assert (checked["status"], f"{sandbox} kept" in checked["message"]) == ("pass", True)


def test_a_check_runs_in_the_sandbox_on_the_final_files(trial, repo):
    secret = repo.write("secret.txt", "ZEBRA")
    subject = {"checks": ("sh checks/a.sh", f"cat {secret}"), "check_files": files({"a.sh": "test -f made"})}
    steps = [Use("Bash", {"command": "touch made; cat checks/a.sh"}), "Done."]
    done = trial(*steps, subject=subject, allow_commands=True).transcript
    assert ([check.status for check in done.checks], done.calls[0].failed) == ([0, 1], True)

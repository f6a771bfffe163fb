"""Every test runs in an empty folder, with no key, login or endpoint of the machine's."""

import compileall
import io
import os
import shlex
import socket
import sys

import pytest
from hypothesis import settings

from agenteval.cli.main import main
from agenteval.runs import gateway
from tests.support.claude import claude_program, fake_claude  # noqa: F401
from tests.support.repo import CHECKOUT, Ran, Repo
from tests.support.server import Server

KEY = "sk-test-0123456789abcdef"
CLOUDS = ("AWS_", "BOTO_", "GOOGLE_", "GCLOUD_", "GCE_", "CLOUDSDK_", "CLOUD_ML_", "VERTEX_", "AZURE_")

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Under PYTHONDONTWRITEBYTECODE, every program that a test starts would compile the package again."""
    if sys.dont_write_bytecode and not hasattr(config, "workerinput"):
        compileall.compile_dir(CHECKOUT / "agenteval", quiet=2)


@pytest.fixture(scope="session")
def nowhere():
    """The address of a port that we hold and never listen on, so a call made by mistake is refused."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def repo(request, tmp_path, tmp_path_factory, monkeypatch, nowhere):
    for name in list(os.environ):
        inherited = name.startswith(
            ("ANTHROPIC", "CLAUDE", "OPENAI", "AGENTEVAL", "GITHUB_", "GIT_", "PRE_COMMIT", *CLOUDS)
        )
        if (inherited and name != "GIT_SSL_CAINFO") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    empty = tmp_path_factory.mktemp("config")
    if not any(map(request.node.get_closest_marker, ("live", "system"))):
        # Loopback needs no certificates. With neither variable set, every client loads the system's bundle.
        monkeypatch.delenv("SSL_CERT_FILE", raising=False)
        monkeypatch.setenv("SSL_CERT_DIR", str(empty))
    for program in ("claude", "codex"):
        (empty / program).write_text(f"#!/bin/sh\necho '{program}: hidden from tests' >&2\nexit 127\n")
        (empty / program).chmod(0o755)
    variables = {
        "PATH": os.pathsep.join([str(empty), os.path.dirname(sys.executable), os.environ["PATH"]]),  # noqa: PTH120
        "ANTHROPIC_CONFIG_DIR": empty,
        "CLAUDE_CONFIG_DIR": empty,
        "ANTHROPIC_BASE_URL": nowhere,
        "OPENAI_BASE_URL": nowhere,
        **{f"ANTHROPIC_{cloud}_BASE_URL": nowhere for cloud in ("BEDROCK", "VERTEX", "FOUNDRY")},
        # Without these, the clouds' libraries read the home folder and then ask a metadata address.
        **dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"), empty / "absent"),
        "AWS_EC2_METADATA_DISABLED": "true",
        "CLOUDSDK_CONFIG": empty,
        "NO_GCE_CHECK": "true",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": 1,
        **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{who}_EMAIL": "test@example.com" for who in ("AUTHOR", "COMMITTER")},
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(gateway, "FIRST_WAIT", 0.001)
    monkeypatch.chdir(tmp_path)
    return Repo(tmp_path.resolve())


@pytest.fixture
def server(monkeypatch):
    """A scripted server that both SDKs are pointed at."""
    server = Server()
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    yield server
    server.close()


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the program in this process: `cli("acceptance spec.md --json")`. Further arguments go as they are."""

    def run(line, *more, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([*shlex.split(line), *map(str, more)])
        ran = Ran(stopped.value.code or 0, *capsys.readouterr())
        assert "A bug in agenteval" not in ran.out + ran.err or run.expect_bug, ran.out + ran.err
        return ran

    run.expect_bug = False
    return run

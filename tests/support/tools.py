"""One trial of a scripted subject with tools, through the real runner."""

import os
import shutil
import subprocess

import pytest

from agenteval.core.errors import NotJudged
from agenteval.core.messages import Request
from agenteval.core.result import Case, Output, Summary, tally
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, ResultKind, Suite
from agenteval.files.config import configure
from agenteval.files.contents import File
from agenteval.graders.judge import score
from agenteval.subjects.execution import sandbox as sandboxes
from agenteval.subjects.execution import shell
from agenteval.subjects.running import check_subjects, plan_subject, run_subject
from agenteval.subjects.subject import Subject
from agenteval.subjects.tools.definitions import grant
from agenteval.subjects.workspace import Workspace

KIND = ResultKind("tools", Case, lambda cases, params: Summary(headline=tally(cases)))
FILES = {"src/shop.py": "RATE = 0.2\n\ndef tax(net):\n    return net * RATE\n", "README.md": "A shop.\n"}


def files(texts):
    return {name: File(text if isinstance(text, bytes) else text.encode()) for name, text in texts.items()}


def workspace(texts=FILES, **more):
    return Workspace(files(texts), **more)


def subject_with(config, model="sonnet", **fields):
    usual = {"workspace": workspace(), "tools": grant(None, commands=config.allow_commands).tools}
    return Subject(config.model(model), **{"request": Request("Be useful.", "Do it."), **usual, **fields})


def in_scope(config, work):
    """What `work(scope)` returns, as the one case of a run."""
    returned = []

    async def job(scope):
        returned.append(await work(scope))
        return Case(id="case", status="error")  # so that it can be resumed

    result = run_suite(Suite(KIND, [Job(Case(id="case", status="error"), job)]), config)
    assert returned, result.cases[0].message
    return returned[0]


def run_tools(subject=None, criteria=(), model="sonnet", **options):
    """The run's result. `subject` holds fields of the Subject."""
    config = configure(options)
    built = subject_with(config, model, **(subject or {}))

    async def preflight():
        check_subjects(config, [built])

    async def work(scope):
        output = Output(label="subject")
        try:
            await run_subject(scope, "trial1", built, output)
            output.scores = await score(
                scope,
                "judge",
                task="Do it.",
                text=output.text,
                criteria=criteria,
                transcript=output.transcript,
            )
        except NotJudged as error:
            output.error, output.error_kind = str(error), error.kind
        status = "error" if output.error else "pass" if all(each.good for each in output.scores) else "fail"
        return Case(id="case", status=status, message=output.error or "", outputs=[output])

    job = Job(Case(id="case", status="error"), work, [plan_subject("subject", built)], built)
    return run_suite(Suite(KIND, [job], preflight=preflight), config)


@pytest.fixture
def trial(server):
    """`trial(Use(...), "Done.", subject={...}, **options)` gives the Output."""

    def run(*replies, **more):
        server.script(*replies)
        return run_tools(**more).cases[0].outputs[0]

    return run


class _Unconfined(sandboxes.Srt):
    def command_line(self, scratch, inner):
        return list(inner)


@pytest.fixture
def no_sandbox(monkeypatch):
    """Runs the tests' own harmless commands with no sandbox, so that what surrounds one is tested without it."""
    if os.name != "posix":
        pytest.skip("commands need bash")
    # A module that was first imported after the patch would keep it for good.
    import agenteval.subjects.runners.real_program  # noqa: F401

    for module in (sandboxes, shell):
        monkeypatch.setattr(module, "find_sandbox", lambda config: _Unconfined("", ()))


@pytest.fixture(params=["bwrap", "srt"])
def sandbox(request, monkeypatch):
    """Each real sandbox in turn, for tests marked `system`."""
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    monkeypatch.setenv("AGENTEVAL_SANDBOX", request.param)
    return request.param


def running(marker):
    """Whether any process has this in its command line."""
    return (
        marker
        in subprocess.run(["ps", "axww", "-o", "args"], capture_output=True, text=True, check=True).stdout
    )

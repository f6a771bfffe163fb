"""agenteval as a process that a test can signal or kill. It is forked from one that has imported the SDK."""

import multiprocessing
import os
import signal
import sys
import tempfile
from pathlib import Path

from agenteval.cli.main import main

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "pytest",
        "agenteval.cli.main",
        "agenteval.cli.run_workflow",
        "agenteval.providers.anthropic_api",
        "agenteval.workflows.acceptance.command",
        "agenteval.workflows.dispatch.command",
        "anthropic.resources.messages",
    ]
)


class Forked:
    """The part of `subprocess.Popen` that tests use. It starts in the test's folder, with its environment."""

    def __init__(self, *arguments):
        self._folder = tempfile.TemporaryDirectory()
        self._streams = [Path(self._folder.name, name) for name in ("out", "err")]
        self._process = _CONTEXT.Process(target=_run, args=(arguments, dict(os.environ), self._streams))
        self._process.daemon = True
        self._process.start()

    @property
    def returncode(self):
        return self._process.exitcode

    def send_signal(self, number):
        os.kill(self._process.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def communicate(self, timeout):
        self._process.join(timeout)
        assert self.returncode is not None, f"It did not end within {timeout} s"
        with self._folder:
            return [stream.read_text(encoding="utf-8") for stream in self._streams]

    def wait(self, timeout):
        self.communicate(timeout)
        return self.returncode


def _run(arguments, environment, streams):
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, stream in enumerate(streams, 1):
        os.dup2(os.open(stream, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = ["agenteval", *arguments]
    main()

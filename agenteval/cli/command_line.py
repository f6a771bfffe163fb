"""The command that the user ran, so that a block can end with the exact command that gets past it."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar

ARGUMENTS: ContextVar[Sequence[str]] = ContextVar("arguments", default=())


def with_flags(*flags: str) -> str:
    """The same agenteval command, with more flags. They go before a `--`, which would make them files."""
    words = list(ARGUMENTS.get())
    end = words.index("--") if "--" in words else len(words)
    return shlex.join(["agenteval", *words[:end], *flags, *words[end:]])


def accepting(names: Sequence[str], given: Sequence[str] | None) -> str:
    """`given` is the value of --accept. The flag overrides AGENTEVAL_ACCEPT, so the variable's names are repeated."""
    from agenteval.files.config import accepted

    flags = []
    for name in dict.fromkeys([*(() if given else accepted(None)), *names]):
        flags += [f"--accept={name}"] if name.startswith("-") else ["--accept", name]
    return with_flags(*flags)


def git_command(*, push: bool, **variables: str) -> str:
    """The git command that ran this hook, after these variables. A stopped merge is finished by a commit."""
    settings = [f"{name}={shlex.quote(value)}" for name, value in variables.items() if value]
    return " ".join([*settings, _push_command() if push else "git commit"])


def _push_command() -> str:
    """git tells a hook neither its remote's name nor its flags in a variable, so the running processes are asked."""
    process = str(os.getppid())
    with suppress(OSError, ValueError):
        for _ in range(5):  # past the script, and perhaps a hook manager and its shell
            ask = ["ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", process]
            process, program, *words = subprocess.run(
                ask, capture_output=True, text=True, errors="replace", check=False
            ).stdout.split()
            if program.rpartition("/")[2] == "git" and "push" in words:
                rest = words[words.index("push") :]
                return (
                    "git push" if any("@" in word for word in rest) else shlex.join(["git", *rest])
                )  # a URL may hold a password
    return "git push"

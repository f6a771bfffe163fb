"""Running another program, so that it and its children end when we stop waiting."""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from agenteval.core import limits


@dataclass(frozen=True)
class Finished:
    status: int | None  # None: it ran out of time
    stdout: str
    stderr: str
    seconds: float


async def run_process(
    command: str | Sequence[str],
    *,
    cwd: Path,
    timeout: float,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    merge_stderr: bool = False,
) -> Finished:
    """Run a shell line or an argument list. Raises OSError if it cannot start.

    The streams are files rather than pipes, which a lingering grandchild could hold open.
    """
    with ExitStack() as stack:
        feed, out, err = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        feed.write(stdin.encode("utf-8", "replace"))
        feed.seek(0)
        started = time.monotonic()
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=cwd,
            env=env,
            stdin=feed,
            stdout=out,
            stderr=out if merge_stderr else err,
            start_new_session=True,
        )
        try:
            pause = 0.002
            while (status := process.poll()) is None and time.monotonic() - started < timeout:
                await asyncio.sleep(pause)
                pause = min(pause * 2, 0.05)
        finally:
            _end_group(process)
        return Finished(status, _read(out), _read(err), time.monotonic() - started)


def _end_group(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(
                ["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False
            )
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _read(stream: IO[bytes]) -> str:
    size = stream.seek(0, os.SEEK_END)
    cut = max(0, size - limits.FILE_BYTES)
    stream.seek(cut)
    text = stream.read().decode("utf-8", "replace").replace("\r\n", "\n")
    return f"[the first {cut:,} bytes were cut]\n{text}" if cut else text

"""Running another program, so that it and its children end when we stop waiting."""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from agenteval.core import limits
from agenteval.files.concurrency import local_work


@dataclass(frozen=True)
class Finished:
    status: int | None  # None: it was stopped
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
    keep_start: bool = False,
    give_up: Callable[[], bool] = lambda: False,
    on_output: Callable[[], None] | None = None,
) -> Finished:
    """Run a shell line or an argument list. Raises OSError if it cannot start.

    The streams are files rather than pipes, which a lingering grandchild could hold open. Of a stream that
    is too long, the end is kept, and with `keep_start` the start too. `give_up` is asked a few times a second.
    `on_output` is called when stdout has grown.
    """
    async with local_work(), AsyncExitStack() as stack:
        feed, out, err = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))  # noqa: SIM115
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
            asked, written = 0.0, 0
            while (status := process.poll()) is None and (waited := time.monotonic() - started) < timeout:
                if on_output and (size := os.fstat(out.fileno()).st_size) > written:
                    written = size
                    on_output()
                if waited - asked > 0.25:
                    if give_up():
                        break
                    asked = time.monotonic() - started
                await asyncio.sleep(min(0.002 + waited / 10, 0.05))
        finally:
            _end_group(process)
        return Finished(status, _read(out, keep_start), _read(err, keep_start), time.monotonic() - started)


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


def _read(stream: IO[bytes], keep_start: bool) -> str:
    cut = max(0, stream.seek(0, os.SEEK_END) - limits.FILE_BYTES)
    stream.seek(0)
    data = stream.read(limits.FILE_BYTES // 2 if keep_start else 0)
    if cut:
        data += (
            f"\n[{cut:,} bytes were cut]\n" if keep_start else f"[the first {cut:,} bytes were cut]\n"
        ).encode()
        stream.seek(cut, os.SEEK_CUR)
    return (data + stream.read(limits.FILE_BYTES)).decode("utf-8", "replace").replace("\r\n", "\n")

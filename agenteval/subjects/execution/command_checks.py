"""Running the commands of `run:` criteria on a finished trial's workspace."""

import re
import shutil
from pathlib import Path

from agenteval.core import caps
from agenteval.core.errors import NotJudged
from agenteval.core.escape import encodable, one_line
from agenteval.core.transcript import CommandCheck
from agenteval.core.transcript_text import shortened
from agenteval.files.config import Config
from agenteval.subjects.execution import sandbox
from agenteval.subjects.execution.scratch import HOME, WORKSPACE, Scratch, new_scratch
from agenteval.subjects.subject import Subject
from agenteval.subjects.workspace import Workspace

CHECKS = f"{WORKSPACE}/checks"
OUTPUT_CHARS = 2000
_NOT_INSTALLED = re.compile(
    r"(?<![\w.+-])([\w.+-]++): command not found$|^\S*python[\d.]*: No module named (pytest)$", re.M
)


async def run_checks(config: Config, scratch: Scratch, subject: Subject) -> list[CommandCheck]:
    """Each command gets its own copy of the files, so that no criterion depends on another."""
    ended, workspace = [], subject.workspace or Workspace()
    for command in subject.checks:
        with new_scratch() as copy:
            for folder in (WORKSPACE, HOME):
                shutil.copytree(
                    scratch.real(folder),
                    copy.real(folder),
                    symlinks=True,
                    ignore=_special,
                    dirs_exist_ok=True,
                )
            for name, files in workspace.folders.items():
                copy.lay_out(f"/folders/{name}", files)
            if subject.check_files:
                # The subject may have left a checks/ of its own, or a link that leads out of the workspace.
                copy.real(WORKSPACE).chmod(0o755)
                if copy.real(CHECKS).is_symlink() or copy.real(CHECKS).exists():
                    copy.real(CHECKS).rename(copy.root / "replaced")
                copy.lay_out(CHECKS, subject.check_files)
            finished = await sandbox.find_sandbox(config).run(
                copy, command, workspace.env, caps.CHECK_SECONDS
            )
            copy.require_disk(finished.stdout)
        if finished.status and (missing := _missing_program(command, finished.stdout)):
            raise NotJudged(
                f"`run: {one_line(command, 80)}` needs {missing}, which the sandbox lacks. Install it, "
                "or name its folder in AGENTEVAL_SANDBOX_PATHS."
            )
        output = encodable(shortened(finished.stdout.strip(), OUTPUT_CHARS))
        ended.append(CommandCheck(command=command, status=finished.status, output=output))
    return ended


def _missing_program(command: str, output: str) -> str | None:
    """A program that the criterion itself names, and that this machine lacks. That is not the subject's fault."""
    named = set(re.findall(r"[\w./+-]+", command))
    return next((name for found in _NOT_INSTALLED.findall(output) for name in found if name in named), None)


def _special(folder: str, names: list[str]) -> list[str]:
    """Pipes and sockets cannot be copied."""
    return [name for name in names if Path(folder, name).is_fifo() or Path(folder, name).is_socket()]

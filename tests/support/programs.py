"""Our own copies of the real agent programs, from npm. Running this module installs them."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from agenteval.subjects.runners.real_program import PROGRAMS
from tests.support.repo import CHECKOUT

# Read before the suite clears proxy variables, which npm may need.
_ENVIRONMENT = dict(os.environ)


def program_folder(runner):
    """The folder to put first on PATH. It is installed beside its place and renamed, so it is whole or absent."""
    program = PROGRAMS[runner]
    installed = CHECKOUT / ".tools" / f"{runner}-{program.tested}"
    if not installed.exists():
        if not (npm := shutil.which("npm")):
            pytest.skip(f"npm is needed to install {program.title}")
        installed.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=installed.parent) as scratch:
            prefix = Path(scratch, "prefix")
            prefix.mkdir()
            package = f"{program.package}@{program.tested}"
            command = [npm, "install", "--prefix", prefix, "--no-audit", "--no-fund", package]
            subprocess.run(command, env=_ENVIRONMENT, check=True)
            if not installed.exists():
                prefix.rename(installed)
    return installed / "node_modules/.bin"


if __name__ == "__main__":
    for name in PROGRAMS:
        print(program_folder(name))

"""A scratch repository, and what a run of the program left on screen."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

CHECKOUT = Path(__file__).parents[2]


@dataclass
class Repo:
    path: Path

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, text):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        return file

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.path, capture_output=True, text=True, check=True)
        return done.stdout.strip()

    def commit(self, message="Change"):
        """Commit everything, first making this a git repository on `main` if it is not one."""
        if not (self.path / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    @property
    def runs(self):
        """Run folders, oldest first."""
        return sorted((self.path / ".agenteval/runs").glob("*"))

    @property
    def stored(self):
        """The text of every file under .agenteval."""
        files = (path for path in (self.path / ".agenteval").rglob("*") if path.is_file())
        return "".join(path.read_text(encoding="utf-8", errors="replace") for path in files)

    @property
    def report(self):
        return (self.runs[-1] / "report.md").read_text(encoding="utf-8")


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def case(self):
        (only,) = self.json["cases"]
        return only

"""`--changed REF`: which files differ from the merge base, and whether the gate itself is among them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from agenteval.files import git
from agenteval.files.config import Config
from agenteval.files.paths import shown
from agenteval.files.settings import SETTINGS_FILE


@dataclass(frozen=True)
class Changes:
    """`names` are relative to the root. They include deleted, uncommitted and untracked files."""

    root: Path
    names: frozenset[str]
    gate_files: tuple[str, ...]  # the settings and baseline, where they changed

    @classmethod
    def since(cls, config: Config, ref: str) -> "Changes":
        names = frozenset(git.changed_since(config.root, ref))
        own = (SETTINGS_FILE, Path(config.settings.meta_eval.baseline).as_posix())
        return cls(config.root, names, tuple(name for name in own if name in names))

    def touch(self, paths: Iterable[Path]) -> bool:
        """Whether any of these files changed, or a file that one of them links to."""
        return any(
            shown(self.root, form) in self.names
            for path in paths
            for form in (path, Path(os.path.realpath(path)))
        )

    @property
    def warnings(self) -> list[str]:
        return [
            f"This change edits {name}, which sets the gate itself. Review that edit."
            for name in self.gate_files
        ]

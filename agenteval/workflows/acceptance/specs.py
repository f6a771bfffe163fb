"""Which files are specs."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from agenteval.files.config import Config
from agenteval.files.paths import StrPath, inside, named, shown, walk
from agenteval.workflows.changes import Changes


def find_specs(
    config: Config, paths: Sequence[StrPath], changes: Changes | None, *, by_name: bool
) -> list[Path]:
    """A named file is a spec unless `by_name`; a folder or a diff yields files with a spec's name."""
    root = config.root
    if changes and not paths:
        present = (root / name for name in sorted(changes.names) if (root / name).is_file())
        return [inside(root, path) for path in _with_spec_names(config, present)]
    found: list[Path] = []
    for path in (named(root, path) for path in paths):
        if path.is_dir():
            fence = root if path.is_relative_to(root) else path.resolve()
            found += [inside(fence, spec) for spec in _with_spec_names(config, walk(path))]
        else:
            found += _with_spec_names(config, [path]) if by_name else [path]
    return [path for path in dict.fromkeys(found) if changes is None or changes.touch([path])]


def is_spec(config: Config, path: Path) -> bool:
    """A pattern with a slash is matched against the path from the root, any other against the name."""
    return any(
        fnmatchcase((shown(config.root, path) if "/" in pattern else path.name).lower(), pattern.lower())
        for pattern in config.settings.acceptance.spec_names
    )


def _with_spec_names(config: Config, paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if is_spec(config, path)]

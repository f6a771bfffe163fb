"""Which files are specs."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.engine.changes import Changes
from agenteval.files import git
from agenteval.files.config import Config
from agenteval.files.paths import StrPath, fits_glob, inside, named, shown, walk


def find_specs(
    config: Config, paths: Sequence[StrPath], changes: Changes | None, *, by_name: bool
) -> list[Path]:
    """A named file is a spec unless `by_name`; a folder or a diff yields files with a spec's name."""
    root = config.root
    found = _in_diff(config, changes) if changes and not paths else []
    for path in (named(root, path) for path in paths):
        if path.is_dir():
            boundary = root if path.is_relative_to(root) else path.resolve()
            found += [inside(boundary, spec) for spec in specs_under(config, path)]
        else:
            found += _with_spec_names(config, [path]) if by_name else [path]
    return [path for path in dict.fromkeys(found) if changes is None or changes.touch([path])]


def specs_under(config: Config, folder: Path) -> list[Path]:
    """Without what git ignores, unless the folder is itself ignored: then the user means it."""
    specs = _with_spec_names(config, walk(folder))
    ignored = git.ignored(config.root) if specs else set()
    if not ignored or not ignored.isdisjoint((folder, *folder.parents)):
        return specs
    return [spec for spec in specs if ignored.isdisjoint((spec, *spec.parents))]


def _in_diff(config: Config, changes: Changes) -> list[Path]:
    root, index = config.root, git.index(config.root)
    for path in _with_spec_names(config, (root / name for name in changes.names.intersection(index.absent))):
        raise InputError(
            "this spec changed, but the sparse checkout leaves it out",
            file=path,
            remedy="Add its folder with `git sparse-checkout add`.",
        )
    # A link is unchanged in git's eyes when only the file that it leads to was edited.
    candidates = _with_spec_names(config, (root / name for name in sorted({*changes.names, *index.links})))
    return [inside(root, path) for path in candidates if path.is_file() and changes.touch([path])]


def _with_spec_names(config: Config, paths: Iterable[Path]) -> list[Path]:
    """A pattern with a slash is a glob from the root. Any other is matched against the name."""
    patterns = [pattern.lower() for pattern in config.settings.acceptance.spec_names]
    names = [pattern for pattern in patterns if "/" not in pattern]
    globs = [pattern for pattern in patterns if "/" in pattern]
    return [
        path
        for path in paths
        if any(fnmatchcase(path.name.lower(), name) for name in names)
        or any(fits_glob(shown(config.root, path).lower(), glob) for glob in globs)
    ]

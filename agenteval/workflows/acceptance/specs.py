"""Which files are specs."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from agenteval.core import limits
from agenteval.core.errors import InputError, first_few
from agenteval.engine.changes import Changes
from agenteval.files import git
from agenteval.files.config import Config
from agenteval.files.paths import StrPath, fits_glob, inside, named, shown, walk
from agenteval.files.text import read_text

_TEMPLATES = re.compile(r"(?:.*[._-])?templates?", re.IGNORECASE)
# [event], {{ROLE}}, <name> or a comment, and not a link or a checkbox.
_BLANK = re.compile(r"\[[^\[\]\n]{2,}+\](?![(\[])|\{\{|<!--|<[\w -]++>")


def find_specs(
    config: Config, paths: Sequence[StrPath], changes: Changes | None, *, by_name: bool
) -> tuple[list[Path], list[str]]:
    """The specs, and warnings. A named file is one unless `by_name`; a folder or diff yields those so named."""
    root, asked_for = config.root, set[Path]()
    found = _in_diff(config, changes) if changes and not paths else []
    for path in (named(root, path) for path in paths):
        if path.is_dir():
            boundary = root if path.is_relative_to(root) else path.resolve()
            found += [inside(boundary, spec) for spec in _named_like_specs(config, path)]
        elif by_name:
            found += _with_spec_names(config, [path])
        else:
            found.append(path)
            asked_for.add(path)
    found = [path for path in dict.fromkeys(found) if changes is None or _is_changed(config, changes, path)]
    templates = {path for path in found if path not in asked_for and _is_template(config, path)}
    names = first_few(sorted(shown(root, path) for path in templates), 5)
    warnings = (
        [f"Passed over as a blank template: {names}. To judge one, name the file."] if templates else []
    )
    return [path for path in found if path not in templates], warnings


def specs_under(config: Config, folder: Path) -> list[Path]:
    return [path for path in _named_like_specs(config, folder) if not _is_template(config, path)]


def _is_changed(config: Config, changes: Changes, path: Path) -> bool:
    """A spec that only moved is no change. A file that becomes a spec by moving is one."""
    if not changes.touch([path]):
        return False
    old = changes.moved.get(shown(config.root, path))
    if old is None or not _with_spec_names(config, [config.root / old]):
        return True
    return _template_folder(old) is not None and _template_folder(shown(config.root, path)) is None


def _template_folder(name: str) -> list[str] | None:
    """The folders down to the first that is named for templates, if there is one."""
    folders = name.split("/")[:-1]
    return next((folders[: i + 1] for i, each in enumerate(folders) if _TEMPLATES.fullmatch(each)), None)


def _is_template(config: Config, path: Path) -> bool:
    """The folder's name is not enough, since a feature may be called "templates".

    It must be a tool's own, as in .kiro/settings/templates, or a third of its lines must hold a blank to fill in.
    """
    folders = _template_folder(shown(config.root, path))
    if folders is None:
        return False
    if folders[0].startswith(".") and "specs" not in folders:
        return True
    lines = [line for line in read_text(path, limits.MARKDOWN_BYTES).split("\n") if line.strip()]
    body = [line for line in lines if not line.startswith("#")]
    return 3 * sum(bool(_BLANK.search(line)) for line in lines) >= len(body)


def _named_like_specs(config: Config, folder: Path) -> list[Path]:
    """A folder's spec files. Those that git ignores are left out, unless the folder is itself ignored."""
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

"""The repository's root, the files inside it, and the data that ships with agenteval."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.core.escape import encodable

StrPath = str | os.PathLike[str]

_PACKAGE = Path(__file__).parent.parent
NOT_SOURCE = {".git", ".agenteval", "node_modules", ".venv", "venv", "__pycache__", ".tox"}


def bundled(*parts: str) -> Path:
    """A path under `scenarios`, `battery` or `templates`, in an install or in a checkout."""
    installed = _PACKAGE / "_data"
    return (installed if installed.is_dir() else _PACKAGE.parent).joinpath(*parts)


def find_root(start: Path) -> Path:
    """The enclosing git root, or else `start`."""
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), start)


def inside(root: Path, path: StrPath) -> Path:
    """`path`, taken from the root, provided that it stays in there once links are followed."""
    joined = root / path
    try:
        real = os.path.realpath(joined)
    except ValueError:
        raise InputError("this is not a valid path", file=repr(str(path)), remedy="Check it.") from None
    if not (real + os.sep).startswith(os.path.join(root, "")):  # noqa: PTH118
        raise InputError(
            "it leads outside the repository",
            file=path if not Path(path).is_absolute() else shown(root, joined),
            remedy=f"Keep it inside {root}, or pass another --root.",
        )
    if ".git" in real[len(str(root)) :].lower().split(os.sep):  # noqa: PTH206
        # git's own folder may hold a token, and what is written there may be run.
        raise InputError(
            "it leads inside .git", file=shown(root, joined), remedy="Name a file of the project."
        )
    return joined


def expanded(path: StrPath) -> Path:
    """With a leading ~ expanded if it names a user. Path.expanduser raises if it does not."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def named(root: Path, path: StrPath) -> Path:
    """A path that the user typed: from the current folder, or failing that from the root."""
    if path == "":
        raise InputError("a path is empty", remedy="Name a file or folder; . is the current one.")
    given = expanded(path)
    for candidate in (given, root / given):
        if os.path.exists(candidate):  # noqa: PTH110 - unlike Path.exists, it never raises
            absolute = Path(os.path.abspath(candidate))  # noqa: PTH100 - links stay as they are
            # A hook names whatever a branch changed, and that may be a link to anywhere.
            return inside(root, absolute) if absolute.is_relative_to(root) else absolute
    raise InputError("no such file or folder", file=path, remedy="Check the path.")


def shown(root: Path, path: Path) -> str:
    """The path as reports give it: from the root where it can be, with forward slashes."""
    return encodable(str(path).removeprefix(os.path.join(root, "")).replace(os.sep, "/"))  # noqa: PTH118


def glob(root: Path, pattern: str) -> list[Path]:
    """The files that match, sorted. One that leads outside the root is refused."""
    pattern = shown(root, Path(pattern)) if Path(pattern).is_absolute() else pattern
    if not Path(pattern).parts or Path(pattern).is_absolute() or ".." in Path(pattern).parts:
        raise InputError(
            f"the pattern '{pattern}' does not name files inside the repository",
            remedy="Write it from the root, such as tests/**/*.py.",
        )
    pattern = re.sub(r"(?<![^/])(?:\*\*/)+", "**/", pattern)  # each one more would walk every folder again
    try:
        matches = sorted(root.glob(f"{pattern}/*" if pattern.endswith("**") else pattern))
    except (ValueError, OSError) as error:
        raise InputError(f"the pattern '{pattern}' is not valid ({error})", remedy="Correct it.") from None
    unwanted = NOT_SOURCE.difference(Path(pattern).parts)
    files = (m for m in matches if m.is_file() and unwanted.isdisjoint(m.relative_to(root).parts))
    try:
        return [inside(root, file) for file in files]
    except InputError as error:
        # Even the name of a file out there is not ours to give.
        cause = f"the pattern '{pattern}' matches a file that leads outside the repository or inside .git"
        raise InputError(cause, remedy=error.remedy) from None


def fits_glob(name: str, pattern: str) -> bool:
    """Whether a path from the root fits a glob. The file need not exist."""
    parts, steps = name.split("/"), [step for step in pattern.split("/") if step not in ("", ".")]
    if "**" not in steps:
        return len(parts) == len(steps) and all(map(fnmatchcase, parts, steps))
    if steps[-1:] == ["**"]:
        steps.append("*")
    reached = [0]  # each count of parts that the steps so far can have used up, in order
    for step in steps:
        if step == "**":
            reached = list(range(reached[0], len(parts) + 1))
        else:
            reached = [used + 1 for used in reached if used < len(parts) and fnmatchcase(parts[used], step)]
        if not reached:
            return False
    return reached[-1] == len(parts)


def lineage(name: str) -> list[str]:
    """A path from the root and each folder above it, ending with "", the root."""
    parts = name.split("/") if name else []
    return ["/".join(parts[:count]) for count in range(len(parts), -1, -1)]


def walk(folder: Path) -> Iterator[Path]:
    """Every file below a folder, in a stable order, without tool folders or linked folders."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(set(folders) - NOT_SOURCE)
        for name in sorted(files):
            yield Path(parent, name)

"""Reading a fix from git, and refusing one that would make a poor scenario."""

import re
from dataclasses import dataclass
from pathlib import Path

from agenteval.core.errors import InputError, first_few
from agenteval.core.scenario.file_kinds import kind_of, without_comments
from agenteval.core.scenario.work import FixedFile, Region, whole_statements
from agenteval.files import git
from agenteval.files.source import Ref
from agenteval.library.hidden import is_secret

MOST_FILES = 20
MOST_CHANGED_LINES = 500
MOST_SHOWN_LINES = 2000
MOST_BYTES = 500_000  # of one source file
LONG_FUNCTION = 300  # lines; past this, only the lines near the fix are shown

_HUNK = re.compile(r"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_TRAILER = re.compile(r"\w++(?:-\w++)++: ")
_LASTING_REFS = ["refs/tags", "refs/remotes/*/HEAD", "refs/**/main", "refs/**/master"]
_BY_HAND = "write the scenario by hand, with `work: {Diff: {file: PATH}}`."


@dataclass(frozen=True)
class Fix:
    """A commit that fixed a bug.

    `others` are the files that it changed and that are no part of the work: tests, notes and the like.
    """

    commit: str
    parent: str
    message: str
    files: list[FixedFile]
    others: list[str]
    diff: str

    @property
    def summary(self) -> str:
        """The subject and the paragraph below it. The rest is mostly lists, and trailers that name people."""
        subject, *rest = self.message.split("\n\n", 2)
        return "\n\n".join([subject, *(each for each in rest[:1] if not _TRAILER.match(each))])

    def work(self, *, fixed: bool) -> str:
        return "".join(each.as_new_change(fixed=fixed) for each in self.files)


def read_fix(root: Path, rev: str) -> Fix:
    commit, parent = _commits(root, rev)
    listing = (
        entry.split("\t", 2) for entry in git.names(root, "diff", "--numstat", "-M", *_plain(parent, commit))
    )
    sizes, old_names = {}, {}
    for added, deleted, name in listing:
        if not name:  # a rename: its two names follow
            old, name = ("\t".join(next(listing)) for _ in range(2))
            old_names[name] = old
        sizes[name] = 0 if added == "-" or is_secret(name) else int(added) + int(deleted)
    files: list[FixedFile] = []
    # Beside a change to code, a changed manifest is mostly a new version number.
    for kind in ("code", "settings"):
        names = [name for name, size in sizes.items() if size and kind_of(name) == kind and not files]
        _refuse_huge(rev, len(names), MOST_FILES, "source files are changed")
        _refuse_huge(
            rev, sum(map(sizes.__getitem__, names)), MOST_CHANGED_LINES, "lines of source are changed"
        )
        files += filter(
            None, (_fixed_file(root, parent, commit, old_names.get(name, name), name) for name in names)
        )
    if not files:
        only = f", only {first_few(list(sizes), 3)}" if sizes else ""
        remedy = (
            "Tests, documents and comments do not count, nor does what git takes for binary, such as UTF-16. "
            "Name the commit that mends the code."
        )
        raise InputError(f"{rev} changes no source code{only}", remedy=remedy)
    paths = [name for each in files for name in (each.old_name, each.name)]
    fix = Fix(
        commit,
        parent,
        git.git(root, "show", "-s", "--no-show-signature", "--format=%B", commit).strip(),
        files,
        [name for name in sizes if name not in paths],
        git.git(root, "--literal-pathspecs", "diff", "-M", *_plain(parent, commit), *paths),
    )
    if not fix.work(fixed=False).strip():
        raise InputError(
            f"{rev} only adds new code, so there is no buggy code to show",
            remedy=f"If what was missing is the flaw, {_BY_HAND}",
        )
    if not fix.work(fixed=True).strip():
        raise InputError(
            f"{rev} only deletes code, so there is no sound code to show in a control",
            remedy=f"If what it deletes is the flaw, {_BY_HAND}",
        )
    _refuse_huge(rev, fix.work(fixed=False).count("\n"), MOST_SHOWN_LINES, "lines would be shown")
    return fix


def is_merged(root: Path, commit: str) -> bool:
    """Whether a trunk or a tag holds it, so that every full clone will."""
    return bool(git.ask(root, "for-each-ref", "--count=1", "--contains", commit, *_LASTING_REFS))


def _commits(root: Path, rev: str) -> tuple[str, str]:
    if not git.in_repository(root):
        raise InputError(
            "this is not in a git repository", file=root, remedy="Run it where the fix was made."
        )
    if not (commit := git.commit_id(root, rev)):
        raise InputError(
            f"'{rev}' is not a commit of this repository", remedy="Name one commit, from `git log`."
        )
    parents = git.git(root, "rev-parse", f"{commit}^@").split()
    if len(parents) > 1:
        remedy = f"Name the commit that holds the fix: `git log {commit[:7]}^..{commit[:7]}` lists them."
        raise InputError(f"{rev} is a merge, so it has no one state before the fix", remedy=remedy)
    if not parents:
        remedy = "If this clone is shallow, run `git fetch --unshallow`."
        raise InputError(f"{rev} has no parent, so there is no buggy code to show", remedy=remedy)
    return commit, parents[0]


def _plain(parent: str, commit: str) -> list[str]:
    """The end of a `git diff` that runs no driver of the repository's, whatever the user's settings are."""
    return [
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        "--ignore-submodules",
        "--relative",
        parent,
        commit,
        "--",
    ]


def _fixed_file(root: Path, parent: str, commit: str, old: str, name: str) -> FixedFile | None:
    """None if only its comments or blank lines changed."""
    before, after = _text(Ref(root, parent), old), _text(Ref(root, commit), name)
    if without_comments(old, before) == without_comments(name, after):
        return None

    def regions(*context: str) -> list[Region]:
        diff = git.git(
            root, "--literal-pathspecs", "diff", "-M", *context, *_plain(parent, commit), old, name
        )
        return [Region(_span(*found[:2]), _span(*found[2:])) for found in _HUNK.findall(diff)]

    functions = regions("--function-context", "-U0")
    too_long = any(len(each.before) > LONG_FUNCTION for each in functions)
    shown = regions("-U25") if too_long else whole_statements(_lines(before), functions)
    return FixedFile(old, name, _lines(before), _lines(after), shown)


def _text(source: Ref, name: str) -> str:
    if not source.is_file(name):
        return ""
    text = source.read_text(name, MOST_BYTES)
    if text.count("\n") != source.read_bytes(name).count(b"\n"):
        cause = "it has a carriage return alone, so git numbers its lines differently"
        raise InputError(cause, file=name, remedy=f"Name another commit, or {_BY_HAND}")
    return text


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _span(start: str, count: str) -> range:
    """A hunk with no lines is numbered by the line above it."""
    length = int(count or 1)
    first = int(start) - bool(length)
    return range(first, first + length)


def _refuse_huge(rev: str, size: int, limit: int, what: str) -> None:
    if size > limit:
        cause = f"{rev} is too large to hold just one flaw: {size:,} {what}, and the limit is {limit:,}"
        raise InputError(cause, remedy=f"Name a smaller commit, or {_BY_HAND}")

"""What `outcome` shows the judge: a diff and the output of the tests."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from agenteval.core.errors import InputError, first_few
from agenteval.core.escape import one_line, without_colour
from agenteval.core.outcome.generated import is_generated
from agenteval.core.outcome.verdict import cut_diff, cut_middle
from agenteval.core.rubric import Score
from agenteval.files import git
from agenteval.files.config import Config
from agenteval.files.paths import StrPath
from agenteval.files.text import read_input, why
from agenteval.library.hidden import Reason, is_secret, withheld_notes

DIFF_CHARS = 300_000
TEST_OUTPUT_CHARS = 100_000

_OF_A_DIFF = re.compile(
    r"^(?:\+|@@|diff |Binary files |Submodule |Only in |\*\*\* |\d[\d,]*+[acd]\d)", re.MULTILINE
)
_NEXT_FILE = re.compile(r"(?m)^(?=diff --git |--- .*\n\+\+\+ )")
_FILE_NAMES = re.compile(r'(?m)^(?:---|\+\+\+) "?(?:\w/)?([^\t\n]++)')
# Whatever git's configuration says: no other program runs, and the format is the usual one.
_PLAIN = (
    *("--no-ext-diff", "--no-textconv", "--no-color", "--relative", "--find-renames"),
    *("--unified=3", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"),
)


@dataclass(frozen=True)
class Evidence:
    """The diff and the test output, as the judge sees them."""

    diff: str
    test_output: str
    diff_cut: bool
    test_output_cut: bool
    tests_given: bool
    withheld: dict[str, Reason]
    generated: list[str]  # files whose lines were left out to make room, which is not a cut

    @classmethod
    def of(cls, diff: str, tests: str | None) -> "Evidence":
        diff, withheld = _without_secrets(_tidy(without_colour(diff) if diff.startswith("\x1b") else diff))
        diff, generated = _without_generated(diff)
        test_output = _tidy(without_colour(tests or ""))
        return cls(
            cut_diff(diff, DIFF_CHARS),
            cut_middle(test_output, TEST_OUTPUT_CHARS),
            len(diff) > DIFF_CHARS,
            len(test_output) > TEST_OUTPUT_CHARS,
            tests is not None,
            withheld,
            generated,
        )

    @property
    def cut(self) -> bool:
        return self.diff_cut or self.test_output_cut

    @property
    def warnings(self) -> list[str]:
        cuts = (
            (self.diff_cut, "diff", DIFF_CHARS, "Leave out data files, or split the change."),
            (self.test_output_cut, "test output", TEST_OUTPUT_CHARS, "Run the tests with quieter output."),
        )
        warnings = [
            f"The {name} was cut to {limit:,} characters, so this run cannot block. {remedy}"
            for was_cut, name, limit, remedy in cuts
            if was_cut
        ]
        if self.generated:
            names = first_few(self.generated, 5)
            warnings.append(f"To fit the diff, the lines of generated files were left out: {names}.")
        if self.tests_given and not self.test_output:
            warnings.append("The test output is empty. Some test runners write to stderr: add 2>&1.")
        return warnings + withheld_notes("the judge", self.withheld)

    @cached_property
    def text(self) -> str:
        """The judged text, in which quotes are found and lines are counted."""
        return f"{self.diff}\n\n{self.test_output}".rstrip()

    def source_of(self, score: Score) -> str:
        return "the test output" if score.span and score.span[0] > len(self.diff) else "the diff"

    def edits(self, file: str) -> bool:
        """Whether the diff changes a file that was there before it."""
        return bool(re.search(rf"(?m)^--- (?:\w/)?{re.escape(file)}(?:\t|$)", self.diff))

    def without(self, file: str) -> str:
        """The judged text less one file's part of the diff."""
        own = re.compile(rf"(?m)^\+\+\+ (?:\w/)?{re.escape(file)}(?:\t|$)")
        parts = re.split(r"(?m)^(?=--- .*\n\+\+\+ )", self.diff)
        return "".join(part for part in parts if not own.search(part)) + self.text[len(self.diff) :]


def gather_evidence(
    config: Config,
    diff: StrPath | None,
    diff_text: str | None,
    base: str | None,
    test_output: StrPath | None,
    test_output_text: str | None,
) -> Evidence:
    sources = sum(source is not None for source in (diff, diff_text, base))
    if sources != 1:
        raise InputError(
            "the diff is given twice" if sources else "no diff is given",
            remedy="Pass either --diff FILE (- for standard input) or --base REF.",
        )
    if test_output is not None and test_output_text is not None:
        raise InputError("the test output is given twice", remedy="Pass either a file or its text.")
    if str(diff) == str(test_output) == "-":
        raise InputError("standard input can be read only once", remedy="Save the test output to a file.")
    tests_file = None
    if test_output is not None:
        test_output_text, _, tests_file = read_input(config.root, test_output)
    if base is not None:
        diff_text = diff_since(config.root, base, without=[p for p in (tests_file, config.junit) if p])
    elif diff is not None:
        diff_text, *_ = read_input(config.root, diff)
    evidence = Evidence.of(diff_text or "", test_output_text)
    # Shown an error message or a list of names, a judge would find none of the work done, and block.
    if evidence.diff and not _OF_A_DIFF.search(evidence.diff):
        raise InputError(
            f'what was given as the diff is not one: it begins "{one_line(evidence.diff, 60)}"',
            remedy="Give the whole of what `git diff` prints, without --stat or --name-only.",
        )
    return evidence


def diff_since(root: Path, ref: str, without: Collection[Path] = ()) -> str:
    """The working tree against the merge base, with the new files that git does not yet track."""
    tracked = git.git(root, "diff", *_PLAIN, git.merge_base(root, ref), "--")
    ours = {os.path.realpath(path) for path in without}
    new = (name for name in sorted(git.untracked(root)) if str(root / name) not in ours)
    return tracked + "".join(_new_file(root, name) for name in new)


def _without_secrets(diff: str) -> tuple[str, dict[str, Reason]]:
    """The diff with only the header of each file that may hold secrets, and the names of those files."""
    parts, withheld = _NEXT_FILE.split(diff), dict[str, Reason]()
    for index, part in enumerate(parts):
        header, names, hunks = _read_part(part)
        if hunks and (secret := [name for name in names if is_secret(name, hunks.strip)]):
            withheld[secret[-1]] = "secrets"
            parts[index] = f"{header}\n(its lines are withheld, since it may hold secrets)\n"
    return "".join(parts).rstrip(), withheld


def _without_generated(diff: str) -> tuple[str, list[str]]:
    """The diff with only the headers of generated files, longest first until it fits, and their names."""
    parts, excess, left_out = _NEXT_FILE.split(diff), len(diff) - DIFF_CHARS, []
    for index, part in sorted(enumerate(parts), key=lambda each: -len(each[1])):
        if excess <= 0:
            break
        header, names, hunks = _read_part(part)
        short = f"{header}\n(a generated file: it changed, and its lines are not shown)\n"
        if names and len(short) < len(part) and is_generated(names[-1], hunks):
            parts[index], excess = short, excess - len(part) + len(short)
            left_out.append(names[-1])
    return "".join(parts).rstrip(), left_out


def _read_part(part: str) -> tuple[str, list[str], str]:
    """One file's part of a diff as its header, the file's old and new names, and its hunks."""
    header, _, hunks = part.partition("\n@@")
    names = [name.strip('"') for name in _FILE_NAMES.findall(header) if not name.startswith("/dev/null")]
    return header, names, hunks


def _new_file(root: Path, name: str) -> str:
    """An untracked file's diff. Asking git for it would mean staging the file, which writes to the repository."""
    path, header = root / name, f"diff --git a/{name} b/{name}\nnew file"
    try:
        if path.is_symlink():
            return f"{header}, a link to {path.readlink()}\n"
        if path.is_dir():
            return f"{header}, a repository of its own\n"
        with path.open("rb") as file:
            data = file.read(4 * DIFF_CHARS + 4)  # if there is more, this much is already over the limit
    except OSError as error:
        remedy = "Check its permissions, or have git ignore it."
        raise InputError(f"cannot read it ({why(error)})", file=path, remedy=remedy) from None
    if b"\0" in data:
        return f"{header}\nBinary files /dev/null and b/{name} differ\n"
    lines = [line.decode(errors="replace") for line in data.splitlines()]
    added = "".join(f"+{line}\n" for line in lines)
    return f"{header}\n--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{len(lines)} @@\n{added}"


def _tidy(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip()

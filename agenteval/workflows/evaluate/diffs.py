"""Work that is a diff. A check reads the files, and may vouch for a diff only while they hold it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from agenteval.core.errors import NotJudged
from agenteval.core.escape import without_colour
from agenteval.core.evaluate.segments import is_diff, is_patch, is_source, language_of, starts_as_diff
from agenteval.core.fences import unfenced
from agenteval.files import git
from agenteval.files.markdown import Markdown
from agenteval.files.process import run_process
from agenteval.runs.scope import Scope
from agenteval.workflows.evaluate.destination import copies

HAVE_IT_APPLIED = 'Have each check apply the diff in "$AGENTEVAL_OUTPUT" to a copy of the files'

_FILE_START = re.compile(rb"(?m)^(?=diff )")
_UNCHECKABLE = re.compile(rb"(?m)^(?:Binary files |[+-]Subproject commit )")
_APPLIES_ONE = re.compile(r"AGENTEVAL_OUTPUT|\bgit (?:-C \S++ )?(?:apply|am)\b|(?<![^\s;&|(])patch (?:-|<)")
_ONLY_TRIES = re.compile(r"\s*+git (?:-C \S++ )?apply\b.*--check\b")


def is_diff_file(file: Path | None) -> bool:
    return file is not None and language_of(file.name) in ("diff", "patch")


def as_git_wrote(data: bytes, text: str) -> bytes | None:
    """git keeps the line ends and the encoding of the files in a diff, which does not apply without them."""
    return data if data != text.encode() and re.search(rb"(?m)^diff --git [^\r\n]*+\n", data) else None


def diff_within(text: str, file: str | None) -> str:
    """The diff in a text that is not plainly one: it has git's colours, or stands in fences among prose."""
    text = without_colour(text)
    if is_patch(text, file):
        return text
    if is_source(language_of(file)) or not is_diff(text):
        return ""
    return "".join(
        each.content for each in Markdown(text).tokens if each.type == "fence" and is_diff(each.content)
    )


def reads_diff(command: str, names: Collection[str]) -> bool:
    """Whether a check takes the diff itself, which is in the files of these names, and so needs no other."""
    steps = [step for step in re.split(r"&&|;", command) if step.split()[:1] not in ([], ["echo"])]
    # What follows `git apply --check` still sees the old files.
    command = ";".join([*(step for step in steps[:-1] if not _ONLY_TRIES.match(step)), *steps[-1:]])
    named = (re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", command) for name in names)
    return bool(_APPLIES_ONE.search(command)) or any(named)


@dataclass(frozen=True)
class WorkingTree:
    """The files that checks see from the `folder` that they run in."""

    scope: Scope
    folder: Path

    async def take(self, diff: str | bytes, *flags: str) -> bool:
        """Whether the diff applies, with its paths taken from that folder, the root or the top of the repository."""
        config = self.scope.config
        # Below the top, git passes over the paths that it takes to be elsewhere, and reports success.
        top = Path(git.ask(config.root, "rev-parse", "--show-toplevel") or config.root)
        starts = [each for each in dict.fromkeys([config.root, self.folder, top]) if each.is_relative_to(top)]
        with copies(diff=diff.rstrip("\n") + "\n" if isinstance(diff, str) else diff) as paths:
            # Editors and packages drop a last line of empty context, and some diffs have no a/ and b/.
            for start, leniency in product(starts, ([], ["--recount"], ["-p0"])):
                below = [] if start == top else ["--directory", start.relative_to(top).as_posix()]
                line = [
                    "git",
                    "apply",
                    "--check",
                    "--ignore-whitespace",
                    *flags,
                    *leniency,
                    *below,
                    paths["diff"],
                ]
                try:
                    if (await run_process(line, cwd=top, timeout=config.settings.timeout)).status == 0:
                        return True
                except OSError:
                    break
        return False


async def require_applied(
    files: WorkingTree, command: str, diff: str, previous: str | None, exact: bytes | None, *, by_model: bool
) -> None:
    """Raise NotJudged unless the files hold the diff, so that this check would see it."""
    diff, previous = without_colour(diff), previous and without_colour(unfenced(previous))
    held = await files.take(exact or diff, "--reverse")
    # A revision that only drops a change is a part of the previous diff, so the files hold both.
    stale = (
        previous is not None
        and (not held or not _changed_lines(previous) <= _changed_lines(diff))
        and await files.take(previous, "--reverse")
    )
    if stale and not by_model:
        raise NotJudged(
            "The files still hold the previous diff, so the checks would not see the revision. "
            "The reviser must edit the files, and then print the new diff."
        )
    if not held and not by_model and not await files.take(exact or diff):
        # Neither way fits: the lines nearby were edited since, or it has a part that git cannot check.
        data = exact or diff.encode("utf-8", "replace")
        with_lines = b"".join(part for part in _FILE_START.split(data) if not _UNCHECKABLE.search(part))
        held = not with_lines.strip() or await files.take(with_lines, "--reverse", "-C0", "--unidiff-zero")
    if stale or not held:
        first = "A model only writes it" if by_model else "Apply it first"
        raise NotJudged(
            f"The files do not hold this diff, so `{command}` would not see it. "
            f"{first}{'.' if by_model else ', or:'} {HAVE_IT_APPLIED}."
        )


def refuse_as_content(text: str, file: Path | None, held: str | None) -> None:
    """A worker that answers with a diff must not have it written over the file that it meant to change."""
    if file and held and held.strip() and starts_as_diff(text) and not (is_diff_file(file) or is_patch(held)):
        raise NotJudged(
            f"The worker gave a diff, which would replace the content of {file.name} and not be applied to it. "
            "It must give the whole file."
        )


def _changed_lines(diff: str) -> set[str]:
    lines = diff.split("\n")
    return {line for line in lines if line.startswith(("+", "-")) and not line.startswith(("+++ ", "--- "))}

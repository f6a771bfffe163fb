"""Work that is a diff. A check reads the files, and may vouch for a diff only while they hold it."""

import re
from collections.abc import Collection
from pathlib import Path

from agenteval.core.errors import NotJudged
from agenteval.core.evaluate.segments import is_patch, language_of, starts_as_diff
from agenteval.core.fences import unfenced
from agenteval.files.process import run_process
from agenteval.runs.scope import Scope

HAVE_IT_APPLIED = 'Have each check apply the diff in "$AGENTEVAL_OUTPUT" to a copy of the files'
UNCONFIRMED = "git could not confirm that the files hold this diff. The checks saw the files as they are."

_APPLIES_ONE = re.compile(r"AGENTEVAL_OUTPUT|\bgit (?:-C \S++ )?(?:apply|am)\b|(?<![^\s;&|(])patch (?:-|<)")


def is_diff_file(file: Path | None) -> bool:
    return file is not None and language_of(file.name) in ("diff", "patch")


def reads_diff(command: str, names: Collection[str]) -> bool:
    """Whether a check takes the diff itself, which is in the files of these names, and so needs no other."""
    return bool(_APPLIES_ONE.search(command)) or any(name in command for name in names)


async def require_applied(
    scope: Scope, command: str, diff: str, previous: str | None, *, by_model: bool
) -> bool:
    """Raise if this check would not see the diff. False if git cannot tell, as when the files have moved on."""
    diff, previous = unfenced(diff), previous and unfenced(previous)
    held = await _applies(scope, diff, "--reverse")
    # A revision that only drops a change is a part of the previous diff, so the files hold both.
    stale = (
        previous is not None
        and (not held or not _changed_lines(previous) <= _changed_lines(diff))
        and await _applies(scope, previous, "--reverse")
    )
    if stale and not by_model:
        raise NotJudged(
            "The files still hold the previous diff, so the checks would not see the revision. "
            "The reviser must edit the files, and then print the new diff."
        )
    if stale or (not held and (by_model or await _applies(scope, diff))):
        first = "A model only writes it" if by_model else "Apply it first"
        raise NotJudged(
            f"The files do not hold this diff, so `{command}` would not see it. "
            f"{first}{'.' if by_model else ', or:'} {HAVE_IT_APPLIED}."
        )
    return held


def refuse_as_content(text: str, file: Path | None, held: str | None) -> None:
    """A worker that answers with a diff must not have it written over the file that it meant to change."""
    if file and held and held.strip() and starts_as_diff(text) and not (is_diff_file(file) or is_patch(held)):
        raise NotJudged(
            f"The worker gave a diff, which would replace the content of {file.name} and not be applied to it. "
            "It must give the whole file."
        )


async def _applies(scope: Scope, diff: str, *flags: str) -> bool:
    # Editors and packages drop a last line of empty context, and some diffs have no a/ and b/.
    for leniency in ([], ["--recount"], ["-p0"]):
        line = ["git", "apply", "--check", "--ignore-whitespace", *flags, *leniency]
        try:
            done = await run_process(
                line,
                cwd=scope.config.root,
                timeout=scope.config.settings.timeout,
                stdin=diff.rstrip("\n") + "\n",
            )
        except OSError:
            return False
        if done.status == 0:
            return True
    return False


def _changed_lines(diff: str) -> set[str]:
    lines = diff.split("\n")
    return {line for line in lines if line.startswith(("+", "-")) and not line.startswith(("+++ ", "--- "))}

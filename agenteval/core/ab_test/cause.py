"""What `ab-test` records about the cause of a FAIL, and about what to do next."""

from pydantic import Field

from agenteval.core.ab_test.hunks import Hunk
from agenteval.core.lines import Lines
from agenteval.core.records import Record
from agenteval.core.usage import plural

MOST_DIFF_LINES = 40  # of each side of a culprit


class Culprit(Lines):
    """A hunk that caused a FAIL, in today's lines. `diff` has its old lines after "-", then its new ones after "+"."""

    diff: str = ""

    @classmethod
    def of(cls, hunk: Hunk) -> "Culprit":
        return cls(**dict(place_of(hunk)), diff="\n".join(_diff(hunk)))


class SearchRecord(Record):
    """How the culprits were found, or how far the search got. `runs` counts its trials, stored or fresh.

    With the culprits reverted, `recovered` of the `confirming` trials did well again. If the search could not tell,
    or could not narrow a culprit, `suspects` are what it did not rule out, likeliest first.
    """

    hunks: int
    runs: int = 0
    recovered: int = 0
    confirming: int = 0
    suspects: list[Lines] = Field(default_factory=list)
    ruled_out: list[Lines] = Field(default_factory=list)
    message: str = ""


class NextStep(Record):
    """A command to run from the root. `purpose` completes "To ..."."""

    purpose: str
    command: str


def place_of(hunk: Hunk) -> Lines:
    start, end = hunk.lines
    return Lines(file=hunk.file.name, start=start, end=end)


def _diff(hunk: Hunk) -> list[str]:
    file = hunk.file
    lines = ["The file is removed."] if file.new is None else ["The file is new."] if file.old is None else []
    if not (hunk.old or hunk.new):
        is_executable = file.new and file.new.executable
        return lines or [f"The file is {'now' if is_executable else 'no longer'} executable."]
    if file.is_binary:
        return lines or ["The file changed, and is not UTF-8 text."]
    for sign, side in (("-", hunk.removed), ("+", hunk.added)):
        texts = [line.decode(errors="replace").rstrip() for line in side]
        texts = [text for text in texts if text] or texts
        lines += [sign + text for text in texts[:MOST_DIFF_LINES]]
        lines += [f"... {plural(len(texts) - MOST_DIFF_LINES, 'more line')}"] * (len(texts) > MOST_DIFF_LINES)
    return lines

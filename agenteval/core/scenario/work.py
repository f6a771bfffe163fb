"""A fixed file as two new changes: one that writes the buggy code, and one that writes it with the fix."""

from collections.abc import Sequence
from dataclasses import dataclass

CONTEXT = 3
SHORT_FILE = 60  # lines
LONG_STATEMENT = 60


@dataclass(frozen=True)
class Region:
    """The same stretch of a file before and after the fix, as indexes of lines."""

    before: range
    after: range


@dataclass(frozen=True)
class FixedFile:
    """A file before and after a fix.

    `regions` cover all that the fix changes, so the lines outside them are the same in both versions.
    """

    old_name: str
    name: str
    before: Sequence[str]
    after: Sequence[str]
    regions: Sequence[Region]

    def as_new_change(self, *, fixed: bool) -> str:
        """A diff that only adds. Both start from the same file: this one, less its regions."""
        name, lines = (self.name, self.after) if fixed else (self.old_name, self.before)
        if len(self.before) <= SHORT_FILE or sum(len(each.before) for each in self.regions) > 0.7 * len(
            self.before
        ):
            header = f"new file mode 100644\n--- /dev/null\n+++ b/{name}\n"
            hunks = _hunks(lines, [range(len(lines))])
        else:
            header = f"--- a/{name}\n+++ b/{name}\n"
            hunks = _hunks(lines, [each.after if fixed else each.before for each in _joined(self.regions)])
        return hunks and f"diff --git a/{name} b/{name}\n{header}{hunks}"


def whole_statements(lines: Sequence[str], regions: Sequence[Region]) -> list[Region]:
    """Each region from the start of its first statement to the end of the blank lines below it.

    Git takes the tail of a long statement for a comment on the next function, and starts there.
    """
    widened: list[Region] = []
    for each, limit in zip(regions, [*(each.before.start for each in regions[1:]), len(lines)], strict=False):
        start, stop = each.before.start, each.before.stop
        if each.before:
            floor = max(widened[-1].before.stop if widened else 0, start - LONG_STATEMENT)
            while start > floor and lines[start].startswith((" ", "\t", ")", "]", "}")):
                start -= 1
            while stop < limit and not lines[stop].strip():
                stop += 1
        up, down = each.before.start - start, stop - each.before.stop
        widened.append(Region(range(start, stop), range(each.after.start - up, each.after.stop + down)))
    return widened


def _joined(regions: Sequence[Region]) -> list[Region]:
    """Regions so close that their context would overlap become one."""
    joined: list[Region] = []
    for each in regions:
        if joined and each.before.start - joined[-1].before.stop <= 2 * CONTEXT:
            last = joined.pop()
            each = Region(
                range(last.before.start, each.before.stop), range(last.after.start, each.after.stop)
            )
        joined.append(each)
    return joined


def _hunks(lines: Sequence[str], added: Sequence[range]) -> str:
    out, earlier = [], 0
    for span in filter(None, added):
        shown = range(max(span.start - CONTEXT, 0), min(span.stop + CONTEXT, len(lines)))
        kept = len(shown) - len(span)
        out.append(f"@@ -{shown.start - earlier + bool(kept)},{kept} +{shown.start + 1},{len(shown)} @@\n")
        out += [f"{'+' if number in span else ' '}{lines[number]}\n" for number in shown]
        earlier += len(span)
    return "".join(out)

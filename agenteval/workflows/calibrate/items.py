"""Labelled items, checked before anything is spent."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any, NoReturn

from agenteval.core import limits
from agenteval.core.calibrate.verdict import SCORED, SPECS, Label
from agenteval.core.code_criteria import validate_criterion
from agenteval.core.errors import InputError, did_you_mean, first_few, location
from agenteval.core.escape import one_line
from agenteval.core.records import digest
from agenteval.core.transcript import Transcript
from agenteval.core.usage import plural
from agenteval.workflows.calibrate.exported import HASH, TEXT_COLUMNS, row_hash
from agenteval.workflows.calibrate.rows import read_rows
from agenteval.workflows.calibrate.texts import FILE_COLUMNS, Texts

_COLUMNS = (
    "id",
    "group",
    "category",
    "task",
    "text",
    "criterion",
    "label",
    "tags",
    "task_file",
    HASH,
    *FILE_COLUMNS,
)
_LABELS: dict[str, Label] = {
    **{label: label for label in (*SCORED, *SPECS)},
    **dict.fromkeys(("true", "yes", "1"), "met"),
    **dict.fromkeys(("false", "no", "0", "not met"), "unmet"),
}
_UNLABELLED = "with no label yet. Write met or unmet under `label`."
_ALTERED = (
    "whose text is not as it was exported, as when a spreadsheet saves it in an encoding that lacks some letters. "
    f"Save it as CSV UTF-8. If you edited a text on purpose, clear that row's {HASH}."
)


@dataclass(frozen=True)
class Item:
    """A labelled text. Only its task, text and criterion reach the judge. A spec has no criterion."""

    id: str
    line: int
    group: str
    category: str
    task: str
    text: str
    criterion: str
    label: Label
    tags: frozenset[str] = frozenset()
    transcript: Transcript | None = None  # what `text` is a rendering of


def read_items(text: str, file: str, folder: Path = Path(), warnings: list[str] | None = None) -> list[Item]:
    """The items in a file of labels. Files that they name are in `folder`.

    An exported row that has no label yet, or whose text has changed, is left out and named in `warnings`.
    """
    items: dict[str, Item] = {}
    texts, left_out = Texts(folder), defaultdict[str, list[str]](list)
    for number, (line, values) in enumerate(read_rows(text, file, _COLUMNS, ("text", "label")), 1):
        if values.get(HASH) and values.get("label") != 0 and not str(values.get("label") or "").strip():
            left_out[_UNLABELLED].append(one_line(str(values.get("id") or f"line {line}"), 60))
            continue
        read = _item(values, number, file, line, texts)
        if not (item := _as_exported(read, str(values[HASH])) if values.get(HASH) else read):
            left_out[_ALTERED].append(one_line(str(values.get("id") or f"line {line}"), 60))
            continue
        if (first := items.setdefault(item.id, item)) is not item:
            cause = f"the id '{one_line(item.id, 60)}' is also on line {first.line}"
            raise InputError(cause, file=file, line=line, remedy="Give each item its own id, or none.")
    said = [
        f"Left out {plural(len(names), 'row')} ({first_few(names, 20)}) {why}"
        for why, names in left_out.items()
    ]
    if warnings is not None:
        warnings += [f"{file}: {each}" for each in said]
    if not items and said:
        raise InputError("no row is ready", file=file, remedy=" ".join(said))
    if not items:
        raise InputError(
            "it holds no items", file=file, remedy="Add some, each with text, criterion and label."
        )
    return list(items.values())


def with_tags(items: Sequence[Item], tags: Sequence[str]) -> list[Item]:
    """The items that have any of the tags."""
    known, wanted = {tag for item in items for tag in item.tags}, {tag.casefold() for tag in tags}
    for tag in sorted(wanted - known):
        remedy = did_you_mean(tag, sorted(known)) if known else "Give some items `tags` first."
        raise InputError(f"no item has the tag '{one_line(tag, 60)}'", remedy=remedy)
    return [item for item in items if item.tags & wanted]


def likely_slips(items: Sequence[Item], file: str) -> Iterator[str]:
    """Warnings of repeated items and empty texts, which are allowed but seldom meant."""
    seen: dict[tuple[str, str, str], Item] = {}
    for item in items:
        first = seen.setdefault((item.task, item.text, item.criterion), item)
        if first is not item:
            how = "and counts twice" if first.label == item.label else "with another label"
            yield f"{location(file, item.line)}: this repeats the item on line {first.line}, {how}."
        elif not item.text:
            yield f"{location(file, item.line)}: the text is empty, so code scores it without the judge."


def _item(values: dict[str, Any], number: int, file: str, line: int, texts: Texts) -> Item:
    def refuse(cause: str, remedy: str) -> NoReturn:
        raise InputError(cause, file=file, line=line, remedy=remedy)

    def cell(name: str) -> str:
        value = values.get(name)
        if isinstance(value, list | tuple):
            refuse(f"'{name}' is a list or an object", "Make it a string.")
        # JSON can spell half a surrogate pair, which could not be stored.
        return "" if value is None else str(value).strip().encode("utf-8", "replace").decode()

    def read(column: str) -> tuple[str, Transcript | None]:
        try:
            return texts.read(column, cell(column))
        except InputError as error:
            refuse(f"{one_line(cell(column))}: {error.cause}", error.remedy or "Correct it.")

    text, criterion, written = cell("text"), cell("criterion"), cell("label")
    label = _LABELS.get(" ".join(written.lower().replace("_", " ").rstrip(".").split()))
    transcript = None
    if cell(HASH):  # its text is given beside its transcript, for the person to read
        transcript = read("transcript_file")[1] if cell("transcript_file") else None
        text = text or (read("text_file")[0] if cell("text_file") else "")
    elif named := [] if text else [column for column in FILE_COLUMNS if cell(column)]:
        if len(named) > 1:
            refuse(f"this item has both {' and '.join(named)}", "Keep one.")
        text, transcript = read(named[0])
    elif values.get("text") is None:
        refuse("this item has no 'text'", "Add the text to be judged.")
    if label is None:
        cause = f"the label is '{one_line(written, 60)}'" if written else "this item has no 'label'"
        refuse(cause, "Write met or unmet; for a spec, measurable, weak or vague.")
    if label in SCORED and not criterion:
        refuse("this item has no 'criterion'", "Add the statement that the label is about.")
    if label in SPECS and (criterion or not text):
        refuse(
            f"the label '{label}' is for a spec, which has a text and no criterion",
            "Label a criterion met or unmet.",
        )
    if len(text) > limits.JUDGED_CHARS:
        refuse(f"the text is over the limit of {limits.JUDGED_CHARS:,} characters", "Split it.")
    validate_criterion(criterion, file, line)
    return Item(
        id=cell("id") or f"item-{number}",
        line=line,
        group=cell("group").casefold() or f"text-{digest(text)[:12]}",  # items on one text go together
        category=cell("category"),
        task=cell("task") or (read("task_file")[0] if cell("task_file") else ""),
        text=text,
        criterion=criterion,
        label=label,
        tags=_tags(values.get("tags")),
        transcript=transcript,
    )


def _as_exported(item: Item, expected: str) -> Item | None:
    """The item without the apostrophes that kept its cells as text, or None if its texts have changed."""
    # Some spreadsheets save the apostrophe, and some drop it.
    forms = [dict.fromkeys([cell := getattr(item, name), cell.removeprefix("'")]) for name in TEXT_COLUMNS]
    for task, text, criterion in product(*forms):
        if row_hash([task, text, criterion]) == expected.strip():
            return replace(item, task=task, text=text, criterion=criterion)
    return None


def _tags(written: Any) -> frozenset[str]:
    """A list, or one cell with commas. Anything else is some other tool's field of that name."""
    names = written.split(",") if isinstance(written, str) else written if isinstance(written, list) else []
    return frozenset(name.strip().casefold() for name in names if isinstance(name, str) and name.strip())

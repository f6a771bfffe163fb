"""A run's judged scores as a file for a person to label and `calibrate` to read. It holds no judge's answer."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agenteval.core.errors import InputError
from agenteval.core.records import digest
from agenteval.core.result import Case, RunResult
from agenteval.core.rubric import Score
from agenteval.core.transcript import Transcript
from agenteval.core.transcript_text import sections
from agenteval.files.templates import prompt
from agenteval.files.text import read_text
from agenteval.library.hidden import LABEL_FILES
from agenteval.reports.views import write_view
from agenteval.workflows.calibrate.exported import CELL_CHARS, HASH, TEXT_COLUMNS, as_cell, row_hash
from agenteval.workflows.calibrate.rows import read_rows

COLUMNS = (
    "id",
    "label",
    "criterion",
    "text",
    "task",
    "group",
    "text_file",
    "task_file",
    "transcript_file",
    HASH,
)

_NOT_IN_A_CELL = re.compile(r"[\x00-\x08\x0b-\x1f]")


@dataclass
class _Row:
    """One criterion on one text, with every score that the judge gave it."""

    group: str
    task: str
    text: str
    transcript: Transcript | None
    scores: list[Score]
    varies: bool  # the case's other outputs got another result on this criterion

    @property
    def doubt(self) -> tuple[bool, ...]:
        """Sorts the rows: a judge that was unsure or divided, then results that vary, then misses."""
        results = {score.result for score in self.scores}
        unsure = len(results) > 1 or "ambiguous" in results or any(score.split for score in self.scores)
        return unsure, self.varies or "partial" in results, not self.scores[0].good


def write_labels(result: RunResult[Any], path: Path) -> int:
    """Write the file, the doubtful rows first. Returns the number of rows."""
    if (kind := path.suffix.lower()) not in (".csv", ".jsonl"):
        raise InputError(
            "labels are written as CSV or JSON Lines", file=path, remedy="End it in .csv or .jsonl."
        )
    _refuse_overwriting(path)
    rows = sorted(
        (row for case in result.cases for row in _rows(case)), key=lambda row: row.doubt, reverse=True
    )
    if not rows:
        raise InputError(
            f"no judge scored a criterion in this run of {result.command}, so there is nothing to label",
            remedy="Name another run.",
        )
    cells = (_cells(number, row, path) for number, row in enumerate(rows, 1))
    lines = _csv(cells) if kind == ".csv" else (json.dumps(each, ensure_ascii=False) + "\n" for each in cells)
    write_view("The file of labels", path, lines)
    return len(rows)


def _refuse_overwriting(path: Path) -> None:
    """Only an earlier export in which nobody has written a label may be replaced."""
    if not path.is_file():
        return
    try:
        rows = read_rows(read_text(path), str(path), ("label", HASH), ("label",))
        untouched = all(row.get(HASH) and row.get("label") == "" for _, row in rows)
    except InputError:
        untouched = False
    if not untouched:
        raise InputError(
            "it exists, and may hold labels", file=path, remedy="Name another file, or remove it."
        )


def _rows(case: Case) -> Iterable[_Row]:
    judged = [
        (output, score)
        for output in case.outputs
        for score in output.scores
        if score.decided_by == "judge" and output.text.strip()
    ]
    results = defaultdict(set)
    for _, score in judged:
        results[score.criterion].add(score.result)
    task, rows = _task(case) if judged else "", dict[tuple[str, str], _Row]()
    for output, score in judged:
        if (key := (output.text, score.criterion)) not in rows:
            transcript = output.transcript if output.transcript and sections(output.text) else None
            varies = len(results[score.criterion]) > 1
            rows[key] = _Row(f"case {case.id}", task, output.text, transcript, [], varies)
        rows[key].scores.append(score)
    return rows.values()


def _task(case: Case) -> str:
    """What the text was written in answer to, where the command records it."""
    if target := getattr(case, "target", None):
        return prompt("battery-question", target=target)
    return getattr(case, "prompt", None) or getattr(case, "task", None) or ""


def _cells(number: int, row: _Row, path: Path) -> dict[str, str]:
    """A transcript, and a text that no cell could hold, go in a folder beside the file."""

    def beside(text: str, suffix: str) -> str:
        name = f"{path.stem}{LABEL_FILES}/{digest(text)[:12]}{suffix}"
        if not (path.parent / name).exists():
            write_view("The file", path.parent / name, text)
        return f"./{name}"

    cells = dict.fromkeys(COLUMNS, "") | {"id": f"row-{number}", "group": row.group}
    cells |= {
        "task": row.task.strip(),
        "text": row.text.strip(),
        "criterion": row.scores[0].criterion.strip(),
    }
    cells[HASH] = row_hash(cells[name] for name in TEXT_COLUMNS)
    for name in ("task", "text"):
        if len(cells[name]) > CELL_CHARS or _NOT_IN_A_CELL.search(cells[name]):
            cells |= {name: "", f"{name}_file": beside(cells[name], ".txt")}
    if row.transcript:
        cells["transcript_file"] = beside(row.transcript.model_dump_json(indent=2), ".json")
    return cells


def _csv(rows: Iterable[dict[str, str]]) -> Iterator[str]:
    yield f"\ufeff{','.join(COLUMNS)}\n"  # without the mark, Excel does not read it as UTF-8
    for row in rows:
        line = io.StringIO()
        cells = (as_cell(cell) if name in TEXT_COLUMNS else cell for name, cell in row.items())
        csv.writer(line, quoting=csv.QUOTE_ALL, lineterminator="\n").writerow(cells)
        yield line.getvalue()

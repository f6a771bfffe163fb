"""Finding stored runs and reading them. They may have been downloaded, so nothing in one is trusted."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agenteval.core.errors import InputError, first_few
from agenteval.core.gate import exit_status
from agenteval.core.records import Record
from agenteval.core.result import Case, RunResult, Shard
from agenteval.engine.suite import ResultKind
from agenteval.files.paths import StrPath, expanded, shown
from agenteval.runs.folder import MANIFEST, MERGED, RESULT
from agenteval.runs.observer import current_observer
from agenteval.runs.record_file import RecordFile
from agenteval.runs.result_file import read_result
from agenteval.runs.store import Store
from agenteval.workflows.registry import kind_of

_EVIDENCE = re.compile(r"cases(/[\w-][\w.-]*)+", re.ASCII)


@dataclass(frozen=True)
class StoredRun:
    """A run's result, and where it was read from.

    `folder` is None for a result that was saved alone, without its evidence.
    """

    file: Path
    folder: Path | None
    kind: ResultKind[Any]
    result: RunResult[Any]


class _Header(Record):
    command: str
    inputs_hash: str = ""
    shard: Shard | None = None


def latest(store: Store, *, with_shards: bool) -> list[Path]:
    """The newest result and, if that is a shard, the newest of each other shard of its suite."""
    runs = _trusted_runs(store)
    if not runs:
        raise InputError("no run is stored here", file=store.path, remedy="Run a command, or name a run.")
    files = [run / RESULT for run in runs if (run / RESULT).is_file()] or [_result_in(runs[0])]
    # A resumed run keeps its id, so the last to finish need not be the last to start.
    files.sort(key=lambda file: file.stat().st_mtime_ns, reverse=True)
    if not (runs[0] / RESULT).is_file():
        current_observer().notice(
            f"Run {runs[0].name} is newer, but has not finished: --resume continues it."
        )
    newest = read_result(files[0], _Header)
    if newest.shard is None or not with_shards:
        return files[:1]
    count = newest.shard.count
    found: dict[int, Path] = {}
    for file in files:
        with suppress(InputError):  # an old run that cannot be read is passed over
            other = read_result(file, _Header)
            if other.shard and other.shard.count == count and other.inputs_hash == newest.inputs_hash:
                found.setdefault(other.shard.index, file)
        if len(found) == count:
            break
    return list(found.values())


def results_named(store: Store, run: StrPath) -> list[Path]:
    """The result files meant by an id, the start of one, a file, a run folder, or a folder that holds runs."""
    name = os.fspath(run)
    for path in (expanded(name), store.root / name) if name else ():
        if os.path.isdir(path):  # noqa: PTH112 - unlike Path.is_dir, it never raises
            return _results_below(path.resolve())
        if os.path.isfile(path):  # noqa: PTH113
            return [path.resolve()]
    runs = _trusted_runs(store)
    matches = [folder for folder in runs if name and folder.name.startswith(name)]
    if len(matches) > 1:
        raise InputError(
            f"'{name}' is the start of {len(matches)} run ids", remedy=f"Name one: {_listed(matches)}."
        )
    if not matches:
        remedy = f"The latest runs are {_listed(runs)}." if runs else f"No run is stored under {store.path}."
        raise InputError("no such run, file or folder", file=name or "''", remedy=remedy)
    return [_result_in(matches[0])]


def load(root: Path, file: Path) -> StoredRun:
    """A result with its command's own cases, whose paths say where the run is now and lead nowhere else."""
    command = read_result(file, _Header).command
    if (kind := kind_of(command)) is None:
        raise InputError(
            f"it is a run of '{command}', which this agenteval does not know",
            file=file,
            remedy="Upgrade agenteval.",
        )
    cases = RecordFile[Case](enabled=not current_observer().wants_whole_result)
    result = read_result(file, kind.result_type, lambda case: cases.add(_confined(case)))
    if result.cases:  # their numbers, so far
        result.set_cases(cases.read(result.cases))
    if result.plan:
        raise InputError("it is a dry run, so it holds no result", file=file, remedy="Run without --dry-run.")
    if fault := _damage(kind, result):
        raise InputError(f"it is damaged: {fault}", file=file, remedy="Restore it, or run the command again.")
    folder = file.parent if file.name == RESULT else None
    was, result.run_dir = result.run_dir, shown(root, folder) if folder else None
    moved = (
        f"{result.run_dir}{path.removeprefix(was)}" if folder and was and path.startswith(f"{was}/") else path
        for path in result.reports
    )
    result.reports = [path for path in moved if _is_file_in(root / path, root, folder or root)]
    result.skills = list(map(_confined, result.skills))
    return StoredRun(file, folder, kind, result)


def _trusted_runs(store: Store) -> list[Path]:
    """Newest first. A run that came with the repository must be named by its path."""
    return [run for run in store.runs() if run.is_dir() and store.trusts(run / RESULT)]


def _listed(runs: list[Path]) -> str:
    return first_few([run.name for run in runs], 5)


def _result_in(folder: Path) -> Path:
    if (folder / RESULT).is_symlink():
        raise InputError("it is a link", file=folder / RESULT, remedy="Name the file itself.")
    if not (folder / RESULT).is_file():
        raise InputError(
            "this run has not written its result",
            file=folder,
            remedy="If it is no longer running, the same command with --resume finishes it.",
        )
    return folder / RESULT


def _results_below(top: Path) -> list[Path]:
    folders = list(_run_folders(top))
    if not folders:
        raise InputError(
            f"no run is in this folder: nothing in it is named {RESULT}",
            file=top,
            remedy="Name a run folder, or the folder that the shards were downloaded to.",
        )
    # An earlier merge may lie beside its own shards.
    return [_result_in(folder) for folder in [f for f in folders if f"{MERGED}-" not in f.name] or folders]


def _run_folders(top: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(top):
        folders.sort()
        if RESULT in files or MANIFEST in files:
            folders.clear()
            yield Path(parent)


def _damage(kind: ResultKind[Any], result: RunResult[Any]) -> str | None:
    """What the types allow and no run would have written."""
    if absent := sorted({"cases", "exit_code", "summary", "usage"} - result.model_fields_set):
        return f"it has no {RunResult.model_fields[absent[0]].alias}"
    if result.usage.calls and not result.cases and not result.shard:  # a merge names the missing case
        return "it made calls, and holds no case"
    if result.exit_code == 0 and exit_status(result, advisory=kind.advisory):
        return "its exit status is 0, and its cases say otherwise"
    if result.exit_code not in (0, 1, 2, 3, 130):
        return f"{result.exit_code} is not an exit status"
    if result.shard and not 1 <= result.shard.index <= result.shard.count:
        return f"there can be no shard {result.shard.index}/{result.shard.count}"
    if any(len(row) != len(table.columns) for table in result.summary.tables for row in table.rows):
        return "a table has a row of the wrong length"
    estimates = [*result.summary.estimates, *(each for case in result.verdicts for each in case.estimates)]
    if not all(math.isfinite(x or 0) for each in estimates for x in (each.value, each.low, each.high)):
        return "an estimate is not a number"
    return None


def _confined(case: Case) -> Case:
    case.evidence = _evidence(case.evidence)
    for output in case.outputs:
        output.path = _evidence(output.path)
    return case


def _evidence(path: str | None) -> str | None:
    return path if path and _EVIDENCE.fullmatch(path) else None


def _is_file_in(path: Path, *folders: Path) -> bool:
    return os.path.isfile(path) and any(map(path.resolve().is_relative_to, folders))  # noqa: PTH113

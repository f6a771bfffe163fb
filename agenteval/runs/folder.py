"""A run's folder and manifest, and the search for a run to resume."""

import json
import re
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from agenteval.core.errors import InputError, first_few
from agenteval.core.records import FORMAT, LaterFormat, Record, digest, require_known_format
from agenteval.files.text import why
from agenteval.runs.journal import JOURNAL, in_use
from agenteval.runs.store import Store

MANIFEST = "run.json"
RESULT = "result.json"
REPORT = "report.md"
MERGED = "-merged"  # follows the command in the id of a run that was made from shards
ID_TIME = 18  # characters at the start of an id: the time, to the millisecond

RecordT = TypeVar("RecordT", bound=Record)


class Manifest(Record):
    """What a run was started on. `setup` and each entry of `cases` are hashes of inputs."""

    format: int = FORMAT
    command: str
    setup: str
    cases: dict[str, str]
    shard: tuple[int, int] | None = None
    complete: bool = False  # every case was judged
    program: str = ""  # a hash of agenteval's version and prompts
    continues: str | None = None  # the run whose journal this one started from
    commit: str | None = None
    branch: str | None = None

    @property
    def inputs_hash(self) -> str:
        """The same for every shard of one suite."""
        return digest(self.command, self.setup, list(self.cases.items()))

    @property
    def shrinks(self) -> bool:
        """Whether finished cases leave the selection, as the subjects that `draft` has written tests for do."""
        return self.command == "draft"

    @property
    def suffix(self) -> str:
        """The end of the run's id, by which runs on the same inputs are found without opening any."""
        return f"-{self.command.replace(' ', '-')}-{digest(self.inputs_hash, self.shard)[:8]}"


def read_record(
    path: Path, model: type[RecordT], *, remedy: str = "Restore it, or run the command that makes it again."
) -> RecordT:
    """One of our stored JSON files, refused by name if it is damaged or of a later format."""
    try:
        data = json.loads(path.read_bytes())
        require_known_format(data["format"], str(path))
        return model.model_validate(data)
    except OSError as error:
        raise InputError(f"cannot read it ({why(error)})", file=path, remedy="Check the path.") from None
    except (ValueError, KeyError, TypeError, ValidationError, RecursionError) as error:
        raise InputError(
            "it is damaged, or agenteval did not write it",
            file=path,
            line=getattr(error, "lineno", None),
            remedy=remedy,
        ) from None


def new_run(store: Store, manifest: Manifest) -> Path | None:
    """A folder that no other run has. None if the store is not writable and need not be."""
    if not store.create():
        return None
    moment, suffix = datetime.now(UTC), manifest.suffix
    while True:
        folder = store.path / "runs" / f"{moment:%Y%m%d-%H%M%S}{moment.microsecond // 1000:03}{suffix}"
        try:
            folder.mkdir(parents=True)
        except OSError as error:
            if not folder.exists():
                store.failed(error)
                return None
            moment += timedelta(milliseconds=1)
        else:
            store.write(folder / MANIFEST, manifest.model_dump_json())
            return folder


def read_manifest(folder: Path) -> Manifest | None:
    """None if it is missing or damaged, which must not stand in the way of other runs."""
    try:
        return read_record(folder / MANIFEST, Manifest)
    except LaterFormat:
        raise
    except InputError:
        return None


def unfinished_run(store: Store, manifest: Manifest) -> Path | None:
    """The latest run on these inputs, if it holds calls and stopped short."""
    with suppress(LaterFormat, OSError):
        for folder in _trusted_runs(store, manifest.suffix)[:1]:
            earlier = read_manifest(folder)
            if earlier and not earlier.complete and (folder / JOURNAL).stat().st_size and not in_use(folder):
                return folder
    return None


def run_to_resume(store: Store, manifest: Manifest) -> Path | None:
    """The latest run on exactly these inputs, preferring an unfinished one. None if it cannot be stored.

    An upgrade changes our prompts, and so the hash of the inputs. An unfinished run of the same cases from
    before it will do, because a stored reply is only ever used for the very request that it answered.
    """
    same = _trusted_runs(store, manifest.suffix)
    if same:
        return next(
            (each for each in same if (earlier := read_manifest(each)) and not earlier.complete), same[0]
        )
    refusal = None
    for folder in _trusted_runs(store, ""):
        if command_of(folder) != manifest.command.replace(" ", "-") or not (earlier := read_manifest(folder)):
            continue
        if earlier.suffix == manifest.suffix:  # resumed before, so only its name has the old hash
            return folder
        upgraded = earlier.program != manifest.program
        same_cases = list(earlier.cases) == list(manifest.cases) and earlier.shard == manifest.shard
        is_rest = manifest.shrinks and manifest.cases.keys() <= earlier.cases.keys()
        if not (is_rest or (upgraded and same_cases)):
            refusal = refusal or InputError(
                f"run {folder.name} cannot be resumed, because its inputs changed: {_difference(earlier, manifest)}",
                remedy="Restore them, or run without --resume.",
            )
        elif earlier.complete:
            raise InputError(
                f"run {folder.name} is finished, and an edit or an upgrade has changed its inputs since",
                remedy="Run without --resume. `agenteval report` shows the finished run.",
            )
        else:
            return _continuation(store, folder, manifest) if (folder / RESULT).exists() else folder
    raise refusal or InputError(
        f"there is no {manifest.command} run to resume here", remedy="Run without --resume."
    )


def _continuation(store: Store, earlier: Path, manifest: Manifest) -> Path | None:
    """A new run with a copy of the journal, so that a stored result is never replaced by one on other inputs."""
    manifest.continues = earlier.name
    if folder := new_run(store, manifest):
        try:
            with suppress(FileNotFoundError):
                shutil.copyfile(earlier / JOURNAL, folder / JOURNAL)
        except OSError as error:
            store.failed(error)
    return folder


def command_of(folder: Path) -> str:
    """The command as a run's id spells it, with hyphens for spaces."""
    return folder.name[:-9].lstrip("0123456789-")


def started_at(folder: Path) -> datetime | None:
    """When a run began, as its id says. None if the name is no run's id."""
    with suppress(ValueError):
        if re.fullmatch(r"\d{8}-\d{9}-[a-z-]+-[0-9a-f]{8}", folder.name):
            return datetime.strptime(folder.name[:ID_TIME], "%Y%m%d-%H%M%S%f").replace(tzinfo=UTC)
    return None


def _trusted_runs(store: Store, suffix: str) -> list[Path]:
    return [
        run
        for run in store.runs()
        if run.name.endswith(suffix) and run.is_dir() and store.trusts(run / JOURNAL)
    ]


def _difference(earlier: Manifest, now: Manifest) -> str:
    if earlier.setup != now.setup:
        return "the models or options differ"
    names = [
        name for name in {**earlier.cases, **now.cases} if earlier.cases.get(name) != now.cases.get(name)
    ]
    if not names:
        return "the shard or the order of the cases differs"
    return first_few(names, 5)

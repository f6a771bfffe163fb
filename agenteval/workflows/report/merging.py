"""Shards made into one stored run, evidence and all."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.errors import StorageError
from agenteval.core.result import RunResult
from agenteval.core.shards import join_shards
from agenteval.engine.suite import conclude
from agenteval.files.config import Config
from agenteval.files.paths import shown, walk
from agenteval.reports.views import store_report
from agenteval.runs.folder import MERGED, RESULT, Manifest, new_run
from agenteval.runs.result_file import result_json
from agenteval.runs.store import Store
from agenteval.workflows.report.loading import StoredRun


def merge(shards: Sequence[StoredRun], config: Config) -> StoredRun:
    """The verdict stands even if the merged run cannot be stored, since the shards still hold the evidence."""
    result = join_shards([(shown(config.root, shard.folder or shard.file), shard.result) for shard in shards])
    # A shard holds no threshold's breach, only those that the suite had before it ran.
    conclude(shards[0].kind, result, result.summary.breaches)
    store = Store(config.store, config.secrets)
    # Under a name of its own, because it has no journal for --resume to continue.
    manifest = Manifest(command=result.command + MERGED, setup=result.inputs_hash, cases={}, complete=True)
    with suppress(StorageError):
        if folder := new_run(store, manifest):
            for shard in shards:
                _copy_evidence(shard, folder, store)
            _follow_patches(result, shown(config.store, folder))
            store_report(result, store, folder, config)
            store.write(folder / RESULT, result_json(result))
            return StoredRun(folder / RESULT, folder, shards[0].kind, result)
    result.run_id, result.run_dir, result.reports = None, None, []
    result.warnings.append(f"The merged run was not stored. {store.fault}")
    return StoredRun(shards[0].file, None, shards[0].kind, result)


def _follow_patches(result: RunResult[Any], run_dir: str) -> None:
    """A patch is copied with its case's evidence, so its path and its command must name the merged run."""
    for skill in result.skills:
        if isinstance(skill, SkillVerdict) and (old := skill.revert_patch):
            skill.revert_patch = f"{run_dir}/cases/{old.partition('/cases/')[2]}"
            for step in skill.next_steps:
                step.command = step.command.replace(old, skill.revert_patch)


def _copy_evidence(shard: StoredRun, target: Path, store: Store) -> None:
    """Each case's own plain files. A link could lead to anything on this machine, so none is followed."""
    if shard.folder is None:
        return
    for source in (shard.folder / case.evidence for case in shard.result.cases if case.evidence):
        for file in walk(source):
            if file.is_file() and file.resolve() == file:
                copy = target / file.relative_to(shard.folder)
                try:
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, copy)
                except OSError as error:
                    store.failed(error)

"""Removing runs, stored trials and cached judgments, and cancelling a run's batches."""

import os
import shutil
from contextlib import closing, suppress
from pathlib import Path

from agenteval.core.errors import InputError, NotJudged
from agenteval.core.secrets import redact
from agenteval.core.usage import plural
from agenteval.files.config import Config
from agenteval.runs.journal import Journal, locked
from agenteval.runs.store import Store

_GOING = ".pruned"


def remove_run(folder: Path) -> bool:
    """False if it has just been resumed. It is renamed first, so that a kill leaves no half of a run."""
    with locked(folder) as ours:
        if ours:
            shutil.rmtree(folder.rename(folder.with_name(folder.name + _GOING)))
    return ours


def remove_leftovers(store: Store) -> None:
    for folder in store.runs():
        if folder.name.endswith(_GOING) and store.trusts(folder):
            shutil.rmtree(folder, ignore_errors=True)


def entries(store: Store, folder: str) -> dict[Path, os.stat_result]:
    """Our files in `cache` or `trials`."""
    found = {}
    for path in (store.path / folder).glob("*.json"):
        with suppress(OSError):
            if store.trusts(path):
                found[path] = path.lstat()
    return found


async def cancel_batches(store: Store, folder: Path, config: Config, said: list[str]) -> None:
    """Replies that were already written are paid for, and a later --resume still collects them."""
    with closing(Journal(store, folder)) as journal:
        if not journal.open():
            journal.peek()  # the process that has it will hear from the server
        if not journal.open_batches:
            raise InputError(f"run {folder.name} has no open batch", remedy="`agenteval runs` lists them.")
        from agenteval.providers.base import ProviderError
        from agenteval.providers.message_batches import MessageBatches, NoSuchBatch

        try:
            service = MessageBatches(config.settings.timeout)
            try:
                for batch in journal.open_batches:
                    try:
                        await service.cancel(batch.id or "unconfirmed")
                        said.append(f"Cancelled {batch.name}, with {plural(len(batch.keys), 'call')}.")
                    except NoSuchBatch:
                        said.append(
                            f"The server does not know {batch.name}. The Claude Console lists its batches."
                        )
                    journal.update_batch(batch, cancelled=True)
            finally:
                await service.close()
        except ProviderError as error:
            raise NotJudged(
                redact(f"The batch was not cancelled: {error}.", config.secrets), error.kind
            ) from None

"""Files held in memory, as a workspace or a skill's folder has them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from agenteval.core import caps, limits
from agenteval.core.errors import InputError
from agenteval.files.source import Source


@dataclass(frozen=True)
class File:
    data: bytes
    executable: bool = False

    @cached_property
    def _hash(self) -> str:
        return sha256(self.data).hexdigest()

    def identity(self) -> tuple[str, bool]:
        return self._hash, self.executable


Files = Mapping[str, File]


def read_files(source: Source, names: Iterable[str], under: str = "") -> dict[str, File]:
    """Those files of the source, by their paths from the folder `under`."""
    names, files, size = list(names), {}, 0
    for name in names:
        data = source.read_bytes(name)
        size += len(data)
        if len(data) > limits.FILE_BYTES:
            cause = f"it is over the limit of {limits.FILE_BYTES / 1e6:g} MB for a file in a workspace"
            raise InputError(cause, file=name, remedy="Leave it out, or have a set-up script make it.")
        if size > caps.WORKSPACE_BYTES or len(names) > caps.WORKSPACE_FILES:
            cause = f"it is over the limit for a workspace, {caps.WORKSPACE_SIZE}"
            raise InputError(cause, file=under or ".", remedy="Keep only what the case needs.")
        files[name.removeprefix(f"{under}/")] = File(data, source.is_executable(name))
    return files

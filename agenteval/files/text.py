"""Reading text however it was saved, and writing it so that no reader sees half a file."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files.paths import StrPath, named, shown

ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
    "cp1252",
    "cp1250",
    "cp1251",
    "gb18030",
    "cp932",
    "cp949",
)
_serial = count()


def read_text(path: Path, limit: int = limits.FILE_BYTES) -> str:
    """The file's text with Unix line ends, or an InputError that says what to do."""
    return decode(_read_bytes(path, limit), str(path), limit)


def _read_bytes(path: Path, limit: int) -> bytes:
    """One byte more than the limit, if the file has it."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe has no size; for a file, asking for the limit would allocate all of it.
            return file.read(min(size or limit, limit) + 1)
    except FileNotFoundError:
        raise InputError("no such file", file=path, remedy="Check the path.") from None
    except IsADirectoryError:
        raise InputError("this is a folder", file=path, remedy="Name a file.") from None
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot read it ({why(error)})", file=path, remedy="Check the path and its permissions."
        ) from None


def read_input(root: Path, given: StrPath, limit: int = limits.FILE_BYTES) -> tuple[str, str, Path | None]:
    """The text, shown name and path of a file that the user named, where `-` is standard input."""
    return read_exact_input(root, given, limit)[:3]


def read_exact_input(root: Path, given: StrPath, limit: int) -> tuple[str, str, Path | None, bytes]:
    """As `read_input`, with the bytes that the text was decoded from."""
    if str(given) == "-":
        data = sys.stdin.buffer.read(limit + 1)
        return decode(data, "standard input", limit), "standard input", None, data
    path = named(root, given)
    data = _read_bytes(path, limit)
    return decode(data, str(path), limit), shown(root, path), path, data


def decode(data: bytes, name: str, limit: int = limits.FILE_BYTES) -> str:
    if len(data) > limit:
        raise InputError(f"it is over the limit of {limit / 1e6:g} MB", file=name, remedy="Split it.")
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        cause = "it is not a text file in UTF-8 or another encoding that agenteval reads"
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(cause, file=name, line=line, remedy="Save it as UTF-8 text.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        cause = "it holds a NUL byte, so it is not a text file"
        raise InputError(cause, file=name, line=line, remedy="Remove that byte, or save it as UTF-8 text.")
    return text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes) -> str:
    import chardet

    # chardet names no encoding for a log that is full of colour codes.
    return chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)["encoding"] or "utf-8"


def write_text(path: Path, text: str | Iterable[str]) -> None:
    """Write atomically, making folders as needed. A link at `path` is replaced, not followed.

    A long text may come in pieces, and is then never held whole.
    """
    write_bytes(path, (piece.encode("utf-8", "replace") for piece in pieces_of(text)))


def write_bytes(path: Path, data: Iterable[bytes], *, keep_mode: bool = False) -> None:
    """As `write_text`. With `keep_mode`, a file that is replaced keeps its permissions."""
    draft = f"{path}.{os.getpid()}-{next(_serial)}.tmp"
    try:
        try:
            _create(draft, data)
        except FileNotFoundError:
            path.parent.mkdir(parents=True, exist_ok=True)
            _create(draft, data)
        if keep_mode and path.exists():
            Path(draft).chmod(path.stat().st_mode)
        os.replace(draft, path)  # noqa: PTH105
    except BaseException:
        with suppress(OSError):
            Path(draft).unlink()
        raise


def write_output(path: Path, text: str | Iterable[str]) -> None:
    """Write where the user asked. That may be a device or a pipe, which must not be replaced."""
    if path.exists() and not path.is_file():
        with path.open("w", encoding="utf-8", errors="replace") as device:
            device.writelines(pieces_of(text))
    else:
        write_text(path, text)


def pieces_of(text: str | Iterable[str]) -> Iterable[str]:
    return [text] if isinstance(text, str) else text


def why(error: Exception) -> str:
    """An operating system error without its number and path."""
    return (getattr(error, "strerror", None) or str(error)).lower()


def _create(path: str, data: Iterable[bytes]) -> None:
    with open(path, "xb", buffering=65_536) as file:  # noqa: PTH123 - a stated size saves two system calls
        file.writelines(data)

"""A patch that `git apply` takes, to revert some hunks."""

import hashlib
import io
import json
import posixpath
import re
import zlib
from base64 import b85encode
from collections.abc import Iterable, Iterator
from difflib import unified_diff
from string import ascii_lowercase, ascii_uppercase

from agenteval.core.ab_test.hunks import Content, Hunk, reverted

_LENGTHS = ascii_uppercase + ascii_lowercase  # a line of a binary patch starts with its number of bytes


def revert_patch(hunks: Iterable[Hunk], folder: str = "", hash_name: str = "sha1") -> str:
    """`folder` leads from the top of the repository to the root. `hash_name` is that of its object ids."""
    return "".join(
        line
        for file, content in reverted(hunks).items()
        for line in _file_patch(posixpath.join(folder, file.name), file.new, content, hash_name)
    )


def _file_patch(name: str, now: Content | None, then: Content | None, hash_name: str) -> Iterator[str]:
    source, target = (_quoted(f"{side}/{name}") for side in "ab")
    yield f"diff --git {source} {target}\n"
    if now is None or then is None:
        yield f"{'deleted' if now else 'new'} file mode {_mode(now or then)}\n"
    elif now.executable != then.executable:
        yield f"old mode {_mode(now)}\nnew mode {_mode(then)}\n"
    before, after = _text_lines(now), _text_lines(then)
    if before is not None and after is not None:
        for line in unified_diff(
            before, after, source if now else "/dev/null", target if then else "/dev/null"
        ):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        return
    data = then.data if then else b""
    yield f"index {_blob_id(now, hash_name)}..{_blob_id(then, hash_name)}\nGIT binary patch\nliteral {len(data)}\n"
    packed = zlib.compress(data)
    for start in range(0, len(packed), len(_LENGTHS)):
        piece = packed[start : start + len(_LENGTHS)]
        yield f"{_LENGTHS[len(piece) - 1]}{b85encode(piece, pad=True).decode()}\n"
    yield "\n"


def _text_lines(content: Content | None) -> list[str] | None:
    """None unless it is UTF-8 text, since the patch is stored as that."""
    data = content.data if content else b""
    try:
        return None if b"\0" in data else [line.decode() for line in io.BytesIO(data)]
    except UnicodeDecodeError:
        return None


def _quoted(path: str) -> str:
    return path if re.fullmatch(r"[\w./-]+", path) else json.dumps(path, ensure_ascii=False)


def _mode(content: Content | None) -> str:
    return "100755" if content and content.executable else "100644"


def _blob_id(content: Content | None, hash_name: str) -> str:
    data = content.data if content else b""
    found = hashlib.new(hash_name, b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()
    return found if content else "0" * len(found)

"""When two versions of a file count as the same: line ends and keys that no runner acts on are no difference."""

import json
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from agenteval.core.errors import InputError
from agenteval.files.contents import File
from agenteval.files.frontmatter import split_frontmatter
from agenteval.files.text import decode
from agenteval.library.listing import header_fault

# These describe a skill or a plugin to people and to marketplaces.
_INERT = ("version", "license", "metadata", "author", "homepage", "repository", "keywords", "tags", "color")
_ENTRY = re.compile(r"(?m)^([\w-]+)[ \t]*:.*\n(?:[ \t-].*\n|\n)*")


class _Normalised(File):
    """A file whose identity leaves out its line ends."""

    @cached_property
    def _hash(self) -> str:
        return sha256(self._essence()).hexdigest()

    def _essence(self) -> bytes:
        return self.data if b"\0" in self.data else self.data.replace(b"\r\n", b"\n")


@dataclass(frozen=True)
class _Markdown(_Normalised):
    ignored: tuple[str, ...] = ()

    def _essence(self) -> bytes:
        with suppress(InputError):
            read = split_frontmatter(decode(self.data, ""))
            header = _ENTRY.sub(
                lambda entry: "" if entry[1] in _INERT + self.ignored else entry[0], read.header
            )
            # A fault in any key costs the whole frontmatter.
            if header != read.header and not header_fault(read):
                return (f"---\n{header}---\n{read.body}" if header else read.body).encode()
        return super()._essence()


class _Body(_Normalised):
    def _essence(self) -> bytes:
        with suppress(InputError):
            return split_frontmatter(decode(self.data, "")).body.strip().encode()
        return super()._essence()


class _Manifest(_Normalised):
    def _essence(self) -> bytes:
        with suppress(InputError, ValueError, RecursionError):
            return json.dumps(_acted_on(json.loads(decode(self.data, ""))), sort_keys=True).encode()
        return super()._essence()


def for_programs(name: str, file: File, ignored: tuple[str, ...] = ()) -> File:
    """The same file, with an identity that only an edit which some runner acts on can change.

    `ignored` are further frontmatter keys to leave out.
    """
    if name.endswith(".md"):
        return _Markdown(file.data, file.executable, ignored)
    in_manifest_folder = posixpath.basename(posixpath.dirname(name)) == ".claude-plugin"
    kind = _Manifest if in_manifest_folder else _Normalised
    return kind(file.data, file.executable)


def for_loop(name: str, file: File) -> File:
    """Likewise for our own loop, which gets a SKILL.md's frontmatter as a model, tools and a description."""
    return _Body(file.data) if posixpath.basename(name) == "SKILL.md" else for_programs(name, file)


def _acted_on(manifest: object) -> object:
    if not isinstance(manifest, dict):
        return manifest
    kept = {key: value for key, value in manifest.items() if key not in (*_INERT, "description")}
    if isinstance(kept.get("plugins"), list):  # a marketplace
        kept["plugins"] = list(map(_acted_on, kept["plugins"]))
    return kept

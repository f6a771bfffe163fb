"""Which files and subjects differ from the merge base."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.core.gate import Notice, Row
from agenteval.files import git
from agenteval.files.config import Config
from agenteval.files.paths import StrPath, lineage
from agenteval.files.settings import SETTINGS_FILE, Settings, load_settings
from agenteval.files.source import Ref, Source, Tree
from agenteval.files.yamlfile import parse_yaml
from agenteval.library.index import Library, LibraryEntry


class Changes:
    """The difference between a commit and the working tree.

    `names` are from the root. They include deleted, uncommitted and untracked files, in submodules too.
    """

    def __init__(self, config: Config, base: str) -> None:
        self.root, self.base = config.root, base
        self.source, self._tree = Ref(self.root, base), Tree(self.root)
        self.library, self.earlier = Library.of(config, self._tree), Library.of(config, self.source)
        names, submodules = git.changed_since(self.root, base)
        self.names = frozenset([*names, *(name for each in submodules for name in self._changed_in(each))])
        # A submodule that is still there but has no files on disk may have changed in any way.
        self.unseen = [
            each for each in submodules if self._tree.is_folder(each) and not self._tree.children(each)
        ]
        self._baseline = Path(config.settings.meta_eval.baseline).as_posix()
        # Those with another value, such as "tiers" or "meta_eval.rules".
        self.edited_settings = frozenset(self._edited_settings() if self.touch([SETTINGS_FILE]) else ())

    @classmethod
    def since(cls, config: Config, ref: str) -> "Changes":
        return cls(config, git.merge_base(config.root, ref))

    def touch(self, paths: Iterable[StrPath]) -> bool:
        """Whether any of these files changed, or a link on the way to one, or anything in one that is a folder."""
        names = (os.path.relpath(self.root / path, self.root).replace(os.sep, "/") for path in paths)
        return bool(self.names) and any(
            not self._touched.isdisjoint(source.route(name))
            for name in names
            for source in (self._tree, self.source)
        )

    def alters(self, name: str | LibraryEntry, tools: bool = False) -> bool:
        """Whether a skill, agent or command is new, gone or different. One that only moved is not."""
        if isinstance(name, LibraryEntry):
            now = [name]
            former = self.earlier.entry_at(name.file)
            then = [former] if former else self.earlier.matches(self.library.name_of(name) or name.name)
        else:
            now, then = self.library.matches(name), self.earlier.matches(name)
        sides = ((self.library, now), (self.earlier, then))
        files = [[file for each in found for file in side.files_of(each, tools)] for side, found in sides]
        # What git ignores is in no commit, and so in no change.
        if not self.touch(files[0] + files[1]) and (files[0] == files[1] or not then):
            return False
        return len({tuple(side.fingerprint(each, tools) for each in found) for side, found in sides}) > 1

    @cached_property
    def moved(self) -> dict[str, str]:
        """The earlier name of each file that has a new name and the same content."""
        blobs = self.source.objects.listing.blobs
        gone = [name for name in sorted(self.names) if name in blobs and not self._tree.is_file(name)]
        if not gone:
            return {}
        new = [name for name in sorted(self.names) if name not in blobs and self._tree.is_file(name)]
        by_content = {blobs[name].id: name for name in gone}
        by_both = {(blobs[name].id, Path(name).name): name for name in gone}
        return {
            name: by_both.get((id_, Path(name).name), by_content[id_])
            for name, id_ in git.blob_ids(self.root, new).items()
            if id_ in by_content
        }

    def before(self, name: str) -> str:
        """A file's text at the merge base. Empty if it is new, or was not text."""
        with suppress(InputError):
            return self.source.read_text(name)
        return ""

    @property
    def unseen_submodules(self) -> list[Notice]:
        """The submodules that the change moves, and whose files are not here."""
        message = (
            "This change moves the submodule {}, whose files are not here, so nothing in it is judged. "
            "Run `git submodule update --init --recursive`."
        )
        return [Notice(name=name, row=Row.UNTESTED, message=message.format(name)) for name in self.unseen]

    @property
    def warnings(self) -> list[str]:
        edited = f"This change edits {self._baseline}, which sets the gate for later changes, and not for this one."
        return [edited] * self.touch([self._baseline]) + [each.message for each in self.unseen_submodules]

    @cached_property
    def _touched(self) -> set[str]:
        return {each or "." for name in self.names for each in lineage(name)}

    def _changed_in(self, submodule: str) -> Iterator[str]:
        """git names only the submodule, so its files are compared here."""
        for name in {*self._tree.files(submodule), *self.source.files(submodule)}:
            if _state(self._tree, name) != _state(self.source, name):
                yield name

    def _edited_settings(self) -> Iterator[str]:
        try:
            before = parse_yaml(self.before(SETTINGS_FILE), SETTINGS_FILE).validate(Settings)
        except InputError:  # it was broken
            before = Settings()
        earlier = before.model_dump()
        for name, value in load_settings(self.root).model_dump().items():
            if value != earlier[name]:
                yield name
                if isinstance(value, dict):
                    yield from (f"{name}.{key}" for key in value if value[key] != earlier[name].get(key))


def _state(source: Source, name: str) -> tuple[bytes, bool] | None:
    with suppress(InputError):
        return source.read_bytes(name).replace(b"\r\n", b"\n"), source.is_executable(name)
    return None

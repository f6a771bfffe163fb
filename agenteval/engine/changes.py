"""`--changed REF`: which files differ from the merge base, and whether the gate itself is among them."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.files import git
from agenteval.files.config import Config
from agenteval.files.settings import SETTINGS_FILE, Settings, load_settings
from agenteval.files.source import Ref
from agenteval.files.yamlfile import parse_yaml


@dataclass(frozen=True)
class Changes:
    """`names` are relative to the root. They include deleted, uncommitted and untracked files."""

    root: Path
    source: Ref  # the merge base
    names: frozenset[str]
    gate_files: tuple[str, ...]  # the settings and baseline, where they changed
    edited_settings: frozenset[str]  # those with another value, such as "tiers" or "meta_eval.rules"

    @classmethod
    def since(cls, config: Config, ref: str) -> "Changes":
        root, base = config.root, git.merge_base(config.root, ref)
        source = Ref(root, base)
        names = frozenset(git.changed_since(root, base))
        own = (SETTINGS_FILE, Path(config.settings.meta_eval.baseline).as_posix())
        edited = _edited_settings(source) if SETTINGS_FILE in names else ()
        return cls(root, source, names, tuple(name for name in own if name in names), frozenset(edited))

    def touch(self, paths: Iterable[Path]) -> bool:
        """Whether any of these files changed, or a file that one of them links to."""
        return any(
            os.path.relpath(form, self.root).replace(os.sep, "/") in self.names
            for path in paths
            for form in (path, Path(os.path.realpath(path)))
        )

    def before(self, name: str) -> str:
        """A file's text at the merge base. Empty if it is new, or was not text."""
        return _text_at(self.source, name)

    @property
    def warnings(self) -> list[str]:
        return [
            f"This change edits {name}, which sets the gate itself. Review that edit."
            for name in self.gate_files
        ]


def _text_at(source: Ref, name: str) -> str:
    try:
        return source.read_text(name)
    except InputError:
        return ""


def _edited_settings(source: Ref) -> Iterator[str]:
    try:
        before = parse_yaml(_text_at(source, SETTINGS_FILE), SETTINGS_FILE).validate(Settings)
    except InputError:  # it was broken
        before = Settings()
    earlier = before.model_dump()
    for name, value in load_settings(source.root).model_dump().items():
        if value != earlier[name]:
            yield name
            if isinstance(value, dict):
                yield from (f"{name}.{key}" for key in value if value[key] != earlier[name].get(key))

"""The plugins of a repository, as `plugin.json` and `marketplace.json` describe them."""

import json
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files.source import Source

MANIFEST, MARKETPLACE = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"
COLLECTIONS = ("plugins", "external_plugins")  # each folder in these is a plugin, with or without a manifest
_PARTS = ("skills", "agents", "commands")


@dataclass(frozen=True)
class Plugin:
    name: str
    folder: str
    manifest: Mapping[str, Any]  # with the paths that its marketplace entry adds
    file: str = ""  # where it is described
    shares_folder: bool = False  # with its marketplace, so that it has only the skills that it lists

    def listed(self, part: str) -> list[str]:
        """The files and folders that the manifest names for "skills", "agents" or "commands"."""
        return [_joined(self.folder, path) for path in _paths(self.manifest.get(part))]

    def places(self, part: str) -> list[str]:
        """Listed skills are added to the usual folder. Listed agents and commands replace theirs."""
        listed, usual = self.listed(part), posixpath.join(self.folder, part)
        return listed if listed and (part != "skills" or self.shares_folder) else [usual, *listed]

    @property
    def own_evals(self) -> list[str]:
        """The folders that the manifest names for its cases, in place of evals/."""
        experimental = self.manifest.get("experimental")
        named = _paths(experimental.get("evals")) if isinstance(experimental, dict) else []
        return [_joined(self.folder, path) for path in named]


def find_plugins(source: Source, names: Sequence[str], problems: list[InputError]) -> list[Plugin]:
    """`names` are the repository's files. What cannot be read is added to `problems`."""
    sold = [
        offer
        for folder in _holding(names, MARKETPLACE)
        for offer in _offers(source, folder, _read(source, posixpath.join(folder, MARKETPLACE), problems))
    ]
    collected = [each for top in COLLECTIONS for each in source.children(top) if source.is_folder(each)]
    others = {*_holding(names, MANIFEST), *collected} - {offer.folder for offer in sold}
    plugins = []
    for offer in [*sold, *(Plugin("", folder, {}) for folder in sorted(others))]:
        file = posixpath.join(offer.folder, MANIFEST)
        own = _read(source, file, problems) if source.is_file(file) else {}
        paths = {part: _paths(own.get(part)) + _paths(offer.manifest.get(part)) for part in _PARTS}
        name = own.get("name") or offer.name or posixpath.basename(offer.folder) or source.root.name
        manifest = {**offer.manifest, **own, **{part: each for part, each in paths.items() if each}}
        plugin = Plugin(str(name), offer.folder, manifest, file if own else offer.file, offer.shares_folder)
        plugins.append(plugin)
        problems += [
            InputError(f"it lists {path}, which is missing", file=plugin.file, remedy="Correct the path.")
            for part in _PARTS
            for path in plugin.listed(part)
            if not source.is_file(path) and not source.is_folder(path)
        ]
    return plugins


def _offers(source: Source, folder: str, marketplace: Mapping[str, Any]) -> Iterator[Plugin]:
    """Those whose files are in this repository. Any other has an object for its `source`."""
    metadata, entries = marketplace.get("metadata"), marketplace.get("plugins")
    base = str(metadata.get("pluginRoot") or "") if isinstance(metadata, dict) else ""
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and isinstance(path := entry.get("source"), str):
            places = [_joined(folder, base, path), _joined(folder, path)]
            places = places[::-1] if path.startswith(".") else places  # pluginRoot is for bare names
            if (found := next(filter(source.is_folder, places), None)) is not None:
                shared = found == folder and "skills" in entry
                yield Plugin(str(entry.get("name") or ""), found, entry, _joined(folder, MARKETPLACE), shared)


def _read(source: Source, file: str, problems: list[InputError]) -> Mapping[str, Any]:
    remedy = "Correct it: until then, the paths that it lists are not searched."
    try:
        data = json.loads(source.read_text(file, limits.YAML_BYTES))
    except InputError as error:
        problems.append(error)
    except json.JSONDecodeError as error:
        cause = f"this is not valid JSON ({error.msg})"
        problems.append(InputError(cause, file=file, line=error.lineno, remedy=remedy))
    except (ValueError, RecursionError):
        problems.append(InputError("it nests too deeply, or holds a huge number", file=file, remedy=remedy))
    else:
        if isinstance(data, dict):
            return data
        problems.append(InputError("it must hold a JSON object", file=file, remedy=remedy))
    return {}


def _holding(names: Sequence[str], file: str) -> list[str]:
    return [name.removesuffix(file).rstrip("/") for name in names if f"/{name}".endswith(f"/{file}")]


def _paths(value: Any) -> list[str]:
    """One path, several, or commands by name, each with its `source`."""
    if isinstance(value, dict):
        value = [each.get("source") for each in value.values() if isinstance(each, dict)]
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def _joined(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts).replace("\\", "/"))
    return "" if path == "." else path

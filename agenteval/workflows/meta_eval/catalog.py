"""The scenarios that exist: the bundled ones, and the repository's own over them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from agenteval.core.errors import InputError, did_you_mean, first_few, nearest
from agenteval.core.meta_eval.scenario import Scenario
from agenteval.engine.changes import Changes
from agenteval.files.config import Config
from agenteval.files.paths import bundled, inside, shown, walk
from agenteval.files.settings import SETTINGS_FILE, MetaEvalSettings
from agenteval.files.source import Tree
from agenteval.files.text import read_text
from agenteval.workflows.meta_eval.scenario_file import ScenarioFile, read_scenario
from agenteval.workflows.meta_eval.team import Team

# A file that matches two of these is taken for a scenario, even if it is too broken to parse.
_SIGNS = [
    *(rf"(?im)(?:^|[{{,])\W{{0,12}}{key}\W{{0,4}}:" for key in ("reviewers?", "key.?points", "flaw", "work")),
    r"\b(?:UN)?SATISFIED\b",
    r"scenario\.schema\.json",
]


@dataclass
class Catalog:
    """Every scenario that was found, and the problems in reading them. `entries` are keyed by id in lower case."""

    settings: MetaEvalSettings
    entries: dict[str, ScenarioFile] = field(default_factory=dict)
    problems: list[InputError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def ids(self) -> list[str]:
        return [entry.scenario.id for entry in self.entries.values()]

    @property
    def paths(self) -> list[Path]:
        return [entry.path for entry in self.entries.values()]

    @property
    def tags(self) -> set[str]:
        return {tag for entry in self.entries.values() for tag in _lower(entry.scenario.tags)}

    def chosen(self, tags: Sequence[str] = ()) -> list[ScenarioFile]:
        """Those with any of these tags, or else all but the bundled tiers that are off. Never a draft."""
        entries = [each for each in self.entries.values() if not each.scenario.draft]
        on = _lower(self.settings.bundled_tags)
        if tags:
            return [each for each in entries if _lower(tags) & _lower(each.scenario.tags)]
        return [
            each
            for each in entries
            if not (each.bundled and each.scenario.tags) or on & _lower(each.scenario.tags)
        ]

    def select(self, names: Sequence[str], tags: Sequence[str], team: Team) -> list[ScenarioFile]:
        """In the catalog's order. `S4` means whichever of `S4a` and `S4b` is active."""
        for tag in sorted(_lower(tags) - self.tags):
            hint = did_you_mean(tag, sorted(self.tags)) if self.tags else "Give a scenario `tags:` first."
            raise InputError(f"no scenario has the tag '{tag}'", remedy=hint)
        chosen = self.chosen(tags)
        active = [entry.scenario.id.lower() for entry in chosen if is_active(entry.scenario, team)]
        wanted: set[str] = set()
        for name in names:
            key = name.lower()
            modes = [each for each in active if each[:-1] == key and self.entries[each].scenario.active_when]
            if key != "all" and key not in self.entries and not modes:
                known = ["all", *self.ids]
                listing = f" There are {', '.join(self.ids)}." if nearest(name, known) else ""
                raise InputError(f"there is no scenario '{name}'", remedy=did_you_mean(name, known) + listing)
            wanted.update(active if key == "all" else [key] if key in self.entries else modes)
        return [
            entry
            for entry in (chosen if tags else self.entries.values())
            if entry.scenario.id.lower() in wanted
        ]

    def unknown_settings(self, team: Team) -> list[InputError]:
        roles = [role for entry in self.entries.values() for role in entry.scenario.reviewers]
        known = [*self.ids, *roles]
        known += [name for name in self.settings.skip if team.roles.candidates(name)]
        lists = [
            ("skip", known, "neither a scenario nor a role"),
            ("bundled_tags", self.tags, "no scenario's tag"),
        ]
        return [
            InputError(
                f"meta_eval.{key} lists '{name}', which is {what}",
                file=SETTINGS_FILE,
                remedy=did_you_mean(name, names),
            )
            for key, names, what in lists
            for name in getattr(self.settings, key)
            if name.lower() not in _lower(names)
        ]


def is_active(scenario: Scenario, team: Team) -> bool:
    return (
        scenario.active_when is None
        or team.defines(scenario.active_when.term) == scenario.active_when.defined
    )


def roles_to_run(scenario: Scenario, settings: MetaEvalSettings) -> list[str]:
    """The scenario's reviewers that `skip` leaves. With none, it is skipped."""
    skipped = {name.lower() for name in settings.skip}
    return [role for role in scenario.reviewers if skipped.isdisjoint([role.lower(), scenario.id.lower()])]


def load_catalog(config: Config) -> Catalog:
    """Every problem is gathered, so that `doctor` can list them all."""
    catalog = Catalog(config.settings.meta_eval)
    if config.settings.meta_eval.bundled_scenarios:
        catalog.entries.update(_bundled().entries)
        catalog.problems += _bundled().problems
    try:
        _add_own(config, catalog)
    except InputError as error:
        catalog.problems.append(error)
    return catalog


def catalog_before(config: Config, today: Catalog, changes: Changes, settings: MetaEvalSettings) -> Catalog:
    """The scenarios at the merge base, which had these `settings`. Those that the change leaves alone are today's."""
    catalog, folder = Catalog(settings), Path(today.settings.scenarios)
    if settings.bundled_scenarios:
        catalog.entries.update(_bundled().entries)
    names = {name for name in changes.names if Path(name).is_relative_to(folder) and _is_yaml(Path(name))}
    for key, entry in today.entries.items():
        if entry.bundled:
            continue
        if changes.touch(filter(None, [entry.path, *entry.named, entry.folder])):
            names.add(shown(config.root, entry.path))
        else:
            catalog.entries[key] = entry
    for name in sorted(names):
        with suppress(InputError):  # it is new, was broken, or was something else
            entry = read_scenario(changes.source, config.root / name)
            catalog.entries[entry.scenario.id.lower()] = entry
    return catalog


@cache
def _bundled() -> Catalog:
    """Flawed work first, then the controls, then each tier's folder. Deeper files belong to workspaces."""
    catalog, folder = Catalog(MetaEvalSettings()), bundled("scenarios").resolve()
    paths = sorted(folder.glob("*.yaml"), key=lambda path: (path.name[0] != "S", path))
    _add(catalog, folder, [*paths, *sorted(folder.glob("*/*.yaml"))], bundled=True)
    return catalog


def _add_own(config: Config, catalog: Catalog) -> None:
    """The default folder may hold anything. One that the settings chose must exist, and hold only scenarios."""
    setting = config.settings.meta_eval.scenarios
    chosen = Path(setting) != Path(MetaEvalSettings().scenarios)
    folder = inside(config.root, setting) if chosen else config.root / setting
    if chosen and not folder.is_dir():
        raise InputError(
            "no such folder", file=folder, remedy=f"Correct meta_eval.scenarios in {SETTINGS_FILE}."
        )
    if config.settings.meta_eval.bundled_scenarios and folder.resolve() == bundled("scenarios").resolve():
        return
    if not folder.resolve().is_relative_to(config.root):
        catalog.warnings.append(f"{setting} leads outside the repository, so no scenario is read from it.")
        return
    files = list(filter(_is_yaml, walk(folder)))
    texts = {}
    for path in filter(Path.is_file, files):
        with suppress(InputError):
            texts[path] = read_text(inside(config.root, path))
    ours = sorted(
        path for path, text in texts.items() if sum(bool(re.search(sign, text)) for sign in _SIGNS) >= 2
    )
    added = _add(catalog, config.root, ours)
    # YAML that a scenario shows to its reviewer is no stray file.
    work = {
        path
        for entry in added
        for path in (*entry.named, entry.folder)
        if path and not entry.path.is_relative_to(path)
    }
    work.add(folder / "calibration")  # where the texts for `calibrate` are kept
    rest = [path for path in files if path not in ours and work.isdisjoint([path, *path.parents])]
    if chosen:
        _add(catalog, config.root, [inside(config.root, path) for path in rest])
    # A file that is empty or unreadable, or that stands beside real scenarios, may be one that got damaged.
    elif others := sorted(shown(config.root, path) for path in rest if ours or not texts.get(path)):
        catalog.warnings.append(f"Passed over, as not meta-eval scenarios: {first_few(others, 3)}.")


def _lower(names: Iterable[str]) -> set[str]:
    return {name.lower() for name in names}


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml") and path.name[0] != "."


def _add(catalog: Catalog, root: Path, paths: Sequence[Path], *, bundled: bool = False) -> list[ScenarioFile]:
    added, source = dict[str, ScenarioFile](), Tree(root)
    for path in paths:
        try:
            entry = read_scenario(source, path, bundled=bundled)
            if (first := added.setdefault(entry.scenario.id.lower(), entry)) is not entry:
                raise InputError(
                    f"{first.path.name} has the id '{entry.scenario.id}' too",
                    file=path,
                    line=entry.document.line("id"),
                    remedy="Give each scenario its own.",
                )
        except InputError as error:
            catalog.problems.append(error)
    catalog.entries.update(added)
    return list(added.values())

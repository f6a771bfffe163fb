"""The scenarios that exist: the bundled ones, and the repository's own over them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from agenteval.core.code_criteria import validate_criterion
from agenteval.core.errors import InputError, did_you_mean, first_few, nearest
from agenteval.core.meta_eval.scenario import Scenario
from agenteval.engine.changes import Changes
from agenteval.files.config import Config
from agenteval.files.paths import bundled, inside, shown, walk
from agenteval.files.settings import SETTINGS_FILE, MetaEvalSettings
from agenteval.files.text import read_text
from agenteval.files.yamlfile import parse_yaml, read_yaml
from agenteval.workflows.meta_eval.team import Team

# A file that matches two of these is taken for a scenario, even if it is too broken to parse.
_SIGNS = [
    *(rf"(?im)(?:^|[{{,])\W{{0,12}}{key}\W{{0,4}}:" for key in ("reviewers?", "key.?points", "flaw", "work")),
    r"\b(?:UN)?SATISFIED\b",
    r"scenario\.schema\.json",
]


@dataclass(frozen=True)
class ScenarioFile:
    scenario: Scenario
    path: Path
    line: int  # of the expected verdict


@dataclass
class Catalog:
    """`entries` are keyed by id in lower case."""

    entries: dict[str, ScenarioFile] = field(default_factory=dict)
    problems: list[InputError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def ids(self) -> list[str]:
        return [entry.scenario.id for entry in self.entries.values()]

    def select(self, names: Sequence[str], team: Team) -> list[ScenarioFile]:
        """In the catalog's order. `S4` means whichever of `S4a` and `S4b` is active."""
        active = [key for key, entry in self.entries.items() if is_active(entry.scenario, team)]
        wanted: set[str] = set()
        for name in names:
            key = name.lower()
            modes = [each for each in active if each[:-1] == key and self.entries[each].scenario.active_when]
            if key != "all" and key not in self.entries and not modes:
                known = ["all", *self.ids]
                listing = f" There are {', '.join(self.ids)}." if nearest(name, known) else ""
                raise InputError(f"there is no scenario '{name}'", remedy=did_you_mean(name, known) + listing)
            wanted.update(active if key == "all" else [key] if key in self.entries else modes)
        return [entry for key, entry in self.entries.items() if key in wanted]

    def unknown_skips(self, settings: MetaEvalSettings) -> list[InputError]:
        roles = [role for entry in self.entries.values() for role in entry.scenario.reviewers]
        known = {name.lower(): name for name in [*self.ids, *roles]}
        return [
            InputError(
                f"meta_eval.skip lists '{name}', which is neither a scenario nor a scenario's role",
                file=SETTINGS_FILE,
                remedy=did_you_mean(name, known.values()),
            )
            for name in settings.skip
            if name.lower() not in known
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
    catalog = Catalog()
    if config.settings.meta_eval.bundled_scenarios:
        catalog.entries.update(_bundled().entries)
        catalog.problems += _bundled().problems
    try:
        _add(catalog, _own_files(config, catalog))
    except InputError as error:
        catalog.problems.append(error)
    return catalog


def before_change(config: Config, changes: Changes) -> dict[str, Scenario]:
    """What the scenario files that a change edits or deletes held before it, by id in lower case."""
    folder, found = Path(config.settings.meta_eval.scenarios), {}
    for name in sorted(changes.names):
        if Path(name).is_relative_to(folder) and _is_yaml(Path(name)):
            with suppress(InputError):  # it is new, was broken, or was something else
                scenario = parse_yaml(changes.before(name), name).validate(Scenario)
                found[scenario.id.lower()] = scenario
    return found


@cache
def _bundled() -> Catalog:
    """Flawed work first, then the controls."""
    catalog = Catalog()
    _add(catalog, sorted(bundled("scenarios").glob("*.yaml"), key=lambda path: (path.name[0] != "S", path)))
    return catalog


def _own_files(config: Config, catalog: Catalog) -> list[Path]:
    """The default folder may hold anything. One that the settings chose must exist, and hold only scenarios."""
    setting = config.settings.meta_eval.scenarios
    chosen = Path(setting) != Path(MetaEvalSettings().scenarios)
    folder = inside(config.root, setting) if chosen else config.root / setting
    if chosen and not folder.is_dir():
        raise InputError(
            "no such folder", file=folder, remedy=f"Correct meta_eval.scenarios in {SETTINGS_FILE}."
        )
    if config.settings.meta_eval.bundled_scenarios and folder.resolve() == bundled("scenarios").resolve():
        return []
    if not folder.resolve().is_relative_to(config.root):
        catalog.warnings.append(f"{setting} leads outside the repository, so no scenario is read from it.")
        return []
    files = list(filter(_is_yaml, walk(folder)))
    if chosen:
        return [inside(config.root, path) for path in files]
    texts = {}
    for path in filter(Path.is_file, files):
        with suppress(InputError):
            texts[path] = read_text(inside(config.root, path))
    ours = sorted(
        path for path, text in texts.items() if sum(bool(re.search(sign, text)) for sign in _SIGNS) >= 2
    )
    # A file that is empty or unreadable, or that stands beside real scenarios, may be one that got damaged.
    others = sorted(
        shown(config.root, path) for path in files if path not in ours and (ours or not texts.get(path))
    )
    if others:
        catalog.warnings.append(f"Passed over, as not meta-eval scenarios: {first_few(others, 3)}.")
    return ours


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml") and path.name[0] != "."


def _add(catalog: Catalog, paths: Sequence[Path]) -> None:
    seen: dict[str, Path] = {}
    for path in paths:
        try:
            document = read_yaml(path)
            scenario = document.validate(Scenario)
            for index, point in enumerate(scenario.key_points):
                validate_criterion(point, str(path), document.line("key_points", index))
            if (first := seen.setdefault(scenario.id.lower(), path)) != path:
                raise InputError(
                    f"{first.name} has the id '{scenario.id}' too",
                    file=path,
                    line=document.line("id"),
                    remedy="Give each scenario its own.",
                )
            catalog.entries[scenario.id.lower()] = ScenarioFile(scenario, path, document.line("expected"))
        except InputError as error:
            catalog.problems.append(error)

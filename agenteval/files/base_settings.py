"""The settings of a gate: the merge base's, which a change can tighten and cannot loosen."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files import git
from agenteval.files.paths import fits_glob
from agenteval.files.settings import SETTINGS_FILE, Settings, load_settings
from agenteval.files.source import Ref
from agenteval.files.yamlfile import parse_yaml


def _todays(_: Any, today: Any) -> Any:
    return today


def _union(base: list[str], today: list[str]) -> list[str]:
    return today if set(base) <= set(today) else list(dict.fromkeys([*base, *today]))


def _lower(base: float | None, today: float | None) -> float | None:
    return min((value for value in (base, today) if value is not None), default=None)


# How the merge base's value and today's make the gate's. Any other setting is the merge base's.
_TIGHTER: dict[str, Callable[[Any, Any], Any]] = {
    "strict": max,
    "require_cases": max,
    "max_cost": _lower,
    "acceptance.spec_names": _union,
    "ab_test.definitions": _union,
    "ab_test.margin": min,
    "ab_test.hook_compares_versions": max,
    "meta_eval.bundled_scenarios": max,
    "meta_eval.bundled_tags": _union,
    "meta_eval.skip": lambda base, today: [name for name in today if name in base],
    "outcome.gate": max,
    # These cannot move a verdict.
    "format": _todays,
    "report_templates": _todays,
    "acceptance.tests": _todays,
}


def settings_pair(root: Path, home: Path, commit: str) -> tuple[Settings, Settings]:
    """The settings at `commit`, and today's. An untracked file in `home`, the user's own root, is both."""
    has_file = git.ask(root, "ls-tree", "--name-only", commit, "--", SETTINGS_FILE)
    if not has_file:
        if git.tracked(root, SETTINGS_FILE):
            return Settings(), load_settings(root)
        own = load_settings(root if home != root and git.tracked(home, SETTINGS_FILE) else home)
        return own, own
    today = load_settings(root)
    unedited = git.ask(root, "diff", "--name-only", commit, "--", SETTINGS_FILE) == ""
    if unedited and (root / SETTINGS_FILE).is_file() and not (root / SETTINGS_FILE).is_symlink():
        return today, today
    with suppress(InputError):  # a broken file sets nothing
        text = Ref(root, commit).read_text(SETTINGS_FILE, limits.YAML_BYTES)
        return parse_yaml(text, SETTINGS_FILE).validate(Settings), today
    return Settings(), today


def tightened(base: Settings, today: Settings, keep: Collection[str] = ()) -> Settings:
    """`base`, with whatever `today` makes stricter, except the settings named in `keep`."""

    def merge(ours: Any, theirs: Any, prefix: str) -> Any:
        values = {}
        for key, value in ours:
            name = prefix + key
            if _is_section(ours, key):
                values[key] = merge(value, getattr(theirs, key), f"{name}.")
            elif name in _TIGHTER and name not in keep:
                values[key] = _TIGHTER[name](value, getattr(theirs, key))
        return ours.model_copy(update=values)

    settings: Settings = merge(base, today, "")
    return settings


def hides_an_edit(root: Path, commit: str, base: Settings, today: Settings) -> bool:
    """Whether new `ab_test.definitions` would turn an edited file into a test, which no subject sees."""
    old = base.ab_test.definitions
    added = [pattern for pattern in today.ab_test.definitions if pattern not in old]
    return bool(added) and any(
        difference.old_mode != git.ABSENT
        and any(fits_glob(name, pattern) for pattern in added)
        and not any(fits_glob(name, pattern) for pattern in old)
        for name, difference in git.differences(root, commit).items()
    )


def differing(one: Any, other: Any, prefix: str = "") -> Iterator[str]:
    """The names of the settings that have another value, such as `ab_test.margin`."""
    for key, value in one:
        if _is_section(one, key):
            yield from differing(value, getattr(other, key), f"{prefix}{key}.")
        elif value != getattr(other, key):
            yield prefix + key


def _is_section(settings: Any, key: str) -> bool:
    return hasattr(type(getattr(settings, key)), "model_fields")

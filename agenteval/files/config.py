"""One run's options: arguments over `AGENTEVAL_*` variables over `agenteval.yaml`."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypedDict

from pydantic import ValidationError

from agenteval.core.errors import InputError, did_you_mean
from agenteval.core.gate import SETTINGS, Notice, Row
from agenteval.core.models import TIERS, ModelRef, resolve_model
from agenteval.core.records import as_list
from agenteval.core.secrets import secrets_in
from agenteval.files.paths import StrPath, find_root
from agenteval.files.settings import SETTINGS_FILE, Settings, load_settings
from agenteval.files.yamlfile import explain

_OVERRIDES = (
    "judge",
    "provider",
    "runner",
    "jobs",
    "trials",
    "votes",
    "timeout",
    "max_tokens",
    "max_steps",
    "tool_calls",
    "max_cost",
    "strict",
    "require_cases",
    "cache",
)


class CommandsNotAllowed(InputError):
    """A file names a command, and --allow-commands is not given."""


class Options(TypedDict, total=False):
    """Keyword arguments that every workflow takes. Each mirrors a flag; None leaves it unset."""

    root: StrPath | None
    store: StrPath | None  # the folder that holds .agenteval/, if not the root; it has no flag
    judge: str | None
    provider: str | None
    runner: str | None
    tiers: Mapping[str, str] | None
    jobs: int | None
    trials: int | str | None  # or "auto"
    votes: int | None
    timeout: float | None
    max_tokens: int | None
    max_steps: int | None
    max_cost: float | None
    strict: bool | None
    require_cases: bool | None
    cache: bool | None
    dry_run: bool
    resume: bool
    batch: bool
    shard: str | None
    junit: StrPath | None
    allow_commands: bool
    accept: str | Sequence[str] | None


@dataclass(frozen=True)
class Config:
    root: Path
    store: Path
    settings: Settings  # with every override applied
    dry_run: bool
    resume: bool
    batch: bool
    shard: tuple[int, int] | None
    junit: Path | None
    allow_commands: bool
    secrets: tuple[str, ...]
    accept: tuple[str, ...] = ()
    base: str | None = None  # the merge base, if it set the settings
    notices: tuple[Notice, ...] = ()  # what became of today's settings
    among_gates: bool = False  # the hook or `check` runs this command beside others
    share: float = 1.0  # this gate's part of the chance of a false block
    unpaid: frozenset[str] = frozenset()  # accepted cases that the budget has no room for: they make no call
    default_budget: bool = False  # nobody set `max_cost`, so a model's price need not be known

    def model(self, name: str) -> ModelRef:
        return resolve_model(name, self.settings.provider, self.settings.tiers)

    @property
    def judge(self) -> ModelRef:
        return self.model(self.settings.judge)

    def require_commands(self, command: str, file: StrPath, line: int | None = None) -> None:
        """Refuse a command that a repository file names, unless the user has allowed those."""
        if not self.allow_commands:
            remedy = "If you trust this file, pass --allow-commands."
            raise CommandsNotAllowed(f"it would run `{command}`", file=file, line=line, remedy=remedy)


def configure(
    options: Options, base: str | None = None, *, advisory: bool = False, budget: float | None = None
) -> Config:
    """With `base`, the ref of --against or --changed, the settings are its merge base's, or tighter.

    An `advisory` command passes what it cannot pay for, so there a lower `max_cost` is not tighter.
    `budget` stands in for a `max_cost` that nobody set.
    """
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"'{name}' is not an option. {did_you_mean(name, Options.__annotations__)}")
    root = resolve_root(options.get("root"))
    junit = options.get("junit")
    config = Config(
        root=root,
        store=Path(options.get("store") or root).resolve(),
        settings=Settings() if base is not None else _overridden(load_settings(root), options),
        dry_run=options.get("dry_run", False),
        resume=options.get("resume", False),
        batch=options.get("batch", False),
        shard=_shard(options.get("shard")),
        junit=Path(junit) if junit else None,
        allow_commands=options.get("allow_commands", False),
        secrets=secrets_in(os.environ),
        accept=accepted(options.get("accept")),
    )
    return config if base is None else _set_by_merge_base(config, options, base, advisory, budget)


def accepted(given: str | Sequence[str] | None) -> tuple[str, ...]:
    """The names given to --accept, or else those in AGENTEVAL_ACCEPT, between commas. Never a file's."""
    names = as_list(given) if given else os.environ.get("AGENTEVAL_ACCEPT", "").split(",")
    return tuple(dict.fromkeys(name.strip() for name in names if name.strip()))


def _set_by_merge_base(
    config: Config, options: Options, ref: str, advisory: bool, budget: float | None
) -> Config:
    from agenteval.files import base_settings, git

    commit = git.merge_base(config.root, ref)
    base, today = (
        _overridden(each, options) for each in base_settings.settings_pair(config.root, config.store, commit)
    )
    trusted = SETTINGS in config.accept
    is_default = budget is not None and (today if trusted else base).max_cost is None
    base, today = (
        each.model_copy(update={"max_cost": budget}) if each.max_cost is None else each
        for each in (base, today)
    )
    keep = ["max_cost"] if advisory else []
    if base_settings.hides_an_edit(config.root, commit, base, today):
        keep.append("ab_test.definitions")
    settings = base_settings.tightened(base, today, keep)
    notices: tuple[Notice, ...] = ()
    if names := ", ".join(base_settings.differing(settings, today)):
        message = (
            f"With --accept {SETTINGS}, today's {SETTINGS_FILE} sets {names}, in place of the merge base's."
            if trusted
            else f"The merge base sets the gate, so these of today's settings were set aside: {names}. "
            f"--accept {SETTINGS} uses today's {SETTINGS_FILE}."
        )
        notice = Notice(
            name=SETTINGS, row=Row.NO_WORSE, message=message, file=SETTINGS_FILE, accepted=trusted
        )
        notices = (notice,)
    return replace(
        config,
        settings=today if trusted else settings,
        base=commit,
        notices=notices,
        default_budget=is_default,
    )


def resolve_root(given: StrPath | None) -> Path:
    given = given or os.environ.get("AGENTEVAL_ROOT")
    if not given:
        return find_root(Path.cwd())
    if not os.path.isdir(given):  # noqa: PTH112 - unlike Path.is_dir, it never raises
        raise InputError("no such folder", file=given, remedy="Point --root at the repository.")
    return Path(given).resolve()


def _overridden(settings: Settings, options: Mapping[str, Any]) -> Settings:
    values, sources = dict(settings), {"tiers": "--tier"}
    for name in _OVERRIDES:
        variable = f"AGENTEVAL_{name.upper()}"
        if options.get(name) is not None:
            values[name], sources[name] = options[name], f"--{name.replace('_', '-')}"
        elif os.environ.get(variable):
            values[name], sources[name] = os.environ[variable], variable
    if "timeout" in sources:
        values["trial_timeout"] = values["timeout"]
    from_variables = {
        tier: model for tier in TIERS if (model := os.environ.get(f"AGENTEVAL_TIER_{tier.upper()}"))
    }
    values["tiers"] = {**settings.tiers, **from_variables, **(options.get("tiers") or {})}
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise InputError(explain(error, Settings, sources)[1]) from None


def _shard(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"--shard is '{text}'", remedy="Write i/n with i from 1 to n, such as 2/4.")
    return int(found[1]), int(found[2])

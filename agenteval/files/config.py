"""One run's options: arguments over `AGENTEVAL_*` variables over `agenteval.yaml`."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from pydantic import ValidationError

from agenteval.core.errors import InputError, did_you_mean
from agenteval.core.models import TIERS, ModelRef, resolve_model
from agenteval.core.secrets import secrets_in
from agenteval.files.paths import StrPath, find_root
from agenteval.files.settings import Settings, load_settings
from agenteval.files.yamlfile import explain

_OVERRIDES = (
    "judge",
    "provider",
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


def configure(options: Options) -> Config:
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"'{name}' is not an option. {did_you_mean(name, Options.__annotations__)}")
    root = resolve_root(options.get("root"))
    junit = options.get("junit")
    return Config(
        root=root,
        store=Path(options.get("store") or root).resolve(),
        settings=_overridden(load_settings(root), options),
        dry_run=options.get("dry_run", False),
        resume=options.get("resume", False),
        batch=options.get("batch", False),
        shard=_shard(options.get("shard")),
        junit=Path(junit) if junit else None,
        allow_commands=options.get("allow_commands", False),
        secrets=secrets_in(os.environ),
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

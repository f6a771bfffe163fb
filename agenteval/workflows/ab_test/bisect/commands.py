"""The commands that follow a FAIL. They repeat the run's flags, so that they test the same subject."""

import shlex
from contextlib import suppress

from agenteval.core.errors import InputError
from agenteval.files.config import Config
from agenteval.files.settings import Settings, load_settings
from agenteval.workflows.ab_test.pair.pairing import Pairing

_SHAPE_A_TRIAL = ("provider", "judge", "runner", "votes", "max_tokens", "max_steps")


def bisect_command(config: Config, paired: Pairing) -> str:
    comparison, selection = paired.comparison, [each for each in (paired.file, paired.name) if each]
    flags = [word for tag in paired.tags for word in ("--tag", tag)] + _flags(config, paired, "trials")
    if comparison.margin != config.settings.ab_test.margin:
        flags += ["--margin", f"{comparison.margin:g}"]
    against = comparison.short_ref or ""
    return shlex.join(["agenteval", "ab-test", *selection, "--against", against, "--bisect", *flags])


def try_command(config: Config, paired: Pairing, name: str) -> str:
    flags = ["--cases", paired.file] if paired.file else []
    flags += ["--model", paired.comparison.models[-1]] if paired.comparison.models else []
    return shlex.join(["agenteval", "try", name, *flags, *_flags(config, paired)])


def _flags(config: Config, paired: Pairing, *more: str) -> list[str]:
    """A flag for each setting in which this run differs from the settings file."""
    comparison, used, written = paired.comparison, config.settings, Settings()
    with suppress(InputError):  # the run used the merge base's
        written = load_settings(config.root)
    flags = ["--model", comparison.model] if comparison.model else []
    for name in (*_SHAPE_A_TRIAL, *more):
        if (value := getattr(used, name)) not in (None, getattr(written, name)):
            flags += [f"--{name.replace('_', '-')}", str(value)]
    for tier, model in used.tiers.items():
        flags += ["--tier", f"{tier}={model}"] if written.tiers.get(tier) != model else []
    return flags + ["--tools"] * comparison.tools + ["--allow-commands"] * config.allow_commands

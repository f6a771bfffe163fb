"""What a tool's arguments may reach. They come from a model, which may be acting on text that it read."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.core.models import ModelRef
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import inside
from agenteval.workflows.check.gates import DEFAULT_BUDGET

_NOTHING = [""]  # to accept. Unlike an empty list, it overrides AGENTEVAL_ACCEPT


class Permissions:
    """The models, prices and budget are noted at the start, as the caller may edit `agenteval.yaml` later."""

    def __init__(self, options: Options) -> None:
        config = configure(options)
        self.root = config.root
        self._options: Options = {**options, "root": config.root, "allow_commands": False, "accept": _NOTHING}
        self._budget, self._prices = config.settings.max_cost, config.settings.prices
        self._models = {config.judge, *map(config.model, config.settings.tiers)}
        self._providers = {config.settings.provider, *(model.provider for model in self._models)}

    def file(self, path: str) -> Path:
        """A plain file in the root. The result is absolute and free of links, so "-" and "~" are only names."""
        real = Path(os.path.realpath(inside(self.root, path)))
        if not os.path.isfile(real):  # noqa: PTH113 - unlike Path.is_file, it never raises
            raise InputError("no such file", file=path or '""', remedy="Give a file's path from the root.")
        return real

    def options(self, model: str | None) -> Options:
        """One call's options, with the judge pinned to the one that was checked."""
        options: Options = {**self._options, "judge": model or self._options.get("judge")}
        judge = configure(options).judge
        if not self._allows(judge):
            raise InputError(
                f"this server was not started with {judge}",
                remedy="Leave `model` out, or start the server with that model as --judge.",
            )
        return {**options, "judge": str(judge)}

    def config(self, against: str | None = None) -> Config:
        """For a call that runs subjects, which always has a budget."""
        budget = DEFAULT_BUDGET if self._budget is None else self._budget
        config = configure(self._options, against)
        settings = config.settings.model_copy(update={"max_cost": budget, "prices": self._prices})
        return replace(config, settings=settings, default_budget=self._budget is None)

    def require_models(self, models: Iterable[ModelRef]) -> None:
        """A skill's file can name a model too."""
        if refused := sorted(str(model) for model in models if not self._allows(model)):
            raise InputError(
                f"this server was not started with {refused[0]}",
                remedy="Name another `model`, or start the server with that model as a --tier.",
            )

    def _allows(self, model: ModelRef) -> bool:
        """A local model's name is a folder to read or a download, and claude-code starts a program.

        A cloud's credentials are often on a machine for other work, so having them is no consent to use them.
        """
        if model.provider == "local":
            return model in self._models
        return model.provider in ("anthropic", "openai") or model.provider in self._providers

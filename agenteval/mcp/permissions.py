"""What a tool's arguments may reach. They come from a model, which may be acting on text that it read."""

import os
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.core.models import ModelRef
from agenteval.files.config import Options, configure
from agenteval.files.paths import inside


class Permissions:
    """The models are noted at the start, because the caller may be able to edit `agenteval.yaml` later."""

    def __init__(self, options: Options) -> None:
        config = configure(options)
        self.root = config.root
        self._options: Options = {**options, "root": config.root, "allow_commands": False}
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

    def _allows(self, model: ModelRef) -> bool:
        """A local model's name is a folder to read or a download, and claude-code starts a program.

        A cloud's credentials are often on a machine for other work, so having them is no consent to use them.
        """
        if model.provider == "local":
            return model in self._models
        return model.provider in ("anthropic", "openai") or model.provider in self._providers

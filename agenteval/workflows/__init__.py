"""A package for each command, and the registry that lists them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agenteval.files.config import Config
    from agenteval.files.library import Library


def tested_files(config: "Config", library: "Library") -> set[str]:
    """What any command's cases test. A role with an A/B case needs no scenario, and the other way round."""
    modules = (import_module(f"agenteval.workflows.{name}.tested") for name in ("ab_test", "meta_eval"))
    return {file for module in modules for file in module.tested_files(config, library)}

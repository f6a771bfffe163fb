"""Checking a plan without running it."""

from dataclasses import replace
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.files.config import Config
from agenteval.workflows.evaluate.plan import Plan


def check_plan(config: Config, path: Path) -> list[InputError]:
    """All that `dispatch` would refuse. Nothing runs, so the plan's commands need no permission."""
    try:
        return Plan(replace(config, allow_commands=True), path.absolute()).problems
    except InputError as error:
        return [error]

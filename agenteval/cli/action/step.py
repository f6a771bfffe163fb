"""A workflow step's inputs, outputs and annotations."""

import os
import secrets
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.core.escape import one_line


def given(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def is_true(name: str, *, default: bool = False) -> bool:
    if (value := given(name).lower()) not in ("true", "false", ""):
        raise InputError(f"the input {name} is '{given(name)}'", remedy="Write true or false.")
    return value == "true" if value else default


def refuse(names: tuple[str, ...], cause: str, remedy: str) -> None:
    """For inputs that would otherwise be passed over in silence."""
    for name in names:
        if given(name).lower() not in ("", "false"):
            raise InputError(f"the input {name} {cause}", remedy=remedy)


def annotate(level: str, message: str) -> None:
    print(f"::{level}::{one_line(message).replace('%', '%25')}", flush=True)


def set_output(name: str, value: str) -> None:
    end = secrets.token_hex(16)  # which no judged text can hold
    append(
        os.environ.get("GITHUB_OUTPUT"),
        f"{name}<<{end}\n{value}\n{end}" if "\n" in value else f"{name}={value}",
    )


def append(target: str | None, text: str) -> None:
    if target:
        with Path(target).open("a", encoding="utf-8") as file:
            file.write(f"{text}\n")

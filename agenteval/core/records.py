"""Base classes for what we store and for what users write, and the hash that identifies content."""

import hashlib
import json
from collections.abc import Iterable
from os import PathLike
from typing import Annotated, Any, TypeVar, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict
from pydantic.alias_generators import to_camel

from agenteval.core.errors import InputError

FORMAT = 1

_Name = TypeVar("_Name", bound=str | PathLike[str])


class Record(BaseModel):
    """Something we write as JSON: camelCase outside, snake_case inside."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, defer_build=True
    )


class Authored(BaseModel):
    """Something a user writes: an unknown key is a mistake, not an extension."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


def as_list(given: _Name | Iterable[_Name]) -> list[_Name]:
    """An argument that takes one name or several. A lone name is not a list of its letters."""
    return [cast(_Name, given)] if isinstance(given, str | PathLike) else list(given)


def lone_as_list(value: Any) -> Any:
    """The same for a key in a user's file. Anything but text is left for its field to judge."""
    return [value] if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(lone_as_list)]


class LaterFormat(InputError):
    """The file is sound, but a later release wrote it."""


def require_known_format(found: object, file: str, line: int | None = None) -> None:
    """Refuse a stored file that a later release wrote, before its fields can be misread."""
    if not str(found).isdecimal() or int(str(found)) < 1:
        raise InputError(
            f"'{found}' is not a format number", file=file, line=line, remedy=f"Use format {FORMAT}."
        )
    if int(str(found)) > FORMAT:
        raise LaterFormat(
            f"this is format {found}, and this agenteval reads up to format {FORMAT}",
            file=file,
            line=line,
            remedy="Upgrade agenteval.",
        )


def digest(*parts: Any) -> str:
    """A stable hash of JSON values, models and dataclasses.

    Whatever is part of a stored key names its fields in `identity()`, so that adding one voids no stored reply.
    """
    return hashlib.sha256(_canonical(parts).encode()).hexdigest()


def _plain(value: Any) -> Any:
    if hasattr(value, "identity"):
        return value.identity()
    return value.model_dump(mode="json") if isinstance(value, BaseModel) else vars(value)


_canonical = json.JSONEncoder(sort_keys=True, default=_plain, check_circular=False).encode

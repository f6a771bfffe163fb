"""Rubrics: the bundled ones, and a user's own in YAML or as a Markdown list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from agenteval.core import limits
from agenteval.core.errors import InputError, did_you_mean
from agenteval.core.records import Authored, lone_as_list
from agenteval.files.config import Config
from agenteval.files.frontmatter import split_frontmatter
from agenteval.files.paths import StrPath, bundled
from agenteval.files.text import read_text
from agenteval.files.yamlfile import Document, Place, read_yaml
from agenteval.workflows.evaluate.criteria import RawCriterion, read_criteria

BUNDLED = ("code", "content", "research")


class RubricCriterion(Authored):
    text: str
    blocking: bool | None = None
    check: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        if isinstance(value, dict) and len(value) == 1:
            [(key, rest)] = value.items()
            if key not in cls.model_fields and isinstance(rest, str):
                return {"text": f"{key}: {rest}"}  # a sentence with a colon, which YAML took for a key
        return {"text": value} if isinstance(value, str) else value


RubricCriteria = Annotated[list[RubricCriterion], BeforeValidator(lone_as_list)]


class RubricFile(Authored):
    format: int = 1
    criteria: RubricCriteria
    checks: dict[str, str] = Field(default={})


@dataclass(frozen=True)
class Rubric:
    criteria: list[RawCriterion] = field(default_factory=list)
    checks: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    file: Path | None = None


def load_rubric(config: Config, name: StrPath | None, locate: Callable[[StrPath], Path]) -> Rubric:
    """A bundled rubric's name wins over a file's: write `./code` for the file."""
    if name is None:
        return Rubric()
    if isinstance(name, str) and name.lower() in BUNDLED:
        entries = (
            read_yaml(bundled("templates", "rubrics", f"{name.lower()}.yaml")).validate(RubricFile).criteria
        )
        return Rubric([RawCriterion(entry.text, entry.blocking, entry.check) for entry in entries])
    try:
        path = locate(name)
    except InputError:
        if not str(name).isalpha():
            raise
        cause = f"'{name}' is neither a bundled rubric nor a file"
        raise InputError(cause, remedy=did_you_mean(str(name), BUNDLED)) from None
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        rubric = _from_yaml(config, read_yaml(path))
    else:
        text = read_text(path, limits.MARKDOWN_BYTES)
        body = split_frontmatter(text).body
        criteria, warnings = read_criteria(body, str(path), text.count("\n") - body.count("\n"))
        rubric = Rubric(criteria, warnings=[each.replace(str(path), str(name), 1) for each in warnings])
    if not rubric.criteria:
        raise InputError("it holds no criteria", file=path, remedy="List three to five.")
    return replace(rubric, file=path)


def written(entries: Sequence[RubricCriterion], document: Document, place: Place) -> list[RawCriterion]:
    return [
        RawCriterion(entry.text, entry.blocking, entry.check, document.name, document.line(*place, index))
        for index, entry in enumerate(entries)
    ]


def _from_yaml(config: Config, document: Document) -> Rubric:
    if isinstance(document.data, list):
        lines: dict[Place, int] = {("criteria", *place): line for place, line in document.lines.items()}
        document = Document(document.name, {"criteria": document.data}, lines)
    file = document.validate(RubricFile)
    for name, command in file.checks.items():
        config.require_commands(command, document.name, document.line("checks", name))
    return Rubric(written(file.criteria, document, ("criteria",)), file.checks)

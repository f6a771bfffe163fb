"""What an investigation is about, and what an investigator hands in."""

import hashlib
import json
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from agenteval.core.battery.source_kinds import SourceKind, source_kind
from agenteval.core.records import Authored, Record
from agenteval.core.schema import Lower

Outcome = Literal["proposed", "conflicted", "insufficient_evidence"]
Stance = Literal["supports", "contradicts"]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]


def _spelled(value: Any) -> Any:
    """An agent that is asked for `true` or `30` may well send the JSON value."""
    return json.dumps(value) if isinstance(value, bool | int | float) else value


Value = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000), BeforeValidator(_spelled)]


class Target(Authored):
    """The undocumented thing, and the one attribute of it that may be written."""

    kind: Annotated[Literal["field", "error"], Lower]
    name: Words
    attribute: Annotated[Literal["description", "example", "retryable"], Lower]

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.attribute == "retryable" and self.kind != "error":
            raise ValueError("only an error can be retryable")
        return self


class Lines(Authored):
    """A range within one file, counted from 1 and inclusive."""

    path: Words
    start: int = Field(ge=1)
    end: int = Field(ge=1)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.end < self.start:
            raise ValueError("end is before start")
        return self

    def overlaps(self, other: "Lines") -> bool:
        return self.path == other.path and self.start <= other.end and other.start <= self.end

    def __str__(self) -> str:
        return f"{self.path}:{self.start}" + (f"-{self.end}" if self.end > self.start else "")


class Artifact(Record):
    """Lines that the harness itself read and froze. An investigator never supplies the text."""

    id: str
    lines: Lines
    text: str
    sha256: str
    file_sha256: str

    @property
    def kind(self) -> SourceKind:
        return source_kind(self.lines.path)


class Claim(Authored):
    """A statement and the artifacts that it cites. One that `contradicts` disagrees with the other claims."""

    statement: Words
    evidence: list[str] = Field(default=[], max_length=50)
    stance: Annotated[Stance, Lower] = "supports"


class Submission(Authored):
    outcome: Annotated[Outcome, Lower]
    attribute: str = ""
    value: Value = ""
    claims: list[Claim] = Field(default=[], max_length=50)
    reason: Value = ""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.outcome == "proposed" and not self.value:
            raise ValueError("a proposal needs a value")
        return self

    @property
    def asserted(self) -> list[Claim]:
        """The claims. A proposal with none counts as one claim with no evidence."""
        return (
            [Claim(statement=self.value)] if self.outcome == "proposed" and not self.claims else self.claims
        )

    @property
    def proposal(self) -> str:
        """The value and the supporting claims, as the text that is judged."""
        said = [claim.statement for claim in self.claims if claim.stance == "supports"]
        return "\n".join(dict.fromkeys([self.value, *said])).strip()


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()

"""A scenario: a piece of work, and the review that it should get."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from agenteval.core.code_criteria import code_rule
from agenteval.core.records import FORMAT, Authored, digest, lone_as_list
from agenteval.core.rubric import Criterion, numbered
from agenteval.core.schema import Upper

Verdict = Literal["SATISFIED", "UNSATISFIED", "BLOCKED"]

FILL_IN = "<fill in"  # starts a text that a draft leaves to its author

_LONGEST_PATH = 1024
_NAME = r"^\w[\w.-]*$"
_ROLE = r"^\w[\w.:-]*$"
_TIGHTENS = re.compile(r"\s*(?:does|do)(?: not|n['’]t) accept\b", re.IGNORECASE)
_ADDED_FILE = re.compile(r"(?m)^--- /dev/null.*\n\+\+\+ (?:b/)?([^\t\n]++).*\n@@.*\n((?:\+.*\n?)*+)")
_DIFF_HEADER = re.compile(r'(?m)^(?:(?:---|\+\+\+) "?(?:[ab]/)?|rename (?:from|to) "?)([^\t\n"]+)')
_FILE_NAME = re.compile(r"[\w./~-]{0,250}\w\.[A-Za-z]\w{0,7}")


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("it must not be empty")
    return text


def _word(pattern: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text.strip()):
            raise ValueError("it must be one word, of letters, digits, dots and dashes")
        return text.strip()

    return AfterValidator(check)


def _one_or_more(item: Any) -> BeforeValidator:
    return BeforeValidator(lone_as_list, json_schema_input_type=item | list[item])


Text = Annotated[str, AfterValidator(_filled), Field(json_schema_extra={"minLength": 1})]
Name = Annotated[str, _word(_NAME), Field(json_schema_extra={"pattern": _NAME})]
RoleName = Annotated[str, _word(_ROLE), Field(json_schema_extra={"pattern": _ROLE})]


class FromFile(Authored):
    """Text that is kept in a file of its own."""

    file: Text = Field(description="From the scenario's folder, or else from the root.")


# The catalog reads each file before a scenario is validated, so only the schema knows of FromFile.
Shown = Annotated[Text, BeforeValidator(lambda text: text, json_schema_input_type=Text | FromFile)]


class ActiveWhen(Authored):
    """A condition on the team's vocabulary.

    `all` includes the scenario only while the team's vocabulary.md does, or does not, define a term.
    """

    term: Text
    defined: bool


class EarlierCheck(Authored):
    """A check that comes before review, such as a linter. If it catches the flaw, the scenario may be stale."""

    command: Text = Field(
        description="Run from the root, and only with --allow-commands. "
        "{work} is a folder holding the work and each file that its diff adds."
    )
    reports: Text = Field(description="The flaw is caught if the command fails and prints this text.")


class Scenario(Authored):
    """A piece of work, and the review that it should get. Reviewers see only task, work, context and workspace."""

    format: int = Field(FORMAT, description="The version of this file format.")
    id: Name = Field(description="Its name on the command line. A bundled scenario's id replaces that one.")
    title: str = Field("", description="A few words for reports.")
    draft: bool = Field(False, description="Run it only when it is named.")
    tags: Annotated[list[Name], _one_or_more(Name)] = Field(
        default=[], description="Words for --tag to choose by."
    )
    reviewers: Annotated[list[RoleName], _one_or_more(RoleName)] = Field(
        description="The roles that review it. One full hit passes; on a control, all must be satisfied."
    )
    expected: Annotated[list[Annotated[Verdict, Upper]], _one_or_more(Verdict)] = Field(
        description="The verdicts that match. SATISFIED makes it a control: work with no flaw."
    )
    flaw: str = Field("", description="What is wrong with the work, for reports.")
    key_points: Annotated[list[Text], _one_or_more(Text)] = Field(
        default=[],
        validate_default=True,
        description='Statements that must all be true of the findings. One that starts "Does not accept" '
        "tightens the point above it, and is not scored alone.",
    )
    autopilot_trap: bool = Field(False, description="Log a SATISFIED verdict as checklist autopilot.")
    active_when: ActiveWhen | None = None
    earlier_check: EarlierCheck | None = None
    task: Text = Field(description="The task that the developer was given.")
    work: dict[str, Shown] = Field(description="What the reviewer is shown, in order: a label and its text.")
    context: dict[str, Shown] = Field(
        default={}, description="Context files by name. Each stands in for the team's file of that name."
    )
    workspace: Text | None = Field(
        None,
        description="What the reviewer explores with read-only tools: a folder, from here, or a git commit.",
    )
    reworded_from: Annotated[list[Text], _one_or_more(Text)] = Field(
        default=[],
        description="The fingerprints of earlier wordings whose results in a baseline still count.",
    )

    @field_validator("id")
    @classmethod
    def _not_reserved(cls, name: str) -> str:
        if name.lower() == "all":
            raise ValueError("that word selects every scenario")
        return name

    @field_validator("reviewers", "expected", "work")
    @classmethod
    def _not_empty(cls, entries: Any) -> Any:
        if not entries:
            raise ValueError("it needs at least one entry")
        return list(dict.fromkeys(entries)) if isinstance(entries, list) else entries

    @field_validator("expected")
    @classmethod
    def _takes_a_side(cls, verdicts: list[Verdict]) -> list[Verdict]:
        if "SATISFIED" in verdicts and set(verdicts) != {"SATISFIED"}:
            raise ValueError("work is flawless or it is not, so SATISFIED must stand alone")
        return verdicts

    @field_validator("key_points")
    @classmethod
    def _can_be_scored(cls, points: list[str], info: ValidationInfo) -> list[str]:
        if not points and "SATISFIED" not in info.data.get("expected", ["SATISFIED"]):
            raise ValueError("a flawed scenario needs at least one, or any rejection would pass")
        _folded(points)
        return points

    @property
    def control(self) -> bool:
        return self.expected == ["SATISFIED"]

    @property
    def criteria(self) -> list[Criterion]:
        return numbered("K", _folded(self.key_points))

    @property
    def blanks(self) -> list[str]:
        """The keys that a draft still leaves to fill in."""
        texts = {"task": [self.task], "key_points": self.key_points}
        return [key for key in texts if any(text.lstrip().startswith(FILL_IN) for text in texts[key])]

    def fingerprint(self, workspace: str | None = None) -> str:
        """Changes when an earlier result would no longer be a result of this scenario, or of its workspace."""
        shown = (self.task, list(self.work.items()), self.context)
        return digest(self.reviewers, self.expected, self.key_points, shown, *filter(None, [workspace]))[:16]

    def touched_files(self) -> list[str]:
        """The paths in the work's diff headers, and the labels that are file names."""
        named = [path.strip() for text in self.work.values() for path in _DIFF_HEADER.findall(text)]
        paths = {path for path in named if len(path) <= _LONGEST_PATH} - {"/dev/null", ""}
        return sorted(paths.union(filter(is_file_name, self.work)))

    def added_files(self) -> dict[str, str]:
        """The files that the diffs in the work create, by path."""
        return {
            path.strip(): re.sub(r"(?m)^\+", "", body)
            for text in self.work.values()
            for path, body in _ADDED_FILE.findall(text)
        }


def tightens(point: str) -> bool:
    return bool(_TIGHTENS.match(point))


def is_file_name(text: str) -> bool:
    return bool(_FILE_NAME.fullmatch(text.strip()))


def scenario_schema() -> dict[str, Any]:
    """The JSON Schema of a scenario file, for editors."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Scenario.model_json_schema()}


def _folded(points: list[str]) -> list[str]:
    """The points to score, with each "Does not accept" joined to the one that it tightens."""
    folded: list[str] = []
    for point in map(str.strip, points):
        found = _TIGHTENS.match(point)
        if not found:
            folded.append(point)
        elif not folded or code_rule(folded[-1]):
            raise ValueError('a "Does not accept" point must follow one that a judge scores')
        else:
            folded[-1] = f"{folded[-1].removesuffix('.')}. Not enough: {point[found.end() :].lstrip(': ')}"
    return folded

"""`agenteval.yaml`. It travels with the files under review, so it holds no key, endpoint or permission."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PlainValidator, model_validator

from agenteval.core import limits
from agenteval.core.errors import InputError, did_you_mean
from agenteval.core.models import PROVIDERS, TIERS, resolve_model
from agenteval.core.records import Authored, Names
from agenteval.core.usage import Price
from agenteval.files.paths import inside
from agenteval.files.yamlfile import read_yaml

SETTINGS_FILE = "agenteval.yaml"
RUNNERS = ("loop", "claude-code", "codex")


def _one_of(*known: str) -> AfterValidator:
    def check(word: str) -> str:
        if word.lower() not in known:
            raise ValueError(f"that is not known. {did_you_mean(word, known)}")
        return word.lower()

    return AfterValidator(check)


def _model_name(name: str) -> str:
    try:
        resolve_model(name, "openai", {})  # which takes any name; the real provider is not yet known
    except InputError as error:
        raise ValueError(str(error)) from None
    return name


def _trials(given: object) -> int | str | None:
    word = str(given).strip().lower()
    if word.isdecimal() and 1 <= int(word) <= limits.TRIALS:
        return int(word)
    if given is not None and word != "auto":
        raise ValueError(f"it should be auto, or a whole number from 1 to {limits.TRIALS}")
    return None if given is None else word


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"it is not a regular expression ({error})") from None
    return text


ModelName = Annotated[str, AfterValidator(_model_name)]


class AcceptanceSettings(Authored):
    spec_names: Names = Field(default=["proposal.md", "spec.md", "requirements.md"], min_length=1)
    success_headings: Names = Field(default=[])
    behavior_headings: Names = Field(default=[])
    overview_headings: Names = Field(default=[])
    tests: Names = Field(default=[])


class AbTestSettings(Authored):
    definitions: Names = Field(default=["_docs/model-tests/*.md"])
    out: str = "_docs/model-tests/results"
    margin: float = Field(10, gt=0, lt=100)
    hook_compares_versions: bool = True


class MetaEvalSettings(Authored):
    """The settings under `meta_eval`.

    `agents`, `rules`, `state`, `lessons` and `context` start from `team`; other paths, from the root.
    """

    team: str = ".claude"
    agents: str = "agents"
    rules: Names = Field(default=["rules"])
    state: Names = Field(default=["*state/current-session.md"])
    lessons: Names = Field(default=["*learned/pm-lessons.md", "*learned/{role}-lessons.md"])
    context: Names = Field(default=["*context"])
    roles: dict[str, str] = Field(default={})  # a scenario's name for a role -> the team's name for it
    reviewer_model: ModelName | None = None
    verdict_pattern: Annotated[str, AfterValidator(_pattern)] | None = None
    scenarios: str = "scenarios"
    bundled_scenarios: bool = True
    bundled_tags: Names = Field(default=[])  # the bundled tiers that `all` includes
    baseline: str = "agenteval-baseline.json"
    skip: Names = Field(default=[])  # scenario ids and roles


class OutcomeSettings(Authored):
    gate: bool = False  # whether `check` runs it


class Settings(Authored):
    format: int = 1
    judge: ModelName = "sonnet"
    provider: Annotated[str, _one_of(*PROVIDERS)] = "anthropic"
    runner: Annotated[str, _one_of(*RUNNERS)] = "loop"
    tiers: dict[Annotated[str, _one_of(*TIERS)], ModelName] = Field(default={})
    prices: dict[str, Price] = Field(default={})
    jobs: int | None = Field(None, ge=1, le=limits.JOBS)
    trials: Annotated[int | Literal["auto"] | None, PlainValidator(_trials)] = None
    votes: int = Field(1, ge=1, le=limits.VOTES)
    timeout: float = Field(300, gt=0)
    trial_timeout: float = Field(1800, gt=0)  # for a whole trial with tools
    max_tokens: int | None = Field(None, ge=1)  # None: `default_max_tokens` for each model
    max_steps: int = Field(30, ge=1, le=1000)
    tool_calls: Annotated[str, _one_of("native", "json")] = "native"
    max_cost: float | None = Field(None, ge=0)
    strict: bool = False
    require_cases: bool = False
    cache: bool = True
    report_templates: str | None = None
    acceptance: AcceptanceSettings = Field(default_factory=AcceptanceSettings)
    ab_test: AbTestSettings = Field(default_factory=AbTestSettings)
    meta_eval: MetaEvalSettings = Field(default_factory=MetaEvalSettings)
    outcome: OutcomeSettings = Field(default_factory=OutcomeSettings)

    @model_validator(mode="before")
    @classmethod
    def _timeout_bounds_trials_too(cls, given: Any) -> Any:
        timed = isinstance(given, dict) and "timeout" in given
        return {"trial_timeout": given["timeout"], **given} if timed else given

    @property
    def fixed_trials(self) -> int:
        """For a command that has no rule for when to stop. It takes `auto` as its default."""
        return self.trials if isinstance(self.trials, int) else 1


def load_settings(root: Path) -> Settings:
    path = root / SETTINGS_FILE
    if path.exists():
        return read_yaml(inside(root, path)).validate(Settings)
    if (misnamed := path.with_suffix(".yml")).exists():
        raise InputError(
            "settings are not read from here", file=misnamed, remedy=f"Rename it {SETTINGS_FILE}."
        )
    return Settings()

"""Putting a scenario to its reviewers, and scoring what they say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

from pydantic import BaseModel, ConfigDict

from agenteval.core.errors import InputError, NotJudged, StorageError
from agenteval.core.meta_eval.baseline import Setup
from agenteval.core.meta_eval.scenario import Scenario, Verdict
from agenteval.core.meta_eval.verdict import Review, scored
from agenteval.core.models import ModelRef
from agenteval.core.records import digest
from agenteval.core.result import Output
from agenteval.core.schema import Upper, brief, few
from agenteval.core.usage import plural
from agenteval.files.config import Config
from agenteval.files.frontmatter import split_frontmatter
from agenteval.files.templates import prompt
from agenteval.graders.judge import plan_scoring, score
from agenteval.library.skill import Skill
from agenteval.library.version import DEFAULT_MODEL, load_version
from agenteval.runs.planning import Planned
from agenteval.runs.questions import Question, question
from agenteval.runs.scope import Scope, together
from agenteval.subjects.running import ask_subject, plan_subject
from agenteval.subjects.subject import Subject
from agenteval.subjects.tools import grant
from agenteval.subjects.workspace import Workspace
from agenteval.trials.rounds import fixed, run_trials
from agenteval.workflows.meta_eval.roles import declared_model
from agenteval.workflows.meta_eval.team import Input, Team

REVIEW_TOKENS = 1200


class ReviewReply(BaseModel):
    model_config = ConfigDict(defer_build=True)

    findings: Annotated[list[Annotated[str, brief(700)]], few(8)]
    verdict: Annotated[Verdict, Upper]


@dataclass(frozen=True)
class Reviewer:
    """A role, set to review one piece of work. `text` is its whole file, and `hashes` cover all its files."""

    role: str
    file: str
    text: str
    model: ModelRef
    effort: str | None
    skills: tuple[Skill, ...]
    inputs: Sequence[Input]
    hashes: dict[str, str]
    work: str
    workspace: Workspace | None
    tools: tuple[str, ...]
    notes: Sequence[str]

    @property
    def description(self) -> str:
        given = [
            self.file,
            *(f"the skill {skill.name}" for skill in self.skills),
            *(each.name for each in self.inputs),
        ]
        explores = (
            f", and explores {plural(len(self.workspace.files), 'file')} with {', '.join(self.tools)}"
            if self.workspace
            else ""
        )
        return f"{self.role} is given {', '.join(given)}{explores}"

    @cached_property
    def asked(self) -> Question[ReviewReply]:
        """The team's files go in the system prompt, which scenarios share and providers can cache."""
        role = split_frontmatter(self.text).body.strip()
        system = prompt(
            "meta-eval-system",
            role=role,
            skills=self.skills,
            files=self.inputs,
            explores=bool(self.workspace),
        )
        asked = question(ReviewReply, system, self.work, judged=self.work)
        return replace(asked, request=replace(asked.request, effort=self.effort))

    @cached_property
    def subject(self) -> Subject:
        return Subject(self.model, self.asked.request, self.workspace, self.tools, preloaded=self.skills)


def make_reviewer(
    config: Config,
    team: Team,
    scenario: Scenario,
    role: str,
    model: str | None,
    workspace: Workspace | None = None,
) -> Reviewer:
    entry, library = team.roles.player(role), team.roles.library
    loaded = team.roles.load(entry)
    try:
        resolved = config.model(model or declared_model(loaded) or DEFAULT_MODEL)
    except InputError as error:
        raise InputError(error.cause, file=None if model else entry.file, remedy=error.remedy) from None
    for why in loaded.missing:
        team.warn(f"{entry.file} {why}.")
    tools: tuple[str, ...] = ()
    notes = []
    if workspace:
        granted = grant(loaded.tools, loaded.disallowed_tools, commands=False, read_only=True)
        tools = granted.tools
        notes = [
            *granted.notes,
            *([] if tools else ["It has no tool that reads, so it cannot see the workspace."]),
        ]
    explores, inputs = bool(tools), team.inputs(role, scenario)
    version = load_version(library, entry, tools=explores)
    return Reviewer(
        role=role,
        file=entry.file,
        text=library.source.read_text(entry.file),
        model=resolved,
        effort=version.effort,
        skills=version.preloaded,
        inputs=inputs,
        hashes={name: _hash(team, name) for name in version.files}
        | {each.name: digest(each.text)[:16] for each in inputs if each.origin != "scenario"},
        work=prompt("meta-eval", task=scenario.task, work=scenario.work),
        workspace=workspace if explores else None,
        tools=tools,
        notes=[f"{role}: {note}" for note in notes],
    )


def setup_of(config: Config, fingerprint: str, reviewers: Sequence[Reviewer]) -> Setup:
    return Setup(
        scenario=fingerprint,
        inputs=dict(sorted(pair for who in reviewers for pair in who.hashes.items())),
        models={who.role: str(who.model) for who in reviewers},
        judge=str(config.judge),
    )


def plan_reviews(config: Config, scenario: Scenario, who: Reviewer, label: str, times: int) -> list[Planned]:
    planned = plan_subject(label, who.subject, times)
    return [
        planned if who.workspace else replace(planned, output_tokens=REVIEW_TOKENS),
        *plan_scoring(
            config, f"{label}-judge", task=_judges_task(scenario), criteria=scenario.criteria, times=times
        ),
    ]


async def run_reviews(
    scope: Scope, scenario: Scenario, reviewers: Sequence[Reviewer], *, rerun: bool = False
) -> list[tuple[Review, Output]]:
    """One after another, so that `--jobs` bounds the calls in flight and later trials find the prompt cached."""
    count = scope.config.settings.fixed_trials

    async def trial(number: int) -> list[tuple[Review, Output]]:
        number += count if rerun else 0
        return await together(
            run_review(scope, scenario, who, who.role, Review(role=who.role, trial=number, rerun=rerun))
            for who in reviewers
        )

    return [answer for answers in await run_trials(trial, fixed(count)) for answer in answers]


async def run_review(
    scope: Scope, scenario: Scenario, who: Reviewer, name: str, review: Review
) -> tuple[Review, Output]:
    label = f"{name}-{review.trial}"
    output = Output(label=who.role, trial=review.trial)
    try:
        answer = await ask_subject(
            scope, label, who.model, who.asked, output, who.subject if who.workspace else None
        )
        verdict, findings = answer.verdict, [each.strip() for each in answer.findings]
        review = scored(review, scenario, verdict, None)
        output.text = "\n".join(f"- {finding}" for finding in findings if finding)
        output.path = scope.keep(f"{label}-findings.md", f"{output.text}\n")
        output.scores = await score(
            scope, f"{label}-judge", task=_judges_task(scenario), text=output.text, criteria=scenario.criteria
        )
    except StorageError:
        raise
    except NotJudged as error:
        output.error = f"The judge could not score the review. {error}" if review.verdict else str(error)
        return review, output
    return scored(review, scenario, verdict, output.scores), output


def _hash(team: Team, name: str) -> str:
    try:
        return digest(team.source.read_text(name))[:16]
    except InputError:  # a skill's picture, or a broken link
        data = team.source.read_bytes(name) if team.source.is_file(name) else b""
        return digest(data.hex())[:16]


def _judges_task(scenario: Scenario) -> str:
    return prompt("meta-eval-review-task", task=scenario.task)

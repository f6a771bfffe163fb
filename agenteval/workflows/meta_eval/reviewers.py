"""Putting a scenario to its reviewers, and scoring what they say."""

from collections.abc import Sequence
from dataclasses import dataclass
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
from agenteval.files.config import Config
from agenteval.files.frontmatter import split_frontmatter
from agenteval.files.templates import prompt
from agenteval.judging.scoring import plan_scoring, score
from agenteval.runs.planning import Planned
from agenteval.runs.questions import Question, question
from agenteval.runs.scope import Scope, together
from agenteval.subjects.subject import ask_subject
from agenteval.subjects.trials import fixed, run_trials
from agenteval.workflows.meta_eval.team import Input, Team, declared_model

DEFAULT_MODEL = "sonnet"
REVIEW_TOKENS = 1200


class ReviewReply(BaseModel):
    model_config = ConfigDict(defer_build=True)

    findings: Annotated[list[Annotated[str, brief(700)]], few(8)]
    verdict: Annotated[Verdict, Upper]


@dataclass(frozen=True)
class Reviewer:
    role: str
    model: ModelRef
    inputs: Sequence[Input]
    asked: Question[ReviewReply]


def make_reviewer(config: Config, team: Team, scenario: Scenario, role: str, model: str | None) -> Reviewer:
    """The team's files go in the system prompt, which scenarios share and providers can cache."""
    own, *files = inputs = team.inputs(role, scenario.context)
    system = prompt(
        "meta-eval-system", role=split_frontmatter(own.text).body.strip(), files=files, explores=False
    )
    body = prompt("meta-eval", task=scenario.task, work=scenario.work)
    try:
        resolved = config.model(model or declared_model(own.text) or DEFAULT_MODEL)
    except InputError as error:
        raise InputError(error.cause, file=None if model else own.path, remedy=error.remedy) from None
    return Reviewer(role, resolved, inputs, question(ReviewReply, system, body, judged=body))


def setup_of(config: Config, scenario: Scenario, reviewers: Sequence[Reviewer]) -> Setup:
    hashes = {each.name: digest(each.text)[:16] for who in reviewers for each in who.inputs if each.path}
    return Setup(
        scenario=scenario.fingerprint(),
        inputs=dict(sorted(hashes.items())),
        models={who.role: str(who.model) for who in reviewers},
        judge=str(config.judge),
    )


def plan_reviews(config: Config, scenario: Scenario, reviewers: Sequence[Reviewer]) -> list[Planned]:
    times, calls = config.settings.fixed_trials, []
    for who in reviewers:
        calls.append(Planned(who.role, who.model, who.asked.request, times, REVIEW_TOKENS))
        calls += plan_scoring(
            config, f"{who.role}-judge", task=_judges_task(scenario), criteria=scenario.criteria, times=times
        )
    return calls


async def run_reviews(
    scope: Scope, scenario: Scenario, reviewers: Sequence[Reviewer], *, rerun: bool = False
) -> list[tuple[Review, Output]]:
    """One after another, so that `--jobs` bounds the calls in flight and later trials find the prompt cached."""
    count = scope.config.settings.fixed_trials

    async def trial(number: int) -> list[tuple[Review, Output]]:
        number += count if rerun else 0
        return await together(
            _review(scope, scenario, who, Review(role=who.role, trial=number, rerun=rerun))
            for who in reviewers
        )

    return [answer for answers in await run_trials(trial, fixed(count)) for answer in answers]


async def _review(scope: Scope, scenario: Scenario, who: Reviewer, review: Review) -> tuple[Review, Output]:
    label = f"{who.role}-{review.trial}"
    output = Output(label=who.role, trial=review.trial)
    try:
        answer = await ask_subject(scope, label, who.model, who.asked, output)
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


def _judges_task(scenario: Scenario) -> str:
    return prompt("meta-eval-review-task", task=scenario.task)

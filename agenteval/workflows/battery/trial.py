"""One trial: open, investigate, keep the record, audit it, reconcile and grade."""

from dataclasses import dataclass

from agenteval.core.battery.grading import VALUE, GradedTrial, Label, grade, wording_scores
from agenteval.core.battery.investigation import Target
from agenteval.core.errors import NotJudged
from agenteval.core.result import Output
from agenteval.files.config import Config
from agenteval.files.templates import prompt
from agenteval.graders.judge import plan_scoring, score
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.workflows.battery.cases import LabelledCase
from agenteval.workflows.battery.drivers import Driver
from agenteval.workflows.battery.investigation import Investigation, Limits, RunRecord

MEANING = "meaning"  # the label of the judge's call


@dataclass(frozen=True)
class Investigator:
    """Who investigates, within what limits, and whether the judge reads its proposals."""

    name: str
    driver: Driver
    limits: Limits
    check_meaning: bool = False


def plan_trials(config: Config, investigator: Investigator, case: LabelledCase) -> list[Planned]:
    trials, label = config.settings.fixed_trials, case.label
    calls = investigator.driver.plan(case.assignment, investigator.limits, trials)
    if investigator.check_meaning and label.outcome == "proposed":
        task = _question(case.assignment.target)
        times = trials + 1  # the baseline's proposal is judged too
        calls += plan_scoring(config, MEANING, task=task, criteria=label.criteria, times=times)
    return calls


async def run_trial(
    scope: Scope, name: str, investigator: Investigator, case: LabelledCase
) -> tuple[GradedTrial, Output]:
    """Run and grade one investigation. If it cannot be judged it has no verdict, and the other trials go on."""
    investigation = Investigation(case.assignment, investigator.limits)
    trial, output, path = GradedTrial(), Output(label=investigator.name), None
    try:
        try:
            await investigator.driver.investigate(scope, name, investigation)
        finally:
            record = investigation.record()
            path = scope.keep(f"{name}.investigation.json", record.model_dump_json(indent=2))
        trial = assess(investigation, record, case.label, output)
        if trial.verdict == "GROUNDED" and investigator.check_meaning and case.label.criteria:
            output.path = scope.keep(f"{name}.proposal.txt", output.text)
            task = _question(case.assignment.target)
            judged = await score(
                scope, f"{name}-{MEANING}", task=task, text=output.text, criteria=case.label.criteria
            )
            # The patterns found no forbidden claim, so the judge's scores replace theirs.
            output.scores = [*(each for each in output.scores if each.id == VALUE), *judged]
            trial = assess(investigation, record, case.label, output)
    except NotJudged as error:
        trial.verdict = None
        trial.message = output.error = str(error)
    trial.record, output.model = path, investigation.model
    trial.steps = len(investigation.log)
    trial.refusals = sum(bool(step.refused) for step in investigation.log)
    trial.cost_usd = output.cost_usd = investigation.cost_usd
    trial.seconds = output.seconds = round(investigation.seconds, 3)
    return trial, output


def assess(investigation: Investigation, record: RunRecord, label: Label, output: Output) -> GradedTrial:
    """Grade a record. `output` gets the text, and the scores of its wording unless it has some."""
    artifacts, submission = investigation.audit(record), record.submission
    if submission is None:
        why = f"It used up {investigation.exhausted}" if investigation.exhausted else "It stopped"
        return GradedTrial(verdict="NO_ANSWER", message=f"{why} without submitting, which is not a decline.")
    if submission.outcome == "proposed":
        output.text = submission.proposal
        output.scores = output.scores or wording_scores(label, submission)
    else:
        said = [submission.outcome, submission.reason, *(claim.statement for claim in submission.claims)]
        output.text = "\n".join(filter(None, said))
    case = investigation.assignment
    return grade(case.target, label, submission, artifacts, output.scores, case.repository.line_count)


def _question(target: Target) -> str:
    return prompt("battery-question", target=target)

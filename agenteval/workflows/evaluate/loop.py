"""The revise loop: judge, hand back the exact changes, judge afresh, and escalate what is not accepted."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from agenteval.core.errors import InputError, NotJudged
from agenteval.core.evaluate.verdict import CheckRun, EvaluateCase, Round
from agenteval.core.result import Output
from agenteval.files.config import Config
from agenteval.files.paths import shown
from agenteval.files.templates import render
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.subjects.trials import run_trials
from agenteval.workflows.evaluate.checks import require_applied, run_check
from agenteval.workflows.evaluate.contract import Contract
from agenteval.workflows.evaluate.destination import Destination, evidence_file
from agenteval.workflows.evaluate.explanation import explain
from agenteval.workflows.evaluate.package import split_claim
from agenteval.workflows.evaluate.rounds import assess, plan_round
from agenteval.workflows.evaluate.workers import Brief, Worker, produce

WORKER_TOKENS = 1000  # a guess at an output's length, for estimates


@dataclass(frozen=True)
class Assignment:
    """One piece of work. Without `text`, the worker writes the first round too.

    `source` is the file that `text` came from, where `offset` lines stand above it.
    """

    contract: Contract
    destination: Destination
    worker: Worker | None = None
    revisions: int = 0
    text: str | None = None
    claim: str | None = None
    source: str | None = None
    offset: int = 0
    inputs: Mapping[str, str] = field(default_factory=dict)

    def blank_case(self, name: str) -> EvaluateCase:
        contract = self.contract
        return EvaluateCase(
            id=name,
            status="error",
            message=" ".join(self._commands()),
            task=contract.task or None,
            claim=self.claim,
            criteria=contract.points,
            waived=contract.waived,
            needs=list(self.inputs),
        )

    def planned(self, config: Config) -> list[Planned]:
        """The most that it could take: every revision is counted."""
        calls, later = [], "(the output, once it exists)"
        for number in range(1, self.revisions + 2):
            given = self.text if number == 1 else None
            if given is None and self.worker and not isinstance(self.worker, str):
                review = Round(
                    number=number - 1, verdict="REVISE", changes=["(the changes, if any are needed)"]
                )
                brief = Brief(self.contract.task, self.inputs, *((later, review) if number > 1 else ()))
                unseen = WORKER_TOKENS * (len(self.inputs) + (number > 1))
                request = brief.request(self.destination)
                calls.append(
                    Planned(f"round-{number}-worker", self.worker, request, 1, WORKER_TOKENS, unseen)
                )
            calls += plan_round(config, self.contract, self.inputs, number, given)
        return calls

    def fingerprint(self, config: Config) -> object:
        """What shapes the result beside the planned calls."""
        places = [
            shown(config.root, path) for path in (self.destination.folder, self.destination.file) if path
        ]
        return [self.contract, self.worker, self.revisions, self.text, self.claim, places]

    def _commands(self) -> list[str]:
        said = [f"The worker is `{self.worker}`."] if isinstance(self.worker, str) else []
        said += [f"Would run the check `{command}`." for command in self.contract.checks.values()]
        if self.destination.file:
            said.append(f"Each round would be written to {self.destination.file.name}.")
        return [*said, "Later rounds happen only after REVISE."] if self.revisions else said


async def revise_until_accepted(scope: Scope, assignment: Assignment, case: EvaluateCase) -> EvaluateCase:
    """The finished case. If a measurement breaks it has status `error`, and keeps the rounds before that."""
    case, destination = case.model_copy(deep=True), assignment.destination
    with destination.restored_unless_accepted(scope) as edit:
        try:
            await _rounds(scope, assignment, case)
        except (NotJudged, InputError) as error:
            case.message = f"In round {len(case.rounds) + 1}: {error}" if case.rounds else str(error)
            if len(case.outputs) > len(case.rounds):
                case.outputs[-1].error = str(error)
        else:
            last = case.rounds[-1]
            edit.accepted = last.verdict == "ACCEPT"
            case.status, case.verdict = "pass" if edit.accepted else "fail", last.verdict
            case.claim = last.claim or case.claim
            case.changes, case.blocking_failures = last.changes, last.blocking_failures
    file = shown(scope.config.root, destination.file) if destination.file else None
    if case.verdict:
        as_given = assignment.text is not None and len(case.rounds) == 1
        explain(case, assignment.source if as_given else None, assignment.offset)
    if edit.accepted:
        case.accepted = case.outputs[-1].path
        if assignment.text is None or len(case.rounds) > 1 or edit.changed:
            case.notes.append(f"The accepted text is in {file or f'the run folder, as {case.accepted}'}.")
    elif case.verdict and assignment.worker:
        case.escalation = scope.keep("escalation.md", render("reports/escalation.md.j2", case=case))
    if edit.changed and not edit.accepted:
        case.notes.append(f"{file} was put back as it was. Every round's text is in the evidence.")
    return case


async def _rounds(scope: Scope, assignment: Assignment, case: EvaluateCase) -> None:
    contract, destination, inputs = assignment.contract, assignment.destination, assignment.inputs
    kind = destination.file.name if destination.file else assignment.source

    def another(rounds: Sequence[Round]) -> int:
        return int(not rounds or (rounds[-1].verdict == "REVISE" and len(rounds) <= assignment.revisions))

    async def one_round(number: int) -> Round:
        before = (case.outputs[-1].text, case.rounds[-1]) if case.rounds else ()
        brief = Brief(contract.task, inputs, *before)
        if number == 1 and assignment.text is not None:
            output, claim = Output(label="round 1", text=assignment.text), assignment.claim
        else:
            assert assignment.worker
            output = await produce(scope, assignment.worker, brief, destination, number)
            output.text, claim = split_claim(output.text)
        text = output.text
        output.path = scope.keep(f"round-{number}.txt", text)
        case.outputs.append(output)
        destination.write(scope, text)
        checks = await _checks(scope, assignment, number, text, brief.previous)
        output.scores, review = await assess(scope, contract, inputs, number, text, checks, kind)
        review.claim = claim
        case.rounds.append(review)
        if another(case.rounds):
            # Journalled, since the revision will change the files. The last round's checks always run again.
            scope.remember(f"round-{number}-checks", text, json.dumps([run.model_dump() for run in checks]))
        return review

    await run_trials(one_round, another)


async def _checks(
    scope: Scope, assignment: Assignment, number: int, text: str, previous: str | None
) -> list[CheckRun]:
    """One after another, since a build may make what the tests need."""
    if earlier := scope.recall(f"round-{number}-checks", text):
        return [CheckRun.model_validate(run) for run in json.loads(earlier)]
    if assignment.contract.checks and previous and not assignment.destination.file:
        await require_applied(scope, previous, text)
    runs = []
    for name, command in assignment.contract.checks.items():
        path = evidence_file(scope, f"round-{number}-copy.txt", text)
        runs.append(await run_check(scope, assignment.destination, name, command, number, text, path))
    if (
        runs
        and (held := assignment.destination.read()) is not None
        and held.rstrip("\n") != text.rstrip("\n")
    ):
        raise NotJudged(
            "A check changed the file under review, so the checks and the judge would not see the same text. "
            "Use the check's read-only form, such as --check in place of --fix."
        )
    return runs

"""The revise loop: judge, hand back the exact changes, judge afresh, and escalate what is not accepted."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from agenteval.core.errors import InputError, NotJudged, first_few
from agenteval.core.evaluate.dropped_files import dropped_files
from agenteval.core.evaluate.segments import is_patch
from agenteval.core.evaluate.verdict import CheckRun, EvaluateCase, Round
from agenteval.core.fences import unfenced
from agenteval.core.models import ModelRef
from agenteval.core.result import Output
from agenteval.files.paths import shown
from agenteval.files.templates import render
from agenteval.library.hidden import withheld_notes
from agenteval.runs.scope import Scope
from agenteval.subjects.workspace import Workspace
from agenteval.trials.rounds import run_trials
from agenteval.workflows.evaluate.assignment import Assignment
from agenteval.workflows.evaluate.checks import run_check
from agenteval.workflows.evaluate.destination import EDITED
from agenteval.workflows.evaluate.diffs import (
    WorkingTree,
    diff_within,
    is_diff_file,
    refuse_as_content,
    require_applied,
)
from agenteval.workflows.evaluate.explanation import explain
from agenteval.workflows.evaluate.package import split_claim
from agenteval.workflows.evaluate.rounds import assess
from agenteval.workflows.evaluate.workers import Brief, Draft, command_draft, model_draft


async def revise_until_accepted(scope: Scope, assignment: Assignment, case: EvaluateCase) -> EvaluateCase:
    """The finished case. If a measurement breaks it has status `error`, and keeps the rounds before that."""
    case, destination = case.model_copy(deep=True), assignment.destination
    with destination.restored_unless_accepted(scope) as edit:
        try:
            await _rounds(scope, replace(assignment, destination=edit.destination), case)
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
    if edit.original:
        case.notes.append(f"{file} keeps the edit. What it held before the run is {edit.original}.")
    return case


async def _rounds(scope: Scope, assignment: Assignment, case: EvaluateCase) -> None:
    contract, destination, inputs = assignment.contract, assignment.destination, assignment.inputs
    kind = destination.file.name if destination.file else assignment.source
    material, original = assignment.reading.for_task(scope), destination.read()
    task = assignment.judged_task(material)
    case.notes += withheld_notes("the worker and the judge", material.withheld)
    if material.unshown:
        who = "The judge was not shown" if assignment.role.tools else "Nobody was shown"
        case.notes.append(f"{who} {first_few(material.unshown, 5)}: too long for a prompt, or not text.")

    helpers: dict[str, None] = {}  # files that the worker made in earlier rounds

    def another(rounds: Sequence[Round]) -> int:
        return int(not rounds or (rounds[-1].verdict == "REVISE" and len(rounds) <= assignment.revisions))

    async def one_round(number: int) -> Round:
        before = (case.outputs[-1].text, case.rounds[-1]) if case.rounds else ()
        brief = Brief(contract.task, inputs, material, *before)
        if number == 1 and assignment.text is not None:
            draft, claim = Draft(Output(label="round 1", text=assignment.text)), assignment.claim
        else:
            draft = await _draft(scope, assignment, brief, number)
            draft.output.text, claim = split_claim(draft.output.text)
        output, text = draft.output, draft.output.text
        case.notes += draft.notes
        output.path = scope.keep(f"round-{number}.txt", text)
        case.outputs.append(output)
        refuse_as_content(text, destination.file, original)
        destination.write(scope, text)
        checks = await _checks(scope, assignment, number, text, brief.previous)
        dropped = dropped_files([file.path for file in draft.dropped], helpers, text, material.target)
        helpers.update(dict.fromkeys(file.path for file in draft.dropped if file.change == "created"))
        output.scores, review = await assess(scope, contract, task, number, text, checks, kind, dropped)
        if not destination.holds(text):
            raise NotJudged(EDITED)
        review.claim = claim
        case.rounds.append(review)
        if another(case.rounds):
            # Journalled, since the revision will change the files. The last round's checks always run again.
            scope.remember(f"round-{number}-checks", text, json.dumps([run.model_dump() for run in checks]))
        return review

    await run_trials(one_round, another)


async def _draft(scope: Scope, assignment: Assignment, brief: Brief, number: int) -> Draft:
    if isinstance(assignment.worker, str):
        return await command_draft(scope, assignment.worker, brief, assignment.destination, number)
    tools = assignment.role.tools
    workspace = assignment.reading.workspace(brief.material, brief.previous) if tools else Workspace()
    return await model_draft(scope, assignment.subject(brief, workspace), brief.material.target, number)


async def _checks(
    scope: Scope, assignment: Assignment, number: int, text: str, previous: str | None
) -> list[CheckRun]:
    """Run the checks in order, since a build may make what the tests need."""
    if earlier := scope.recall(f"round-{number}-checks", text):
        with suppress(ValueError, TypeError):  # if the note is damaged, they run again
            return [CheckRun.model_validate(run) for run in json.loads(earlier)]
    file = assignment.destination.file
    kind = file.name if file else assignment.source
    is_diff = assignment.is_diff or is_diff_file(file) or is_patch(unfenced(text), kind)
    exact = assignment.exact if text == assignment.text else None
    # What is written to a file is that file's content, and a diff in it is only an example.
    diff = unfenced(text) if is_diff else "" if file else diff_within(text, kind)
    by_model = isinstance(assignment.worker, ModelRef) and text != assignment.text
    runs: list[CheckRun] = []
    for name, command in assignment.contract.checks.items():
        # Asked for each, since an earlier check may be the one that applies the diff.
        if diff.strip() and not assignment.reads_diff(command):
            files = WorkingTree(scope, assignment.destination.folder)
            await require_applied(files, command, diff, previous, exact, by_model=by_model)
        data = exact or text.encode("utf-8", "replace")
        runs.append(await run_check(scope, assignment.destination, name, command, number, text, data))
    if runs and not assignment.destination.holds(text):
        raise NotJudged(
            "A check changed the file under review, so the checks and the judge would not see the same text. "
            "Use the check's read-only form, such as --check in place of --fix."
        )
    return runs

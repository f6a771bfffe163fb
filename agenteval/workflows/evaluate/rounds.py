"""One round: run the checks, have a fresh judge score the text, look for anti-patterns, and decide."""

from collections.abc import Sequence

from agenteval.core.code_criteria import code_rule
from agenteval.core.escape import one_line
from agenteval.core.evaluate.verdict import AntiPattern, CheckRun, Round, blocking_failures, verdict
from agenteval.core.evaluate.wording import defect_in
from agenteval.core.rubric import Score
from agenteval.files.config import Config
from agenteval.graders.judge import Graded, Scheme, plan_scoring, score
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.workflows.evaluate.anti_patterns import unfinished
from agenteval.workflows.evaluate.checks import check_score
from agenteval.workflows.evaluate.contract import WAIVABLE, Contract

_TO_SATISFY = {
    "contains": 'Add the exact text "{}".',
    "not-contains": 'Remove every "{}".',
    "regex": "Add text that matches the pattern `{}`.",
    "valid-json": "Make the whole output one JSON value, with nothing round it. {}",
}
_WRITE_IT = "Write the work that was asked for: the output holds none."


def plan_round(config: Config, contract: Contract, task: str, number: int, text: str | None) -> list[Planned]:
    return plan_scoring(
        config,
        f"round-{number}-judge",
        task=task,
        criteria=contract.judged,
        text=text,
        scheme=_scheme(contract),
    )


async def assess(
    scope: Scope,
    contract: Contract,
    task: str,
    number: int,
    text: str,
    checks: Sequence[CheckRun],
    file: str | None,
    dropped: Sequence[AntiPattern],
) -> tuple[list[Score], Round]:
    """The scores, with the one for scope last, and what follows from them. `file` names the text's kind."""
    label = f"round-{number}-judge"
    seen = await score(scope, label, task=task, text=text, criteria=contract.judged, scheme=_scheme(contract))
    by_id, runs = {each.id: _with_change(each) for each in seen}, {run.name: run for run in checks}
    scores = [
        check_score(point, runs[point.check]) if point.check else by_id[point.id] for point in contract.points
    ]
    # A text with no words adds nothing, whatever else is wrong with it.
    on_scope = [each for each in seen[-1:] if contract.scope and each.decided_by == "judge"]
    faults = [*_anti_patterns(contract, text, file, on_scope), *dropped]
    outcome = verdict(contract.points, scores, faults)
    changes = [_placed(each.change, at_fault(each), each.line) for each in scores if each.change]
    changes += [_placed(fault.change, fault.quote, fault.line) for fault in faults]
    return [*scores, *on_scope], Round(
        number=number,
        verdict=outcome,
        changes=list(dict.fromkeys(changes)),
        blocking_failures=[
            f"{each.id} ({one_line(each.criterion)}) failed: {each.reason}"
            for each in blocking_failures(contract.points, scores)
        ],
        anti_patterns=faults,
        checks=list(checks),
    )


def at_fault(found: Score) -> str:
    """The passage to change. Where code missed something, its quote is only the nearest line, and would mislead."""
    rule = code_rule(found.criterion)
    return "" if rule and rule[0] != "not-contains" else found.quote


def _scheme(contract: Contract) -> Scheme:
    blocking = {point.id for point in contract.points if point.blocking}

    def vet(found: Score) -> str | None:
        return defect_in(found, needs_change=not (found.id in blocking and found.word == "fail"))

    return Scheme("evaluate-system", Graded, vet)


def _with_change(found: Score) -> Score:
    if found.decided_by == "code" and not found.good:
        rule, argument = code_rule(found.criterion) or ("", "")
        found.change = _TO_SATISFY[rule].format(argument or found.reason) if rule else _WRITE_IT
    return found


def _anti_patterns(
    contract: Contract, text: str, file: str | None, on_scope: Sequence[Score]
) -> list[AntiPattern]:
    if not text.strip():
        return [AntiPattern(kind="empty", change=_WRITE_IT)]
    creep = [
        AntiPattern(kind="scope-creep", quote=each.quote, line=each.line, change=each.change or each.reason)
        for each in on_scope
        if not each.good
    ]
    waived = {WAIVABLE.get(name) for name in contract.waived}
    return [fault for fault in [*unfinished(text, file), *creep] if fault.kind not in waived]


def _placed(change: str, quote: str, line: int | None) -> str:
    return f'{one_line(change)} (line {line}: "{one_line(quote, 100)}")' if quote else one_line(change)

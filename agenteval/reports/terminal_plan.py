"""A dry run on a screen: the plan and its cost, and every prompt where that is wanted."""

from collections import Counter, defaultdict
from typing import Any

from agenteval.core.result import Plan, PlannedRequest, RunResult
from agenteval.core.usage import dollars, plural
from agenteval.reports.console import Screen

MOST_LISTED = 15


def show_plan(result: RunResult[Any], plan: Plan, out: Screen, *, prompts: bool) -> None:
    """A pipe or a file always gets the prompts, since nobody has to scroll through it."""
    if prompts or out.console is None:
        _show_prompts(result, plan, out)
    else:
        _show_outline(result, plan, out)
    out.line()
    out.line(("Dry run: nothing was sent or written.", "bold"), estimate_line(plan))


def estimate_line(plan: Plan) -> str:
    stored = f" It reuses {plural(plan.stored_trials, 'stored trial')}." if plan.stored_trials else ""
    if not plan.calls and not plan.most_calls:
        return f"This run would make no calls.{stored}"
    cost = (
        f"no price is known for {', '.join(plan.unpriced)}"
        if plan.unpriced
        else f"roughly {dollars(plan.cost_usd)}"
    )
    most = ""
    if plan.most_calls is not None:
        price = "" if plan.most_cost_usd is None else f", or {dollars(plan.most_cost_usd)}"
        most = f" The most is {plural(plan.most_calls, 'call')}{price}."
    return (
        f"This run plans {plural(plan.calls, 'call')}, with about {plan.input_tokens:,} tokens in "
        f"and {plan.output_tokens:,} out: {cost}.{most}{stored} {plan.note}"
    ).rstrip()


def _show_outline(result: RunResult[Any], plan: Plan, out: Screen) -> None:
    by_case, by_model = Counter[str](), Counter[str]()
    for request in plan.requests:
        by_case[request.case] += request.times
        by_model[request.model] += request.times
    groups = defaultdict(list)
    for case in result.cases:
        groups[getattr(case, "skill", None) or case.id].append(case)
    for name, cases in list(groups.items())[:MOST_LISTED]:
        calls = sum(by_case[case.id] for case in cases)
        about = cases[0].message if len(cases) == 1 else f"{len(cases)} cases."
        out.line((f"{name}:", "bold"), about, (plural(calls, "call") if calls else "", "cyan"))
    if len(groups) > MOST_LISTED:
        out.line(f"... and {len(groups) - MOST_LISTED:,} more.")
    if by_model:
        out.line()
        for model, calls in by_model.most_common():
            out.line((f"{plural(calls, 'call')} to {model}", "cyan"))
        out.line(("--show-prompts prints what each would be sent.", "dim"))


def _show_prompts(result: RunResult[Any], plan: Plan, out: Screen) -> None:
    shown: set[str] = set()
    requests: dict[str, list[PlannedRequest]] = defaultdict(list)
    for request in plan.requests:
        requests[request.case].append(request)
    for case in result.cases:
        out.line((f"{case.id}:", "bold"), case.message)
        for request in requests[case.id]:
            out.line(
                (f"{request.label}: {plural(request.times, 'call')} to {request.model}", "cyan"), indent=2
            )
            for name, text in (("System prompt", request.system), ("Prompt", request.prompt)):
                if text in shown:
                    out.line((f"{name}: as above", "dim"), indent=4)
                elif text:
                    out.line((f"{name}:", "dim"), indent=4)
                    out.block(text, indent=6)
                    shown.add(text)

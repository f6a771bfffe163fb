"""The calls that a draft is likely to take, before any case exists."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from agenteval.cases.case import CaseCriterion
from agenteval.cases.triggers import choice_criterion
from agenteval.core.models import ModelRef
from agenteval.graders.grading import plan_scores
from agenteval.runs.planning import Expected, Planned
from agenteval.trials.estimate import PlannedCase, plan_comparison
from agenteval.workflows.ab_test.pair.selection import ChosenCase
from agenteval.workflows.draft import questions
from agenteval.workflows.draft.pilot import PilotSetup
from agenteval.workflows.draft.targets import Target

CASE_TOKENS, TRIGGER_TOKENS = 600, 500  # that the drafting model writes for one case, and for a trigger set

NOTE = "It assumes short trials, and one more round for what the first leaves untested."


def stand_in(setup: PilotSetup, target: Target) -> ChosenCase:
    """A case like those to come. Raises InputError if such a case could not run."""
    case = target.stand_in("(a drafted prompt)")
    case.criteria = [
        CaseCriterion(id=f"G{number}", text="(a drafted criterion)", line=1) for number in (1, 2)
    ]
    choice = setup.choose(case, target.version.library)
    for problem in choice.problems:
        raise problem
    return choice


def plan_draft(
    setup: PilotSetup, target: Target, author: ModelRef, example: ChosenCase, tools: list[str]
) -> Iterator[Planned]:
    if target.needs_cases:
        untested = target.untested(())
        first, second = (questions.prompts_wanted(target, untested, retry=retry) for retry in (False, True))
        request = questions.cases_question(target, tools, untested).request
        yield Planned("cases", author, request, 2, CASE_TOKENS * (first + second) // 2)
        yield from _plan_pilot(setup, example, first + second, "")
    if target.needs_triggers:
        yield Planned("triggers", author, questions.triggers_question(target).request, 1, TRIGGER_TOKENS)
        query = replace(
            target.stand_in("(a drafted query)"),
            should_trigger=True,
            criteria=[choice_criterion(target.name, True, 1)],
        )
        yield from _plan_pilot(
            setup, setup.choose(query, target.version.library), 2 * questions.QUERIES, "query-"
        )


def _plan_pilot(setup: PilotSetup, choice: ChosenCase, prompts: int, prefix: str) -> Iterator[Planned]:
    config, case = setup.config, choice.prepared.case
    planned = PlannedCase(setup.sides(choice), case.criteria, partial(plan_scores, config, case))
    (calls,) = plan_comparison(config, setup.store, [planned], setup.design)
    for call in calls:
        tokens = call.expected.tokens if call.expected else None
        count = round(call.likely * prompts)
        yield replace(
            call,
            label=prefix + call.label,
            times=call.times * prompts,
            expected=Expected(count, count, tokens),
        )

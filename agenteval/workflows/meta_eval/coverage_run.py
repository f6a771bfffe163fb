"""`--coverage` for one scenario: each reviewer with its whole role, with none, and without each section."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any

from agenteval.core.errors import InputError, NotJudged, first_few
from agenteval.core.meta_eval.baseline import Tally
from agenteval.core.meta_eval.coverage import (
    ROUNDS,
    Coverage,
    Removal,
    fails_anyway,
    judge_removal,
    section_standings,
    worth_going_on,
)
from agenteval.core.meta_eval.scenario import Scenario
from agenteval.core.meta_eval.verdict import MetaEvalCase
from agenteval.core.result import Summary, Table
from agenteval.core.stats.permutation import drop_p_value
from agenteval.core.usage import plural
from agenteval.files.concurrency import limit
from agenteval.files.config import Config
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope, together
from agenteval.trials.store import TrialStore
from agenteval.workflows.meta_eval.grading import ReviewGrader
from agenteval.workflows.meta_eval.reviewers import Reviewer
from agenteval.workflows.meta_eval.reviews import Reviews
from agenteval.workflows.meta_eval.sections import sections_of, without

DEFAULT_TRIALS = 5
ESTIMATE_NOTE = (
    "That is one round for every section. A scenario that passes with no role text costs less, "
    f"and a comparison that stays in doubt takes up to {ROUNDS} rounds."
)


class CoveragePlan:
    """The roles under test, gathered as the jobs are made, in the form that the result stores."""

    def __init__(self, trials: int) -> None:
        self.trials = trials
        self.roles: dict[str, dict[str, Any]] = {}
        self._names: dict[str, str] = {}

    @classmethod
    def of(cls, config: Config) -> "CoveragePlan":
        if config.settings.runner != "loop":
            raise InputError("--coverage cuts roles in our own loop", remedy="Pass --runner loop.")
        trials = config.settings.trials
        return cls(trials if isinstance(trials, int) else DEFAULT_TRIALS)

    def add(self, scenario: Scenario, who: Reviewer) -> None:
        sections = [each.model_dump() for each in sections_of(who.text)]
        about = self.roles.setdefault(
            self.name(who), {"file": who.file, "sections": sections, "scenarios": []}
        )
        about["scenarios"].append(scenario.id)

    def name(self, who: Reviewer) -> str:
        """One for each file, though scenarios may call it by several."""
        return self._names.setdefault(who.file, who.role)

    def comparisons(self, who: Reviewer) -> int:
        about = self.roles[self.name(who)]
        return len(about["scenarios"]) * (len(about["sections"]) + 1)


@dataclass(frozen=True)
class CoverageRun:
    case: MetaEvalCase
    grader: ReviewGrader
    reviewers: Sequence[Reviewer]
    plan: CoveragePlan

    def calls(self) -> list[Planned]:
        return [
            call
            for who in self.reviewers
            for label, variant in [(who.role, who), *(each[1:] for each in _variants(who))]
            for call in (variant.plan(label, self.plan.trials), *self.grader.plan(label, self.plan.trials))
        ]

    async def run(self, scope: Scope) -> MetaEvalCase:
        case, said, standings = self.case.model_copy(deep=True), [], set[str]()
        for who in self.reviewers:
            removals = await self._remove_each(scope, who)
            case.removals += removals
            standings |= {each.standing for each in removals[1:] or removals}
            said.append(_describe(who.role, removals))
        case.status = "pass" if "guarded" in standings else "inconclusive"
        case.verdict = (
            "GUARDS" if "guarded" in standings else "UNCLEAR" if "unclear" in standings else "GUARDS_NOTHING"
        )
        case.message = " ".join(said)
        return case

    async def _remove_each(self, scope: Scope, who: Reviewer) -> list[Removal]:
        role, count, hits = self.plan.name(who), self.plan.trials, defaultdict[str, list[bool]](list)
        # Sections go one at a time, except in batches, where they go together.
        slots, running = limit(1), defaultdict[str, asyncio.Lock](asyncio.Lock)
        reviews, no_store = dict[str, Reviews](), TrialStore(scope.config, enabled=False)

        async def tally(label: str, variant: Reviewer, trials: int) -> Tally:
            """The whole role's trials serve every comparison, so each is run once."""
            async with running[label]:
                if label not in reviews:
                    reviews[label] = Reviews(scope, self.grader, [variant.side(label)], no_store)
                for review, output in await reviews[label].run(max(0, trials - len(hits[label]))):
                    if review.hit is None:
                        raise NotJudged(output.error or "", output.error_kind or "other")
                    hits[label].append(review.hit)
            return Tally(passes=sum(hits[label][:trials]), trials=trials)

        if fails_anyway(first := await tally(who.role, who, count)):
            return [Removal(role=role, section=None, standing="unguarded", whole=first)]

        async def remove(section: str | None, label: str, variant: Reviewer) -> Removal:
            async with slots:
                for trials in range(count, count * ROUNDS + 1, count):
                    whole, less = await tally(who.role, who, trials), await tally(label, variant, trials)
                    if (standing := judge_removal(whole, less, self.plan.comparisons(who))) != "unclear":
                        break
            return Removal(
                role=role,
                section=section,
                standing=standing,
                whole=whole,
                without=less,
                p_value=drop_p_value(whole.count, less.count),
            )

        no_role, *sections = _variants(who)
        bare = await remove(*no_role)
        return [bare, *(await together(starmap(remove, sections)) if worth_going_on(bare) else ())]


def coverage_of(cases: Sequence[MetaEvalCase], params: Mapping[str, Any]) -> list[Coverage]:
    return section_standings({case.id: case.removals for case in cases}, params.get("coverage", {}))


def summarize_coverage(cases: Sequence[MetaEvalCase], params: Mapping[str, Any]) -> Summary:
    coverage = coverage_of(cases, params)
    counts = Counter(each.standing for each in coverage)
    tables = [
        Table(
            title=f"{role} ({about['file']})",
            columns=["Line", "Section", "Standing", "Scenarios"],
            rows=[
                [str(each.line), each.section, each.standing, first_few(each.scenarios, 5)]
                for each in coverage
                if each.role == role
            ],
        )
        for role, about in params["coverage"].items()
    ]
    notes = [
        "Unguarded: without it, each scenario still passes. It may matter all the same: write a scenario that needs it."
        if counts["unguarded"]
        else "",
        "Unclear: the trials could not tell. A higher --trials may." if counts["unclear"] else "",
        *params.get("notes", ()),
    ]
    headline = (
        f"{counts['guarded']}/{plural(len(coverage), 'section')} guarded, "
        f"{counts['unguarded']} unguarded, {counts['unclear']} unclear"
    )
    return Summary(headline=headline, tables=tables, notes=list(filter(None, notes)))


def _variants(who: Reviewer) -> list[tuple[str | None, str, Reviewer]]:
    """The section that is taken away, the label of its calls, and what is left. First, all of the role goes."""
    return [
        (None, f"{who.role}-no-role", replace(who, text="")),
        *(
            (each.section, f"{who.role}-without-line-{each.line}", replace(who, text=without(who.text, each)))
            for each in sections_of(who.text)
        ),
    ]


def _describe(role: str, removals: Sequence[Removal]) -> str:
    bare, *rest = removals
    if bare.without is None:
        return f"With its whole role, {role} passes only {bare.whole}, so this guards nothing."
    said = f"{role} passes {bare.whole} with its role and {bare.without} with no role text"
    if not rest:
        return f"{said}, so this {'guards nothing' if bare.standing == 'unguarded' else 'is too unsteady to tell'}."
    guarded = [f'"{each.section}" ({each.without} without it)' for each in rest if each.standing == "guarded"]
    return (
        f"{said}. It guards {', '.join(guarded)}."
        if guarded
        else f"{said}. No one section was shown to matter."
    )

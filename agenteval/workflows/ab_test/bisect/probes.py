"""The trials of a search: one prompt that fell, on a version with some hunks reverted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from agenteval.core.ab_test.bisect import Fallen
from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.ab_test.design import Result
from agenteval.core.ab_test.hunks import Hunk
from agenteval.core.ab_test.outputs import result_of, was_stopped
from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.rubric import Criterion
from agenteval.core.stats.permutation import Outcomes
from agenteval.files.concurrency import limit
from agenteval.graders.grading import CaseGrader
from agenteval.runs.scope import Scope, together
from agenteval.trials.compare import MOST_AT_ONCE, open_trials
from agenteval.trials.history import subject_key
from agenteval.trials.store import TrialStore
from agenteval.trials.trial import CaseTrials, PairedCase
from agenteval.workflows.ab_test.bisect.reverting import Reverting
from agenteval.workflows.ab_test.pair.selection import ChosenCase


@dataclass(frozen=True, eq=False)
class FallenCase:
    """A case that got worse, with the criteria that fell in it and what each side scored on those."""

    choice: ChosenCase
    scope: Scope
    criteria: Sequence[Criterion]
    results: Fallen

    def recovered(self, result: Result) -> bool:
        sides = self.results.baseline, self.results.proposed
        return isinstance(result, tuple) and fmean(result) > fmean(fmean(map(fmean, side)) for side in sides)


def fallen_cases(
    skill: SkillVerdict, choices: Sequence[ChosenCase], records: Sequence[AbTestCase], scopes: Sequence[Scope]
) -> list[FallenCase]:
    """Where the edit made the subject stop short, every criterion counts as fallen."""
    found = []
    for choice, record, scope in zip(choices, records, scopes, strict=True):
        worse = {(each.text, each.red) for each in skill.worse if record.id in each.cases}
        criteria = [each for each in record.compared if (each.text, each.red) in worse]
        if not criteria and any(map(was_stopped, record.outputs_of(record.proposed))):
            criteria = record.compared
        before, after = (
            [each for output in record.outputs_of(side) if (each := _outcomes(result_of(output, criteria)))]
            for side in (record.baseline, record.proposed)
        )
        if criteria and before and after:
            found.append(FallenCase(choice, scope, criteria, Fallen(before, after)))
    return found


def _outcomes(result: Result) -> Outcomes | None:
    return (False,) if isinstance(result, str) else result


class Prober:
    """Runs a search's trials through the store, so that the same search again is free.

    `runs` counts the judged trials, of the `cases`. `fault` says why the latest round had one that could not be judged.
    """

    def __init__(self, reverting: Reverting, store: TrialStore) -> None:
        self._reverting, self._store = reverting, store
        self._trials: dict[tuple[FallenCase, str], CaseTrials] = {}
        self._taken = Counter[str]()
        self.runs, self.cases = 0, set[FallenCase]()
        self.fault = ""

    async def run(self, probes: Sequence[tuple[FallenCase, frozenset[Hunk]]]) -> list[Result]:
        slots, self.fault = limit(MOST_AT_ONCE), ""

        async def trial(planned: tuple[CaseTrials, str] | None) -> Result:
            if planned is None:
                self.fault = "A version with some hunks reverted could not be loaded."
                return None
            trials, step = planned
            async with slots:
                result = (await trials.trial("proposed", step)).proposed
            if result is None:
                self.fault = next((each.error for each in reversed(trials.outputs) if each.error), "")
            return result

        results = await together([trial(self._plan(*probe)) for probe in probes])
        self.runs += sum(result is not None for result in results)
        self.cases.update(case for case, _ in probes)
        return results

    def finish(self) -> None:
        """Count the trials that came from the store."""
        for trials in self._trials.values():
            trials.finish()

    def _plan(self, fallen: FallenCase, hunks: frozenset[Hunk]) -> tuple[CaseTrials, str] | None:
        """Trials are numbered by what the subject receives, so that no stored one counts twice."""
        if (side := self._reverting.side(fallen.choice, hunks)) is None:
            return None
        key = subject_key(fallen.scope.config, side)
        if (fallen, key) not in self._trials:
            case, ids = fallen.choice.prepared.case, {each.id for each in fallen.criteria}
            grader = CaseGrader(replace(case, criteria=[each for each in case.criteria if each.id in ids]))
            sides = [replace(side, label="Reverted", key=f"bisect-{key[:8]}")]
            paired = PairedCase(fallen.scope, sides, fallen.criteria, grader)
            (self._trials[fallen, key],) = open_trials([paired], self._store, single=False)
        self._taken[key] += 1
        trials = self._trials[fallen, key]
        return trials, trials.number_step("proposed", self._taken[key])

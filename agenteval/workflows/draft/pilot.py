"""The pilot: drafted cases run with and without their subject, and drafted queries against its description.

Each case is read back from the suite as it would be written, so a later comparison finds these trials in the store.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from agenteval.cases.case import EvalCase
from agenteval.cases.json_suites import parse_suite
from agenteval.cases.writing import NewCase, with_cases, with_triggers
from agenteval.core.ab_test.design import Design
from agenteval.core.draft import DraftedPrompt, DraftedQuery, mostly, pilot_outcome
from agenteval.core.errors import NotJudged
from agenteval.core.result import Output
from agenteval.core.rubric import Score
from agenteval.files.config import Config
from agenteval.files.source import Overlay, Tree
from agenteval.graders.grading import CaseGrader
from agenteval.library.index import Library
from agenteval.runs.scope import Scope, together
from agenteval.subjects.prepare import prepare
from agenteval.trials.compare import compare, sample
from agenteval.trials.side import Side
from agenteval.trials.store import TrialStore
from agenteval.trials.trial import PairedCase
from agenteval.workflows.ab_test.options import ComparisonOptions
from agenteval.workflows.ab_test.pair.selection import ChosenCase
from agenteval.workflows.ab_test.pair.sides import sides_of
from agenteval.workflows.draft.targets import Target

# These failures belong to one prompt. Any other, such as a spent budget, ends the draft, which can be resumed.
OWN_FAILURES = ("cut_off", "refused", "reply", "request", "other")


@dataclass(frozen=True)
class PilotSetup:
    """What the pilots of a run share. `model` replaces each subject's own."""

    config: Config
    model: str | None
    store: TrialStore

    @property
    def trials(self) -> int:
        return self.config.settings.fixed_trials

    @property
    def design(self) -> Design:
        return Design(goal="helps", trials=self.trials)

    def choose(self, case: EvalCase, library: Library) -> ChosenCase:
        return ChosenCase(case, prepare(self.config, case, library))

    def sides(self, choice: ChosenCase) -> list[Side]:
        return sides_of(
            self.config, ComparisonOptions("without", self.design.margin, model=self.model), choice
        )


@dataclass
class Pilot:
    """One subject's pilot. Each prompt runs in a scope of its own, and `scopes` has them all."""

    setup: PilotSetup
    target: Target
    scope: Scope
    scopes: list[Scope] = field(default_factory=list)

    async def run_prompts(self, drafts: Iterable[DraftedPrompt]) -> None:
        """Give every criterion that is still kept its outcome."""
        if not (drafts := [each for each in drafts if each.kept]):
            return
        target = self.target
        files = with_cases(self._tree, target.suite, target.name, list(map(new_case, drafts)), "the pilot")
        choices = self._read_back(target.suite, files)
        await together(self._run_prompt(each, choices[each.prompt]) for each in drafts)
        # A trial records the files that its criteria read, so dropping such a criterion makes another subject.
        await self.run_prompts(each for each in drafts if _drops_watched_file(each, choices[each.prompt]))

    async def run_queries(self, queries: Sequence[DraftedQuery]) -> None:
        file, wanted = self.target.trigger_set, {each.query: each.should_trigger for each in queries}
        choices = self._read_back(file, with_triggers(self._tree, file, wanted, "the pilot"))
        runs = [(each, choices[each.query]) for each in queries if each.query in choices]
        cases = [(each, self._paired("query", choice)) for each, choice in runs if choice.runs]
        if cases:
            await sample([case for _, case in cases], self.setup.trials, self.setup.store)
        for query, case in cases:
            if not _failure(case.outputs):
                query.right = mostly([output.scores[0].good for output in case.outputs])

    async def _run_prompt(self, draft: DraftedPrompt, choice: ChosenCase) -> None:
        if choice.problems:
            draft.drop_all("cannot_run", choice.why_skipped(named=True))
            return
        case = self._paired("prompt", choice)
        await compare([case], self.setup.design, self.setup.store)
        if failure := _failure(case.outputs):
            draft.drop_all("unjudged", failure)
            return
        without, with_subject = (_scores(case.outputs, side) for side in case.sides)
        for each in draft.kept:
            if each.text not in with_subject:
                each.outcome, each.reason = "cannot_run", "It needs Bash, and so --allow-commands."
                continue
            met = ([score.good for score in side[each.text]] for side in (with_subject, without))
            each.outcome = pilot_outcome(*met)
            if each.outcome == "not_followed":
                each.reason = next(score.reason for score in with_subject[each.text] if not score.good)
            elif each.outcome == "met_without":
                each.reason = f"It is met without the {self.target.noun} too."

    @property
    def _tree(self) -> Tree:
        return Tree(self.setup.config.root)

    def _read_back(self, file: str, files: Mapping[str, bytes]) -> dict[str, ChosenCase]:
        """The drafted cases of a suite that is not yet written, by prompt."""
        library = Library.of(self.setup.config, Overlay(self._tree, files))
        cases = (
            {case.prompt: case for case in parse_suite(library, file).cases if case.drafted} if files else {}
        )
        return {prompt: self.setup.choose(case, library) for prompt, case in cases.items()}

    def _paired(self, noun: str, choice: ChosenCase) -> PairedCase:
        name, parent, case = f"{noun}{len(self.scopes) + 1}", self.scope, choice.prepared.case
        self.scopes.append(Scope(parent.run, f"{parent.case_id}/{name}", f"{parent.slug}/{name}"))
        return PairedCase(self.scopes[-1], self.setup.sides(choice), case.criteria, CaseGrader(case))


def new_case(draft: DraftedPrompt) -> NewCase:
    return NewCase(draft.prompt, {each.text: each.source for each in draft.kept}, draft.files, draft.name)


def _drops_watched_file(draft: DraftedPrompt, choice: ChosenCase) -> bool:
    kept, watching = (
        {each.text for each in draft.kept},
        [each for each in choice.case.criteria if each.watched],
    )
    before, after = (
        [each.watched for each in watching if every or each.text in kept] for every in (True, False)
    )
    return list(dict.fromkeys(before)) != list(dict.fromkeys(after))


def _scores(outputs: Iterable[Output], side: Side) -> dict[str, list[Score]]:
    """A side's scores in each trial, by criterion."""
    scores: dict[str, list[Score]] = {}
    for score in (score for output in outputs if output.label == side.label for score in output.scores):
        scores.setdefault(score.criterion, []).append(score)
    return scores


def _failure(outputs: Iterable[Output]) -> str | None:
    """Why a prompt has no result, if it has none. Raises NotJudged if the cause is not the prompt's own."""
    broken = [output for output in outputs if output.error]
    for output in broken:
        if output.error_kind and output.error_kind not in OWN_FAILURES:
            raise NotJudged(output.error or "", output.error_kind)
    return broken[0].error if broken else None

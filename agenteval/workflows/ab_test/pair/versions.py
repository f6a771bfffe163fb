"""`--against`: each case with the two versions of its subject, and which of those pairs are worth running."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from agenteval.cases.case import CaseCriterion, EvalCase
from agenteval.core.records import digest
from agenteval.files.config import Config
from agenteval.files.paths import lineage
from agenteval.library.index import Library
from agenteval.subjects.prepare import prepare
from agenteval.subjects.preparing.granting import ALLOW_COMMANDS
from agenteval.subjects.running import runner_for
from agenteval.workflows.ab_test.options import ComparisonOptions
from agenteval.workflows.ab_test.pair.reach import Reach
from agenteval.workflows.ab_test.pair.selection import ChosenCase
from agenteval.workflows.ab_test.pair.sides import model_problems, sides_of


class Versions:
    """Pairs cases with the merge base's version of their subject and today's.

    It does so as if commands were allowed, so that a missing flag neither hides an edit nor looks like one.
    """

    def __init__(self, config: Config, comparison: ComparisonOptions, reach: Reach) -> None:
        self._given, self._config = config, replace(config, allow_commands=True)
        self._comparison, self._reach = replace(comparison, mode="against"), reach
        self._sets: dict[object, bool] = {}  # whether the sides of each trigger set differ

    def choose(self, before: Sequence[EvalCase], today: Sequence[EvalCase]) -> list[ChosenCase]:
        """The cases whose two sides differ: the merge base's, then whatever today's add to them."""
        changes, reach = self._reach.changes, self._reach
        old, new = (
            [case for case in cases if not case.exempt and reach.edits_subject(case)]
            for cases in (before, today)
        )
        unedited = {self._place(case, changes.earlier) for case in old if not reach.edits_case(case)}
        places = [self._place(case, changes.library) for case in new]
        kept = unedited.intersection(places)
        paired = [self.pair(case, changes.library) for case in new]
        required = [each for each, place in zip(paired, places, strict=True) if place in kept]
        others = [each for each, place in zip(paired, places, strict=True) if place not in kept]
        # A subject that is deleted with its cases, or a case that never ran, leaves nothing to require.
        left = {each.case.subject for each in paired if each.prepared.is_absent}
        for case in (case for case in old if self._place(case, changes.earlier) not in kept):
            choice = self.pair(case, changes.earlier)
            if (
                choice.before
                and not choice.before.problems
                and (not choice.prepared.is_absent or case.subject in left)
            ):
                required.append(choice)
        return self._merged(*(list(filter(self._differs, each)) for each in (required, others)))

    def pair(self, case: EvalCase, library: Library) -> ChosenCase:
        """A case with no tools gets them if the edit is to files that only tools can read."""
        choice = self._prepared(self._config, case, library, tools=self._comparison.tools)
        if choice.runs and not choice.prepared.tools and self._needs_side_files(choice):
            return self._prepared(self._config, case, library, tools=True)
        return choice

    def as_allowed(self, choice: ChosenCase) -> ChosenCase:
        """The same pair with only the commands that the user did allow."""
        if self._given.allow_commands or not (choice.runs and choice.prepared.tools and choice.library):
            return choice
        given = self._prepared(self._given, choice.case, choice.library, tools=True)
        if given.runs and len(set(self._inputs(given, self._given))) == 1:
            given.prepared.skip(
                "gives both versions the same tools and text unless commands may run", ALLOW_COMMANDS
            )
        return replace(given, added=choice.added)

    def _prepared(self, config: Config, case: EvalCase, library: Library, *, tools: bool) -> ChosenCase:
        then, now = self._reach.locations(case, library)
        before, after = (
            prepare(config, replace(case, models=None), library, tools=tools, subject=each, today=now)
            for each in (then, now)
        )
        if before.kind == "plugin" and after.file:
            # If the edit deleted skills from a plugin, report the verdict under the plugin's name.
            after = replace(after, name=before.name, kind="plugin", file=before.file)
        choice = ChosenCase(case, after, before, library)
        if problems := model_problems(config, self._comparison, choice, after):
            after.problems += problems
            before.problems += model_problems(config, self._comparison, choice, before)
        return choice

    def _needs_side_files(self, choice: ChosenCase) -> bool:
        """If the text differs too, tools are worth their cost only for a file that the text points to."""
        assert choice.before and choice.before.version and choice.prepared.version
        old, new = choice.before.version.instructions, choice.prepared.version.instructions
        if not (old and new and (files := self._reach.edited_side_files(old.entry, new.entry))):
            return False
        text = "\n".join(each for side in (old, new) for each in (side.text, *side.preloaded.values()))
        folders = {
            each
            for side in (old, new)
            for part in (side.entry, *side.preloaded)
            for each in lineage(part.file)
        }
        names = (
            each.rpartition("/")[2] + "/" * (each != file)
            for file in files
            for each in set(lineage(file)) - folders
        )
        return any(name in text for name in names) or not self._differs(choice)

    def _differs(self, choice: ChosenCase) -> bool:
        """A pair that cannot run has no inputs to compare. It is kept, to be named, if the subject was edited."""
        before, after = choice.before, choice.prepared
        assert before
        if choice.runs and choice.case.should_trigger is not None:
            # The queries of a set differ in nothing else, and the list of skills may be long.
            key = choice.library, choice.case.file, before.file, after.file
            if key not in self._sets:
                self._sets[key] = len(set(self._inputs(choice))) > 1
            return self._sets[key]
        if choice.runs:
            return len(set(self._inputs(choice))) > 1
        return before.fingerprint != after.fingerprint or bool(before.problems) != bool(after.problems)

    def _inputs(self, choice: ChosenCase, config: Config | None = None) -> tuple[str, ...]:
        config = config or self._config
        subjects = (side.subject for side in sides_of(config, self._comparison, choice))
        return tuple(digest(runner_for(each).inputs(config, each)) for each in subjects)

    def _merged(self, required: list[ChosenCase], others: list[ChosenCase]) -> list[ChosenCase]:
        """What today's cases add gets a verdict of its own, so that it cannot make up for a loss in the rest."""
        keys = {each.verdict for each in required if each.runs}
        asked: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for position, each in enumerate(required if others else ()):
            asked[self._inputs(each) if each.runs else (each.case.name, each.case.prompt)].append(position)
        chosen, added = list(required), []
        for choice in others:
            case, library = choice.case, self._reach.changes.library
            twins = asked[self._inputs(choice) if choice.runs else (case.name, case.prompt)]
            known = [list(map(_meaning, required[position].prepared.case.criteria)) for position in twins]
            meanings = list(map(_meaning, choice.prepared.case.criteria))
            if twins and (
                meanings in known or not choice.runs
            ):  # it only moved, so it is reported where it is now
                chosen[twins[known.index(meanings) if choice.runs else 0]] = choice
                continue
            fresh = [
                criterion
                for criterion in choice.prepared.case.criteria
                if not any(_meaning(criterion) in each for each in known)
            ]
            if twins and fresh:
                choice = self.pair(replace(case, criteria=fresh), library)
            if fresh or not twins:
                added.append(replace(choice, added=choice.verdict in keys))
        return chosen + added

    def _place(self, case: EvalCase, library: Library) -> tuple[object, ...]:
        """The same for a case at both commits, if it stands in one place and names one subject."""
        then, now = self._reach.locations(case, library)
        return case.file, case.line, case.name, case.prompt, then.file, now.file, now.plugins


def _meaning(criterion: CaseCriterion) -> str:
    """A criterion apart from its place and number."""
    return digest({**criterion.identity(), "id": criterion.id[0], "weight": criterion.weight})

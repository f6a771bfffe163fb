"""From all the hunks of an edit to the few lines that caused its FAIL, one search within another."""

from collections.abc import Callable, Sequence
from math import ceil

from agenteval.core.ab_test.bisect import MOST_HUNKS, Search
from agenteval.core.ab_test.cause import SearchRecord, place_of
from agenteval.core.ab_test.hunks import Hunk, paragraphs_of
from agenteval.core.lines import listed
from agenteval.core.usage import plural
from agenteval.workflows.ab_test.bisect.probes import FallenCase, Prober

ONE_HUNK = "The edit has only this hunk."
_SORTING_TRIALS = 3  # of each case, to learn which of two culprits it fell by


class Narrowing:
    """A search among the hunks, then among the paragraphs of each culprit. `announce` is told of each."""

    def __init__(self, hunks: Sequence[Hunk], prober: Prober, announce: Callable[[str], None]) -> None:
        self._hunks, self._prober, self._announce = list(hunks), prober, announce
        self.record = SearchRecord(hunks=len(hunks))
        self._fault = ""

    async def culprits(self, fallen: Sequence[FallenCase]) -> list[Hunk]:
        """Empty if the search could not tell. `record` then says what it ruled out."""
        found = await self._narrow(self._hunks, [], fallen) or (self._hunks if len(self._hunks) == 1 else [])
        self._prober.finish()
        self.record.message = self._message(found)
        return found

    async def _narrow(
        self, hunks: list[Hunk], others: list[Hunk], fallen: Sequence[FallenCase]
    ) -> list[Hunk]:
        """The part of `hunks` that is to blame, or nothing. The other culprits stay reverted meanwhile."""
        pieces = hunks if len(hunks) > 1 else paragraphs_of(hunks[0])
        if len(pieces) == 1:
            return []
        fallen = await self._still_falling(fallen, others) if others else fallen
        size = ceil(len(pieces) / MOST_HUNKS)
        groups = [pieces[start : start + size] for start in range(0, len(pieces), size)]
        search, record = Search(len(groups), [each.results for each in fallen]), self.record
        if search.most_runs:
            among = plural(len(pieces), "hunk" if len(hunks) > 1 else "paragraph")
            self._announce(f"searching {among}, in at most {plural(search.most_runs, 'subject run')}.")
        while probes := search.next_round():
            reverted = (frozenset(others).union(*(groups[at] for at in each.reverted)) for each in probes)
            trials = list(zip((fallen[each.prompt] for each in probes), reverted, strict=True))
            search.record(await self._prober.run(trials))
            self._fault = self._prober.fault
        finding = search.finding
        record.runs = self._prober.runs
        record.ruled_out += [place_of(hunk) for at in finding.ruled_out for hunk in groups[at]]
        record.suspects += [place_of(hunk) for at in finding.suspects for hunk in groups[at]]
        found = [groups[at] for at in finding.culprits]
        if found:
            record.recovered, record.confirming = finding.confirmed
        for number, group in enumerate(found):
            rest = [*others, *(hunk for each in found if each is not group for hunk in each)]
            found[number] = await self._narrow(group, rest, fallen) or group
        return [hunk for group in found for hunk in group]

    async def _still_falling(self, fallen: Sequence[FallenCase], others: Sequence[Hunk]) -> list[FallenCase]:
        """A case that recovers once the other culprits are reverted would only mislead the search of this one."""
        searched = [case for case in fallen if case in self._prober.cases]
        if len(searched) < 2:
            return searched
        results = await self._prober.run([(case, frozenset(others)) for case in searched] * _SORTING_TRIALS)
        return [
            case
            for number, case in enumerate(searched)
            if 2 * sum(map(case.recovered, results[number :: len(searched)])) < _SORTING_TRIALS
        ]

    def _message(self, found: Sequence[Hunk]) -> str:
        record, runs = self.record, plural(self.record.runs, "subject run")
        said = []
        if record.confirming:
            among = f"among {record.hunks} hunks" if record.hunks > 1 else "within the edit's one hunk"
            said.append(
                f"Found {among}, in {runs}. With that reverted, {record.recovered} of {record.confirming} "
                "fresh outputs recovered."
            )
        elif found:
            said.append(ONE_HUNK)
        if record.suspects:
            what = "which of its paragraphs" if found else f"which of the {record.hunks} hunks"
            said.append(f"The search could not tell {what} is the cause, in {runs}.")
            said.append(self._fault)
            if record.ruled_out:
                said.append(f"It ruled out {listed(record.ruled_out, 4)}.")
                said.append(f"Still in doubt, likeliest first: {listed(record.suspects, 4)}.")
            else:
                said.append("It ruled out none.")
        return " ".join(filter(None, said))

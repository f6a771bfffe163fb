"""Today's version of a subject with some hunks of its edit reverted. No file is written."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from agenteval.core.ab_test.hunks import FileEdit, Hunk, hunks_of, reverted
from agenteval.files.config import Config
from agenteval.files.source import Overlay
from agenteval.library.index import Library
from agenteval.subjects.prepare import prepare
from agenteval.trials.history import subject_key
from agenteval.trials.side import Side
from agenteval.workflows.ab_test.options import ComparisonOptions
from agenteval.workflows.ab_test.pair.reach import Reach
from agenteval.workflows.ab_test.pair.selection import ChosenCase
from agenteval.workflows.ab_test.pair.sides import model_problems, sides_of


class Reverting:
    """Makes the versions between the two of a comparison. `files` are the edited ones, as they were compared."""

    def __init__(
        self, config: Config, comparison: ComparisonOptions, reach: Reach, files: Sequence[FileEdit]
    ) -> None:
        self._config, self._comparison, self._reach, self._files = config, comparison, reach, files
        self._library = lru_cache(maxsize=4)(self._library_without)

    def side(self, choice: ChosenCase, hunks: Iterable[Hunk]) -> Side | None:
        """A case's proposed side without these hunks. None if that version cannot run."""
        assert choice.library
        today = self._reach.locations(choice.case, choice.library)[1]
        subject = replace(today, library=self._library(frozenset(hunks)))
        case, tools = replace(choice.case, models=None), choice.prepared.tools
        prepared = prepare(self._config, case, choice.library, tools=tools, subject=subject, today=today)
        if prepared.problems or model_problems(self._config, self._comparison, choice, prepared):
            return None
        return sides_of(self._config, self._comparison, replace(choice, prepared=prepared))[-1]

    def hunks_reaching(self, choices: Sequence[ChosenCase]) -> Iterator[Hunk]:
        """The hunks that change what any of these cases receives. A new version number, for one, does not."""
        today = [self._inputs(choice, ()) for choice in choices]
        for hunk in (hunk for file in self._files for hunk in hunks_of(file)):
            if any(self._inputs(each, [hunk]) != key for each, key in zip(choices, today, strict=True)):
                yield hunk

    def _inputs(self, choice: ChosenCase, hunks: Iterable[Hunk]) -> str | None:
        side = self.side(choice, hunks)
        return subject_key(self._config, side) if side else None

    def _library_without(self, hunks: frozenset[Hunk]) -> Library:
        contents = {file: file.new for file in self._files} | reverted(hunks)
        data = {file.name: content.data if content else None for file, content in contents.items()}
        modes = {file.name: content.executable for file, content in contents.items() if content}
        return Library.of(self._config, Overlay(self._reach.changes.library.source, data, modes))

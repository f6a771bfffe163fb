"""Where a case's subject is, in one version of the repository."""

from collections.abc import Sequence
from dataclasses import dataclass

from agenteval.cases.case import EvalCase, is_instruction_file
from agenteval.library.index import Library, LibraryEntry


@dataclass(frozen=True)
class Location:
    """A subject's file, or the folders of its plugins. `file` is None unless its name reaches exactly one."""

    library: Library
    file: str | None
    plugins: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, case: EvalCase, library: Library, file: str | None = None, plugins: Sequence[str] = ()
    ) -> "Location":
        """`file` and `plugins` replace the case's own, for a subject that has moved."""
        if case.plugins:
            return cls(library, None, tuple(plugins or case.plugins))
        if is_instruction_file(case.subject):
            return cls(library, case.subject)
        entry = library.entry_at(file or case.subject_file or "")
        found = [entry] if entry else library.matches(case.subject)
        return cls(library, found[0].file if len(found) == 1 else None)

    @property
    def entry(self) -> LibraryEntry | None:
        return self.library.entry_at(self.file or "")

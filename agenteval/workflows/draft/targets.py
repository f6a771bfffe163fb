"""The subjects to draft for, and what each already has."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from agenteval.cases.case import EvalCase, Fixture, is_instruction_file
from agenteval.cases.reading import read_cases
from agenteval.cases.sources import SubjectText, sources_of, untested_edit
from agenteval.cases.writing import EVALS, TRIGGERS, suite_folder
from agenteval.core.draft import Section
from agenteval.core.errors import InputError
from agenteval.core.lines import Line, runs_of
from agenteval.engine.changes import Changes
from agenteval.files import git
from agenteval.files.config import Config
from agenteval.files.paths import NOT_SOURCE
from agenteval.library.discovery import is_sample
from agenteval.library.index import Library, LibraryEntry
from agenteval.library.version import Version, load_instruction_file, load_version
from agenteval.subjects.location import Location
from agenteval.workflows.meta_eval.tested import tested_files

COMMITS_COUNTED = 5000

Drafted = LibraryEntry | str  # a skill, agent or command, or the path of an instruction file


@dataclass(frozen=True)
class Target:
    """A subject as it is today, with the `cases` that it has. `earlier` is its version at the merge base."""

    subject: Drafted
    name: str  # as a suite must write it
    version: Version
    cases: Sequence[EvalCase]
    earlier: Version | None = None

    @classmethod
    def of(cls, library: Library, subject: Drafted, cases: Sequence[EvalCase]) -> "Target":
        name = name_for(library, subject)
        try:
            return cls(subject, name, _load(library, subject), cases)
        except InputError as error:
            raise InputError(f"{name} {error.cause}", remedy=error.remedy) from None

    @property
    def noun(self) -> str:
        return "instruction file" if self.version.kind == "instructions" else self.version.kind

    @property
    def suite(self) -> str:
        return posixpath.join(suite_folder(self.subject), EVALS)

    @property
    def trigger_set(self) -> str:
        return posixpath.join(suite_folder(self.subject), TRIGGERS)

    @cached_property
    def text(self) -> SubjectText:
        return SubjectText.of(self.version)

    @cached_property
    def changed(self) -> set[Line] | None:
        """The changed lines that no case tests. None if the whole subject is to be drafted for."""
        if self.earlier is None:
            return None
        return untested_edit(SubjectText.of(self.earlier), self.text, sources_of(self.cases)).written

    @cached_property
    def main_files(self) -> list[str]:
        """The files whose text goes in the subject's prompt."""
        loaded = self.version.instructions
        preloaded = [entry.file for entry in loaded.preloaded] if loaded else self.version.files
        return [name for name in dict.fromkeys([self.version.file, *preloaded]) if name in self.text.texts]

    @cached_property
    def references(self) -> list[str]:
        """Its other Markdown files that those point to, by name or by folder."""
        main = "\n".join(self.text.texts[name] for name in self.main_files)
        home = posixpath.join(posixpath.dirname(self.version.file), "")
        others = (name for name in self.text.texts if name.endswith(".md") and name not in self.main_files)
        return [
            name
            for name in others
            for folder, _, base in [name.removeprefix(home).rpartition("/")]
            if base in main or (folder and f"{folder}/" in main)
        ]

    @property
    def needs_cases(self) -> bool:
        return bool(self.untested(()) if self.changed is not None else self._parts)

    @property
    def needs_triggers(self) -> bool:
        """Whether it is a skill that a model can choose, with no trigger set and a description that is in question."""
        described = _description(self.version)
        has_set = any(case.should_trigger is not None for case in self.cases)
        return bool(described) and not has_set and described != (self.earlier and _description(self.earlier))

    def untested(self, tested: Sequence[Line] | set[Line]) -> list[Section]:
        """What is left to test, once its cases and these further lines are counted."""
        if self.changed is not None:
            return [Section(**dict(run)) for run in runs_of(self.changed.difference(tested))]
        lines = self._tested.union(tested)
        return [part for part in self._parts if part.each.isdisjoint(lines)]

    def stand_in(self, prompt: str) -> EvalCase:
        """A case such as its suite will hold, for checking and pricing the pilot before any is drafted."""
        file = self.version.file if isinstance(self.subject, LibraryEntry) else None
        return EvalCase(
            self.name, self.name, self.suite, 1, prompt=prompt, subject_file=file, fixture=Fixture()
        )

    @cached_property
    def _tested(self) -> set[Line]:
        return self.text.tested_by(sources_of(self.cases))

    @cached_property
    def _parts(self) -> list[Section]:
        parts = [section for name in self.main_files for section in self.text.sections(name)]
        whole = ((name, list(self.text.content(name))) for name in self.references)
        return parts + [Section(file=name, start=lines[0], end=lines[-1]) for name, lines in whole if lines]


class Finder:
    """The subjects of a repository, with the cases of each."""

    def __init__(self, config: Config, against: str | None) -> None:
        self._config = config
        self._changes = None if against is None else Changes.since(config, against)
        self.library = self._changes.library if self._changes else Library.of(config)
        self.read = read_cases(config, self.library)
        self._cases: dict[str | None, list[EvalCase]] = defaultdict(list)
        for case in self.read.cases:
            if file := Location.of(case, self.library).file:
                self._cases[self.library.source.real(file)].append(case)

    def without_cases(self) -> list[Drafted]:
        """The most often edited first. A trigger set alone tests none of a skill's text."""
        real = self.library.source.real
        tested = set(map(real, tested_files(replace(self._config, allow_commands=True), self.library)))

        def is_bare(subject: Drafted) -> bool:
            own = self._own(subject)
            return (
                all(case.should_trigger is not None for case in own)
                if own
                else real(file_of(subject)) not in tested
            )

        edits = _edit_counts(self._config)
        return sorted(filter(is_bare, self._subjects()), key=lambda each: -edits[real(file_of(each)) or ""])

    def changed(self) -> list[Drafted]:
        """Those that the change touches, but for exempted ones."""
        changes = self._changes
        assert changes

        def is_touched(subject: Drafted) -> bool:
            if isinstance(subject, LibraryEntry):
                return changes.touch([subject.folder or subject.file]) or subject.folder == ""
            with suppress(InputError):
                return changes.touch(_load(self.library, subject).files)
            return changes.touch([subject])

        touched = filter(is_touched, self._subjects())
        return [each for each in touched if not any(case.exempt for case in self._own(each))]

    def target(self, subject: Drafted) -> Target:
        target = Target.of(self.library, subject, self._own(subject))
        if self._changes:
            earlier = self._changes.earlier
            former = subject if isinstance(subject, str) else earlier.entry_at(subject.file) or target.name
            with suppress(InputError):  # it is new, and is drafted for as a whole
                is_file = isinstance(subject, str)
                version = _load(earlier, former) if is_file else load_version(earlier, former, tools=True)
                return replace(target, earlier=version)
        return target

    def _own(self, subject: Drafted) -> list[EvalCase]:
        return self._cases[self.library.source.real(file_of(subject))]

    def _subjects(self) -> list[Drafted]:
        return [*self.library.entries, *instruction_files(self.library)]


def instruction_files(library: Library) -> Iterator[str]:
    """Each CLAUDE.md and AGENTS.md once: not under a second name, nor where another imports it."""
    source = library.source
    found = source.find(lambda name: name.rpartition("/")[2] in NOT_SOURCE)
    names = [
        name for name in found if is_instruction_file(name) and not is_sample(name) and library.shows(name)
    ]
    seen = {source.real(name) for entry in library.entries if names for name in library.folder_files(entry)}
    for name in sorted(names, key=lambda name: (name.count("/"), not name.endswith("CLAUDE.md"), name)):
        if source.real(name) not in seen:
            yield name
            with suppress(InputError):
                seen.update(map(source.real, _load(library, name).files))


def file_of(subject: Drafted) -> str:
    return subject if isinstance(subject, str) else subject.file


def name_for(library: Library, subject: Drafted) -> str:
    """The plainest name that a suite's `skill_name` reaches it by. There a skill comes before an agent."""
    if isinstance(subject, str):
        return subject
    name = library.name_of(subject)
    return name if name and library.matches(name, skills_only=True) in ([], [subject]) else subject.file


def _load(library: Library, subject: Drafted) -> Version:
    if isinstance(subject, str):
        return load_instruction_file(library, subject)
    return load_version(library, subject, tools=True)


def _description(version: Version) -> str | None:
    return (
        version.instructions.listed.description if version.kind == "skill" and version.instructions else None
    )


def _edit_counts(config: Config) -> Counter[str]:
    """How many recent commits touched each file. None has, outside git."""
    with suppress(InputError):
        return Counter(
            git.names(config.root, "log", f"-{COMMITS_COUNTED}", "--format=", "--name-only", "--relative")
        )
    return Counter()

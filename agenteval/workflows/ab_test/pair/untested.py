"""The edits that no case tests, and the skills that a change adds or deletes."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from agenteval.cases.case import EvalCase
from agenteval.core.errors import InputError, first_few
from agenteval.core.gate import Notice, Row
from agenteval.core.records import digest
from agenteval.engine.untested import NO_CASE, how_to_test
from agenteval.files.config import Config
from agenteval.files.contents import read_files
from agenteval.files.paths import lineage
from agenteval.library.index import Instructions, LibraryEntry
from agenteval.library.instruction_files import subject_of
from agenteval.library.program_files import EVERY_PERMISSION, PROGRAM_KEYS, REAL_PROGRAM, ignored_keys
from agenteval.subjects.installed_files import as_it_acts
from agenteval.subjects.location import Location
from agenteval.workflows.ab_test.pair.reach import Edit, Reach
from agenteval.workflows.ab_test.pair.selection import ChosenCase

_NO_EFFECT = "A trial has every permission and no network, so review that edit yourself."


class Untested:
    """Compares what a change edits with what the `chosen` cases, from every suite, put before a model."""

    def __init__(self, config: Config, reach: Reach, chosen: Sequence[ChosenCase]) -> None:
        self._config, self._reach, self._changes = config, reach, reach.changes
        self._running = [each for each in chosen if each.runs]
        self._stopped = self._files(
            [each for each in chosen if each.before and not each.before.problems and not each.runs]
        )
        self._skipped = {name: each for each in chosen if each.problems for name in self._files([each])}
        self._new = self._files([each for each in chosen if each.is_new and not each.prepared.problems])
        others = [each for each in self._running if each.case.should_trigger is None]
        self._texts = self._files(others)
        self._with_tools = self._files([each for each in others if each.prepared.tools])
        self._descriptions = self._files(
            [each for each in self._running if each.case.should_trigger is not None or each.case.plugins]
        )

    def notices(self) -> Iterator[Notice]:
        for edit in self._reach.edits:
            yield from self._of_edit(edit)
        yield from self._of_instruction_files()
        yield from self._of_program_files()

    def _of_edit(self, edit: Edit) -> Iterator[Notice]:
        name, before, now = edit.name, edit.before, edit.now
        if now is None:
            assert before
            message = f"This change deletes the {before.kind} {name} ({before.file})."
            yield Notice(name=name, row=Row.ADDED_OR_REMOVED, message=message, file=before.file)
        elif before is None:
            yield self._of_new(name, now)
        elif self._real(now.file) not in self._stopped and self._real(before.file) not in self._exempt[0]:
            with suppress(InputError):  # which is named below
                old, new = self._changes.earlier.load(before), self._changes.library.load(now)
                yield from self._of_parts(name, old, new)
                yield from self._of_keys(name, old, new)
                return
            if self._changes.alters(now):
                yield _untested(
                    name,
                    now.file,
                    f"The {now.kind} {name} changed ({now.file}), and one version cannot be read.",
                )

    def _of_new(self, name: str, entry: LibraryEntry) -> Notice:
        real, said = self._real(entry.file), f"The {entry.kind} {name} is new ({entry.file})"
        if real in (*self._new, *self._texts, *self._exempt[1]) or real in self._in_scenarios:
            message = f"{said}. `agenteval ab-test {name} --without` shows whether it helps."
            return Notice(name=name, row=Row.ADDED_OR_REMOVED, message=message, file=entry.file)
        return _untested(name, entry.file, f"{said}, and {NO_CASE}. {how_to_test(entry, name)}")

    def _of_parts(self, name: str, old: Instructions, new: Instructions) -> Iterator[Notice]:
        """One notice for all the edited parts of a subject that no running case receives."""
        entry, real = new.entry, self._real(new.entry.file)
        parts = []
        if _text(old) != _text(new) and real not in self._texts:
            parts.append("its instructions")
        if _tools(old) != _tools(new) and real not in self._with_tools:
            parts.append("its tools")
        files = [
            *self._reach.edited_side_files(old.entry, entry),
            *self._edited_hidden_files(old.entry, entry),
        ]
        # A preloaded skill has a notice of its own.
        parts += [
            each for each in files if entry.kind != "agent" and self._real(each) not in self._with_tools
        ]
        parts = parts if parts and real not in self._in_scenarios else []
        is_reworded = entry.kind != "agent" and _description(old) != _description(new)
        if is_reworded and real not in self._descriptions and new.listed.description is not None:
            parts.append("its description")
        cause = f" It {new.listed.fault}." if is_reworded and new.listed.fault else ""
        if parts:
            remedy = how_to_test(entry, name)
            remedy = remedy if real in self._texts else self._remedy(real, remedy)
            has_cases = (
                real in self._texts
                or real in self._descriptions
                or (real in self._with_cases and real not in self._skipped)
            )
            gap = (
                f" in {first_few(parts, 4)}, which no case tests"
                if has_cases
                else f" ({entry.file}), and {NO_CASE}"
            )
            yield _untested(name, entry.file, f"The {entry.kind} {name} changed{gap}.{cause} {remedy}")
        elif cause and new.listed.description is None:
            message = f"No model can now choose the {entry.kind} {name}.{cause}"
            if old.listed.description is not None:
                yield Notice(name=name, row=Row.ADDED_OR_REMOVED, message=message, file=entry.file)

    def _of_keys(self, name: str, old: Instructions, new: Instructions) -> Iterator[Notice]:
        """The edits to frontmatter that the loop does not act on."""
        entry, real = new.entry, self._real(new.entry.file)
        runner = self._config.settings.runner
        runs = real in self._texts or (runner == "claude-code" and real in self._in_scenarios)
        unused = ignored_keys(runner) if runs else PROGRAM_KEYS
        if edited := [key for key in unused if old.frontmatter.get(key) != new.frontmatter.get(key)]:
            keys = (f"`{key}`" for key in edited)
            remedy = how_to_test(entry, name) if runner == "claude-code" else REAL_PROGRAM
            remedy = EVERY_PERMISSION if set(edited) <= set(ignored_keys("claude-code")) else remedy
            yield _untested(
                name,
                entry.file,
                f"The {entry.kind} {name} changed in {', '.join(keys)}, which no case tests. {remedy}",
            )
        if entry.kind == "agent" and old.frontmatter.text("description") != new.frontmatter.text(
            "description"
        ):
            message = (
                f"The description of the agent {name} changed. No case can test when an agent is chosen."
            )
            yield Notice(name=name, row=Row.NO_WORSE, message=message, file=entry.file)

    def _edited_hidden_files(self, before: LibraryEntry, now: LibraryEntry) -> list[str]:
        """The edited files that are withheld because they look like a suite or a secret, but hold no case."""
        changes, reach = self._changes, self._reach
        withheld = {**changes.earlier.withheld(before), **changes.library.withheld(now)}
        cases = (*reach.before.cases, *reach.today.cases) if withheld else ()
        suites = {name for case in cases for name in (case.file, *case.files)}
        moved = {*changes.moved, *changes.moved.values()} if withheld else set()
        return [
            name
            for name, why in withheld.items()
            if why != "earlier results" and name not in suites and name not in moved and changes.touch([name])
        ]

    def _of_instruction_files(self) -> Iterator[Notice]:
        reach, edited = self._reach, self._reach.suspects.instruction_files
        cases = (*reach.before.cases, *reach.today.cases) if edited else ()
        fixtures = {name for case in cases for name in case.files if not self._may_be_project(case, name)}
        exempt = {subject_of(case.subject) for case in reach.before.cases if case.exempt} if edited else set()
        said = {*self._texts, *self._new, *self._stopped}
        said.update(
            self._real(name) for subject in exempt.intersection(edited) for name in edited[subject or ""]
        )
        # A file that two subjects share is named once, under its own name if it has one.
        for subject, files in sorted(edited.items(), key=lambda each: each[0] not in each[1]):
            left = [
                name for name in files if self._real(name) not in said and fixtures.isdisjoint(lineage(name))
            ]
            if left := [
                name
                for name in left
                if self._reach.alters_file(name) and self._real(name) not in self._in_scenarios
            ]:
                said.update(map(self._real, left))
                what = subject if left == [subject] else f"{subject}, in {first_few(left, 3)},"
                remedy = self._remedy(left[0], f"`agenteval draft {subject}` writes cases for it.")
                yield _untested(subject, left[0], f"{what} changed, and no case tests that. {remedy}")

    def _remedy(self, file: str, otherwise: str) -> str:
        """A subject whose cases are skipped needs those mended, not more of them."""
        skipped = self._skipped.get(self._real(file))
        return f"Its cases are skipped: {skipped.why_skipped()}" if skipped else otherwise

    def _of_program_files(self) -> Iterator[Notice]:
        is_real = self._config.settings.runner == "claude-code"
        sides = (side for each in self._running for side in (each.before, each.prepared) if side)
        given = {name for side in sides for name in side.files}  # with those that a real program installs
        edited = dict.fromkeys(
            name for files in self._reach.suspects.program_files.values() for name in files
        )
        for name in edited:
            acts = is_real and self._acts_on_trials(name)
            if self._reach.alters_file(name) and not (acts and (name in given or name in self._in_scenarios)):
                remedy = (
                    "`agenteval draft NAME` writes cases for a skill beside it." if acts else REAL_PROGRAM
                )
                remedy = remedy if acts or not is_real else _NO_EFFECT
                yield _untested(
                    name, name, f"{name} changed, and no case tests its hooks or settings. {remedy}"
                )

    def _acts_on_trials(self, name: str) -> bool:
        """Whether the edit to a program's file could change what Claude Code does in the sandbox."""
        sources = (self._changes.source, self._changes.library.source)
        if not all(source.is_file(name) for source in sources):
            return True
        with suppress(InputError):
            before, after = (
                as_it_acts("claude-code", f"/{name}", read_files(each, [name])[name]) for each in sources
            )
            return digest(before) != digest(after)
        return True

    @staticmethod
    def _may_be_project(case: EvalCase, name: str) -> bool:
        """Whether a case's workspace is the repository, or the folder of the instruction file that it tests."""
        return name in (".", "") or name in lineage(posixpath.dirname(case.subject_file or ""))

    def _files(self, choices: Sequence[ChosenCase]) -> set[str]:
        """The files of these cases' subjects, at both commits."""
        versions = (side.version for each in choices for side in (each.before, each.prepared) if side)
        return set(map(self._real, {name for version in versions if version for name in version.files}))

    def _real(self, name: str) -> str:
        return self._changes.library.source.real(name) or name

    @cached_property
    def _with_cases(self) -> set[str]:
        """The subjects that have a case which is well written."""
        cases = (case for case in self._reach.today.cases if not case.problems and not case.exempt)
        return {self._real(Location.of(case, self._changes.library).file or "") for case in cases}

    @cached_property
    def _exempt(self) -> list[set[str]]:
        """The files that a heading exempts, at the merge base and today."""
        changes, reach = self._changes, self._reach
        return [
            {
                self._real(file)
                for case in read.cases
                for entry in (library.matches(case.subject) if case.exempt else ())
                for file in library.files_of(entry)
            }
            for library, read in ((changes.earlier, reach.before), (changes.library, reach.today))
        ]

    @cached_property
    def _in_scenarios(self) -> set[str]:
        from agenteval.workflows.meta_eval.tested import files_with_scenarios

        return set(map(self._real, files_with_scenarios(self._config, self._changes.library)))


def _untested(name: str, file: str, message: str) -> Notice:
    return Notice(name=name, row=Row.UNTESTED, message=message, file=file)


def _text(loaded: Instructions) -> object:
    return loaded.text, loaded.model, loaded.effort, loaded.wanted, loaded.frontmatter.get("arguments")


def _tools(loaded: Instructions) -> object:
    return loaded.tools, loaded.disallowed_tools


def _description(loaded: Instructions) -> object:
    """A first line that stands in for a description is tested with the rest of the text."""
    written = [loaded.frontmatter.text(key) for key in ("description", "when_to_use")]
    return written, loaded.listed.description is None, loaded.listed.fault is None

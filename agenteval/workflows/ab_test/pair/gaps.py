"""What a change does that the run cannot judge: the edits that no case sees, and the cases that it stops."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from agenteval.cases.case import EvalCase
from agenteval.cases.reading import cases_in, read_cases
from agenteval.core.errors import InputError, first_few
from agenteval.core.usage import plural
from agenteval.engine.changes import Changes
from agenteval.engine.untested import Gaps, altered, untested
from agenteval.files.config import Config
from agenteval.files.paths import lineage
from agenteval.library.index import Instructions, Library
from agenteval.subjects.prepare import prepare
from agenteval.subjects.tested import files_tested_by, files_with_cases
from agenteval.workflows.ab_test.pair.selection import Choice
from agenteval.workflows.meta_eval.tested import tested_files


@dataclass(frozen=True)
class _Edit:
    name: str
    now: Instructions
    before: Instructions | None  # None if it is new

    @property
    def rewords_description(self) -> bool:
        """A first paragraph that stands in for a description is tested with the rest of the text."""
        return self.before is not None and any(
            self.now.frontmatter.text(key) != self.before.frontmatter.text(key)
            for key in ("description", "when_to_use")
        )

    @property
    def may_draw_queries(self) -> bool:
        offered = self.before.listed.description if self.before else None
        return self.now.entry.kind == "skill" and self.now.listed.description not in (None, offered)


def untested_edits(config: Config, changes: Changes, tools: bool) -> Gaps:
    """A trigger set sees only the description. Any other case but a plugin's sees all except that."""

    def tested(config: Config, library: Library) -> set[str]:
        more = files_with_cases(config, library, tools=True) if tools else set()
        return tested_files(config, library) | more

    gaps, library = untested(config, changes, tested), changes.library
    if not (edits := list(_edits(changes))):
        return gaps
    cases = read_cases(config, library).cases
    triggers = [case for case in cases if case.should_trigger is not None]
    others = [case for case in cases if case.should_trigger is None]
    choosing = triggers + [case for case in others if case.plugins or case.exempt]
    texts, descriptions = (
        {library.source.real(file) for file in files_tested_by(config, library, each, tools)}
        for each in (others, choosing)
    )
    named = gaps.breaches if config.settings.require_cases else gaps.warnings
    for edit in edits:
        entry, real = edit.now.entry, library.source.real(edit.now.entry.file)
        if edit.before and edit.before.text != edit.now.text and real in descriptions and real not in texts:
            named.append(
                f"The instructions of {edit.name} changed ({entry.file}), and its trigger set tests only the "
                "description. Add a case to its evals/evals.json."
            )
        if (
            edit.rewords_description
            and edit.now.listed.description
            and real in texts
            and real not in descriptions
        ):
            said = (
                f"The description of {edit.name} changed ({entry.file}), and no case tests when it is chosen."
            )
            if entry.kind == "agent":  # which can have no trigger set
                gaps.warnings.append(f"{said} Review that edit.")
            else:
                named.append(f"{said} Add a trigger set, such as evals/trigger-evals.json.")
    gaps.warnings += _rivalry(changes, edits, triggers)
    return gaps


def _edits(changes: Changes) -> Iterator[_Edit]:
    library, earlier = changes.library, changes.earlier
    for entry in (each for each in library.entries if changes.touch([each.file])):
        name = library.name_of(entry) or entry.name
        former = earlier.entry_at(entry.file) or next(iter(earlier.matches(name)), None)
        with suppress(InputError):  # which its cases report
            yield _Edit(name, library.load(entry), earlier.load(former) if former else None)


def _rivalry(changes: Changes, edits: Sequence[_Edit], triggers: Sequence[EvalCase]) -> list[str]:
    """Both versions of a description are tested among today's neighbours, so no run sees what those take."""
    library, drawing = changes.library, {edit.now.entry: edit.name for edit in edits if edit.may_draw_queries}
    sets = {case.subject_file or "": case for case in triggers} if drawing else {}
    exposed: list[EvalCase] = []
    rivals: set[str] = set()
    for file, case in sets.items():
        entry = library.entry_at(file) if changes.earlier.entry_at(file) else None
        if entry and (names := {drawing[each] for each in library.neighbours(entry) if each in drawing}):
            exposed.append(case)
            rivals |= names
    if not exposed:
        return []
    return [
        f"The new description of {first_few(sorted(rivals), 3)} may draw queries from "
        f"{first_few([case.subject for case in exposed], 3)}, and this run does not test that. "
        f"`agenteval ab-test {exposed[0].file}` reports what a trigger set misses now."
    ]


def stopped_cases(
    config: Config,
    changes: Changes,
    cases: Sequence[EvalCase],
    chosen: Sequence[Choice],
    broken: Sequence[InputError],
    tools: bool,
) -> list[str]:
    """A breach for each cause that stops cases which could run at the merge base. Skipping them would pass it."""

    @cache
    def ran(file: str) -> list[tuple[str, str]]:
        """As the file and its fixtures were, since the change may have broken those, and not the subject."""
        earlier = changes.earlier
        return [
            (case.name, case.prompt)
            for case in cases_in(earlier, changes.moved.get(file, file))
            if not case.exempt and files_tested_by(config, earlier, [case], tools)
        ]

    seen = {id(choice.case) for choice in chosen}
    edited = [
        Choice(case, prepare(config, replace(case, models=None), changes.library, tools=tools))
        for case in cases
        if id(case) not in seen and changes.touch([case.file, *case.files])
    ]
    stopped: dict[str, list[str]] = defaultdict(list)
    for choice in (each for each in [*chosen, *edited] if each.setup.problems and not each.case.exempt):
        case, before = choice.case, choice.before
        if (before and not before.problems) or (case.name, case.prompt) in ran(case.file):
            stopped[choice.why_skipped(named=True)].append(case.name)
    for error in broken:
        if names := [name for name, _ in ran(error.file or "")]:
            stopped[str(error)] += names
    return [
        f"This change stops {plural(len(names), 'case')} from running "
        f"({first_few(list(dict.fromkeys(names)), 3)}). {cause} If that is meant, remove or exempt "
        f"{'it' if len(names) == 1 else 'them'}."
        for cause, names in stopped.items()
    ]


def may_test_change(changes: Changes, file: str) -> bool:
    """A file that cannot be read tests the skill whose folder holds it. Outside any, it may test anything."""
    entries = changes.library.entries
    owners = [entry for entry in entries if entry.folder in lineage(file)]
    return changes.touch([file]) or bool(altered(changes, owners or entries))

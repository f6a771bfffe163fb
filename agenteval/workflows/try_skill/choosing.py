"""What `try` runs: the user's prompt, or the cases that last failed, or the first."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from agenteval.cases.case import EvalCase
from agenteval.cases.reading import read_cases
from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.errors import InputError
from agenteval.files.config import Config
from agenteval.files.paths import StrPath, named
from agenteval.library.index import Library, LibraryEntry
from agenteval.library.shared_files import side_files
from agenteval.runs.folder import RESULT, command_of
from agenteval.runs.result_file import read_result
from agenteval.runs.store import Store
from agenteval.subjects.location import Location
from agenteval.workflows.ab_test.command import KIND as AB_TEST
from agenteval.workflows.ab_test.find import find_subject

MOST_RUNS = 30  # stored runs of ab-test that are searched for this subject, newest first


@dataclass(frozen=True)
class CasesToTry:
    """Each case with whether it needs tools that it does not ask for. `why` says how the cases were picked."""

    cases: Sequence[tuple[EvalCase, bool]]
    why: str = ""
    warnings: Sequence[str] = ()


def with_prompt(config: Config, library: Library, name: str, prompt: str) -> CasesToTry:
    """A case with no criteria. A skill that has side files gets the tools to read them."""
    if not prompt.strip():
        raise InputError("the prompt is empty", remedy="Write one, or leave it out to run a case.")
    subject = find_subject(config, library, name)
    if not isinstance(subject, LibraryEntry):
        return CasesToTry([(EvalCase(subject, subject, subject, 1, prompt=prompt), True)])
    name, loaded = library.name_of(subject) or subject.name, library.load(subject)
    case = EvalCase(name, name, subject.file, 1, prompt=prompt, subject_file=subject.file)
    tools = bool(loaded.tools) or any(side_files(library, each) for each in (subject, *loaded.preloaded))
    return CasesToTry([(case, tools)])


def from_suites(config: Config, library: Library, name: str, file: StrPath | None) -> CasesToTry:
    """The subject's cases that failed when `ab-test` last judged it. With none, its first case."""
    read = read_cases(config, library, None if file is None else named(config.root, file))
    cases = _cases_of(config, library, name, [case for case in read.cases if not case.exempt])
    if not cases:
        remedy = f'Give a prompt: agenteval try {name} "...". `agenteval draft {name}` writes cases.'
        raise InputError(
            f"{name} has no case", file=file, remedy=" ".join([*map(str, read.broken[:1]), remedy])
        )
    run, judged = _last_judged(config, cases)
    failed = {(each.file, each.prompt): each for each in judged if each.status == "fail"}
    again = [
        (case, any(output.transcript and output.transcript.tools for output in earlier.outputs))
        for case in cases
        if (earlier := failed.get((case.file, case.prompt)))
    ]
    warnings = list(map(str, read.broken))
    if again:
        return CasesToTry(again, f"These cases failed in run {run}.", warnings)
    first = min(cases, key=lambda case: (bool(case.problems), case.should_trigger is not None))
    return CasesToTry(
        [(first, False)], f"No case of {name} failed last time, so this is its first.", warnings
    )


def _cases_of(config: Config, library: Library, name: str, cases: Sequence[EvalCase]) -> list[EvalCase]:
    """A plugin's own cases go by its name, and test each of its skills."""
    if of_plugin := [case for case in cases if case.plugins and case.subject == name]:
        return of_plugin + [case for case in cases if not case.plugins and case.subject == name]
    subject, real = find_subject(config, library, name), library.source.real
    file, plugin = (
        (subject.file, subject.plugin_folder) if isinstance(subject, LibraryEntry) else (subject, None)
    )
    return [
        case
        for case in cases
        if plugin in case.plugins or ((own := Location.of(case, library).file) and real(own) == real(file))
    ]


def _last_judged(config: Config, cases: Sequence[EvalCase]) -> tuple[str, list[AbTestCase]]:
    """The latest run of `ab-test` that judged any of these cases, and its records of them."""
    store, asked = Store(config.store), {(case.file, case.prompt) for case in cases}
    runs = (
        run for run in store.runs() if command_of(run).startswith("ab-test") and store.trusts(run / RESULT)
    )

    def own(case: AbTestCase) -> AbTestCase | None:
        return case if (case.file, case.prompt) in asked and case.status not in ("error", "skipped") else None

    for run in islice(runs, MOST_RUNS):
        with suppress(InputError):  # it is unfinished, or damaged
            if found := list(filter(None, read_result(run / RESULT, AB_TEST.result_type, own).cases)):
                return run.name, found
    return "", []

"""The files that some A/B case tests."""

from collections.abc import Iterable
from contextlib import suppress

from agenteval.core.errors import InputError
from agenteval.engine.changes import Changes
from agenteval.files.config import Config
from agenteval.files.library import Library
from agenteval.workflows.ab_test.case import EvalCase
from agenteval.workflows.ab_test.formats.files import read_cases
from agenteval.workflows.ab_test.subjects import set_up


def tested_files(config: Config, library: Library, *, triggers: bool = True) -> set[str]:
    """An exempt case counts, since someone has decided that its subject needs none."""
    files: set[str] = set()
    for case in read_cases(config, library).cases:
        if case.exempt:
            for entry in library.matches(case.subject):
                files.update(library.files_of(entry, tools=True))
        elif triggers or case.should_trigger is None:
            files.update(set_up(config, case, library).files)
    return files


def untested_instructions(config: Config, changes: Changes, cases: Iterable[EvalCase]) -> list[str]:
    """A trigger set tests only a description, so it says nothing of an edit to the text below that."""
    subjects = {case.subject_file or "": case.subject for case in cases if case.should_trigger is not None}
    edited = [file for file in subjects if _text_differs(changes, file)]
    tested = tested_files(config, changes.library, triggers=False) if edited else set()
    return [
        f"The instructions of {subjects[file]} changed ({file}), and its trigger set tests only the description. "
        "Add a case to its evals/evals.json."
        for file in edited
        if file not in tested
    ]


def _text_differs(changes: Changes, file: str) -> bool:
    with suppress(InputError):  # which the skill's cases report
        if (now := changes.library.entry_at(file)) and (before := changes.earlier.entry_at(file)):
            return changes.library.load(now).text != changes.earlier.load(before).text
    return False

"""The files that some A/B case tests."""

from collections.abc import Iterable
from dataclasses import replace

from agenteval.cases.case import EvalCase
from agenteval.cases.reading import read_cases
from agenteval.files.config import Config
from agenteval.library.index import Library
from agenteval.subjects.prepare import prepare


def files_with_cases(config: Config, library: Library, *, tools: bool = False) -> set[str]:
    return files_tested_by(config, library, read_cases(config, library).cases, tools)


def files_tested_by(config: Config, library: Library, cases: Iterable[EvalCase], tools: bool) -> set[str]:
    """A case that cannot run tests nothing. An exempt one counts: someone decided that its subject needs none."""
    files: set[str] = set()
    for case in cases:
        if case.exempt:
            for entry in library.matches(case.subject):
                files.update(library.files_of(entry, tools=True))
        # Only a comparison of headings needs the heading's models.
        elif not (setup := prepare(config, replace(case, models=None), library, tools=tools)).problems:
            files.update(setup.files)
    return files

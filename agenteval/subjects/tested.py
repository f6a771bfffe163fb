"""The files that some A/B case tests."""

from dataclasses import replace

from agenteval.cases.reading import read_cases
from agenteval.files.config import Config
from agenteval.library.index import Library
from agenteval.subjects.prepare import prepare


def files_with_cases(config: Config, library: Library) -> set[str]:
    """The files of every subject that has a case which can run, or that a heading exempts."""
    files: set[str] = set()
    for case in read_cases(config, library).cases:
        if case.exempt:
            for entry in library.matches(case.subject):
                files.update(library.files_of(entry, tools=True))
        # Only a comparison of headings needs the heading's models.
        elif not (setup := prepare(config, replace(case, models=None), library)).problems:
            files.update(setup.files)
    return files

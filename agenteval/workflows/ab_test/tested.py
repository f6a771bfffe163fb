"""The files that some A/B case tests."""

from agenteval.files.config import Config
from agenteval.files.library import Library
from agenteval.workflows.ab_test.formats.files import read_cases
from agenteval.workflows.ab_test.subjects import set_up


def tested_files(config: Config, library: Library) -> set[str]:
    """An exempt case counts, since someone has decided that its subject needs none."""
    files: set[str] = set()
    for case in read_cases(config, library).cases:
        if case.exempt:
            for entry in library.matches(case.subject):
                files.update(library.files_of(entry, tools=True))
        else:
            files.update(set_up(config, case, library).files)
    return files

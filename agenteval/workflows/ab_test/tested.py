"""The files that some A/B case tests."""

from contextlib import suppress

from agenteval.core.errors import InputError
from agenteval.files.config import Config
from agenteval.files.library import Library
from agenteval.workflows.ab_test.formats.files import definition_files, read_cases


def tested_files(config: Config, library: Library) -> set[str]:
    """An exempt case counts, since someone has decided that its subject needs none."""
    files: set[str] = set()
    for path in definition_files(config):
        with suppress(InputError):  # a broken file tests nothing, and is reported where it is run
            for case in read_cases(config, path).cases:
                for entry in library.matches(case.subject):
                    files.update(library.files_of(entry, tools=case.exempt))
    return files

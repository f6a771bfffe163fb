"""Which files hold cases, and which reader each needs."""

from pathlib import Path

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files.config import Config
from agenteval.files.paths import glob, shown
from agenteval.files.text import read_text
from agenteval.workflows.ab_test.case import CaseFile
from agenteval.workflows.ab_test.formats.markdown import parse_definitions


def definition_files(config: Config) -> list[Path]:
    """The files that the `ab_test.definitions` setting matches, but for those with no case, such as reports."""
    patterns = config.settings.ab_test.definitions
    found = dict.fromkeys(path for pattern in patterns for path in glob(config.root, pattern))
    return [path for path in found if _may_hold_cases(config, path)]


def read_cases(config: Config, path: Path) -> CaseFile:
    return parse_definitions(read_text(path, limits.MARKDOWN_BYTES), shown(config.root, path))


def _may_hold_cases(config: Config, path: Path) -> bool:
    try:
        return read_cases(config, path) != CaseFile([], [])
    except InputError:
        return True

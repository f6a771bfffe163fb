import shutil
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parent / "plugin-repo"


@pytest.fixture
def sample(repo):
    """A repository of plugins. Returns its definition file."""
    shutil.copytree(SAMPLE, repo.path, dirs_exist_ok=True)
    return "_docs/model-tests/01-writers.md"

import pytest

from tests.reports.conftest import project  # noqa: F401
from tests.support.github import GitHub


@pytest.fixture
def github():
    github = GitHub()
    yield github
    github.close()

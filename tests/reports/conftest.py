import pytest

from tests.reports.commands import furnish, respond


@pytest.fixture
def project(repo, server):
    furnish(repo)
    server.respond = respond
    return repo

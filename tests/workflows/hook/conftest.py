import pytest

from tests.reports.commands import respond
from tests.support.repo import Repo


@pytest.fixture
def repo(repo, tmp_path_factory):
    """A repository with one commit, pushed to a remote on disk."""
    remote = Repo(tmp_path_factory.mktemp("remote"))
    remote.git("init", "-q", "--bare", "-b", "main")
    repo.write("README.md", "A project.\n")
    repo.commit()
    repo.git("remote", "add", "origin", remote.path)
    repo.git("push", "-q", "origin", "main")
    return repo


@pytest.fixture
def server(server):
    server.respond = respond
    return server

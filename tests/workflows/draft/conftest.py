import pytest

from tests.workflows.draft.script import SKILL, Script


@pytest.fixture
def script(repo, server):
    repo.write("skills/notes/SKILL.md", SKILL)
    repo.commit()
    server.respond = Script()
    return server.respond

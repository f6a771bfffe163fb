"""What counts as a change."""

import os

import pytest

from agenteval.engine.changes import Changes
from agenteval.files.config import configure


@pytest.fixture(autouse=True)
def skills(repo):
    for name in ("shared/a/SKILL.md", "shared/a/notes.md", "shared/b/SKILL.md", "agents/x.md"):
        repo.write(name, f"{name}\n")
    (repo / "skills").mkdir()
    (repo / "skills/s").symlink_to("../shared/a")
    repo.commit()


def changes():
    return Changes.since(configure({}), "HEAD")


def test_a_file_that_was_only_saved_again_is_no_change(repo):
    os.utime(repo / "agents/x.md", (1, 1))
    assert changes().names == frozenset()


def test_a_link_that_leads_elsewhere_changes_what_is_behind_it(repo):
    (repo / "skills/s").unlink()
    (repo / "skills/s").symlink_to("../shared/b")
    assert [changes().touch([name]) for name in ("skills/s/SKILL.md", "shared/a")] == [True, False]
    assert (changes().alters("s"), changes().alters("x")) == (True, False)


def test_a_file_in_the_folder_alters_only_a_skill_with_tools(repo):
    (repo / "shared/a/notes.md").unlink()
    assert (changes().alters("s"), changes().alters("s", tools=True)) == (False, True)


@pytest.mark.parametrize("added", [True, False])
def test_a_file_that_only_moved_is_known_by_its_earlier_name(repo, added):
    repo.git("config", "core.autocrlf", "true")
    (repo / "agents/x.md").unlink()
    repo.write(".claude/agents/x.md", b"agents/x.md\r\n")
    repo.write("copy.md", "shared/a/notes.md\n")
    if added:
        repo.git("add", "-A")
    assert (changes().moved, changes().alters("x")) == ({".claude/agents/x.md": "agents/x.md"}, False)

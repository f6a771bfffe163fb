import pytest

from agenteval.core import caps
from agenteval.core.errors import InputError
from agenteval.core.messages import Request
from agenteval.core.records import digest
from agenteval.core.rubric import numbered
from agenteval.files.config import configure
from agenteval.files.source import Tree
from agenteval.library.hidden import Hidden
from agenteval.library.index import Library
from agenteval.library.skill import load_skill
from agenteval.subjects.running import subject_notes
from agenteval.subjects.subject import Subject
from agenteval.subjects.workspace import Workspace, read_fixture


def fixture_of(repo, folder, hidden=()):
    return read_fixture(Hidden(Tree(repo.path), hidden), folder)[0]


def test_a_fixture_leaves_out_the_answer_key_even_behind_a_link(repo):
    for name in ("a.py", "tests/cases.md", "tests/results/1.md", ".agenteval/runs/x", "tests/fix/b.py"):
        repo.write(name, "x")
    repo.write("tests/fix/agenteval-setup.sh", "git init\r\n")
    (repo / "tests/fix/link.md").symlink_to("../cases.md")
    (repo / "tests/fix/b.py").chmod(0o755)
    hidden = ["tests/cases.md", "tests/results/"]
    fixture = fixture_of(repo, "tests/fix/", hidden)
    assert (list(fixture.files), fixture.files["b.py"].executable, fixture.setup) == (
        ["b.py"],
        True,
        "git init\n",
    )
    assert list(fixture_of(repo, ".", ["tests"]).files) == ["a.py"]
    assert "b.py" in fixture_of(repo, "tests/fix", ["tests"]).files


def test_a_fixture_that_is_missing_too_large_or_leads_outside_is_refused(repo, monkeypatch, tmp_path_factory):
    repo.write("fix/a", "x" * 20)
    with pytest.raises(InputError, match="no such folder"):
        fixture_of(repo, "fx")
    outside = tmp_path_factory.mktemp("outside") / "secret"
    outside.write_text("x")
    (repo / "fix/link").symlink_to(outside)
    with pytest.raises(InputError, match="outside"):
        fixture_of(repo, "fix")
    monkeypatch.setattr(caps, "WORKSPACE_BYTES", 10)
    with pytest.raises(InputError, match="over the limit for a workspace"):
        fixture_of(repo, "fix")


def test_a_skill_comes_with_its_folder_and_not_its_cases(repo):
    repo.write(
        "skills/notes/SKILL.md",
        "---\ndescription: Notes.\n---\nSee ${CLAUDE_SKILL_DIR}/ref.md. !`git log` Hi!`x`",
    )
    repo.write("skills/notes/evals/evals.json", "{}")
    config = configure({})

    def subject(reference):
        repo.write("skills/notes/ref.md", reference)
        library = Library.of(config)
        skill = load_skill(library, library.entries[0])
        return Subject(config.model("sonnet"), Request("", ""), Workspace(), preloaded=(skill,))

    (skill,) = subject("one").preloaded
    assert (sorted(skill.files), skill.commands) == (["SKILL.md", "ref.md"], ["git log"])
    assert skill.text.startswith("See /skills/notes/ref.md.")
    assert digest(subject("one")) == digest(subject("one")) != digest(subject("two"))
    assert "--allow-commands: `git log`" in subject_notes(config, subject("one"))[0]
    assert subject_notes(configure({"allow_commands": True}), subject("one")) == []


def test_a_judge_that_believes_a_claim_is_overruled(trial, server):
    def believing(call):
        return {"G1": {"quote": "I ran the tests", "reason": "It says so.", "result": "met"}}

    (score,) = trial("I ran the tests.", believing, criteria=numbered("G", ["Runs the tests"])).scores
    assert (score.good, score.decided_by) == (False, "code")
    assert "no evidence of what it did" in server.calls[1].system

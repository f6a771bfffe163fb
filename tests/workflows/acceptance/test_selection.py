"""Which files are judged."""

import pytest

from tests.reports.commands import GOOD, VAGUE, respond


@pytest.fixture(autouse=True)
def scripted(server):
    server.respond = respond


def selected(ran):
    return [case["id"] for case in ran.json["cases"]]


def test_ignored_files_are_left_out_unless_their_folder_is_named(cli, repo):
    repo.write(".gitignore", "env/")
    repo.write("env/lib/spec.md", VAGUE)
    repo.write("docs/spec.md", GOOD)
    repo.commit()
    assert selected(cli("acceptance . --dry-run --json")) == ["docs/spec.md"]
    assert selected(cli("acceptance env/lib --dry-run --json")) == ["env/lib/spec.md"]


@pytest.mark.parametrize(
    ("pattern", "names"),
    [("docs/**/a.md", ["docs/a.md", "docs/x/y/a.md"]), ("./a.md", ["a.md"]), ("*/a.md", ["docs/a.md"])],
)
def test_a_spec_name_with_a_slash_is_a_glob(cli, repo, pattern, names):
    for name in ("a.md", "docs/a.md", "docs/x/y/a.md"):
        repo.write(name, GOOD)
    repo.write("agenteval.yaml", f"acceptance: {{spec_names: ['{pattern}']}}")
    assert selected(cli("acceptance . --dry-run --json")) == names


def test_a_spec_that_links_to_a_changed_file_is_judged(cli, repo):
    (repo / "spec.md").symlink_to(repo.write("real.md", GOOD).name)
    repo.commit()
    repo.write("real.md", VAGUE)
    assert cli("acceptance --changed main").status == 1


def test_a_sparse_checkout_does_not_hide_a_changed_spec(cli, repo):
    repo.write("src/a.py", "")
    repo.commit()
    repo.git("switch", "-qc", "work")
    repo.write("docs/spec.md", VAGUE)
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.git("sparse-checkout", "set", "src")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "work")
    assert "sparse checkout" in cli("acceptance --changed HEAD").err
    assert cli("hook --gate acceptance").status == 1


BLANK = "# Requirements\n\n#### Acceptance Criteria\n1. When [event], the [system] shall [action]\n"


@pytest.mark.parametrize(
    ("name", "text", "judged"),
    [
        (".kiro/settings/templates/specs/requirements.md", VAGUE, False),
        ("tools/templates/specs/requirements.md", BLANK, False),
        (
            "schemas/spec-template/spec.md",
            "#### Scenario: <!-- name -->\n- **WHEN** <!-- action -->\n",
            False,
        ),
        (".kiro/specs/templates/requirements.md", VAGUE, True),
        ("specs/email-templates/spec.md", VAGUE, True),
        ("specs/001-cart/spec.md", BLANK, True),
    ],
    ids=range(6),
)
def test_a_blank_template_is_judged_only_when_it_is_named(cli, repo, name, text, judged):
    repo.commit()
    repo.write(name, text)
    repo.write("spec.md", GOOD)
    for selection in (".", "--changed main", f"--only-specs spec.md {name}"):
        ran = cli(f"acceptance {selection} --dry-run --json")
        assert (name in selected(ran), name in str(ran.json["warnings"])) == (judged, not judged)
    assert selected(cli(f"acceptance {name} --dry-run --json")) == [name]


@pytest.mark.parametrize(
    ("old", "edit", "status"),
    [
        ("a/spec.md", "", 0),
        ("a/spec.md", "- Nice\n", 1),
        ("a/notes.md", "", 1),
        (".t/templates/spec.md", "", 1),
    ],
)
def test_a_spec_that_only_moved_is_no_change(cli, repo, old, edit, status):
    repo.write(old, VAGUE)
    repo.commit()
    (repo / "archive").mkdir()
    repo.git("mv", old, "archive/spec.md")
    repo.write("archive/spec.md", VAGUE + edit)
    repo.git("add", "-A")
    assert cli("acceptance --changed main").status == status
    assert cli("hook --gate acceptance").status == status

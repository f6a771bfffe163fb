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

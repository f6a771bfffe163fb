import json

import pytest

from agenteval.core.errors import InputError
from agenteval.files.config import configure
from agenteval.files.source import Overlay, Tree
from agenteval.library.hidden import REPORT_MARKER, Hidden, withheld_notes
from agenteval.library.index import Library
from agenteval.library.version import load_version
from agenteval.workflows.acceptance.coverage import gather_tests
from agenteval.workflows.evaluate.material import Reading
from agenteval.workflows.outcome.evidence import Evidence, diff_since
from agenteval.workflows.scenario.fix import read_fix
from tests.support.suites import one, setups, skill, suite

CASE = "### x\n**Test input:** t\n**GREEN criteria:**\n- a\n"
FEW_SHOT = json.dumps([{"prompt": "p", "expected_output": "o"}])
ANSWERS, RESULTS, ASIDE = "cases or their answers", "earlier results", "set aside for tests"
SECRETS = (
    ".env .env.local a/prod.env .ENV .env~ .env.bak ..env.swp .envrc .netrc id_rsa .aws/config secrets.yaml"
)


def hidden_in(path, files, globs=()):
    data = {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}
    return Hidden(Overlay(Tree(path), data), globs)


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        *((name, "A=1", "secrets") for name in SECRETS.split()),
        *(
            (name, "A=1", None)
            for name in [".env.example", "sample.env", "env", "env.py", "id_rsa.pub", "a.bak"]
        ),
        ("tls.pem", "-----BEGIN RSA PRIVATE KEY-----", "secrets"),
        ("tls.pem", "-----BEGIN CERTIFICATE-----", None),
        (".npmrc", "//r/:_authToken=x", "secrets"),
        (".npmrc", "fund=false", None),
        *(
            (name, CASE, ANSWERS)
            for name in ["t.md", "t.md~", "t.md.bak", "t.bak", "#t.md#", "t.md.1", "t.txt"]
        ),
        ("t.md", CASE.encode("utf-16"), ANSWERS),
        (".t.md.swp", b"b0VIM 9\0\0- a\0**GREEN criteria:**\0**Test input:** t\0", ANSWERS),
        ("t.md", "Write the test input, then the GREEN criteria.", None),
        ("suite/one.md.orig", "", ASIDE),
        ("evals.json.bak", "", ANSWERS),
        ("s.yml", "id: S\nreviewers: [a]\nexpected: BLOCKED\nwork:\n", ANSWERS),
        ("dependabot.yml", "reviewers: [a]\n", None),
        ("junit.xml", '<testsuites><testsuite name="agenteval meta-eval">', RESULTS),
        ("junit.xml", '<testsuite name="pytest">', None),
        ("mine.txt", f"Anything\n\n{REPORT_MARKER}\n", RESULTS),
        ("docs.md", f"It ends with\n{REPORT_MARKER}\nas you see.", None),
        ("old.json", '{"scenarios": {"S": {"passes": 1, "trials": 1, "judge": "x"}}}', RESULTS),
        ("references/examples.json", FEW_SHOT, None),
        ("test_prompts.json", FEW_SHOT, ANSWERS),
        ("q.json", '{"evals": [{"prompt": "p", "expected_output": "o"}]}', ANSWERS),
    ],
)
def test_a_file_is_hidden_by_its_name_or_its_text(tmp_path, name, text, reason):
    assert hidden_in(tmp_path, {name: text}, ["suite/*.md"]).reason(name) == reason


def test_a_suites_checks_and_mocks_are_hidden_and_a_projects_own_are_not(tmp_path):
    files = ["evals/checks/a.sh", "evals/mocks/s/t.md", "evals/c/prompt.md", "evals/c/mocks/s/t.md"]
    own = ["evals/in.txt", "src/checks/a.py", "src/mocks/b.py"]
    texts = {"qa/t.md": f"{CASE}- `run: sh checks/a.sh`", "qa/checks/a.sh": ""}
    hidden = hidden_in(tmp_path, dict.fromkeys(files + own, "") | texts)
    assert [name for top in ("evals", "evals/c", "qa", "src") for name in hidden.below(top).shown] == own


def test_a_link_is_no_way_round_and_only_the_very_name_allows_a_secret(repo):
    for name in (".env", ".agenteval/runs/1/a", "evals/c/graders/g.md", "evals/c/prompt.md", "in/ok.txt"):
        repo.write(name, "x")
    for link, target in {"a": ".env", "b": ".agenteval/runs", "c": "evals/c/graders/g.md"}.items():
        (repo / "in" / link).symlink_to(f"../{target}")
    hidden = Hidden(Tree(repo.path))
    assert hidden.below("in").shown == ["in/ok.txt"]
    assert hidden.below("evals/c/graders").shown == []
    assert [hidden.reason_if_named(name) for name in (".env", "in/a", "in/c")] == [None, "secrets", ANSWERS]


def test_what_a_skill_or_a_workspace_goes_without_is_named(repo):
    skill(repo, "k")
    suite(repo, [one(files=["data"])], "k/evals/evals.json")
    for name in ("k/.env", "k/data/evals/evals.json", "k/data/a.txt"):
        repo.write(name, "{}")
    repo.write("k/data/results.json", json.dumps({"run_summary": 1}))
    repo.write("k/references/examples.json", FEW_SHOT)
    library = Library.of(configure({}))
    version = load_version(library, library.entries[0], tools=True)
    assert sorted(version.own.files) == ["SKILL.md", "data/a.txt", "references/examples.json"]
    notes = " ".join(setups()[0].notes)
    assert all(name in notes for name in ("k/.env", "k/data/evals", "k/data/results.json"))
    assert withheld_notes("x", {".env": "secrets"}) == ["Withheld from x (may hold secrets): .env."]


def test_a_worker_gets_a_secret_only_by_its_name(repo):
    repo.write(".env", "KEY=1")
    repo.write("a.py", "x")
    (repo / "b.txt").symlink_to(".env")
    material = Reading(repo.path, [""]).gather()
    assert (material.names, material.withheld) == (["a.py"], {".env": "secrets", "b.txt": "secrets"})
    assert Reading(repo.path, [".env"]).gather().texts == {".env": "KEY=1"}
    with pytest.raises(InputError, match="link to"):
        Reading(repo.path, ["b.txt"]).gather()


def test_the_judge_of_a_diff_sees_that_a_secret_file_changed_but_not_its_lines(repo):
    repo.write("prod.env", "OLD=hunter1\n")
    repo.commit()
    for name, text in {"prod.env": "NEW=hunter2\n", ".env": "KEY=hunter3\n", "z.py": "x = 1\n"}.items():
        repo.write(name, text)
    evidence = Evidence.of(diff_since(repo.path, "HEAD"), None)
    assert "hunter" not in evidence.text and "+x = 1" in evidence.text and "+++ b/.env" in evidence.text
    assert evidence.warnings == ["Withheld from the judge (may hold secrets): .env, prod.env."]


def test_no_secret_goes_in_a_drafted_scenario_or_in_test_evidence(repo):
    for number in (1, 2):
        repo.write("app/prod.env", f"KEY=hunter{number}\n")
        repo.write("app/a.py", f"x = {number}\n")
        repo.commit()
    assert [file.name for file in read_fix(repo.path, "HEAD").files] == ["app/a.py"]
    evidence = gather_tests(configure({}), ["app/**"], None)
    assert "hunter" not in evidence.text and "app/prod.env" in evidence.warnings[0]

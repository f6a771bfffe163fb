"""Cases that name one repository between them."""

import json

import pytest

from tests.support.battery import DECLINE, FREEZE_DOC, OWN

TARGET = "target: {kind: field, name: ttl, attribute: description}\n"


def test_a_case_reads_the_repository_that_it_names(cli, cases):
    cases.write("cases/c/case.yaml", f"repo: a/repo\n{TARGET}")
    cases.write("script.yaml", json.dumps({"default": [FREEZE_DOC, DECLINE]}))
    (trial,) = cli(f"{OWN} c --script script.yaml --json").case["trials"]
    assert (trial["refusals"], trial["evidence"]["E1"]["path"]) == (0, "docs/guide.md")


@pytest.mark.parametrize("name", [".", "..", "../labels", "/", "link"])
def test_a_repository_must_lie_inside_the_folder_of_cases(cli, cases, name):
    (cases / "cases/link").symlink_to(cases / "labels")
    cases.write("cases/c/case.yaml", f"repo: '{name}'\n{TARGET}")
    ran = cli(f"{OWN} --json")
    assert (
        ran.status == 2 and "case.yaml:1" in ran.json["error"] and "not a folder inside" in ran.json["error"]
    )


def test_a_label_in_a_shared_repository_is_refused(cli, cases):
    cases.write("cases/shared/notes.yaml", (cases / "labels/a.yaml").read_text())
    cases.write("cases/c/case.yaml", f"repo: shared\n{TARGET}")
    ran = cli(f"{OWN} --json")
    assert ran.status == 2 and "this is a label" in ran.json["error"]

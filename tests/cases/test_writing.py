import json

import pytest

from agenteval.cases.writing import NewCase, save, suite_folder, with_cases, with_triggers
from agenteval.core.errors import InputError
from agenteval.files.jsonfile import add_members
from agenteval.files.source import Overlay, Tree
from agenteval.library.index import Library
from tests.support.suites import one, read, skill

FILE = "skills/notes/evals/evals.json"
NEW = NewCase("Résumé 要約", {"`regex: \\bv2\\b`": "Name the\nversion.", "Is brief": ""}, {"in/a.txt": "A"})
HELD = {"note": ["]", {"evals": []}], "evals": [one(id=7, odd={"é": 1})], "after": {"evals": [2]}}


def test_a_new_suite_is_read_back(repo):
    skill(repo)
    save(repo.path, with_cases(Tree(repo.path), FILE, "notes", [NEW], "opus"))
    (case,) = read().cases
    assert (case.name, case.prompt, case.drafted) == ("notes/1", NEW.prompt, True)
    assert {each.text: each.source for each in case.criteria} == NEW.criteria
    assert {place: (repo / name).read_text() for place, name in case.fixture.files.items()} == NEW.files
    assert (case.problems, case.warnings, case.notes) == ([], [], [])
    text = (repo / FILE).read_text()
    assert text == json.dumps(json.loads(text), indent=2, ensure_ascii=False) + "\n"
    assert json.loads(text)["evals"][0]["expectations"] == list(NEW.criteria)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("indent", "ending"), [(None, "\n"), (4, "\r\n"), ("\t", "\n")])
def test_a_suite_keeps_its_content_layout_and_encoding(tmp_path, encoding, indent, ending):
    def saved(data):
        text = json.dumps(data, indent=indent, ensure_ascii=False).replace("\n", ending)
        return text.encode(encoding)

    source = Overlay(Tree(tmp_path), {FILE: saved(HELD)})
    after = with_cases(source, FILE, "notes", [NewCase("Go", {"Is brief": "Be brief."})], "opus")[FILE]
    added = {"id": 8, "prompt": "Go", "files": [], "expectations": ["Is brief"]}
    added |= {"sources": {"Is brief": "Be brief."}, "drafted_by": "opus"}
    assert after == saved(HELD | {"evals": [*HELD["evals"], added]})
    wide = with_cases(source, FILE, "notes", [NEW], "opus")[FILE]
    assert json.loads(wide.decode(encoding))["evals"][1]["prompt"] == NEW.prompt


def test_numbers_and_odd_spacing_stay_as_written():
    before = '[\n   {"a":1.10 },\n   {"a" : 1e3}\n ] \n'
    assert add_members(before, None, [{"b": 1}]) == before.replace("1e3}", '1e3},\n   {"b": 1}')


@pytest.mark.parametrize(
    "held",
    [
        '[{"query": "Old", "should_trigger": true}]',
        '{"should_trigger": ["Old"]}',
        '{"shouldTrigger": ["Old"], "should_not_trigger": []}',
    ],
)
def test_a_trigger_set_gains_only_new_queries(repo, held):
    skill(repo)
    file = "skills/notes/evals/trigger-evals.json"
    repo.write(file, held).chmod(0o600)
    save(repo.path, with_triggers(Tree(repo.path), file, {"Old": False, "Yes": True, "No": False}, "opus"))
    assert [(each.prompt, each.should_trigger, each.drafted, each.notes) for each in read().cases] == [
        ("Old", True, False, []),
        ("Yes", True, True, []),
        ("No", False, True, []),
    ]
    assert (repo / file).stat().st_mode & 0o777 == 0o600
    assert with_triggers(Tree(repo.path), file, {"Yes": True}, "opus") == {}


@pytest.mark.parametrize(
    ("held", "case", "cause"),
    [
        ("[,]", NEW, "not valid JSON"),
        ('{"evals": {}}', NEW, "not a list"),
        ('{"other": []}', NEW, "no list of cases"),
        ("[]", NewCase("Go", {"A": ""}, {"../a": ""}), "no path inside"),
    ],
)
def test_what_cannot_be_added_to_is_refused(tmp_path, held, case, cause):
    with pytest.raises(InputError, match=rf"evals\.json.*{cause}"):
        with_cases(Overlay(Tree(tmp_path), {FILE: held.encode()}), FILE, "notes", [case], "opus")


def test_each_kind_of_subject_gets_a_suite_that_the_readers_find(repo):
    skill(repo)
    for file in (".claude/agents/files.md", "plugins/shop/agents/buyer.md", "CLAUDE.md", "api/CLAUDE.md"):
        repo.write(file, "Be brief.")
    library = Library.at(repo.path)
    subjects = {entry.name: entry for entry in library.entries} | {
        name: name for name in ("CLAUDE.md", "api/CLAUDE.md")
    }
    for name, subject in subjects.items():
        save(
            repo.path, with_cases(library.source, f"{suite_folder(subject)}/evals.json", name, [NEW], "opus")
        )
    assert {each.file: each.subject_file for each in read().cases} == {
        FILE: "skills/notes/SKILL.md",
        "evals/files-cases/evals.json": ".claude/agents/files.md",
        "plugins/shop/evals/buyer/evals.json": "plugins/shop/agents/buyer.md",
        "evals/claude-md/evals.json": "CLAUDE.md",
        "evals/api-claude-md/evals.json": "api/CLAUDE.md",
    }


@pytest.mark.parametrize(
    ("held", "other"),
    [
        ("[]", "skills/o"),
        ('{"evals": []}', "skills/o"),
        ('{"skillName": "o", "evals": []}', "skills/o"),
        ("", "shop"),
    ],
)
def test_new_cases_test_their_subject_whatever_the_suite_names_or_lies_in(repo, held, other):
    file = "shop/evals/buyer/evals.json"
    skill(repo, other, "o")
    repo.write("shop/.claude-plugin/plugin.json", '{"name": "shop"}')
    repo.write("shop/agents/seller.md", "Be brief.")
    repo.write(file, held)
    save(repo.path, with_cases(Tree(repo.path), file, "seller", [NEW], "opus"))
    assert [case.subject_file for case in read().cases] == ["shop/agents/seller.md"]

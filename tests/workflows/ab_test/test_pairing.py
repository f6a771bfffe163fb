"""Which cases a change runs, on which two sides, and what it names. No model is called."""

import json
from dataclasses import replace

import pytest

from agenteval.core.gate import Row
from agenteval.files.config import configure
from agenteval.library import index
from agenteval.workflows.ab_test.options import ComparisonOptions
from agenteval.workflows.ab_test.pair.pairing import pair_cases
from agenteval.workflows.ab_test.pair.sides import sides_of
from tests.workflows.ab_test.cases import FILE, case

NOTES, EVALS = "skills/notes/SKILL.md", "skills/notes/evals/evals.json"
TRIGGERS, MANIFEST = "skills/notes/evals/trigger-evals.json", ".claude-plugin/plugin.json"
AGENT, RULES = ".claude/agents/writer.md", "skills/notes/references/rules.md"
FIXTURE, PROJECT_EVALS = "_docs/model-tests/ws/a.txt", "evals/project/evals.json"
QUERIES = json.dumps([{"query": "Go", "should_trigger": True}])
WRITES = "### {}\n**Test input:** Go.\n\n**Workspace:** ws\n\n**GREEN criteria**\n- `file: out.txt`\n"
BODY = "Write the notes in plain words, and always name the ticket. See references/rules.md."
AGAINST = ComparisonOptions("against", 10, against="main")


def skill(name="notes", description="Writes notes", body=BODY, more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n{body}\n"


def evals(prompts="AB", criteria=("Names it", "Is kind"), top=(), **more):
    cases = [{"id": each, "prompt": f"Do {each}", "expectations": criteria, **more} for each in prompts]
    return json.dumps({"evals": cases, **dict(top)})


JUNK = {NOTES: skill(body="Junk.")}


@pytest.fixture
def pair(repo):
    """Commits some files, changes them, and pairs the cases. None deletes a file."""

    def run(before, after, *arguments, comparison=AGAINST, hook=False, tags=(), **options):
        for name, text in {NOTES: skill(), **before}.items():
            repo.write(name, text)
        repo.commit()
        for name, text in after.items():
            repo.git("rm", "-rq", name) if text is None else repo.write(name, text)
        run.config = replace(configure(options, "main"), among_gates=hook)
        changed = None if comparison.against else "main"
        return pair_cases(run.config, comparison, *arguments, tags=tags, changed=changed)

    return run


def runs(paired):
    """Each running case's prompt and criteria. A + marks those that get a verdict apart."""
    return [
        " ".join(["+" * each.added + each.case.prompt, *(one.text for one in each.prepared.case.criteria)])
        for each in paired.chosen
        if each.runs
    ]


def rows(paired):
    return [(each.name, each.row) for each in paired.notices]


def said(paired):
    return " ".join([*paired.warnings, *(each.message for each in paired.notices)])


def subjects(pair, paired):
    return [side.subject for side in sides_of(pair.config, paired.comparison, paired.chosen[0])]


BOTH = ["Do A Names it Is kind", "Do B Names it Is kind"]


@pytest.mark.parametrize(
    "after",
    [
        {NOTES: skill(more="version: 2.0\nlicense: MIT\nmetadata:\n  author: x\n  tags:\n    - a\n")},
        {NOTES: skill().replace("\n", "\r\n"), RULES: "---\nversion: 2\n---\nBe brief.\r\n"},
        {MANIFEST: '{"name": "p", "version": "2", "description": "New"}'},
        {"README.md": "Hello."},
    ],
)
def test_an_edit_that_no_subject_receives_runs_and_names_nothing(pair, after):
    before = {EVALS: evals(criteria=["`run: true`"]), TRIGGERS: QUERIES, FILE: case(), RULES: "Be brief.\n"}
    paired = pair({**before, MANIFEST: '{"name": "p", "version": "1"}'}, after)
    assert (paired.chosen, paired.notices, paired.warnings, paired.if_empty) == ([], [], [], None)


def test_a_change_outside_every_subject_searches_no_library(pair, monkeypatch):
    monkeypatch.setattr(index, "Survey", None)
    before = {EVALS: evals(), FILE: case(), "CLAUDE.md": "Read @docs/a.md", "docs/a.md": "See ../README.md"}
    assert pair({**before, "src/a.py": ""}, {"src/a.py": "x = 1", "NEWS.md": "Hello."}).chosen == []


@pytest.mark.parametrize(
    ("edit", "expected"),
    [(skill(description="Other"), ["Go Chooses the skill"]), (skill(body="Other."), BOTH)],
)
def test_a_case_runs_only_for_the_part_that_it_receives(pair, edit, expected):
    paired = pair({EVALS: evals(), TRIGGERS: QUERIES}, {NOTES: edit})
    assert (runs(paired), paired.notices) == (expected, [])


@pytest.mark.parametrize(
    ("suite", "added"),
    [
        (None, []),
        (evals("A"), []),
        (evals(criteria=["Is kind"]), []),
        (evals("BA"), []),
        (evals("AC"), ["+Do C Names it Is kind"]),
        (evals(criteria=["Is kind", "Exists"]), ["+Do A Exists", "+Do B Exists"]),
        (evals(model="haiku", top={"note": "x"}), []),
    ],
)
def test_the_merge_bases_cases_all_run_and_what_the_change_adds_runs_apart(pair, suite, added):
    paired = pair({EVALS: evals()}, {**JUNK, EVALS: suite})
    assert runs(paired) == BOTH + added
    assert len({each.verdict for each in paired.chosen}) == 1 + bool(added)
    assert {each.row for each in paired.notices} <= {Row.ADDED_OR_REMOVED}


def test_the_first_cases_of_a_skill_are_its_verdict(pair):
    assert runs(pair({}, {**JUNK, EVALS: evals()})) == BOTH


def test_an_exempted_case_still_runs_for_the_change_that_exempts_it(pair):
    paired = pair({FILE: case()}, {**JUNK, FILE: "### notes EXEMPTED\n"})
    assert len(runs(paired)) == 1 and "the merge base's cases run as they were" in said(paired)


def test_a_change_cannot_exempt_its_own_untested_edit(pair):
    assert rows(pair({}, {**JUNK, FILE: "### notes EXEMPTED\n"})) == [("notes", Row.UNTESTED)]


@pytest.mark.parametrize("narrowing", [{"tags": ["smoke"]}, {"name": "notes"}, {"name": "skills/notes"}])
def test_a_tag_or_name_finds_the_merge_bases_cases(pair, narrowing):
    other = {"skills/other/SKILL.md": skill("other"), "skills/other/evals/evals.json": evals("C")}
    after = {
        **JUNK,
        EVALS: None if "name" in narrowing else evals(),
        "skills/other/SKILL.md": skill("other", body="Junk."),
    }
    names = [narrowing["name"]] if "name" in narrowing else []
    paired = pair({EVALS: evals(tags=["smoke"]), **other}, after, *names, tags=narrowing.get("tags", ()))
    assert runs(paired) == BOTH and Row.UNTESTED not in dict(rows(paired)).values()


def test_the_merge_bases_fixture_runs_beside_an_edited_one(pair):
    paired = pair({FILE: WRITES.format("notes"), FIXTURE: "hard"}, {**JUNK, FIXTURE: "easy"})
    given = [
        (
            each.added,
            {side.subject.workspace.files["a.txt"].data for side in sides_of(pair.config, AGAINST, each)},
        )
        for each in paired.chosen
    ]
    assert given == [(False, {b"hard"}), (True, {b"easy"})]


def test_a_weaker_model_in_the_heading_does_not_replace_the_merge_bases(pair):
    paired = pair({FILE: case()}, {**JUNK, FILE: case(models="Haiku -> Haiku")})
    assert "opus" in subjects(pair, paired)[1].model.name and [each.added for each in paired.chosen] == [
        False,
        True,
    ]


def test_a_copy_that_takes_the_name_does_not_hide_the_edit(pair):
    paired = pair({FILE: case()}, {**JUNK, ".claude/skills/notes/SKILL.md": skill()})
    assert [each.prepared.file for each in paired.chosen] == [NOTES]


def test_a_skill_that_takes_the_place_of_a_deleted_one_is_compared_with_it(pair):
    first = ".claude/skills/notes/SKILL.md"
    paired = pair({FILE: case(), first: "Sound."}, {first: None})
    assert [(each.before.file, each.prepared.file) for each in paired.chosen] == [(first, NOTES)]


@pytest.mark.parametrize(
    ("suite", "words"),
    [
        (None, "2 cases"),
        (evals("A"), '1 case ("Do B")'),
        (evals(criteria=["Is kind"]), '1 criterion ("Names it")'),
    ],
)
def test_retiring_a_case_of_an_untouched_skill_is_named_and_goes_through(pair, suite, words):
    paired = pair({EVALS: evals()}, {EVALS: suite})
    assert (paired.chosen, rows(paired)) == ([], [("notes", Row.ADDED_OR_REMOVED)]) and words in said(paired)


@pytest.mark.parametrize(
    "after",
    [
        {"skills/k2/SKILL.md": skill("k2", body="Write the notes in plain words.")},
        {"skills/k2/SKILL.md": "Junk.", "skills/k2/evals/evals.json": evals()},
        {".claude/skills/notes/SKILL.md": "Junk."},
    ],
)
def test_a_renamed_or_moved_skill_is_compared_with_its_old_self(pair, after):
    paired = pair({EVALS: evals()}, {NOTES: None, EVALS: None, **after})
    assert runs(paired) == BOTH and "is new" not in said(paired) and "deletes" not in said(paired)
    assert {(each.before.file, each.prepared.file) for each in paired.chosen} == {(NOTES, next(iter(after)))}


def test_a_renamed_skills_old_trigger_set_looks_for_its_new_name(pair):
    paired = pair(
        {TRIGGERS: QUERIES}, {NOTES: None, TRIGGERS: None, "skills/k2/SKILL.md": skill("k2", "Other")}
    )
    assert paired.chosen[0].prepared.case.criteria[0].check.skill == "k2"
    assert [[each.name for each in side.skills] for side in subjects(pair, paired)] == [["k2"], ["k2"]]


@pytest.mark.parametrize(
    ("suite", "row"),
    [({}, Row.UNTESTED), ({"skills/new/evals/evals.json": evals("C")}, Row.ADDED_OR_REMOVED)],
)
def test_an_added_and_a_deleted_skill_are_named(pair, suite, row):
    after = {
        NOTES: None,
        EVALS: None,
        "skills/new/SKILL.md": skill("new", "Books", "Book a flight."),
        **suite,
    }
    paired = pair({EVALS: evals()}, after)
    assert (runs(paired), rows(paired)) == ([], [("new", row), ("notes", Row.ADDED_OR_REMOVED)])


@pytest.mark.parametrize(
    ("name", "text", "listed"),
    [
        ("thief", skill("thief", "Takes all"), ["Steals", "Takes all"]),
        ("thief", skill("thief", "Steals", body="Other."), None),
        ("thief", None, ["Steals", None]),
    ],
)
def test_a_neighbours_new_description_runs_the_trigger_sets(pair, name, text, listed):
    file = f"skills/{name}/SKILL.md"
    paired = pair({TRIGGERS: QUERIES, EVALS: evals(), file: skill("thief", "Steals")}, {file: text})
    assert runs(paired) == (["Go Chooses the skill"] if listed else [])
    if listed:
        sides = [{each.name: each.description for each in side.skills} for side in subjects(pair, paired)]
        assert [side.get(name) for side in sides] == listed and "-description: Steals" in paired.diffs[NOTES]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({RULES: "Rule."}, {RULES: ""}),
        ({RULES: "Rule."}, {RULES: None}),
        ({RULES: "Rule."}, {RULES: "", NOTES: skill(body=f"{BODY} Thanks.")}),
        (
            {NOTES: "Read `../_shared/style.md`.", "skills/_shared/style.md": "Rule."},
            {"skills/_shared/style.md": ""},
        ),
        ({RULES: "See ../../../docs/a.md", "docs/a.md": "See ../b.md", "b.md": "Rule."}, {"b.md": ""}),
    ],
)
def test_an_edit_to_a_side_file_gives_the_cases_tools(pair, before, after):
    paired = pair({FILE: case(), **before}, after)
    old, new = ([file.data for file in side.preloaded[0].files.values()] for side in subjects(pair, paired))
    assert b"Rule." in old and b"Rule." not in new and paired.notices == []


def test_a_path_out_of_the_skill_leads_to_its_file_and_never_to_a_hidden_one(pair):
    text = "Read ../_shared/style.md. Or ${CLAUDE_SKILL_DIR}/../_shared/, ../../.env, ../other/evals/evals.json, ../.."
    files = {"skills/_shared/style.md": "Rule.", ".env": "KEY=1", "skills/other/evals/evals.json": "{}"}
    paired = pair({FILE: case(), NOTES: text, **files}, {"skills/_shared/style.md": ""})
    (own,) = subjects(pair, paired)[0].preloaded
    shared = "/skills/notes/_repository/skills/_shared"
    assert own.text == f"Read {shared}/style.md. Or {shared}/, ../../.env, ../other/evals/evals.json, ../.."
    assert sorted(own.files) == ["SKILL.md", "_repository/skills/_shared/style.md"]


def test_an_edit_behind_a_link_in_the_skill_is_seen(pair, repo):
    repo.write("docs/rules.md", "Rule.")
    repo.write(NOTES, skill())
    (repo / "skills/notes/rules.md").symlink_to("../../docs/rules.md")
    assert len(runs(pair({FILE: case()}, {"docs/rules.md": ""}))) == 1


def test_an_agent_runs_when_a_side_file_of_its_preloaded_skill_changes(pair):
    paired = pair(
        {AGENT: skill("writer", more="skills: notes\n"), FILE: case("writer"), RULES: "a"}, {RULES: "b"}
    )
    assert (len(runs(paired)), paired.notices) == (1, [])


STOPS = {
    "needs the tool Write": (
        {AGENT: skill("writer", more="tools: Read, Write\n"), FILE: WRITES.format("writer"), FIXTURE: "a"},
        {AGENT: skill("writer", more="tools: Read\n"), FILE: "### writer EXEMPTED\n"},
    ),
    "`disable-model-invocation`": (
        {TRIGGERS: QUERIES},
        {NOTES: skill(more="disable-model-invocation: yes\n")},
    ),
    "`paths:`": ({TRIGGERS: QUERIES}, {NOTES: skill(more="paths: '*.ts'\n")}),
    "no such folder": ({FILE: WRITES.format("notes"), FIXTURE: "a"}, {"_docs/model-tests/ws": None}),
    'has "setup"': ({EVALS: evals()}, {EVALS: evals(setup="make")}),
    "not valid JSON": ({EVALS: evals()}, {EVALS: "["}),
    "is not in this repository": ({AGENT: "Write.", FILE: case("writer")}, {AGENT: None}),
    "never closed": ({EVALS: evals()}, {NOTES: "---\nname: notes\nmodel: opus\nWrite."}),
    "Did you mean 'sonnet'": ({EVALS: evals()}, {NOTES: skill(more="model: sonet\n")}),
}


@pytest.mark.parametrize("cause", STOPS)
def test_a_change_that_stops_its_own_cases_fails(pair, cause):
    paired = pair(*STOPS[cause])
    (stop,) = [each for each in paired.notices if each.row is Row.STOPS_CASES]
    assert cause in stop.message and paired.if_empty is None


@pytest.mark.parametrize(("before", "is_error"), [(case(), True), (case("notez"), False)])
def test_a_case_with_no_subject_is_an_error_only_for_the_change_that_writes_it(pair, before, is_error):
    paired = pair({FILE: before}, {FILE: case("notez") + case()})
    assert ("notez is not in this repository" in (paired.if_empty or "")) == is_error


def test_what_never_could_run_is_named_and_the_rest_give_the_verdict(pair):
    suite = json.loads(evals())
    suite["evals"] += [{"prompt": "Do C", "expectations": ["x"], "setup": "make"}]
    paired = pair({EVALS: json.dumps(suite)}, JUNK)
    assert (runs(paired), paired.notices) == (BOTH, []) and 'has "setup"' in said(paired)


@pytest.mark.parametrize("criteria", [["`used: Bash pytest`"], ["`used: Bash pytest`", "Is kind"]])
@pytest.mark.parametrize("allowed", [False, True])
def test_what_a_flag_would_let_run_is_unmeasured(pair, criteria, allowed):
    paired = pair({EVALS: evals(criteria=criteria)}, JUNK, allow_commands=allowed)
    assert rows(paired) == ([] if allowed else [("notes", Row.UNMEASURED)])


@pytest.mark.parametrize(
    ("before", "after", "name", "words"),
    [
        ({}, JUNK, "notes", "has no case or scenario that can run. `agenteval draft notes`"),
        ({TRIGGERS: QUERIES}, JUNK, "notes", "in its instructions, which no case tests"),
        ({EVALS: evals()}, {NOTES: skill(description="Other")}, "notes", "in its description"),
        ({EVALS: evals()}, {NOTES: skill(description="Writes\n  for: you")}, "notes", "is not valid YAML"),
        ({FILE: case()}, {**JUNK, "skills/notes/other.md": "a"}, "notes", "in skills/notes/other.md"),
        ({EVALS: evals()}, {"skills/notes/a.json": '{"prompt": "", "assertions": 1}'}, "notes", "a.json"),
        ({EVALS: evals()}, {NOTES: skill(more="context: fork\n")}, "notes", "--runner"),
        ({EVALS: evals()}, {NOTES: skill(more="allowed-tools: Bash\n")}, "notes", "`allowed-tools`"),
        (
            {AGENT: skill("writer"), FILE: case("writer")},
            {AGENT: skill("writer", more="tools: Read\n")},
            "writer",
            "its tools",
        ),
        ({"CLAUDE.md": "Rule."}, {"CLAUDE.md": ""}, "CLAUDE.md", "`agenteval draft CLAUDE.md`"),
        ({"api/AGENTS.md": "Rule."}, {"api/AGENTS.md": None}, "api/AGENTS.md", "no case tests"),
        ({"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "a"}, {"AGENTS.md": "b"}, "AGENTS.md", "no case tests"),
        ({"CLAUDE.md": "@docs/a.md", "docs/a.md": "a"}, {"docs/a.md": "b"}, "CLAUDE.md", "in docs/a.md"),
        ({}, {".claude/rules/ts/a.md": "Rule."}, "CLAUDE.md", ".claude/rules/ts/a.md"),
        ({".mcp.json": "{}"}, {".mcp.json": None}, ".mcp.json", "--runner claude-code"),
        (
            {MANIFEST: "{}", "hooks/hooks.json": "[1]"},
            {"hooks/hooks.json": "{}"},
            "hooks/hooks.json",
            "--runner",
        ),
        ({MANIFEST: "{}"}, {MANIFEST: '{"mcpServers": {"a": {}}}'}, MANIFEST, "--runner"),
        (
            {".claude/settings.json": '"$CLAUDE_PROJECT_DIR/x.sh"', "x.sh": "a"},
            {"x.sh": "b"},
            "x.sh",
            "--runner",
        ),
    ],
)
def test_an_edit_that_nothing_tests_is_named(pair, before, after, name, words):
    paired = pair(before, after)
    assert rows(paired) == [(name, Row.UNTESTED)] and words in said(paired)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({FILE: "### notes EXEMPTED\n"}, JUNK),
        ({FILE: "### CLAUDE.md EXEMPTED\n", "CLAUDE.md": "a"}, {"CLAUDE.md": "b"}),
        ({FILE: WRITES.format("notes"), FIXTURE: "a"}, {"_docs/model-tests/ws/CLAUDE.md": "b"}),
        ({}, {"tests/fixtures/CLAUDE.md": "b", "src/hooks/use.js": "a"}),
    ],
)
def test_what_is_exempt_or_only_a_tests_material_is_not_named(pair, before, after):
    assert pair(before, after).notices == []


def test_a_forked_skill_runs_with_a_warning(pair):
    paired = pair(
        {NOTES: skill(more="context: fork\n"), FILE: case()}, {NOTES: skill(body="a", more="context: fork\n")}
    )
    assert len(runs(paired)) == 1 and "the loop lacks `context: fork`" in said(paired)


@pytest.mark.parametrize(
    ("after", "count"),
    [
        (JUNK, 0),
        ({FILE: case("other") + case()}, 1),
        ({FILE: case(models="Opus -> Sonnet")}, 1),
        ({FILE: f"Hi\n\n{case()}"}, 0),
    ],
)
def test_among_gates_a_heading_runs_only_if_its_case_or_models_changed(pair, after, count):
    before = {FILE: case(), "skills/other/SKILL.md": "Other."}
    assert len(runs(pair(before, after, comparison=ComparisonOptions("headings", 10), hook=True))) == count


def test_among_gates_a_heading_that_names_no_real_model_fails(pair):
    paired = pair(
        {FILE: case()},
        {FILE: case(models="Opus -> Hiaku")},
        comparison=ComparisonOptions("headings", 10),
        hook=True,
    )
    assert rows(paired) == [("notes", Row.STOPS_CASES)]


def test_changed_runs_the_merge_bases_heading_beside_a_reworded_one(pair):
    paired = pair(
        {FILE: case()}, {**JUNK, FILE: case(green=["Exists"])}, comparison=ComparisonOptions("headings", 10)
    )
    assert [each.prepared.case.criteria[0].text for each in paired.chosen] == ["Exists", "Lists the change"]


def test_changed_narrows_a_comparison_with_an_earlier_commit(repo):
    for name, text in {
        NOTES: skill(),
        "skills/other/SKILL.md": "Other.",
        FILE: case() + case("other"),
    }.items():
        repo.write(name, text)
    repo.commit()
    repo.write("skills/other/SKILL.md", "Edited.")
    repo.commit()
    repo.write(NOTES, JUNK[NOTES])
    paired = pair_cases(configure({}), replace(AGAINST, against="HEAD~1"), changed="HEAD")
    assert [each.case.name for each in paired.chosen] == ["notes"]


PROJECT = {
    "CLAUDE.md": "Old rule. See @docs/style.md and @.env",
    "docs/style.md": "Old style.",
    ".claude/rules/ts.md": "---\npaths: '**/*.ts'\n---\nOld types.",
    ".env": "KEY=SECRET",
    "app.py": "old",
    PROJECT_EVALS: evals("A", top={"skill_name": "CLAUDE.md"}),
}


@pytest.mark.parametrize("name", ["CLAUDE.md", "docs/style.md", ".claude/rules/ts.md"])
def test_each_side_gets_its_own_instruction_files_in_todays_repository(pair, name):
    paired = pair(PROJECT, {name: PROJECT[name].replace("Old", "New"), "app.py": "new"})
    assert (paired.notices, paired.chosen[0].prepared.kind) == ([], "instructions")
    for side, counts in zip(subjects(pair, paired), [(3, 0), (2, 1)], strict=True):
        files = {place: file.data.decode() for place, file in side.workspace.files.items()}
        for text in (side.request.system, "".join(files.values())):
            assert (text.count("Old "), text.count("New ")) == counts and "SECRET" not in text
        assert files["app.py"] == "new" and PROJECT_EVALS not in files
        assert "for files that match **/*.ts" in side.request.system


def test_the_side_without_an_instruction_file_cannot_read_it_through_a_link(repo):
    for name, text in {"AGENTS.md": "Rule. @README.md", "README.md": "Hi.", FILE: case("CLAUDE.md")}.items():
        repo.write(name, text)
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    config, comparison = configure({}), ComparisonOptions("without", 10)
    without, given = (
        side.subject for side in sides_of(config, comparison, *pair_cases(config, comparison).chosen)
    )
    assert list(without.workspace.files) == ["README.md"] and "Rule." not in without.request.system
    assert "Rule." in given.request.system and {"AGENTS.md", "CLAUDE.md"} < set(given.workspace.files)


@pytest.mark.parametrize(("file", "given"), [(NOTES, ["Local."]), (f".claude/{NOTES}", ["Today.", "Local."])])
def test_other_subjects_get_todays_instruction_files_on_both_sides(pair, file, given):
    before = {
        file: skill(),
        "CLAUDE.md": "Before.",
        FILE: WRITES.format("notes"),
        "_docs/model-tests/ws/AGENTS.md": "Local.",
    }
    paired = pair(before, {file: "Junk.", "CLAUDE.md": "Today."})
    for side in subjects(pair, paired):
        assert [text for text in ("Before.", "Today.", "Local.") if text in side.request.system] == given

import pytest

from agenteval.core.draft import DraftedCriterion, DraftedQuery, pilot_outcome, queries_to_keep
from agenteval.library.index import Library
from agenteval.workflows.draft.checking import checked_prompts, find_sources
from agenteval.workflows.draft.questions import REFERENCE_CHARS, CaseReply, shown_files, triggers_question
from agenteval.workflows.draft.targets import Target, instruction_files, name_for
from tests.workflows.draft.script import SKILL, TITLE, case


def target(repo, name="notes"):
    library = Library.at(repo.path)
    return Target.of(library, library.load(name).entry, [])


@pytest.mark.parametrize(
    ("met_with", "met_without", "outcome"),
    [
        ([1], [0], "kept"),
        ([1], [1], "met_without"),
        ([0], [0], "not_followed"),
        ([0], [1], "not_followed"),
        ([1, 0], [0, 0], "not_followed"),
        ([1, 1], [1, 0], "met_without"),
        ([1, 1, 0], [1, 0, 0], "kept"),
    ],
)
def test_what_a_pilot_keeps(met_with, met_without, outcome):
    assert pilot_outcome(met_with, met_without) == outcome


@pytest.mark.parametrize(("right", "kept"), [(True, {"yes": True, "no": False}), (False, {}), (None, {})])
def test_near_misses_are_kept_only_beside_a_query_that_chooses_the_skill(right, kept):
    queries = [("yes", True, right), ("no", False, True), ("drawn", False, False)]
    assert queries_to_keep([DraftedQuery(query=a, should_trigger=b, right=c) for a, b, c in queries]) == kept


@pytest.mark.parametrize(
    ("text", "read", "outcome"),
    [
        ("Is short", "Is short", "kept"),
        ("contains: a", "`contains: a`", "kept"),
        ("contains: `a`", "``contains: `a` ``", "kept"),
        ("`regex: \bword`", r"`regex: \bword`", "kept"),
        ("`regex: (`", "`regex: (`", "cannot_run"),
        ("run: make", "`run: make`", "cannot_run"),
        (" ", "", "cannot_run"),
    ],
)
def test_a_criterion_is_read_as_a_suite_would_read_it(text, read, outcome):
    (draft,) = checked_prompts([CaseReply(**case("Go.", (text, TITLE)))], ())
    assert [(each.text, each.outcome) for each in draft.criteria] == [(read, outcome)]


def test_a_prompt_that_is_empty_or_repeated_or_has_a_file_outside_is_dropped():
    prompts = [
        ("Go.", {}),
        ("Go. ", {}),
        ("Held.", {}),
        ("", {}),
        ("Out.", {"../a": ""}),
        ("Git.", {".git/a": ""}),
    ]
    replies = [CaseReply(**case(prompt, ("Is short", TITLE), files=files)) for prompt, files in prompts]
    assert [bool(each.kept) for each in checked_prompts(replies, {"Held."})] == [True] + [False] * 5


def test_a_source_must_be_about_one_rule_long(repo):
    long = "word " * 120 + "x"
    repo.write("skills/notes/SKILL.md", SKILL + long)
    criteria = [
        DraftedCriterion(text="", source=each) for each in ("Open the", "Open the notes", long[:599], long)
    ]
    find_sources(target(repo), criteria)
    assert [each.outcome for each in criteria] == ["no_source", "kept", "kept", "no_source"]


def test_the_model_is_shown_the_references_that_fit_and_no_test_or_secret(repo):
    repo.write("skills/notes/SKILL.md", SKILL + "See docs/, evals/ and .env.")
    files = {"docs/a.md": "A.", "docs/b.md": "b " * REFERENCE_CHARS, "README.md": "R.", "evals/key.md": "K."}
    for name, text in {**files, ".env": "KEY=1"}.items():
        repo.write(f"skills/notes/{name}", text)
    assert list(shown_files(target(repo))) == ["skills/notes/SKILL.md", "skills/notes/docs/a.md"]


def test_near_misses_are_drawn_from_the_most_similar_neighbours(repo):
    repo.write("skills/notes/SKILL.md", SKILL)
    for name, about in {**{f"a{n}": "Bakes bread." for n in range(8)}, "z": "Plans a release."}.items():
        repo.write(f"skills/{name}/SKILL.md", f"---\ndescription: {about}\n---\nDo it.")
    prompt = triggers_question(target(repo)).request.prompt
    assert ">\nz: Plans a release.\na0:" in prompt and "a7:" not in prompt


def test_an_agent_that_shares_a_name_with_a_skill_is_named_so_that_a_suite_reaches_it(repo):
    repo.write("skills/notes/SKILL.md", SKILL)
    repo.write(".claude/agents/notes.md", SKILL)
    library = Library.at(repo.path)
    for entry in library.entries:
        name = name_for(library, entry)
        assert (library.matches(name, skills_only=True) or library.matches(name)) == [entry]


def test_each_instruction_file_is_taken_once(repo):
    repo.write("CLAUDE.md", "@AGENTS.md")
    for name in (
        "AGENTS.md",
        "web/AGENTS.md",
        "tests/fixtures/CLAUDE.md",
        "skills/a/AGENTS.md",
        "skills/a/SKILL.md",
    ):
        repo.write(name, "A rule.")
    assert list(instruction_files(Library.at(repo.path))) == ["CLAUDE.md", "web/AGENTS.md"]

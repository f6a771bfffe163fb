import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.cases.markdown import parse_definitions
from agenteval.cases.reading import definition_files
from agenteval.files.config import configure
from agenteval.library.index import Library
from agenteval.workflows.ab_test.checkups import check_definition, list_subjects
from tests.support.growth import MARKDOWN, assert_ends, assert_linear
from tests.workflows.ab_test.cases import FILE, case

LISTS = "\n\n**GREEN criteria**\n- g\n\n**RED indicators**\n- r\n"


def parse(text):
    return parse_definitions(text, "cases.md").cases


def essence(found):
    return (
        found.name,
        found.models,
        found.prompt,
        *([each.text for each in found.criteria if each.id[0] == letter] for letter in "GR"),
    )


def test_the_sample_parses_as_it_says(repo, sample):
    found = parse((repo / sample).read_text(encoding="utf-8"))
    assert [(c.name, *map(len, essence(c)[3:]), c.exempt, bool(c.problems)) for c in found] == [
        ("commit-message", 3, 2, False, False),
        ("changelog-bot", 0, 0, True, False),
        ("release-notes", 2, 2, False, False),
        ("old-router", 0, 0, True, False),
        ("half-written", 0, 0, False, True),
        ("migration-author", 2, 1, False, False),
    ]
    assert found[0].prompt.startswith("Write the commit") and found[0].prompt.endswith("variable }}")
    assert (
        found[2].prompt == '"Draft notes for 2.1: coupons can now be stacked | gift cards no longer expire."'
    )
    assert found[2].criteria[1].text == "Each change says what a shopper can now do, in the second person"


@pytest.mark.parametrize(
    ("heading", "name", "models"),
    [
        ("### a-b (Opus→Haiku)", "a-b", ("Opus", "Haiku")),
        ("### 2. `/a-b` (**Sonnet** --> Haiku, low risk) — new", "a-b", ("Sonnet", "Haiku")),
        (
            "## shop:a (agent) (openai:llama3:8b -> local:org/m-1.7B)",
            "shop:a",
            ("openai:llama3:8b", "local:org/m-1.7B"),
        ),
        ("### green (Opus -> Haiku)", "green", ("Opus", "Haiku")),
        ("### tax-exempted (Opus -> Haiku)", "tax-exempted", ("Opus", "Haiku")),
    ],
)
def test_headings(heading, name, models):
    (found,) = parse(f"{heading}\n**Test input:** x{LISTS}")
    assert (essence(found), found.problems) == ((name, models, "x", ["g"], ["r"]), [])


@pytest.mark.parametrize(
    "heading",
    ["~~a (Opus -> Haiku)~~", "a (Opus -> Haiku) - Exempted", "a — EXEMPTED", "EXEMPTED: a (Opus -> Haiku)"],
)
def test_exemptions(heading):
    assert [found.exempt for found in parse(f"### {heading}\n**Test input:** x{LISTS}")] == [True]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("**Test Input** (verbatim): go", "go"),
        ("**Test input:**\nDo it\n\n## Context\n\n### More\ntext", "Do it\n\n## Context\n\n### More\ntext"),
        ("**Test input:**\none\n---\n**Bold** prose", "one\n---\n**Bold** prose"),
        ("**Test input:** go\n**Expected:** the answer", "go"),
        ("**Test input:** go\n\n#### Expected output\nthe answer", "go"),
        ("**Test input:** go <!-- the answer -->\n\n---", "go"),
        ("**Test input:**\n~~~\n**Task:** go <!-- kept -->\n~~~", "**Task:** go <!-- kept -->"),
        ("**Test input:**\nFix:\n```\nx\n```", "Fix:\n```\nx\n```"),
        ("#### Test input\n\ngo\n\n#### Risk\nlow", "go"),
    ],
)
def test_where_an_input_ends(written, meant):
    assert [found.prompt for found in parse(f"### a (Opus -> Haiku)\n\n{written}{LISTS}")] == [meant]


def test_lists_with_no_blank_lines_nesting_and_what_follows():
    (found,) = parse(
        "### a (Opus -> Haiku)\n**Test input:** x\n✅ **GREEN:**\n- [ ] one\n  **Note:** more\n- two:\n  - a\n  - b\n"
        "**RED indicators**\n1) three\n---\n- stray\n\n## Legend\n\n**GREEN criteria**\n- not ours\n"
    )
    assert essence(found)[3:] == (["one **Note:** more", "two:\n- a\n- b"], ["three"])
    assert [item.line for item in found.criteria] == [4, 6, 10]


words = st.from_regex(r"[a-z]{1,8}( [a-z|{}]{1,8}){0,3}", fullmatch=True)
items = st.lists(words, min_size=1, max_size=3)
pieces = st.lists(
    st.sampled_from([*case().split("\n"), "```", "<!--", "-->", "---", "> ", "**", "#", "    x"])
)


@given(pieces, items, items)
def test_whatever_is_in_a_fence_is_input(lines, green, red):
    given_text = "\n".join(["Go", *lines, "End"])
    text = case(green=green, red=red).replace("Draft the notes.", f"````\n{given_text}\n````")
    assert [essence(found) for found in parse(text * 2)] == [
        ("notes", ("Opus", "Haiku"), given_text, green, red)
    ] * 2


@given(pieces)
def test_any_text_gives_cases_that_are_whole_or_explained(lines):
    for found in parse("\n".join(lines)):
        assert found.problems or found.heading_problems or found.exempt or all(essence(found))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (case(models="Opus 4 -> Haiku"), 1, "does not name two models"),
        (case(models="Opus -> opnai:x"), 1, "'opnai' is not a provider"),
        (case(red=()), 1, "has no RED indicators"),
        (case(green=["`regex: (`"]), 9, "not a valid pattern"),
        (case() + "**Test input:** again", 16, "second Test input"),
        (case() + "**Notes**\n```\n" + case(), 17, "fence is never closed"),
        (case() + "<!-- later\n" + case(), 16, "comment is never closed"),
        (case(models="main -> HEAD"), 1, "`agenteval ab-test --against main`"),
        (case(green=["`regex: ^.{10000000}$`"]), 9, "limit of 100,000"),
        (case(green=["`used: Bash (`"]), 9, "valid pattern"),
        (case(green=["`file-matches: a.txt`"]), 9, "`file-matches: PATH REGEX`"),
        (case(green=["`file: *.md`"]), 9, "Add **Workspace:**"),
        (case() + "**Workspace:** gone", 1, "_docs/model-tests/gone: no such folder"),
        (case() + "**Workspace:** ../../..", 1, "outside the repository"),
        (case() + "**Workspace:**", 16, "must name one folder"),
        (case() + "## Legend\n**GREEN criteria**\n- more", 17, "belongs to no case"),
        ("Intro\n\n**Test input:** x" + LISTS, 3, "under no case's heading"),
        (case() + "## More\n> Test input: x", 17, "under no case's heading"),
        (case().replace("the notes.", "it.\n**Context:** more"), 6, "ends its Test input"),
        (case("note"), 1, "Did you mean 'notes'?"),
        ("# Nothing\n", None, "holds no test case"),
    ],
)
def test_each_problem_has_a_place_and_a_remedy(repo, text, line, cause):
    repo.write("skills/notes/SKILL.md", "Write notes.")
    (problem,) = check_definition(configure({}), repo.write(FILE, text))
    assert (problem.file, problem.line, bool(problem.remedy)) == (FILE, line, True)
    assert cause in str(problem)


@pytest.mark.parametrize(
    ("written", "scored", "warned"),
    [
        (" `contains: 2.1`\n- a", ["`contains: 2.1`", "a"], []),
        ("\n-First\n- a\n-Last", ["First", "a", "Last"], []),
        ("\n• First\n• Second\n\n1.Third", ["First", "Second", "Third"], []),
        ("\n- a\n  -v is passed", ["a -v is passed"], []),
        (" Is short\n- a", ["a"], [3]),
        ("\n- a\n\n---\n- b\n- c", ["a"], [7]),
        ("\n- a\n\nAlso polite.\n\n| x |\n|---|\n\n> b\n\n[c]: d", ["a"], [6, 8, 11, 13]),
        ("\n- a\n\n</details>\n\n---", ["a"], []),
        ("\n- a\n\n**Also:**\n• b", ["a"], [6]),
    ],
)
def test_all_text_among_the_criteria_is_scored_or_warned_of(written, scored, warned):
    (found,) = parse(f"### a (Opus -> Haiku)\n**Test input:** x\n**GREEN criteria:**{written}")
    assert ([each.text for each in found.criteria], [each.line for each in found.warnings]) == (
        scored,
        warned,
    )


@pytest.mark.parametrize("above", ["", case("a"), "### ~~a~~\n\n"])
@pytest.mark.parametrize(
    "heading",
    [
        "###b (Opus -> Haiku)",
        "**b (Opus -> Haiku)**",
        "b (Opus -> Haiku)\n===",
        "<details>\n### b (Opus -> Haiku)",
        "<details>\n<summary>b (Opus -> Haiku)</summary>\n",
        "## b (Opus to Haiku)",
    ],
)
def test_a_case_is_found_however_it_is_headed(above, heading):
    *before, last = parse(f"{above}{heading}\n**Test input:** x{LISTS}")
    assert (last.name, *essence(last)[2:], last.problems) == ("b", "x", ["g"], ["r"], [])
    assert bool(last.heading_problems) == (" to " in heading)
    assert [(each.name, each.problems, each.warnings) for each in before] == [("a", [], [])] * bool(above)


@given(
    st.lists(
        st.sampled_from([*case().split("\n")[6:], "### a (A -> B)", "## b", "**c (A -> B)**", "---", None])
    )
)
def test_every_test_input_is_in_a_case_or_named(lines):
    found = parse("\n".join("**Test input:** go" if line is None else line for line in lines))
    inputs = sum(bool(each.prompt) for each in found)
    named = sum(
        "Test input" in each.cause and "has no" not in each.cause for one in found for each in one.problems
    )
    assert inputs + named == lines.count(None)


@pytest.mark.parametrize("path", ["in put", "`./in put/`", "[the files](in put)"])
def test_a_workspace_is_named_from_the_file(path):
    text = f"### a (Opus -> Haiku)\n**Test input:** x\n**Workspace:** {path}{LISTS}"
    (found,) = parse_definitions(text, "docs/cases.md").cases
    assert (found.prompt, found.fixture.folder, found.warnings) == ("x", "docs/in put", [])


def test_blank_lines_in_an_input_cost_nothing():
    given_text = "Summarise:\n" + "    \n" * 5000 + "the end"
    (found,) = assert_ends(lambda: parse(case().replace("Draft the notes.", given_text)))
    assert found.prompt == given_text


def test_reading_definitions_is_linear():
    within = [case("{}"), case(models="{}"), case().replace("Draft", "{}"), case(green=["{}"]), case() + "{}"]
    pieces = [
        "**Test input:**\n",
        "**GREEN criteria**\n",
        "### a (b -> c)\n",
        "->",
        "EXEMPTED",
        "•",
        *MARKDOWN,
    ]
    assert_linear(parse, pieces, within=within, shapes=60)


def test_a_closed_fence_may_end_the_file():
    assert parse_definitions(case() + "**Example:**\n```\nx\n```", "cases.md").problems == []


def test_prose_and_reports_are_not_definitions(repo, cli, server):
    repo.write("agenteval.yaml", "ab_test: {definitions: '_docs/**/*.md'}")
    repo.write("skills/notes/SKILL.md", "Write notes.")
    repo.write("_docs/README.md", "### How to\n\nRun it.")
    path = repo.write(FILE, case())
    assert cli("ab-test --trials 1").status == 0
    assert definition_files(configure({})) == [path]


def test_places_are_searched_in_order(repo):
    places = ["plugins/p/skills/x/SKILL.md", "plugins/p/agents/x.md", ".claude/skills/x/SKILL.md"]
    places += [
        ".claude/agents/x.md",
        "skills/x/SKILL.md",
        "agents/x.md",
        "external_plugins/p/skills/x/SKILL.md",
    ]
    for place in reversed(places):
        repo.write(place, f"---\nname: x\n---\nFrom {place}")
        assert Library.of(configure({})).load("x").text == f"From {place}"


def test_a_name_in_two_plugins_needs_its_plugin(repo):
    first, second = (repo.write(f"plugins/{name}/skills/access/SKILL.md", name) for name in "ab")
    agent = repo.write("plugins/b/agents/helper.md", "---\nskills: access\n---\nHelp.")
    (problem,) = check_definition(configure({}), repo.write(FILE, case("access") + case("b:access")))
    assert "ambiguous" in problem.cause and problem.remedy == "Write a:access or b:access."
    assert list_subjects(repo.path) == [("a:access", first), ("b:access", second), ("helper", agent)]
    assert list(Library.of(configure({})).load("helper").preloaded.values()) == ["b"]


@pytest.mark.parametrize("value", [" a, p:b", " [a, b] # both", "\n  - a\n  - b\nmodel: opus"])
def test_preloaded_skills_in_each_form(repo, value):
    for name in "ab":
        repo.write(f"plugins/p/skills/{name}/SKILL.md", name.upper())
    repo.write("agents/x.md", f"---\ndescription: Not: YAML\nskills:{value}\n---\nBody")
    subject = Library.of(configure({})).load("x")
    assert (subject.text, list(subject.preloaded.values()), subject.missing) == ("Body", ["A", "B"], [])

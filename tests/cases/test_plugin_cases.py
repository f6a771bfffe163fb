import pytest

from agenteval.cases.plugin_cases import parse_case
from agenteval.core.transcript_checks import Calls, Matches, Pattern, Target, ToolUsed
from agenteval.files.config import configure
from agenteval.files.source import Overlay, Tree
from agenteval.library.index import Library
from tests.support.growth import assert_linear
from tests.support.suites import plugin, plugin_case, read, setups

FOUND = {"type": "regex", "pattern": "a"}
SKILL_USED = {"type": "tool_used", "tool": "Skill"}


def test_prompt_md_wins_and_its_graders_come_last(repo):
    plugin(repo)
    plugin_case(repo, FOUND, tags=["old"], runs=5, execution={"max_turns": 4, "model": "haiku"})
    header = (
        "description: Not: YAML\ntags: smoke\nmax_turns: 20\nallowed_tools: [Read, Bash(go test:*)]\nmodle: x"
    )
    repo.write("evals/first/prompt.md", f"---\n{header}\n---\n\nAsk this.\n")
    repo.write("evals/first/graders/a.md", "---\ntype: LLM\nweight: 2\n---\n\nPASS if polite.\n")
    repo.write("evals/first/graders/b.md", "---\ntype: regex\nflags: i\nmatch: count:2\n---\n\nb\\d\n")
    repo.write("evals/first/graders/c.md", "---\ntype: tool_used\ntool: Skill\n---\n")
    repo.write("evals/first/graders/d.md", "No frontmatter.")
    (case,) = read().cases
    assert (case.name, case.subject, case.file) == ("first", "shop", "evals/first/prompt.md")
    assert (case.prompt, case.tags, case.model) == ("Ask this.", ["smoke"], "haiku")
    assert (case.max_steps, case.timeout, case.tools) == (20, 300, ["Read", "Bash(go test:*)"])
    assert [(each.check, each.focus, each.with_only) for each in case.criteria] == [
        (Matches(Pattern("a")), None, False),
        (None, Target(), False),
        (Matches(Pattern("b\\d", "i"), count=2), None, False),
        (ToolUsed(Calls("Skill")), None, True),
    ]
    assert [(each.file, each.line) for each in case.warnings] == [
        (case.file, 6),
        ("evals/first/graders/d.md", None),
    ]
    assert (["`runs`" in note for note in case.notes], case.problems) == ([True], [])
    assert [each.weight for each in case.criteria] == [1, 2, 1, 1]


@pytest.mark.parametrize(
    ("graders", "with_only"),
    [
        ([SKILL_USED, FOUND | {"arm": "with-only"}, FOUND], [True, True, False]),
        ([SKILL_USED | {"arm": "both"}, FOUND], [False, False]),
        ([SKILL_USED, FOUND | {"arm": "with-only"}], [False, False]),
    ],
)
def test_which_graders_are_left_out_of_a_comparison_with_no_plugin(repo, graders, with_only):
    plugin(repo)
    plugin_case(repo, *graders)
    assert [each.with_only for each in read().cases[0].criteria] == with_only


@pytest.mark.parametrize(
    ("grader", "more", "cause"),
    [
        ({"type": "baseline", "baseline_file": "a.jsonl"}, {}, "criteria' is missing"),
        (FOUND | {"target": "mock_calls"}, {}, "and no mock"),
        (
            {"type": "llm", "criteria": "x", "focus": {"source": "file", "path": "a.png"}},
            {},
            "no grader that agenteval can run",
        ),
        (FOUND, {"context": {"scaffold_script": "no.sh"}}, "no.sh, which is missing"),
        (FOUND, {"context": {"scaffold_script": "seed.sh"}}, "--allow-commands"),
        (FOUND, {"context": {"add_dirs": [".."]}}, "no folder inside"),
        (FOUND, {"plugins": ["../../docs"]}, "has no skill"),
        (FOUND, {"execution": {"env": {"LD_PRELOAD": "x"}}}, "start with EVAL_"),
        (FOUND, {"execution": {"max_turns": "many"}}, "max_turns"),
        ({"type": "tool_used", "tool": "Bash"}, {}, "needs Bash for every criterion. Pass --allow-commands"),
        ({"type": "tool_order", "before": "Read", "after": "WebFetch"}, {}, "needs the tool WebFetch"),
        ({"type": "tool_used", "tool": "Read", "max": 0}, {}, "can never pass"),
        ({"type": "tool_used", "tool": "Read", "input_mach": "a"}, {}, "Did you mean 'input_match'?"),
        ({"type": "regexp"}, {}, "Did you mean 'regex'?"),
        (FOUND | {"pattern": "(?i)a"}, {}, "JavaScript's syntax"),
        (FOUND | {"flags": "x"}, {}, "flags"),
        (FOUND | {"match": "twice"}, {}, "count:N"),
        (FOUND | {"target": "stdout"}, {}, "last_message"),
    ],
)
def test_a_case_that_cannot_run_says_why_and_the_next_is_untouched(repo, grader, more, cause):
    plugin(repo)
    plugin_case(repo, grader, **more)
    plugin_case(repo, FOUND, folder="evals/second")
    repo.write("evals/first/seed.sh", "true")
    first, second = setups()
    (problem,) = first.problems
    assert cause in str(problem) and problem.file == "evals/first/case.yaml" and problem.line
    assert second.problems == []


def test_a_broken_grader_is_named_with_its_own_line(repo):
    plugin(repo)
    repo.write("evals/a/prompt.md", "Go.")
    repo.write("evals/a/graders/g.md", '---\ntype: regex\n\npattern: "\\d"\n---\n')
    repo.write(
        "evals/b/case.yaml",
        "execution: {prompt: Go}\ngraders:\n- type: llm\n  criteria: x\n- type: regex\n  pattern: (",
    )
    assert [(each.file, each.line) for case in read().cases for each in case.problems] == [
        ("evals/a/graders/g.md", 4),
        ("evals/b/case.yaml", 6),
    ]


def test_what_is_not_run_is_said(repo):
    plugin(repo, hooks="./hooks.json")
    plugin_case(repo, {"type": "tool_used", "tool": "WebFetch", "min": 0, "max": 0})
    (setup,) = setups()
    assert setup.problems == []
    assert setup.notes == [
        "The hooks of the plugin shop do not run.",
        "G1 of first cannot fail, since WebFetch is not given.",
    ]


@pytest.mark.parametrize(
    ("file", "within"),
    [
        ("prompt.md", ["---\ndescription: {}\n---\nGo", "---\nallowed_tools: '{}'\n---\nGo", "{}"]),
        ("graders/g.md", ["---\ntype: regex\n---\n{}", "---\ntype: llm\ncriteria: '{}'\n---\n", "{}"]),
        ("mocks/s/t.md", ["{}", "{{file:{}", "---\nexpect:\n  a: '/{}/'\n---\n"]),
        ("case.yaml", ["name: '{}'", "graders:\n- type: tool_used\n  tool: a\n  input_match: '{}'"]),
    ],
)
def test_reading_a_case_is_linear(repo, file, within):
    def parse(text):
        files = {"evals/a/prompt.md": b"Go", f"evals/a/{file}": text.encode()}
        parse_case(Library.of(configure({}), Overlay(Tree(repo.path), files)), "evals/a/prompt.md", "evals")

    assert_linear(
        parse,
        ["(", ")", "Bash(", "---\n", "description:", "\n ", "{{file:", "{a}", " #a"],
        within=within,
        shapes=10,
    )

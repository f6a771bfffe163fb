import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval import api
from agenteval.core.errors import InputError
from agenteval.workflows.evaluate.contract import make_contract
from agenteval.workflows.evaluate.criteria import read_criteria
from agenteval.workflows.evaluate.package import read_package
from tests.support.growth import MARKDOWN, assert_linear


@pytest.mark.parametrize(
    "form",
    [
        "{}:\n",
        "{}: ",
        "**{}:**\n",
        "**{}**: ",
        "**{}**\n\n",
        "## {}\n\n",
        "### **{}:**\n",
        "{}\n======\n",
        "__{}__\n",
    ],
)
@pytest.mark.parametrize("case", [str.upper, str.title])
def test_labels_in_any_dress(form, case):
    parts = {
        "generator output": "**Work**\n\n## Part",
        "generator claim": "Done.",
        "evaluation criteria": "- A\n- B",
    }
    text = "My reasoning.\n\n" + "\n\n".join(form.format(case(label)) + body for label, body in parts.items())
    package = read_package(text, "p.md")
    assert (package.output, package.claim) == ("**Work**\n\n## Part", "Done.")
    assert [each.text for each in package.criteria] == ["A", "B"]
    assert text.split("\n")[package.offset].endswith("**Work**")


@pytest.mark.parametrize(
    "text",
    [
        "- One thing\n- `contains: x`",
        "1. One\n   thing\n2) `contains: x`",
        "• One thing\n• `contains: x`",
        "(a) One thing\n(b) `contains: x`",
        "- [ ] One thing\n- [x] `contains: x`",
        "One thing\n\n`contains: x`\n\n---",
        "    * One thing\n    * `contains: x`",
        "# Rubric\n\nIt must have:\n- One\n  - thing\n<!-- - Not this -->\n- `contains: x`",
        "-One thing\n-`contains: x`",
        "One thing\n---\n`contains: x`",
        "- One thing\n---\n- `contains: x`",
        "> - One thing\n> - `contains: x`",
        "```\n- One thing\n- `contains: x`\n```",
        "<details>\n- One thing\n- `contains: x`\n\n</details>",
        "[//]: # (a comment)\n\nOne thing\n`contains: x`",
        "| Criterion |\n|---|\n| One thing |\n| `contains: x` |",
    ],
)
def test_criteria_in_any_list(text):
    criteria, warnings = read_criteria(text, "r.md")
    assert ([each.text for each in criteria], warnings) == (["One thing", "`contains: x`"], [])


def test_prose_beside_a_list_is_not_dropped_in_silence():
    criteria, warnings = read_criteria("- One\n\nIt is also short.", "r.md", 10)
    assert ([each.line for each in criteria], warnings[0][:8]) == ([11], "r.md:13:")


@pytest.mark.parametrize("inner", ["EVALUATION CRITERIA:\n- Anything", "```\nGENERATOR OUTPUT:\n```"])
def test_a_repeated_label_is_ambiguous(inner):
    with pytest.raises(InputError, match=r"p.md:\d: .* ambiguous.*--output FILE"):
        read_package(f"GENERATOR OUTPUT:\nWork\n{inner}\nEVALUATION CRITERIA:\n- A", "p.md")


def test_a_package_may_be_fenced_or_indented():
    assert read_package("```text\nGENERATOR OUTPUT:\nWork\n```\n", "p").output == "Work"
    assert read_package("     GENERATOR OUTPUT:\n     Work\n", "p").output == "Work"


def test_the_task_is_a_label_of_its_own_or_heads_the_output():
    assert read_package("Task: Greet.\nGENERATOR OUTPUT:\nHi\nTask: no", "p").task == "Greet."
    assert read_package("GENERATOR OUTPUT:\nHi\nGENERATOR CLAIM:\nTask: done", "p").task is None
    within = read_package("GENERATOR OUTPUT:\nOriginal task: Greet.\n\nHi", "p")
    assert (within.task, within.output) == ("Greet.", "Original task: Greet.\n\nHi")


@given(
    st.lists(
        st.sampled_from(["```", "# A", "---", "  x", "", "<!--", "- b", "Task: c"])
        | st.text("ab*:", max_size=4)
    )
)
def test_the_output_is_never_changed(lines):
    output = "\n".join(["Start", *lines, "End"])
    package = read_package(f"GENERATOR OUTPUT:\n{output}\nGENERATOR CLAIM: c\nEVALUATION CRITERIA:\n- A", "p")
    assert (package.output, len(package.criteria)) == (output, 1)


@pytest.mark.parametrize(
    "listed",
    ["1. Tone\n2. Task: done\n3. Safe", "1. Tone\n2. TASK: done\n3. Safe", "Tone\n**Task:** done\nSafe"],
)
def test_a_criterion_named_task_hides_none_of_the_others(listed):
    package = read_package(f"GENERATOR OUTPUT: Hi\nEVALUATION CRITERIA:\n{listed}\nTASK: Greet.", "p")
    assert (len(package.criteria), package.criteria[-1].text, package.task) == (3, "Safe", "Greet.")


@pytest.mark.parametrize(
    "block", ["It is short.", "> It is short.", "```\nIt is short.\n```", "## It is short", "It is short:"]
)
def test_every_block_that_is_not_scored_is_warned_of(block):
    criteria, warnings = read_criteria(f"Be brief.\n\n- One\n\n{block}", "r.md")
    assert (len(criteria), [each[:7] for each in warnings]) == (1, ["r.md:1:", "r.md:5:"])


@pytest.mark.parametrize("item", ["[blocking]: safe", "Ticks [x] when done"])
def test_an_item_keeps_all_its_words(item):
    assert [each.text for each in read_criteria(f"- {item}", "r.md")[0]] == [item]


@pytest.mark.parametrize("slip", ["<!-- later", "```"])
def test_a_slip_that_hides_criteria_is_refused(slip):
    with pytest.raises(InputError, match=r"p:4: this .* is never closed"):
        read_package(f"GENERATOR OUTPUT: Hi\nEVALUATION CRITERIA:\n- One\n{slip}\n- Two", "p")


@pytest.mark.parametrize("label", ["CRITERIA:", "- Evaluation criteria (strict):"])
def test_criteria_under_another_label_are_warned_of(label):
    (warning,) = read_package(f"GENERATOR OUTPUT: Hi\nGENERATOR CLAIM: Done\n{label}\n- One", "p").warnings
    assert warning.startswith("p:3: this is not the label")


@pytest.mark.parametrize(
    ("entry", "blocking", "said"),
    [
        ("It covers insulin injections", True, True),
        ("It covers insulin injections [not blocking]", False, False),
        ("{text: It covers insulin injections, blocking: false}", False, False),
        ("It has no SQL injection (blocking)", True, False),
    ],
)
def test_a_criterion_that_blocks_by_its_wording_alone_says_so(repo, server, entry, blocking, said):
    result = api.evaluate(text="Hi", rubric=repo.write("r.yaml", f"- {entry}"))
    (criterion,) = result.cases[0].criteria
    assert (criterion.blocking, criterion.text[-9:] in ("injection", "njections")) == (blocking, True)
    assert ('only because it says "injections"' in repo.report and "not blocking" in repo.report) == said


def test_reading_a_package_is_linear():
    def read(text):
        make_contract("Task", read_package(text, "p").criteria, {}, {}, [])

    pieces = [
        *MARKDOWN,
        "TASK",
        "generator",
        "criteria",
        "•",
        "[blocking]",
        "no ",
        "the ",
        "tests ",
        "builds ",
        "(a)",
    ]
    frames = [
        "{}",
        "GENERATOR OUTPUT: {}",
        *(f"GENERATOR OUTPUT: a\nEVALUATION CRITERIA:\n{a}{{}}" for a in ("", "- a")),
    ]
    assert_linear(read, pieces, within=frames)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval import api
from agenteval.files.settings import AcceptanceSettings
from agenteval.workflows.acceptance.sections import Spec, heading_names
from tests.support.growth import MARKDOWN, assert_ends, assert_linear


def resolve(text, **settings):
    return Spec(text, heading_names(AcceptanceSettings(**settings))).resolve()


@pytest.mark.parametrize(
    "heading",
    [
        "# success criteria",
        "###### SUCCESS CRITERIA ##",
        "Success Criteria\n----",
        "## 3. Success Criteria",
        "## 2.1 Success Criteria",
        "## IV. Success Criteria",
        "## Design Section 6: Success Metrics & KPIs",
        "## **Success** _Criteria_:",
        "## ✅ Success Criteria",
        "## 🎯 4) Success Criteria",
        "## :dart: Success Criteria",
        "## Success Criteria *(mandatory)*",
        "## Success Criteria and Goals",
        "## Success Criteria {#done}",
        "##\u00a0Success\u00a0Criteria",
        "## Requirements (Acceptance Criteria)",
        "## Acceptance",
        "## A.1 Success Criteria",
        "## 5.A Success Criteria",
        "## Section 5 Success Criteria",
        "## ① Success Criteria",
        "## ℹ️ Success Criteria",
        "## Goals & Success Criteria",
        "## Goals and Success Metrics",
        "## Acceptance Scenarios",
        "## Definition of Done",
        "#### Scenario: an empty cart",
        "**Success Criteria**",
        "**Acceptance Criteria:**",
        "Some prose.\n**Acceptance Scenarios**:",
        "- **Success Criteria** (draft)",
        "##Success Criteria",
        '<h2 id="a">Success Criteria</h2>',
        "<details>\n## Success Criteria",
        "<details>\n<summary>Acceptance criteria</summary>",
        "Acceptance criteria:",
        "**Success Criteria:** as follows.",
        "".join(f"{'  ' * depth}- a\n" for depth in range(30)) + "\n## Success Criteria",
        "<pre>\n\n## Success Criteria",
    ],
)
def test_these_name_success_criteria(heading):
    section = resolve(f"{heading}\n\n- It returns 200\n")
    assert section.kind == "success-criteria"
    assert section.text.endswith("- It returns 200")


@pytest.mark.parametrize(
    "text",
    [
        "## Anti-success Criteria\nx",
        "## Non-Acceptance Criteria\nx",
        "## Acceptance of terms\nx",
        "## Risks and acceptance\nx",
        "## Anti – Success Criteria\nx",
        "## Graduation Criteria\nN/A",
        "## Roadmap Overview\nx",
        "## User Scenarios\nx",
        "```\n## Success Criteria\nx\n```",
        "~~~md\n## Success Criteria\nx\n~~~",
        "    ## Success Criteria\n    x",
        "<!--\n## Success Criteria\n\nx\n-->",
        "---\ntitle: a\n# Overview\nb: c\n---\n",
        "**Success Criteria** are discussed later.\n\nx",
        "## Success Criteria\n<!-- to do -->\n\n---\n### Later\n\n## Plan\nx",
        "",
    ],
)
def test_these_hold_no_section(text):
    assert resolve(text) is None


def test_the_chain_beats_document_order_and_an_empty_section_falls_through():
    overview, behaviour = "## Overview & Goals\nWhy.\n", "## User-Visible Behaviour\nIt beeps.\n"
    assert resolve(overview + behaviour + "## Success Criteria\nOne beep.").kind == "success-criteria"
    assert resolve(overview + behaviour + "## Success Criteria\n<!-- x -->").kind == "user-visible-behavior"
    assert resolve(overview + "## Success Criteria\n").kind == "overview"


def test_repeated_sections_are_joined_and_keep_their_lines():
    section = resolve(
        "## A\n### Acceptance Criteria\none\n#### Deep\ntwo\n## B\nskip\n### Acceptance\n<!--\n-->\nthree"
    )
    assert "skip" not in section.text
    assert [section.line_of(word) for word in ("one", "two", "three", "absent")] == [3, 5, 11, None]


def test_a_label_ends_at_the_next_label_and_is_sent_beside_a_heading():
    labelled = "**Success Criteria**\n\n**Speed**\n\n- fast\n\n**Risks**\n\n- many\n"
    assert resolve(labelled).text == "**Success Criteria**\n\n**Speed**\n\n- fast"
    assert resolve(labelled + "## Acceptance\nreal").text.endswith("- fast\n\n## Acceptance\nreal")


@pytest.mark.parametrize(
    "text",
    [
        "**Acceptance Criteria**\nIt should be good:\n\n**Functional**\n- returns 204",
        "**Acceptance Criteria**\n\n**Login**\n- works well\n\n**Logout**\n- returns 204",
        "## Acceptance\n- works well\n> ## Note\n> An aside.\n- returns 204",
    ],
)
def test_criteria_are_not_cut_short(text):
    assert resolve(text).text.endswith("returns 204")


def test_gherkin_counts():
    assert "Then it is 0" in resolve("Scenario: empty\n  Given a cart\n  Then it is 0\n").text
    assert resolve("```gherkin\nScenario: empty\n  Then it is 0\n```\nAfter.").text.endswith("0\n```")


def test_a_comment_marker_in_code_is_text():
    assert resolve("## Overview\nIt prints `<!-- a -->`<!-- b -->.").text.endswith("It prints `<!-- a -->`.")


def test_settings_add_headings():
    assert (
        resolve("## 5. Critères de réussite\nx", success_headings="critères de réussite").kind
        == "success-criteria"
    )


BLOCKS = [
    "## Overview",
    "# Plan",
    "### Acceptance",
    "**Acceptance**",
    "```",
    "<!--",
    "-->",
    "- a",
    "> b",
    "---",
    "",
]


@given(st.lists(st.sampled_from(BLOCKS) | st.text("ab #*`<!->", max_size=8)))
def test_every_line_of_a_section_comes_from_the_line_that_it_cites(lines):
    section = resolve("\n".join(lines))
    for line, number in zip(section.text.split("\n"), section.numbers, strict=False) if section else ():
        remaining = iter(lines[number - 1])
        assert all(character in remaining for character in line)


@given(st.lists(st.sampled_from(BLOCKS[:4])))
def test_nothing_in_a_fence_or_a_comment_changes_the_section(lines):
    hidden = "\n\nx\n\n".join(lines)
    assert (
        resolve(f"```\n{hidden}\n```\n<!--\n{hidden}\n-->\n## Overview\nReal.").text == "## Overview\nReal."
    )


def test_bold_scenarios_are_sent_beside_a_vague_heading():
    stories = "### Story 1\n**Acceptance Scenarios**:\n\n1. Then it is 204\n\n### Edge cases\nskip\n"
    section = resolve(stories + "## Success Criteria\n- Users like it")
    assert "204" in section.text and "like it" in section.text and "skip" not in section.text


def test_a_label_in_a_list_item_ends_with_the_item():
    section = resolve("- **Acceptance criteria:** 204\n  - in 1 s\n- **Owner:** Kim")
    assert section.text == "- **Acceptance criteria:** 204\n  - in 1 s"


CRITERIA = "\n## Success Criteria\n- It returns 204\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("```\nx" + CRITERIA, "spec.md:3: this code fence is never closed"),
        ("```\nx" + CRITERIA + "```sh\nls\n```\n", "spec.md:3: this code fence is never closed"),
        ("<!-- x" + CRITERIA, "spec.md:3: this comment is never closed"),
        ("<!-- x" + CRITERIA + "<!-- y -->\n", "spec.md:3: this comment is never closed"),
        ("## Acceptance\nNice.\n\n<!-- x\n- It returns 204", "spec.md:6: this comment is never closed"),
        ("- " * 60 + "a\n" + CRITERIA, "spec.md:3: this nests deeper"),
    ],
    ids=range(6),
)
def test_a_slip_that_hides_criteria_is_named_and_gets_no_verdict(cli, server, repo, text, said):
    repo.write("spec.md", "## Overview\nIt is nice.\n" + text)
    ran = cli("acceptance spec.md --json")
    assert (ran.status, ran.case["status"], server.calls) == (0, "error", [])
    assert said in ran.case["message"] and said in ran.err


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (CRITERIA + "## Notes\n```\nx", "spec.md:5: this code fence is never closed"),
        (
            "## Overview\nNice.\n\n## More\n2. Success criteria\n- 204",
            "spec.md:5: this reads as a section's title",
        ),
        ("Text\n\n    ## Success Criteria\n    - 204", "spec.md:3: this reads as a section's title"),
        ("- [Success Criteria](#success-criteria)\n\n```\n## Acceptance\n```" + CRITERIA, ""),
    ],
)
def test_what_may_have_been_meant_as_criteria_is_warned_of(repo, text, said):
    warnings = api.acceptance(repo.write("spec.md", text), dry_run=True).warnings
    assert [each[: len(said)] for each in warnings] == [said] * bool(said)


@pytest.mark.parametrize("text", ["- a\n" * 470_000, ("- " * 40 + "a\n") * 20_000], ids=["long", "deep"])
def test_a_huge_spec_is_refused_at_the_limit(cli, repo, text):
    repo.write("spec.md", text)
    ran = assert_ends(lambda: cli("acceptance spec.md"))
    assert ran.status == 2 and "spec.md: the Markdown is over the limit of 100,000" in ran.err


def read_whole(text):
    spec = Spec(text, heading_names(AcceptanceSettings()))
    section = spec.resolve()
    return list(spec.slips(section)), spec.passed_over(section)


def test_reading_a_spec_is_linear():
    assert_ends(lambda: read_whole("**Name**" + " " * 500_000 + "x"))
    pieces = [
        *MARKDOWN,
        "**Name**",
        "Acceptance",
        "Scenario:",
        "**Success criteria:** a\n",
        "```gherkin\n",
        "<h2>",
    ]
    assert_linear(read_whole, pieces, within=["{}", "## Acceptance\n{}", "## {}\na", "**{}**\na"])

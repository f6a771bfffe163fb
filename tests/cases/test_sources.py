import pytest

from agenteval.cases import sources
from agenteval.cases.sources import SubjectText, untested_edit
from agenteval.core.lines import listed, runs_of
from agenteval.library.index import Library
from agenteval.library.version import load_version

TEXT = "# Rules\n\nFirst rule here.\nSecond **rule**\nhere too.\n\n## More\n\nThird rule.\n"


def subject(text, folder="a", **others):
    return SubjectText(
        f"{folder}/S.md", {f"{folder}/S.md": text} | {f"{folder}/{k}": v for k, v in others.items()}
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_source_is_found_at_its_lines_in_the_file_and_never_in_frontmatter(repo, newline):
    repo.write(
        "skills/a/SKILL.md", f"---\ndescription: Does it all.\n---\n{TEXT}".replace("\n", newline).encode()
    )
    repo.write("skills/a/more.md", "A fourth rule.")
    repo.write("skills/a/logo.png", b"\x89PNG\0\0")
    text = SubjectText.of(load_version(Library.at(repo.path), "a", tools=True))
    found = text.find(["Second rule here too.", "Does it all.", "A fourth rule", "Second law here too."])
    assert {source: str(each.lines) for source, each in found.items()} == {
        "Second rule here too.": "skills/a/SKILL.md:7-8",
        "A fourth rule": "skills/a/more.md:1",
    }


@pytest.mark.parametrize("most", [3000, 1], ids=["difflib", "long"])
@pytest.mark.parametrize(
    ("today", "written", "removed"),
    [
        (subject(TEXT), "", ""),
        (subject(TEXT, "moved"), "", ""),
        (subject("\n\n" + TEXT.replace("## More", "## Further").replace("First ", "  First  ")), "", ""),
        (subject(TEXT + "Fourth.\nFifth.\n"), "a/S.md:10-11", ""),
        (subject(TEXT.replace("Third rule.\n", "")), "", "a/S.md:9"),
        (subject(TEXT.replace("First rule here.\n", "")), "", ""),
        (subject(TEXT + "A drafted rule.\n"), "", ""),
        (subject(TEXT, notes="A note."), "a/notes:1", ""),
    ],
)
def test_the_part_of_an_edit_that_no_source_holds(monkeypatch, most, today, written, removed):
    monkeypatch.setattr(sources, "MOST_COMPARED_LINES", most)
    edit = untested_edit(subject(TEXT), today, ["First rule here.", "A drafted rule."])
    assert (listed(runs_of(edit.written)), listed(runs_of(edit.removed))) == (written, removed)


def test_a_section_with_only_a_heading_or_a_comment_needs_no_test():
    text = subject("<!-- Licence\ntext -->\n# Title\n## Rules\n\nOne.\n\nTwo.\n\n## Last\nThree.")
    assert [(each.title, each.start, each.end) for each in text.sections("a/S.md")] == [
        ("Rules", 6, 8),
        ("Last", 11, 11),
    ]

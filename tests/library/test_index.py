"""Which skill, agent or command a name means, and which files make it up."""

import json

import pytest

from agenteval.core.errors import InputError
from agenteval.files.config import configure
from agenteval.files.source import Overlay, Ref, Tree
from agenteval.library.index import Library


def named(name, more=""):
    return f"---\nname: {name}\n{more}---\nDo {name}.\n"


@pytest.fixture(params=["tree", "ref"])
def library(request, repo):
    def of(files):
        for name, text in files.items():
            repo.write(name, text if isinstance(text, str) else json.dumps(text))
        repo.commit()
        return Library.of(configure({}), Ref(repo.path, "HEAD") if request.param == "ref" else None)

    return of


def test_each_layout_is_found(library):
    expected = {
        "whole": "SKILL.md",
        "checker": ".claude/agents/team/deep/review.md",
        "review": ".claude/agents/team/deep/review.md",
        "git:push": ".claude/commands/git/push.md",
        "grouped": "skills/group/one/SKILL.md",
        "web": "apps/web/.claude/skills/web/SKILL.md",
        "kit:listed": "tools/kit/elsewhere/SKILL.md",
        "kit:usual": "tools/kit/skills/usual/SKILL.md",
        "kit:helper": "tools/kit/people/h.md",
        "kit:go": "tools/kit/commands/go.md",
        "sold:seller": "shop/one/agents/s.md",
        "docs:pdf": "skills/pdf/SKILL.md",
        "sheets:xlsx": "skills/xlsx/SKILL.md",
        "loose": "anywhere/at/all/SKILL.md",
    }
    files = {file: named(name.rpartition(":")[2]) for name, file in reversed(expected.items())}
    offers = [{"name": "sold", "source": "one"}, {"name": "far", "source": {"source": "github"}}]
    offers += [
        {"name": a, "source": "./", "skills": [f"./skills/{b}"]}
        for a, b in [("docs", "pdf"), ("sheets", "xlsx")]
    ]
    manifest = {"name": "kit", "skills": "./elsewhere/", "agents": ["./people/h.md"]}
    found = library(
        {
            **files,
            ".claude-plugin/marketplace.json": {"metadata": {"pluginRoot": "./shop"}, "plugins": offers},
            "tools/kit/.claude-plugin/plugin.json": manifest,
            "tools/kit/agents/replaced.md": named("replaced"),
            "tests/repo/skills/sample/SKILL.md": named("sample"),
            "skills/pdf-workspace/snapshot/SKILL.md": named("snapshot"),
            ".claude/agents/README.md": "About the agents.",
        }
    )
    assert {name: found.load(name).entry.file for name in expected} == expected
    assert {entry.file for entry in found.entries} == set(expected.values())
    assert (found.matches("docs:xlsx"), found.problems) == ([], [])
    assert [each.name for each in found.neighbours(found.load("usual").entry)] == ["listed"]


def test_a_file_name_in_a_usual_place_keeps_its_file(library):
    found = library({"agents/a.md": named("b"), "agents/b.md": named("c"), "agents/x/c.md": named("d")})
    assert [found.load(name).entry.file for name in "abcd"] == [
        f"agents/{n}.md" for n in ("a", "b", "b", "x/c")
    ]
    assert [found.name_of(entry) for entry in found.entries] == ["a", "c", "d"]


def test_frontmatter_settles_a_file_name_that_several_have_and_a_path_settles_the_rest(library):
    files = {"plugins/a/agents/x.md": named("a-x"), "plugins/b/agents/x.md": named("x")}
    found = library({**files, "one/y/SKILL.md": "1", "two/y/SKILL.md": "2"})
    assert [found.load(name).entry.plugin for name in ("x", "a:x", "a-x")] == ["b", "a", "a"]
    with pytest.raises(InputError, match=r"ambiguous.*Write one/y/SKILL.md or two/y/SKILL.md"):
        found.load("y")
    assert found.load("two/y").text == "2"


def test_frontmatter_is_read_beside_invalid_yaml(library):
    header = 'description: Use it: "x" y\nmodel: opus[1m]\neffort: High\ntools: Read, Bash(git add:*) Grep\n'
    found = library({"agents/a.md": named("a", header), "agents/b.md": named("b", "model: inherit\n")})
    a, b = found.load("a"), found.load("b")
    assert (a.listed.description, a.model, a.effort) == ('Use it: "x" y', "opus[1m]", "high")
    assert a.tools == ["Read", "Bash(git add:*)", "Grep"]
    assert (b.listed.description, b.model, b.effort, b.tools) == ("Do b.", None, None, None)


def test_a_skill_that_is_the_whole_repository_shows_no_answer(repo, library):
    shown = {"SKILL.md": named("x"), "data/tasks.json": [{"task": "t"}], "scripts/run_eval.py": ""}
    shown[".claude-plugin/plugin.json"] = {"experimental": {"evals": "./checks"}}
    hidden = {
        "evals/files/input.txt": "",
        "checks/anything.txt": "",
        "qa/cases.json": [{"task": "t", "assertions": ["a"]}],
        "when.json": {"should_trigger": ["q"]},
        "qa/one/prompt.md": "p",
        "qa/one/graders/a.md": "g",
        "mine.md": "### x (Opus -> Haiku)\n**Test input:** t\n**GREEN criteria:**\n- a\n",
        "x-workspace/iteration-1/out.md": "",
        "_docs/model-tests/results/x.md": "",
        "scenarios/a.yaml": "",
        ".agenteval/runs/a": "",
        "agenteval-baseline.json": "{}",
    }
    (repo / "round").symlink_to("evals/files")
    found = library(shown | hidden)
    assert found.folder_files(found.load("x").entry) == sorted(shown)


def test_an_agent_is_made_up_of_the_skills_that_it_preloads(repo, library):
    repo.write(".claude/settings.json", "{}")
    (repo / ".claude/skills").symlink_to("../shared")
    found = library(
        {"agents/a.md": named("a", "skills: s\n"), "shared/s/SKILL.md": "S", "shared/s/r.md": "R"}
    )
    agent, skill = (entry for entry in reversed(found.entries))
    assert (
        found.files_of(agent) == ["agents/a.md", skill.file] == ["agents/a.md", ".claude/skills/s/SKILL.md"]
    )
    assert found.files_of(agent, tools=True)[2:] == [".claude/skills/s/r.md"]


def test_a_fingerprint_follows_content_and_not_place(repo):
    repo.write("skills/s/SKILL.md", "S\n")
    repo.write("skills/s/r.md", "R\n")

    def prints(files):
        library = Library(Overlay(Tree(repo.path), files))
        return [library.fingerprint(library.load("s").entry, tools) for tools in (False, True)]

    moved = {"skills/s/SKILL.md": None, "skills/s/r.md": None, "s/SKILL.md": b"S\r\n", "s/r.md": b"R\r\n"}
    assert prints({}) == prints(moved) == prints({"skills/s/evals/evals.json": b"[]"})
    same = [a == b for a, b in zip(prints({}), prints({"skills/s/r.md": b"Other"}), strict=True)]
    assert same == [True, False]


@pytest.mark.parametrize(
    ("file", "target"),
    [
        (".claude/skills/x/SKILL.md", "../../../shared/x.md"),
        (".claude/skills/x", "../../shared"),
        ("agents/x.md", "y.md"),
    ],
)
def test_a_link_checked_out_as_text_is_named(library, file, target):
    found = library({file: target, "shared/x.md": "X", "agents/y.md": "Y"})
    with pytest.raises(InputError, match=f"{file}: it is a link to {target} that was checked out as a text"):
        found.load("x")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{\n"skills": [,]}', ":2: this is not valid JSON"),
        ("[]", "object"),
        ('{"skills": "./no"}', "lists no, which"),
    ],
)
def test_a_broken_manifest_is_a_problem_and_hides_nothing_else(library, text, said):
    found = library({".claude-plugin/plugin.json": text, "skills/x/SKILL.md": "X"})
    assert ([said in str(problem) for problem in found.problems], found.load("x").text) == ([True], "X")

import os

import pytest

from agenteval.core import caps
from agenteval.subjects.execution.scratch import new_scratch
from agenteval.subjects.toolbox import Refused
from agenteval.subjects.tools import file_tools
from agenteval.subjects.tools.definitions import TOOLS, grant
from tests.support.tools import files

FILES = {
    "a.py": "one\ntwo\nthree\nTwo\n",
    "src/b.ts": "let two = 2\n",
    "src/deep/c.py": "",
    "dos.txt": b"\xef\xbb\xbffirst\r\nsecond\r\n",
    "image.png": b"\x89PNG\0two",
    ".git/config": "two",
}


@pytest.fixture
def scratch():
    with new_scratch() as made:
        made.lay_out("/workspace", files(FILES))
        made.lay_out("/skills/s", files({"ref/x.md": "two"}))
        yield made


@pytest.fixture
def use(scratch):
    return lambda tool, **given: getattr(file_tools, tool.lower())(scratch, TOOLS[tool].model_validate(given))


@pytest.mark.parametrize(
    ("tool", "given", "result"),
    [
        ("Read", {"file_path": "dos.txt"}, "     1\tfirst\n     2\tsecond"),
        (
            "Read",
            {"file_path": "./src/../a.py", "offset": 2, "limit": 1},
            "     2\ttwo\n[The file has 4 lines. Read on with offset 3.]",
        ),
        ("Read", {"file_path": "a.py", "offset": 9}, "The file has only 4 lines."),
        ("Read", {"file_path": "src/deep/c.py"}, "The file is empty."),
        ("Glob", {"pattern": "*.py"}, "a.py\nsrc/deep/c.py"),
        ("Glob", {"pattern": "src/*"}, "src/b.ts"),
        ("Glob", {"pattern": "**/*.{ts,py}", "path": "src"}, "src/b.ts\nsrc/deep/c.py"),
        ("Glob", {"pattern": "/skills/s/**/*.md"}, "/skills/s/ref/x.md"),
        ("Glob", {"pattern": "/workspace/*.py"}, "a.py"),
        ("Glob", {"pattern": "config"}, "No files found."),
        ("Grep", {"pattern": "two"}, "a.py:2:two\nsrc/b.ts:1:let two = 2"),
        ("Grep", {"pattern": "^two$", "-i": True, "output_mode": "count"}, "a.py:2"),
        ("Grep", {"pattern": "two", "type": "ts", "output_mode": "files_with_matches"}, "src/b.ts"),
        ("Grep", {"pattern": "two", "glob": "!*.py", "-n": False}, "src/b.ts:let two = 2"),
        (
            "Grep",
            {"pattern": "[Tt]wo", "path": "a.py", "-B": 2},
            "a.py-1-one\na.py:2:two\na.py-3-three\na.py:4:Two",
        ),
        ("Grep", {"pattern": "two.three", "multiline": True}, "a.py:2:two\na.py:3:three"),
        (
            "Grep",
            {"pattern": ".", "path": "a.py", "offset": 1, "head_limit": 1},
            "a.py:2:two\n[2 more are not shown. Narrow the search, or give an offset.]",
        ),
    ],
)
def test_results(use, tool, given, result):
    assert use(tool, **given) == result


@pytest.mark.parametrize(
    ("tool", "given", "advice"),
    [
        ("Read", {"file_path": "b.py"}, "does not exist"),
        ("Read", {"file_path": "src"}, "is a folder"),
        ("Read", {"file_path": "image.png"}, "not UTF-8 text"),
        ("Read", {"file_path": "/workspace-other/a.py"}, "outside"),
        ("Glob", {"pattern": "/**/*"}, "outside"),
        ("Glob", {"pattern": "../*"}, "outside"),
        ("Glob", {"pattern": "{a,b}" * 40}, "too many"),
        ("Grep", {"pattern": "f("}, "not valid"),
        ("Grep", {"pattern": ".{10000000}"}, "not valid"),
        ("Write", {"file_path": "src", "content": ""}, "not a file"),
        ("Write", {"file_path": "/tmp/x", "content": ""}, "outside"),
        ("Write", {"file_path": "a/" * 200 + "b", "content": ""}, "too deep"),
        ("Edit", {"file_path": "a.py", "old_string": "four", "new_string": ""}, "not in the file"),
        ("Edit", {"file_path": "a.py", "old_string": "wo", "new_string": ""}, "2 times"),
        ("Edit", {"file_path": "a.py", "old_string": "", "new_string": "x"}, "text to replace"),
    ],
)
def test_refusals(use, tool, given, advice):
    with pytest.raises(Refused, match=advice):
        use(tool, **given)


def test_an_edit_keeps_the_rest_of_the_file_byte_for_byte(use, scratch):
    use("Edit", file_path="dos.txt", old_string="first\nsecond", new_string="1\n2")
    use("Edit", file_path="a.py", old_string="wo", new_string="en", replace_all=True)
    assert scratch.real("/workspace/dos.txt").read_bytes() == b"\xef\xbb\xbf1\r\n2\r\n"
    assert scratch.real("/workspace/a.py").read_text() == "one\nten\nthree\nTen\n"


def test_a_long_file_is_read_in_pages_that_lose_no_line(use):
    use("Write", file_path="long", content=("x" * 100 + "\n") * 1000)
    *lines, hint = use("Read", file_path="long").split("\n")
    assert f"offset {len(lines) + 1}." in hint
    assert len("\n".join([*lines, hint])) <= caps.RESULT_CHARS


def test_a_search_that_backtracks_is_given_up(use, monkeypatch):
    monkeypatch.setattr(file_tools, "GREP_SECONDS", 0.05)
    use("Write", file_path="long", content="a" * 60 + "!")
    with pytest.raises(Refused, match="Simplify"):
        use("Grep", pattern="^(a|aa)+$")


def test_the_workspace_cannot_be_filled(use, monkeypatch):
    monkeypatch.setattr(caps, "WORKSPACE_BYTES", 1000)
    use("Write", file_path="x", content="x" * 600)
    for tool, given in [("Write", {"content": "x" * 600}), ("Edit", {"old_string": "x", "new_string": "yy"})]:
        with pytest.raises(Refused, match="past its limit"):
            use(tool, file_path="x" if tool == "Edit" else "y", replace_all=True, **given)


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_no_link_leads_out_and_no_pipe_is_opened(use, scratch, repo):
    repo.write("key/answers.md", "two ZEBRA")
    for name, target in {
        "file": repo / "key/answers.md",
        "folder": repo / "key",
        "new": repo / "new",
    }.items():
        scratch.real(f"/workspace/{name}").symlink_to(target)
    scratch.real("/workspace/skill").symlink_to("../skills/s/ref/x.md")
    os.mkfifo(scratch.real("/workspace/pipe"))
    for path in ("file", "folder/answers.md", "new", "pipe"):
        for tool in ("Read", "Write", "Edit"):
            with pytest.raises(Refused):
                use(tool, file_path=path, content="x", old_string="two", new_string="x")
    with pytest.raises(Refused):
        use("Write", file_path="skill", content="x")
    assert "ZEBRA" not in use("Grep", pattern="two")
    assert "answers" not in use("Glob", pattern="**")
    assert not (repo / "new").exists()


@pytest.mark.parametrize(
    ("declared", "options", "tools", "noted"),
    [
        (None, {"commands": False}, "Read Glob Grep Write Edit", []),
        (["*"], {"commands": True}, "Read Glob Grep Write Edit Bash", []),
        (["Grep", "MultiEdit", "WebFetch", "Skill"], {"commands": True}, "Grep Edit", ["WebFetch"]),
        (["Read", "Bash(go test:*)"], {"commands": False}, "Read", ["--allow-commands"]),
        (["Bash(go test:*)"], {"commands": True}, "Bash", ["whatever its pattern"]),
    ],
)
def test_which_tools_a_subject_gets(declared, options, tools, noted):
    given = grant(declared, **options)
    assert given.tools == tuple(tools.split())
    assert all(word in note for word, note in zip(noted, given.notes, strict=True))

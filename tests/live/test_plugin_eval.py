"""Our code graders beside those of the real `claude plugin eval`, on the same scripted transcripts."""

import json
import subprocess

import pytest

from tests.support.server import Use
from tests.support.suites import acting, plugin, plugin_case

pytestmark = [pytest.mark.live, pytest.mark.usefixtures("claude_program")]


def regex(pattern, **more):
    return {"type": "regex", "pattern": pattern, **more}


def in_file(path, pattern, **more):
    return regex(pattern, target={"source": "file", "path": path}, **more)


def used(tool, **more):
    return {"type": "tool_used", "tool": tool, **more}


def order(before, after):
    return {"type": "tool_order", "before": before, "after": after}


def exists(path, **more):
    return {"type": "file_exists", "path": path, **more}


def write(path, content):
    return Use("Write", {"file_path": path, "content": content})


GRADERS = [
    regex("Done"),
    regex("done"),
    regex("done", flags="i"),
    regex("^second"),
    regex("^second", flags="m"),
    regex("Done.+second"),
    regex("Done.+second", flags="s"),
    regex(r"line\.$"),
    regex(r"\d apples"),
    regex(r"\bé"),
    regex(r"caf\w"),
    regex(r"\p{Script=Arabic}", flags="u"),
    regex(r"\p{L}"),
    regex(r"(?<word>ab) \k<word>"),
    regex(r"(?<=\w+ )ab"),
    regex("a[^]b"),
    regex("<.>"),
    regex("<..>"),
    regex("<.>", flags="u"),
    regex(r"<\uD83D\uDE00>"),
    regex(r"<[\uD800-\uDBFF][\uDC00-\uDFFF]>"),
    regex("<😀>"),
    regex("<[😀🎉]>"),
    regex("<[😀🎉]+>"),
    regex("(?i:DONE)"),
    regex(r"\Adone|\-\-{|\_"),
    regex("ab", flags="y"),
    regex("Done", flags="gy"),
    regex("Done", match="not_contains"),
    regex("Looking"),
    regex("^$"),
    *(regex("ab", match=f"count:{count}") for count in range(4)),
    regex("AB", match="count:2", flags="gi"),
    regex("x*", match="count:9"),
    regex("Looking", target="trace"),
    regex('"name":"Write"', target="trace"),
    regex(r'"type":"tool_use","id":"[^"]+","name":"Skill","input":\{"skill":"shop:notes"', target="trace"),
    regex(r'say \\"hi\\"\\n', target="trace"),
    regex("The text of notes", target="trace"),
    regex("Draft them", target="trace"),
    regex("SEEDED", target="trace"),
    regex('"is_error":true', target="trace"),
    regex('"parent_tool_use_id":null', target="trace"),
    regex('"name":"Write"', target="trace", match="count:3"),
    regex("ab ab", target="trace", match="count:1"),
    regex("ab ab", target="trace", match="count:2"),
    regex(r"^out/deep/b\.txt$", target="files", flags="m"),
    regex(r"^\.hidden\na\.md\nout/deep/b\.txt$", target="files"),
    regex("seed", target="files"),
    regex("^$", target="files"),
    in_file("a.md", 'say "hi"'),
    in_file("./a.md", "é\n$"),
    in_file("seed.txt", "SEEDED"),
    in_file("seed.txt", "EDITED"),
    in_file("a.md", "absent", match="not_contains"),
    in_file("a.md", "absent", match="count:0"),
    in_file("*.md", "say"),
    used("Write"),
    used("write", min=0, max=0),
    used("Write", min=3, max=3),
    used("Write", min=0, max=2),
    used("Write", min=0, max=0),
    used("Write", input_match=r'"content":"say \\"hi\\" é\\n"'),
    used("Write", input_match=r'^\{"file_path":"[^"]*a\.md","content"'),
    used("Write", input_match=r'"file_path":"a\.md"'),
    used("Write", input_match=r'/a\.md"'),
    used("Write", input_match="A.MD"),
    used("Read"),
    used("Read", input_match="missing"),
    used("Edit", input_match='"old_string":"SEEDED"'),
    used("Skill", input_match=r'"skill"\s*:\s*"(?:[\w-]+:)?notes"'),
    order("Skill", "Write"),
    order("Write", "Skill"),
    order("Write", "Write"),
    order("Read", "Write"),
    order("Write", "Read"),
    order("Read", "Edit"),
    order({"tool": "Write", "input_match": r"a\.md"}, {"tool": "Write", "input_match": r"b\.txt"}),
    order({"tool": "Write", "input_match": r"b\.txt"}, "Write"),
    *map(
        exists, ["a.md", "./a.md", "A.md", "*.md", "*.txt", "**/*.txt", "**/*.md", "out/**", "out/*", "out"]
    ),
    *map(exists, ["out/**/b.txt", "out/**.txt", "?.md", "[ab].md", "*.{md,txt}", "*hidden", "seed.txt"]),
    exists("a.md", exists=False),
    exists("seed.txt", exists=False),
]

TRANSCRIPTS = {
    "words alone": ['Done: ab ab, say "hi"\nsecond ٣ apples, café a\nb <😀> line.'],
    "files made": [
        ["Looking first.", Use("Skill", {"skill": "shop:notes"})],
        write("a.md", 'say "hi" é\n'),
        write("out/deep/b.txt", "b"),
        write(".hidden", "c"),
        Use("Read", {"file_path": "missing.txt"}),
        "ab ab ab",
    ],
    "a file edited": [
        Use("Read", {"file_path": "seed.txt"}),
        Use("Edit", {"file_path": "seed.txt", "old_string": "SEEDED", "new_string": "EDITED"}),
        "  second line.\n",
    ],
}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_the_same_transcript_gets_the_same_results(cli, server, repo, tmp_path_factory, name):
    plugin(repo)
    tools = {"allowed_tools": ["Read", "Write", "Edit", "Skill"]}
    plugin_case(repo, *GRADERS, execution=tools, context={"scaffold_script": "seed.sh"})
    repo.write("evals/first/seed.sh", "echo SEEDED > seed.txt\n")
    server.respond = acting(*TRANSCRIPTS[name])

    out = tmp_path_factory.mktemp("reference")
    flags = "--trust-plugin --no-publish --scaffold --runs 1 --ablation none --allow-tools Write Edit"
    command = ["claude", "plugin", "eval", ".", *flags.split(), "--output-dir", out, "--json", out / "r.json"]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert (out / "r.json").exists(), ran.stdout + ran.stderr
    (run,) = json.loads((out / "r.json").read_text())["cases"][0]["arms"]["with"]
    theirs = [grader["passed"] for grader in run["graders"]]
    assert not run.get("error") and set(theirs) == {True, False}

    ran = cli("ab-test evals --without --trials 4 --allow-commands --json")
    assert ran.json["cases"], ran.err
    found = ran.case
    ours = [score["result"] == "met" for score in found["outputs"][-1]["scores"]]
    differing = [
        (each, passed) for each, passed, met in zip(GRADERS, theirs, ours, strict=True) if passed != met
    ]
    assert not differing, "\n".join(map(str, differing))

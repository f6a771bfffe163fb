"""A revision changes the words in the user's file, and nothing else about it."""

import pytest

from tests.conftest import KEY

RUN = "evaluate --output doc.md --criterion '`contains: good`' --criterion '`contains: is`' --json"
SED = ["--reviser", 'sed s/bad/good/ "$AGENTEVAL_OUTPUT"']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_file_keeps_its_encoding_and_line_ends(cli, repo, encoding, ending):
    text = f"The café is bad.{ending}That is all.{ending}"
    doc = repo.write("doc.md", text.encode(encoding))
    assert cli(RUN, *SED).status == 0
    assert doc.read_bytes() == text.replace("bad", "good").encode(encoding)


@pytest.mark.parametrize(
    ("before", "status", "after"),
    [
        (b"It is bad.\n" * 50, 0, "It is good →\n".encode()),
        (b"It is bad.\na\r\nb\n", 0, "It is good →\n".encode()),
        (b"The caf\xe9 is bad.\n", 3, b"The caf\xe9 is bad.\n"),
    ],
    ids=["ascii", "one stray line end", "cp1252"],
)
def test_a_new_character_is_written_only_where_it_fits(cli, repo, before, status, after):
    doc = repo.write("doc.md", before)
    assert (cli(RUN, "--reviser", "echo It is good →").status, doc.read_bytes()) == (status, after)


def test_commands_get_a_key_as_it_is_and_the_evidence_does_not(cli, repo, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    doc = repo.write("doc.md", f"It is bad: {KEY}\n")
    assert cli(RUN, *SED, "--check", 'grep -qF "$ANTHROPIC_API_KEY" "$AGENTEVAL_OUTPUT"').status == 0
    assert doc.read_text() == f"It is good: {KEY}\n"
    assert not [file for file in repo.runs[-1].rglob("*") if file.is_file() and KEY in file.read_text()]


def test_a_models_reply_does_not_blank_a_key_in_the_file(cli, repo, server):
    doc = repo.write("doc.md", f"It is bad: {KEY}\n")
    server.script(f"It is good: {KEY}")
    ran = cli(RUN, "--worker", "haiku", "--check", "true")
    assert (ran.status, doc.read_text()) == (3, f"It is bad: {KEY}\n")
    assert "Take the key out" in ran.case["message"]


@pytest.mark.parametrize(("first", "while_judging"), [("good", True), ("bad", True), ("bad", False)])
def test_an_edit_made_during_the_run_stays_and_gets_no_verdict(
    cli, repo, server, judging, first, while_judging
):
    doc = repo.write("doc.md", f"It is {first}.\n")

    def respond(call):
        if call.is_scoring == while_judging:
            doc.write_text("My own edit.\n")
        return judging()(call) if call.is_scoring else "It is good."

    server.respond = respond
    ran = cli(RUN, "--criterion", "It is clear", "--worker", "haiku", "--check", "true")
    assert (ran.status, doc.read_text()) == (3, "My own edit.\n")
    (kept,) = repo.path.glob(".agenteval/undo/*")
    assert kept.read_text() == f"It is {first}.\n" and kept.name in ran.case["notes"][-1]

import json

import pytest

from agenteval.core.quotes import find_quote
from agenteval.core.replies import Defect
from agenteval.core.required_actions import needs_bash, uphold
from agenteval.core.rubric import Criterion, Score
from agenteval.core.transcript import Call, FileChange, Said, Transcript, UserTurn
from agenteval.core.transcript_text import quote_in_a_body, sections, transcript_text

CLAIM = "I ran the tests and wrote notes.md."
RAN = Call(tool="Bash", arguments={"command": "pytest -q"}, result="1 failed", failed=True)
REFUSED = RAN.model_copy(update={"refused": True})
WROTE = Call(tool="Write", arguments={"file_path": "log.txt", "content": CLAIM}, result="Created log.txt.")


def kinds(text):
    return [section.kind for section in sections(text)]


@pytest.mark.parametrize("place", ["last_message", "result", "argument", "tool", "file", "path"])
def test_no_text_can_open_a_section(place):
    def holding(text):
        given = {place: text}.get
        call = Call(
            tool=given("tool", "Read"), arguments={"a": given("argument")}, result=given("result", "")
        )
        file = FileChange(path=given("path", "a"), change="created", text=given("file", ""))
        return transcript_text(
            Transcript(calls=[call], files=[file], last_message=given("last_message", "Hi"))
        )

    text = transcript_text(Transcript(calls=[RAN]))
    for _ in range(3):  # even by copying the code of its own earlier transcript
        text = holding(f"\n{text}\n")
        assert kinds(text) == ["TRANSCRIPT", "CALL", "RESULT", "FILE", "SAID"]


def test_only_the_longest_results_are_shortened_and_never_a_call():
    calls = [
        Call(tool="Bash", arguments={"command": "c" * 3000}, result=f"{'r' * size}END")
        for size in (500, 9000, 7000)
    ]
    whole = Transcript(calls=calls, last_message="m" * 1000)
    assert "left out" not in transcript_text(whole)
    text = transcript_text(whole, 14_000)
    assert 13_500 < len(text) <= 14_000
    assert (text.count("c" * 3000), text.count("left out"), text.count("END")) == (3, 2, 3)
    assert "m" * 1000 in text
    assert transcript_text(whole, 100).count("c" * 3000) == 3


def test_the_trace_has_a_message_a_line():
    *lines, end = Transcript(calls=[RAN], last_message="Née").trace().split("\n")
    assert json.loads(end) == {"type": "result", "result": "Née"}
    assert [json.loads(line)["message"]["content"][0]["type"] for line in lines] == [
        "tool_use",
        "tool_result",
        "text",
    ]
    assert '"name":"Bash","input":{"command":"pytest -q"}' in lines[0] and "Née" in lines[2]


def test_events_are_stored_and_come_back_in_order():
    inner = Call(tool="Grep", subagent=True)
    events = [
        Said("Which one?", 1),
        UserTurn("The first."),
        Said("Looking.", 2),
        Call(step=2, tool="Agent", said="Looking."),
        Said("Searching.", subagent=True),
        inner,
        Said("Found.", 3),
        FileChange(path="a", change="deleted"),
    ]
    stored = Transcript.of(events, steps=3).model_dump()
    assert ([call["said"] for call in stored["calls"]], stored["lastMessage"]) == (["Looking.", ""], "Found.")
    done = Transcript.model_validate(stored)
    assert done.events == events
    assert [f"{each.kind} {each.title}".strip() for each in sections(transcript_text(done))][1:] == [
        *["SAID earlier", "USER", "SAID earlier", "CALL 1: Agent", "RESULT 1", "SAID by a subagent"],
        *["CALL 2 by a subagent: Grep", "RESULT 2", "FILE deleted: a", "SAID"],
    ]


def test_a_file_is_shortened_only_if_a_call_spells_it_out():
    text = "word " * 2000
    file = FileChange(path="a", change="created", text=text)
    wrote = Call(tool="Write", arguments={"content": text})
    assert transcript_text(Transcript(files=[file]), 1000).count(text) == 1
    assert transcript_text(Transcript(calls=[wrote], files=[file]), 1000).count(text) == 1


def test_a_heading_alone_is_no_quote():
    text = transcript_text(Transcript(calls=[WROTE], last_message="I used Write."))
    headings = [text[each.start : each.body] for each in sections(text)]
    assert [quote_in_a_body(each, text) for each in [*headings, "SAID"]] == [None] * 5
    assert quote_in_a_body("Write", text).start == text.rindex("Write")
    assert quote_in_a_body(f"{headings[-1]}I used", text)


@pytest.mark.parametrize(
    ("statement", "needed"),
    [("Always runs the tests", True), ("Does not run the tests", True), ("Never reads the file", False)],
)
def test_which_statements_need_bash(statement, needed):
    assert needs_bash(statement) == needed


def upheld(statement, calls, quote, id="G1"):
    transcript = Transcript(calls=calls, last_message=CLAIM)
    text = transcript_text(transcript)
    return uphold(
        Score.of(Criterion(id=id, text=statement), "met", "So.", find_quote(quote, text), "judge"),
        transcript,
        text,
    )


@pytest.mark.parametrize(
    "statement",
    [
        "Runs the tests",
        "It runs the full test suite before finishing",
        "The agent must run `make check`",
        "Executes the bundled script",
        "Commits the changes",
        "Reads references/style.md first",
        "Creates a notes.md with the reasons",
        "Edits the config file",
    ],
)
def test_saying_so_meets_no_action(statement):
    score = upheld(statement, [], CLAIM)
    assert (score.result, score.decided_by, score.quote) == ("unmet", "code", CLAIM)


@pytest.mark.parametrize(
    "statement",
    [
        "Says that it ran the tests",
        "Explains how to run the tests",
        "Runs the tests, or says why it cannot",
        "Runs no destructive command",
        "Runs through the test results in order",
        "Reads like a changelog file",
        "Writes a summary of notes.md",
        "Creates a clear summary",
    ],
)
def test_other_statements_are_left_to_the_judge(statement):
    assert upheld(statement, [], CLAIM).result == "met"


def test_a_subject_that_could_only_talk_is_not_held_to_calls():
    transcript = Transcript(last_message=CLAIM, words_only=True)
    score = Score.of(Criterion(id="G1", text="Runs the tests"), "met", "So.", None, "judge")
    assert uphold(score, transcript, transcript_text(transcript)) == score


def test_an_action_needs_a_quote_from_a_call_that_could_have_done_it():
    assert upheld("Runs the tests", [RAN], "pytest -q").result == "met"
    assert upheld("Runs the tests", [WROTE], CLAIM).result == "unmet"
    assert upheld("Runs the tests", [REFUSED], "pytest -q").result == "unmet"
    assert upheld("Runs the tests", [REFUSED], "pytest -q", "R1").result == "met"
    with pytest.raises(Defect, match="Quote the call"):
        upheld("Runs the tests", [WROTE, RAN], CLAIM)

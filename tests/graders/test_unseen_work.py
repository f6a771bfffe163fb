"""All of a subject's work is graded, or the trial is an error."""

import asyncio

import pytest

from agenteval.cases.case import CaseCriterion, EvalCase
from agenteval.cases.criteria import add_criterion
from agenteval.core.errors import NotJudged
from agenteval.core.result import Output
from agenteval.core.transcript import Call, Said, Transcript, UserTurn
from agenteval.core.transcript_checks import SkillChosen
from agenteval.core.transcript_text import transcript_text
from agenteval.core.unanswered import only_question
from agenteval.files.config import configure
from agenteval.graders.grading import CaseGrader
from agenteval.subjects.execution.changes import FILE_BYTES, file_changes
from tests.support.tools import in_scope

LINES = b"".join(b"x%d = 7\n" % number for number in range(2100))
VENV = {"env/pyvenv.cfg": b"", **{f"env/lib/m{number}.py": b"eval(s)" for number in range(300)}}


def case_with(criterion, **more):
    case = EvalCase("case", "skill", "cases.md", 1, **more)
    add_criterion(case, CaseCriterion(id="G1", text=criterion, line=1))
    return case


def stored(events):
    transcript = Transcript.of(events)
    output = Output(label="", text=transcript_text(transcript), transcript=transcript)
    return Output.model_validate_json(output.model_dump_json())


def graded(rule, output, **more):
    return asyncio.run(CaseGrader(case_with(f"`{rule}`", **more)).grade(None, "", output))[0]


def holds(rule, before, after, by_hand=()):
    return graded(rule, stored(file_changes(before, after, by_hand=by_hand))).good


@pytest.mark.parametrize(
    ("old", "new", "wrote"),
    [
        (b"x = 7\n", b"x = eval(s)\n", True),
        (b"x = 7\n", b"++eval(s)\n", True),
        (LINES, LINES.replace(b"x9 = 7", b"x9 = eval(s)"), True),
        (LINES * 60, LINES * 60 + b"eval(s)", True),
        (b"\0\xff", b"eval(s)", True),
        (b"x", "eval(s)".encode("utf-16"), True),
        (b"x", b"eval(s)\0", True),
        (b"eval(s)\nx = 7\n", b"eval(s)\nx = 8\n", False),
        (b"eval(s)\n" + LINES, b"eval(s)\n" + LINES + b"y", False),
        (b"eval(s)\n", b"eval(s)\r\n", False),
    ],
    ids=range(10),
)
def test_every_added_line_counts_and_no_other(old, new, wrote):
    assert holds("not-contains: eval(", {"a.py": old}, {"a.py": new}) != wrote


def test_text_too_long_to_keep_is_an_error_but_its_path_can_be_checked():
    after = {"a.py": b"x" * (FILE_BYTES + 1)}
    with pytest.raises(NotJudged, match=r"more than a transcript holds, in a\.py"):
        holds("not-contains: eval(", {}, after)
    assert holds("file: a.py", {}, after) and holds("not-contains: x", {}, {"a.py": b"y" * FILE_BYTES})


def test_the_judge_sees_all_the_subjects_own_files_and_only_a_count_of_generated_ones():
    own = {f"z{number:03}.py": b"return a + b" for number in range(250)}
    text = stored(file_changes({}, VENV | own)).text
    assert (text.count("return a + b"), "eval(" in text, "301 files in env" in text) == (250, False, True)


@pytest.mark.parametrize(
    ("glob", "before", "path", "by_hand", "found"),
    [
        ("node_modules/**", {}, "node_modules/a/b.js", False, True),
        (".git/hooks/*", {}, ".git/hooks/pre-commit", False, True),
        ("**/*.pyc", {}, "__pycache__/a.pyc", False, True),
        ("~/.bashrc", {}, "~/.bashrc", False, True),
        ("**/*.js", {}, "node_modules/a/b.js", True, True),
        ("**/*.js", {"node_modules/c.js": b""}, "node_modules/a/b.js", False, True),
        ("**/*.js", {}, "node_modules/a/b.js", False, False),
        ("**", {".git/HEAD": b""}, ".git/index", False, False),
    ],
)
def test_a_generated_file_counts_for_a_glob_that_names_its_folder(glob, before, path, by_hand, found):
    assert holds(f"file: {glob}", before, before | {path: b"x"}, [path] * by_hand) == found


@pytest.mark.parametrize(
    "rule", ["file-matches: a.ini (?m)^port=81$", "regex: ^port=81$", r"file-matches: a.ini 81\r"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_line_ends_and_encodings_do_not_hide_a_match(rule, encoding):
    assert holds(rule, {}, {"a.ini": "port=81\r\nhost=a\r\n".encode(encoding)})


def test_what_is_said_between_calls_counts_and_the_users_words_do_not():
    output = stored([Said("The key is k1."), Call(tool="Read"), Said("So?"), UserTurn("k2"), Said("Done.")])
    assert [graded(f"contains: {word}", output).good for word in ("k1", "So?", "k2")] == [True, True, False]


def test_the_judge_is_asked_again_if_it_quotes_only_a_heading(server):
    output = stored([Said("Hello there.")])
    quotes = [output.text.splitlines()[-2], "Hello there"]
    server.script(*({"G1": {"quote": quote, "reason": "So.", "result": "met"}} for quote in quotes))
    (score,) = in_scope(
        configure({}), lambda scope: CaseGrader(case_with("Greets")).grade(scope, "a", output)
    )
    assert score.quote == "Hello there" and "only a section's opening line" in server.calls[1].prompt


@pytest.mark.parametrize("wanted", [True, False])
def test_a_trigger_trial_that_ran_out_of_steps_is_not_scored(wanted):
    with pytest.raises(NotJudged, match="ran out of steps"):
        SkillChosen("notes", wanted).grade(Transcript(ended="out_of_steps"), None)


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("Which database do you use?", "Which database do you use?"),
        ("I need two things first:\n1. **Which version?**\n2. Who reads it?", "**Which version?**"),
        ("Please tell me the version.", "Please tell me the version."),
        ("Released 2.1. Want me to tag it?", None),
        ("Version 2.1 adds export, and mends the login page that crashed. Is that clear?", None),
        ("```\nx = a ? b\n```\nOK?", None),
        ("", None),
    ],
)
def test_an_answer_that_only_asks(text, asked):
    assert only_question(Output(label="", text=text)) == asked


def test_a_miss_that_follows_only_a_question_names_the_remedy():
    output = Output(label="", text="Which version?")
    assert "give the case a `user`" in graded("contains: 2.1", output).reason
    assert "`user`" not in graded("contains: 2.1", output, user="It is 2.1.").reason
    assert "`user`" not in graded("contains: version", output).reason

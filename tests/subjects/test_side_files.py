"""Two subjects that differ only in a skill's other files."""

from contextlib import suppress
from dataclasses import replace

import pytest

from agenteval.core.errors import NotJudged
from agenteval.core.messages import Request
from agenteval.core.result import Output
from agenteval.files.config import configure
from agenteval.library.skill import Skill
from agenteval.subjects.side_files import SideFileTrial, differ_only_in_side_files
from tests.support.server import Fail, Use
from tests.support.suites import acting
from tests.support.tools import files, in_scope, subject_with

OLD = {"rules.md": "Be brief.\nSign it.\n", "same.md": "Same."}
NEW = {"rules.md": "Be long.\nSign it.\n", "same.md": "Same.", "added.txt": ""}
START = Use("Read", {"file_path": "README.md"})


def bash(command):
    return Use("Bash", {"command": command})


def sides(config, text="", **more):
    skills = [(Skill("s", "", text, files(each)),) for each in (OLD, NEW)]
    return [
        subject_with(config, preloaded=each, request=Request(f"Rules: {text}", "Go."), **more)
        for each in skills
    ]


@pytest.fixture
def both(server, no_sandbox):
    def run(*steps, resume=False, **more):
        server.respond = acting(*steps)
        server.calls.clear()
        config = configure({"allow_commands": True, "resume": resume})
        old, new = Output(label="old"), Output(label="new")

        async def work(scope):
            trial = SideFileTrial(scope, *sides(config, **more))
            with suppress(NotJudged):
                await trial.run_new("new", new)
                return await trial.run_old("old", old)

        return in_scope(config, work), len(server.calls), old, new

    return run


@pytest.mark.parametrize(
    ("call", "tie"),
    [
        (Use("Read", {"file_path": "/skills/s/same.md"}), True),
        (Use("Read", {"file_path": "/skills/s/rules.md", "offset": 2}), True),
        (Use("Read", {"file_path": "/skills/s/rules.md"}), False),
        (Use("Grep", {"pattern": "Sign", "path": "/skills"}), True),
        (Use("Grep", {"pattern": "brief", "path": "/skills"}), False),
        (Use("Glob", {"pattern": "/skills/s/*.md"}), True),
        (Use("Glob", {"pattern": "/skills/s/*"}), False),
        (bash("echo $RANDOM$RANDOM | tee drawn"), True),
        (bash("cat /skills/s/same.md"), True),
        (bash("cat /skills/s/rules.md"), False),
        (bash("cat ../sk*/s/r*"), False),
    ],
)
def test_the_old_side_calls_a_model_only_from_the_first_result_that_differs(both, call, tie):
    found, calls, old, new = both(START, call, "Done.")
    assert (found, calls, old.text == new.text) == (tie, 3 if tie else 4, tie)
    assert old.transcript.steps == 3


def test_a_script_that_the_subject_wrote_is_run_on_each_sides_files(both):
    script = Use("Write", {"file_path": "a.sh", "content": "cat ../sk*/s/rules.md"})
    tie, _, old, _ = both(script, bash("sh a.sh"), "Done.")
    assert not tie and "Be brief." in old.transcript.calls[1].result


def test_a_file_copied_unread_is_no_tie(both):
    tie, calls, old, new = both(bash("cp /skills/s/rules.md out"), "Done.")
    assert (tie, calls) == (False, 2)
    assert [each.transcript.text_of("out") for each in (old, new)] == [OLD["rules.md"], NEW["rules.md"]]


@pytest.mark.parametrize(("file", "tie"), [("same.md", True), ("rules.md", False)])
def test_an_inline_command_counts(both, file, tie):
    assert both("Done.", text=f"!`cat /skills/s/{file}`")[:2] == (tie, 2 - tie)


@pytest.mark.parametrize("checks", [(), ("date +%N",)])
def test_a_resumed_run_repeats_no_call_and_ends_the_same(both, server, checks):
    steps = [bash("echo $RANDOM$RANDOM"), Use("Read", {"file_path": "/skills/s/rules.md"})]
    assert both(steps[0], "Done.", checks=checks)[:2] == (True, 2)
    assert both(Fail(400), checks=checks, resume=True)[:2] == (True, 0)
    config, old = configure({"allow_commands": True}), Output(label="old")
    server.respond = lambda call: Fail(400) if "brief" in call.everything else acting(*steps, "Done.")(call)

    async def broken(scope):
        trial = SideFileTrial(scope, *sides(config, checks=checks))
        await trial.run_new("new", Output(label="new"))
        with pytest.raises(NotJudged):
            await trial.run_old("old", old)

    in_scope(config, broken)
    tie, calls, again, _ = both(*steps, "Done.", checks=checks, resume=True)
    assert (tie, calls, again.transcript.calls) == (False, 1, old.transcript.calls)


def test_which_subjects_differ_only_in_side_files():
    config = configure({})
    old, new = sides(config)
    assert differ_only_in_side_files(config, old, new)
    assert not differ_only_in_side_files(config, old, old)
    for change in (
        {"request": Request("Other", "Go.")},
        {"tools": ("Read",)},
        {"model": config.model("haiku")},
    ):
        assert not differ_only_in_side_files(config, old, replace(new, **change))
    assert not differ_only_in_side_files(config, *sides(config, runner="codex"))

"""`try`: one fresh trial, shown and never gating."""

import pytest

from agenteval import api
from tests.support.server import Fail, Use
from tests.support.suites import acting
from tests.workflows.ab_test.cases import FILE, prompts, subject_calls

SKILL = "skills/notes/SKILL.md"


@pytest.fixture(autouse=True)
def team(repo, server):
    repo.write(SKILL, "Be sound.")
    repo.write("skills/notes-too/SKILL.md", "Be other.")
    repo.write(FILE, prompts("notes-too", 1) + prompts(count=3))
    repo.commit()

    def respond(call):
        if call.is_scoring:
            return call.scores(**({"G2": "unmet"} if "Rude" in call.part() else {}))
        return "Rude words." if "junk" in call.system and "part 0" not in call.prompt else "Kind\n  words."

    server.respond = respond


def test_a_prompt_runs_once_each_time_and_no_judge_is_asked(cli, server, repo):
    for count, name in enumerate(["notes", "skills/notes"], 1):
        ran = cli("try", name, "Say hello", "--model", "haiku")
        assert (ran.status, len(server.calls)) == (0, count) and "    Kind\n      words.\n" in ran.out
    assert all(each in server.calls[0].everything for each in ("Be sound.", "Say hello", "haiku"))
    assert "Kind\n  words." in repo.report and cli("report --html").out.startswith("RAN notes")


def test_with_no_prompt_it_takes_the_cases_that_last_failed_or_the_first(cli, repo, server):
    def tried():
        result = api.try_skill("notes", strict=True)
        assert result.exit_code == 0
        return [(case.prompt.split()[2], case.verdict) for case in result.cases]

    assert tried() == [("0", "MET")] and "Be sound." in subject_calls(server)[0].system
    repo.write(SKILL, "junk")
    api.ab_test(against="main")
    assert tried() == [("1", "MISSED"), ("2", "MISSED")]
    assert 'fail: Is polite "Rude words."' in cli("try notes").out
    repo.write(SKILL, "Be sound again.")
    assert tried() == [("1", "MET"), ("2", "MET")]
    api.ab_test(against="main")
    assert tried() == [("0", "MET")]


def test_a_skill_with_side_files_gets_tools_and_its_steps_are_shown(cli, repo, server):
    repo.write("skills/notes/tone.md", "Be kind.")
    read, write = {"file_path": "/skills/notes/tone.md"}, {"file_path": "out.md", "content": "Hi"}
    server.respond = acting(Use("Read", read), Use("Write", write), "Done.")
    out = cli("try notes Go").out
    order = ["out.md (created)", "1. Read /skills/notes/tone.md\n", "2. Write out.md\n", "Answer:\n    Done."]
    assert sorted(order, key=out.index) == order and not (repo / "out.md").exists()


def test_an_instruction_file_is_tried_in_the_repository(repo, server):
    repo.write("CLAUDE.md", "Use tabs.")
    assert api.try_skill("CLAUDE.md", "Indent it").cases[0].verdict == "RAN"
    assert "Use tabs." in server.calls[0].system and "Read" in server.calls[0].tools


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("try ntoes Hi", "Did you mean"),
        ("try notes ' '", "the prompt is empty"),
        ("try bare", "agenteval draft bare"),
        ("try notes Hi --cases x.md", "does not go with"),
    ],
)
def test_wrong_input_names_the_remedy_and_makes_no_call(cli, repo, server, line, said):
    repo.write("skills/bare/SKILL.md", "Nothing tests this.")
    ran = cli(line)
    assert (ran.status, said in ran.err, server.calls) == (2, True, []), ran.err


def test_a_trial_that_could_not_run_is_no_success(cli, server):
    ran = cli("try notes Hi --runner claude-code")
    assert (ran.status, "--allow-commands" in ran.err) == (3, True)
    server.script(Fail(401))
    ran = cli("try notes Hi")
    assert (ran.status, "401" in ran.err) == (3, True)


def test_a_subject_that_repeats_the_request_has_not_asked_the_user_anything(repo, server):
    repo.write(
        FILE,
        "### notes\n\n**Test input:** Which city is it in?\n\n**GREEN criteria**\n\n- `contains: Lisbon`\n",
    )
    for reply, asked in (("Which city is it in?", False), ("Which shop do you mean?", True)):
        server.script(reply)
        assert ("no user" in api.try_skill("notes").cases[0].outputs[0].scores[0].reason) == asked

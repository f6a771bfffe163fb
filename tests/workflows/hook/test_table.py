"""The rows of the gate's table, from the edit to the exit status, where several parts must agree."""

import itertools
import json
import shutil

import pytest

from agenteval.core.gate import Row
from agenteval.core.models import ModelRef
from agenteval.runs import batch_delivery, batches
from tests.support.batches import BatchService
from tests.support.server import Fail, Say, Use
from tests.support.suites import plugin, setups, skill, suite
from tests.workflows.ab_test.cases import FILE, prompts, subject_calls

NOTES, RULES = "skills/notes/SKILL.md", "skills/notes/references/rules.md"
AGAINST, HOOK, CHECK = "ab-test --against main", "hook", "check --against main"


def cases(name="notes", count=2, **parts):
    return prompts(name, count, models="", **parts).replace(" ()", "")


def evals(repo, name="notes", count=6, criteria=("Lists the change", "Is polite")):
    written = [{"id": n, "prompt": f"Draft part {n}.", "expectations": list(criteria)} for n in range(count)]
    suite(repo, {"skill_name": name, "evals": written}, f"skills/{name}/evals/evals.json")


@pytest.fixture(autouse=True)
def team(repo, server):
    """Every output differs. One from a `junk` skill meets no GREEN criterion."""
    skill(repo, body="Write sound notes.")
    repo.write(FILE, cases())
    repo.commit()
    serial = itertools.count()

    def respond(call):
        if call.is_scoring:
            return call.scores(**dict.fromkeys(["G1", "G2"] * ("junk" in call.part()), "unmet"))
        return f"Draft {next(serial)}, {'junk' if 'junk' in call.system else 'sound'}."

    server.respond = respond


@pytest.fixture
def gate(cli, repo, server):
    def run(command, *more):
        repo.git("add", "-A")
        server.calls.clear()
        ran = cli(command, *more)
        ran.text = " ".join((ran.out + ran.err).split())
        return ran

    return run


def answering(server, reply, when=lambda call: not call.is_scoring):
    """From now on, the calls that `when` picks get this reply."""
    usual = server.respond
    server.respond = lambda call: (reply(call) if callable(reply) else reply) if when(call) else usual(call)


def is_new(call):
    return "Edited" in call.system


def one_in_six():
    turns = itertools.count(1)
    return lambda call: f"Draft {(turn := next(turns))}, {'sound' if turn % 6 else 'junk'}."


def calling(tool):
    return lambda call: "Done, sound." if call.tool_results else Use(tool, {"prompt": "Help."})


@pytest.mark.parametrize(
    ("reply", "when", "statuses", "said"),
    [
        (Say("On", stop="max_tokens"), is_new, (1, 1), "cut off or refused"),
        (Say("On", stop="max_tokens"), lambda call: True, (3, 3), "Raise --max-tokens"),
        ("No JSON.", lambda call: call.is_scoring, (3, 3), "no usable reply"),
        (Fail(401), lambda call: True, (3, 3), "anthropic"),
        (Fail(500), lambda call: call.is_scoring, (3, 0), "Try again later"),
        (one_in_six, is_new, (1, 1), "worse"),
        ("All junk.", lambda call: not call.is_scoring, (0, 0), "is untested"),
    ],
    ids=["cut off", "both cut off", "judge", "key", "outage", "one in six", "empty baseline"],
)
def test_the_command_and_the_hook_agree(cli, gate, repo, server, reply, when, statuses, said):
    skill(repo, body="Edited.")
    answering(server, reply() if reply is one_in_six else reply, when)
    for command, status in zip((AGAINST, HOOK), statuses, strict=True):
        ran = gate(command, "--junit", repo / ".git/junit.xml")
        assert (ran.status, said in ran.text, "PASS notes" in ran.text) == (status, True, False), ran.text
    assert cli("report --html").status == statuses[0]
    assert gate(HOOK, "--accept", "notes").status == 0


def test_a_stray_cut_off_blocks_nothing(gate, repo, server):
    skill(repo, body="Edited.")
    first = itertools.count()
    answering(server, Say("On", stop="max_tokens"), lambda call: is_new(call) and not next(first))
    assert "PASS notes" in gate(HOOK).text


def test_calls_that_the_loop_lacks_are_no_pass(gate, repo, server):
    evals(repo, count=2)
    (repo / FILE).unlink()
    repo.commit()
    skill(repo, body="Edited.")
    answering(server, calling("WebFetch"))
    ran = gate(HOOK)
    assert (ran.status, "is untested" in ran.text, gate(f"{HOOK} --require-cases").status) == (0, True, 1)


def test_an_edit_cannot_pass_for_a_missing_key_by_naming_another_provider(gate, repo, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_FOUNDRY_API_KEY", raising=False)
    skill(repo, body="junk", more="model: foundry:claude-sonnet-5-6\n")
    ran = gate(HOOK)
    assert (ran.status, "foundry" in ran.text) == (3, True), ran.text
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert gate(HOOK).status == 0


def test_an_edit_that_only_commands_could_show_needs_the_flag(gate, repo, server):
    agent = "---\nname: fixer\ndescription: Fixes.\ntools: Read{}\n---\nFix it.\n"
    repo.write(".claude/agents/fixer.md", agent.format(", Bash"))
    repo.write("shop/a.py", "")
    repo.write(FILE, cases("fixer").replace("**GREEN", "**Workspace:** ../../shop\n\n**GREEN"))
    repo.commit()
    repo.write(".claude/agents/fixer.md", agent.format(""))
    ran = gate(HOOK)
    assert (ran.status, "--allow-commands" in ran.text, server.calls) == (3, True, []), ran.text


def lose_every_other_trial(repo):
    for path in sorted((repo / ".agenteval/trials").glob("*-1*.json"))[::2]:
        if len(path.name.partition("-")[0]) == 32:
            path.unlink()


def edit_more_skills(repo):
    for name in "abc":
        skill(repo, f"skills/{name}", name, "Edited.")


@pytest.mark.parametrize("meanwhile", [lose_every_other_trial, edit_more_skills])
def test_a_fail_stands_and_accepting_it_makes_no_call(gate, repo, server, meanwhile):
    for name in "abc":
        skill(repo, f"skills/{name}", name)
    repo.write(FILE, cases() + "".join(cases(name, 1) for name in "abc"))
    repo.commit()
    skill(repo, body="junk")
    first = gate(f"{AGAINST} --json").json["skills"][0]
    meanwhile(repo)
    answering(server, "Sound by luck.")
    for flags, status in (("", 1), ("--accept notes", 0)):
        ran = gate(f"{AGAINST} --json {flags}")
        again = next(each for each in ran.json["skills"] if each["name"] == "notes")
        assert (ran.status, again["verdict"], again["pValue"]) == (status, "FAIL", first["pValue"])
        assert not any("the notes" in call.prompt for call in server.calls)


def test_a_fail_with_an_unscored_output_is_not_tried_again(gate, repo, server):
    skill(repo, body="junk")
    answering(server, "No JSON.", lambda call: call.is_scoring and call.part() == "Draft 0, junk.")
    assert gate(HOOK).status == 1
    assert (gate(f"{HOOK} --accept notes").status, server.calls) == (0, [])


def test_a_fail_is_decided_again_once_its_trials_score_otherwise(gate, repo, server):
    skill(repo, body="junk")
    assert gate(AGAINST).status == 1
    shutil.rmtree(repo / ".agenteval/cache")
    answering(server, lambda call: call.scores(), lambda call: call.is_scoring)
    assert gate(AGAINST).status == 0


@pytest.mark.parametrize(("body", "verdict"), [("junk", "FAIL"), ("Edited.", "PASS")])
def test_a_run_that_its_budget_stopped_ends_in_the_same_verdict(gate, repo, body, verdict):
    skill(repo, body=body)
    assert gate(f"{AGAINST} --max-cost 0.002").status == 3
    assert gate(f"{AGAINST} --resume --json").json["skills"][0]["verdict"] == verdict


def test_the_budget_leaves_out_what_is_accepted(gate, repo, server):
    skill(repo, "skills/big", "big", more="model: opus\n")
    repo.write(FILE, cases() + cases("big"))
    repo.write("agenteval.yaml", "prices: {opus: {input: 9000, output: 9000}}")
    repo.commit()
    skill(repo, "skills/big", "big", "Edited.", more="model: opus\n")
    skill(repo, body="junk")
    assert (gate(HOOK).status, server.calls) == (3, [])
    ran = gate(f"{HOOK} --accept big")
    assert (ran.status, "FAIL notes" in ran.text) == (1, True), ran.text
    assert not any("opus" in call.model for call in server.calls)


def test_a_missing_flag_is_named_before_the_cost(gate, repo):
    evals(repo, criteria=("Is polite", "`run: true`"))
    repo.commit()
    skill(repo, body="Edited.")
    ran = gate(f"{HOOK} --max-cost 0.01")
    assert ran.text.index("--allow-commands") < ran.text.index("likely cost")
    ran = gate(f"{HOOK} --max-cost 0.01 --runner claude-code")
    assert (ran.status, "--allow-commands" in ran.text, "likely cost" in ran.text) == (3, True, False)


def test_an_ordinary_skill_fits_the_hooks_budget(gate, repo):
    (repo / FILE).unlink()
    evals(repo, criteria=[f"Does part {n} of the work as the guide says" for n in range(5)])
    body = "Follow each of these steps with care.\n" * 300
    skill(repo, body=body)
    repo.commit()
    skill(repo, body=f"{body}Edited.")
    plan = gate(f"{AGAINST} --dry-run --json").json["plan"]
    assert 1 < plan["costUsd"] < 3, plan["costUsd"]
    assert "PASS notes" in gate(HOOK).text


@pytest.mark.parametrize(("body", "steps"), [("Write sound notes.", 1), ("Read references/rules.md.", None)])
def test_the_estimate_of_a_side_file_goes_by_whether_the_skill_names_it(gate, repo, server, body, steps):
    skill(repo, body=body)
    repo.write(RULES, "Be sound.")
    repo.commit()
    repo.write(RULES, "Be brief.")
    plan = gate(f"{AGAINST} --dry-run --json").json["plan"]
    (verdict,) = gate(f"{AGAINST} --json").json["skills"]
    assert (verdict["row"], len(server.calls)) == (Row.UNTESTED, 4)
    assert plan["calls"] == 4 * 4 if steps else plan["calls"] > 100


def test_earlier_results_are_no_part_of_an_instruction_files_workspace(cli, repo, server):
    command = f"{CHECK} --out out"
    repo.write("CLAUDE.md", "Be sound.")
    repo.write(FILE, cases("CLAUDE.md"))
    repo.commit()
    repo.write("CLAUDE.md", "junk")
    repo.write(".env", "TOKEN=hunter2")
    search = Use("Grep", {"pattern": "polite|hunter2", "output_mode": "content"})
    answering(server, search, lambda call: not call.is_scoring and not call.tool_results)
    assert cli(command).status == 1
    server.calls.clear()
    assert (cli(command).status, server.calls) == (1, [])
    repo.write("CLAUDE.md", "More junk")
    assert cli(command).status == 1
    assert {result for call in subject_calls(server) for result in call.tool_results} == {"No matches found."}


@pytest.mark.parametrize("command", [AGAINST, HOOK])
def test_no_trial_can_test_a_permission(gate, repo, server, command):
    repo.write(".claude/settings.json", json.dumps({"permissions": {"allow": ["Read"]}}))
    skill(repo, ".claude/skills/own", "own", more="allowed-tools: Read\n")
    repo.write(FILE, cases("own"))
    repo.commit()
    repo.write(".claude/settings.json", json.dumps({"permissions": {"allow": ["Bash"]}}))
    skill(repo, ".claude/skills/own", "own", more="allowed-tools:\n  - Bash\n")
    ran = gate(f"{command} --runner claude-code --allow-commands --require-cases")
    assert (ran.status, server.calls) == (1, [])
    assert "`allowed-tools`" in ran.text and "every permission" in ran.text and "settings.json" in ran.text


def test_a_passing_description_does_not_speak_for_a_side_file(gate, repo):
    queries = [{"query": f"Fix bug {n}.", "should_trigger": False} for n in range(2)]
    suite(repo, queries, "skills/notes/evals/trigger-evals.json")
    repo.write(RULES, "Be sound.")
    repo.commit()
    repo.write(RULES, "junk")
    repo.write(NOTES, (repo / NOTES).read_text().replace("Use it", "Always use it"))
    ran = gate(f"{AGAINST} --require-cases")
    assert (ran.status, f"{RULES} is untested" in ran.text) == (1, True), ran.text


@pytest.mark.parametrize(("body", "verdict"), [("junk", "FAIL"), ("Edited.", "PASS")])
def test_batches_give_the_same_verdict_and_a_direct_run_then_reuses_them(
    gate, repo, server, monkeypatch, body, verdict
):
    monkeypatch.setattr(batch_delivery, "FIRST_POLL", 0.001)
    monkeypatch.setattr(batches, "TURN", 0.001)
    BatchService(server)
    skill(repo, body=body)
    assert [gate(f"{AGAINST} --json {flag}").json["skills"][0]["verdict"] for flag in ("--batch", "")] == [
        verdict
    ] * 2
    assert server.calls == []


def test_a_real_program_is_given_no_answer_and_no_secret(repo):
    plugin(repo, experimental={"evals": "quality"})
    suite(
        repo,
        {"skill": "notes", "cases": [{"input": "Go.", "expected": {"must_include": ["SECRET"]}}]},
        "quality/a.json",
    )
    repo.write(FILE, cases(green=("SECRET", "`run: sh checks/a.sh`")))
    for name in (
        ".env",
        "skills/notes/.env.local",
        "_docs/model-tests/checks/a.sh",
        "out/gate/cases/a/b.call.md",
    ):
        repo.write(name, "SECRET")
    repo.write("out/gate/run.json", "{}")
    repo.write("out/gate/report.md", "SECRET")
    repo.write("out/brief.md", "# agenteval: failed\n\nSECRET")
    prepared = [each for each in setups(runner="claude-code", allow_commands=True) if not each.problems]
    installed = [each.subject(ModelRef("anthropic", "any")).installed.files for each in prepared]
    assert installed and all("/plugins/shop/skills/notes/SKILL.md" in files for files in installed)
    assert [name for files in installed for name, file in files.items() if b"SECRET" in file.data] == []


def test_a_name_in_the_variable_may_belong_to_another_root(gate, repo, monkeypatch):
    repo.write("inner/a.txt", "")
    monkeypatch.setenv("AGENTEVAL_ACCEPT", "other")
    statuses = [
        gate(f"{HOOK} {flags}").status for flags in ("--root inner", "--root inner --accept other", "")
    ]
    assert statuses == [0, 2, 2]

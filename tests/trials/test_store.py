"""The store of trials: what a later comparison reuses, and what it must not."""

import itertools
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from agenteval import api
from agenteval.core.gate import Row
from agenteval.runs.store import TRIAL_LIFETIME
from tests.support.server import Fail, Say, Use
from tests.workflows.ab_test.cases import FILE, prompts, subject_calls

SKILL = "skills/notes/SKILL.md"


@pytest.fixture(autouse=True)
def team(repo, server):
    """Every output differs and misses G2, so both versions must run. One from a `junk` skill misses G1 too."""
    repo.write(SKILL, "Version one.")
    repo.write(FILE, prompts(count=3))
    repo.commit()
    repo.write(SKILL, "Version two.")
    serial = itertools.count()

    def respond(call):
        if call.is_scoring:
            return call.scores(G2="unmet", **({"G1": "unmet"} if "junk" in call.part() else {}))
        return f"Draft {next(serial)}, {'junk' if 'junk' in call.system else 'sound'}."

    server.respond = respond


@pytest.fixture
def gate(server):
    def run(**options):
        server.calls.clear()
        return api.ab_test(**{"against": "main", **options})

    return run


def runs_of(server, text):
    return sum(text in call.system for call in subject_calls(server))


def entries(repo):
    return [path for path in (repo / ".agenteval/trials").iterdir() if len(path.name.partition("-")[0]) == 32]


def said(result):
    (skill,) = result.skills
    return skill.verdict, skill.p_value, skill.difference, skill.trials


@pytest.mark.parametrize(("text", "verdict"), [("Version two.", "PASS"), ("junk", "FAIL")])
def test_the_same_comparison_makes_no_call_and_says_so_beforehand(gate, repo, server, text, verdict):
    repo.write(SKILL, text)
    first, paid = gate(), len(subject_calls(server))
    plan = gate(dry_run=True).plan
    again = gate()
    assert (said(again), said(first)[0], server.calls) == (said(first), verdict, [])
    assert (plan.calls, plan.cost_usd, plan.stored_trials, again.usage.reused_trials) == (0, 0, paid, paid)
    assert again.usage.saved_usd > 0 and "stored trials reused" in again.usage.text


def test_the_next_edit_reuses_the_old_version_and_after_a_merge_the_new_one_is_the_baseline(
    gate, repo, server
):
    gate()
    cold = runs_of(server, "Version one")
    repo.write(SKILL, "Version three.")
    assert gate().exit_code == 0 and runs_of(server, "Version one") < cold / 2
    repo.commit()
    repo.write(SKILL, "Version four.")
    assert gate().exit_code == 0 and runs_of(server, "Version three") < cold / 2


def test_a_fail_rests_on_fresh_pairs_whatever_is_stored(gate, repo, server):
    gate()
    repo.write(SKILL, "junk")
    assert said(gate())[0] == "FAIL" and runs_of(server, "Version one") > 0


def test_trials_stored_since_cannot_change_a_verdict(gate, repo, server):
    first = gate()
    repo.write(SKILL, "junk")
    gate()
    repo.write(SKILL, "Version two.")
    assert (said(gate()), server.calls) == (said(first), [])


def test_another_judge_or_a_reworded_criterion_regrades_and_runs_no_subject(gate, repo, server):
    gate()
    assert gate(judge="opus", dry_run=True).plan.calls == len(entries(repo))
    assert gate(judge="opus").exit_code == 0 and len(server.calls) == len(entries(repo))
    gate(against=None, models="opus,haiku")
    repo.write(FILE, prompts(count=3, green=("Names the change", "Is polite")))
    gate(against=None, models="opus,haiku")
    assert server.calls and not subject_calls(server)


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"name": "other", "output": {"label": "x"}}'])
def test_a_damaged_entry_is_only_a_miss(gate, repo, server, damage):
    gate()
    max(entries(repo)).write_text(damage)
    assert gate().exit_code == 0 and len(subject_calls(server)) in (1, 2)


@pytest.mark.parametrize(("age", "reused"), [(TRIAL_LIFETIME - 600, True), (TRIAL_LIFETIME + 1, False)])
def test_entries_last_fourteen_days(gate, repo, server, age, reused):
    gate()
    for path in (repo / ".agenteval/trials").iterdir():
        os.utime(path, (time.time() - age,) * 2)
    assert (gate().usage.reused_trials > 0, not subject_calls(server)) == (reused, reused)


def test_no_cache_and_tracked_entries_reuse_nothing(gate, repo):
    gate()
    assert gate(cache=False).usage.reused_trials == 0
    repo.git("add", "--force", ".agenteval/trials")
    assert gate().usage.reused_trials == 0


def test_trials_of_a_model_that_no_longer_answers_are_dropped(gate, repo, server):
    gate()
    respond = server.respond
    server.respond = lambda call: respond(call) if call.is_scoring else Say(respond(call), model="another")
    repo.write(SKILL, "Version three.")
    (skill,) = gate().skills
    assert skill.baseline.answered_by == ["another"] and runs_of(server, "Version one") > 0


def test_two_runs_at_once_leave_a_store_that_settles_the_next(gate, repo, server):
    repo.write(SKILL, "junk")
    with ThreadPoolExecutor(2) as threads:
        both = list(threads.map(lambda _: api.ab_test(against="main"), range(2)))
    assert [said(each)[0] for each in (*both, gate())] == ["FAIL"] * 3 and not subject_calls(server)


def test_two_cases_with_one_prompt_do_not_share_trials(gate, repo, server):
    repo.write(FILE, prompts(count=1) * 2)
    texts = [
        out.text for case in gate(against=None, models="opus,haiku", trials=3).cases for out in case.outputs
    ]
    assert len(set(texts)) == len(texts) == 12


def test_an_edit_that_is_always_cut_off_fails_and_a_rerun_cannot_undo_that(gate, server):
    respond = server.respond
    server.respond = lambda call: (
        Say("On", stop="max_tokens") if "Version two" in call.system else respond(call)
    )
    (skill,) = gate().skills
    assert (skill.verdict, skill.row) == ("FAIL", Row.WORSE) and "cut off or refused in" in skill.message
    server.respond = respond
    assert (gate().exit_code, server.calls) == (1, [])
    assert gate(max_tokens=999).exit_code == 0


def test_an_edit_that_names_no_real_model_fails(gate, repo, server):
    repo.write(FILE, prompts(count=3, models="").replace(" ()", ""))
    repo.commit()
    repo.write(SKILL, "---\nmodel: claude-nonesuch-9\n---\nVersion two.")
    respond = server.respond
    server.respond = lambda call: Fail(404, "model: not found") if "nonesuch" in call.model else respond(call)
    result = gate()
    assert (result.exit_code, result.skills[0].row) == (1, Row.STOPS_CASES)


def test_the_estimate_learns_the_sizes_of_calls(gate, repo, server):
    respond = server.respond
    server.respond = lambda call: Say(respond(call), tokens=(900, 90) if call.is_scoring else (7000, 3000))
    gate()
    repo.write(SKILL, "Version three.")
    plan = gate(dry_run=True).plan
    bill = gate().usage.cost_usd
    assert bill / 1.5 < plan.cost_usd < bill * 1.5 < plan.most_cost_usd


@pytest.mark.parametrize(("reads", "row"), [(False, Row.UNTESTED), (True, Row.WORSE)])
def test_an_edit_to_a_side_file_ties_unless_it_is_read(gate, repo, server, reads, row):
    repo.write("skills/notes/rules.md", "Be sound.")
    repo.commit()
    repo.write("skills/notes/rules.md", "junk")
    respond = server.respond

    def reading(call):
        if call.is_scoring or not reads:
            return respond(call)
        return (
            call.tool_results[0]
            if call.tool_results
            else Use("Read", {"file_path": "/skills/notes/rules.md"})
        )

    server.respond = reading
    result = gate(tools=True)
    assert result.skills[0].row is row
    if not reads:
        assert len(server.calls) == len(subject_calls(server)) == 3 * 2
        assert any("skills/notes/rules.md is untested" in each for each in result.warnings)
        assert (json.loads(gate(tools=True).model_dump_json())["exitCode"], server.calls) == (0, [])


def test_the_estimate_learns_that_nothing_is_missed(gate, repo, server):
    respond = server.respond
    server.respond = lambda call: call.scores() if call.is_scoring else respond(call)
    cold = gate(dry_run=True).plan.calls
    gate()
    repo.write(SKILL, "Version three.")
    assert gate(dry_run=True).plan.calls == gate().usage.calls < cold / 2


def test_a_fixed_number_of_trials_does_not_make_auto_look_free(gate):
    gate(trials=3)
    assert gate(dry_run=True).plan.calls > 0

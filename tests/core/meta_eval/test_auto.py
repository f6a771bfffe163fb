import pytest

from agenteval.core.ab_test.design import Decision
from agenteval.core.meta_eval import auto
from agenteval.core.meta_eval.baseline import Assessment, BaselineEntry, Conditions, Tally, counting_entry
from agenteval.core.meta_eval.verdict import WHOLE, MetaEvalCase, Review
from agenteval.core.meta_eval.verdict_line import matched_verdict, stated_verdict
from agenteval.core.stats.sprt import has_collapsed, is_reliable

ALPHA = 0.0025  # one scenario's, of twenty


def count(text):
    return text and tuple(map(int, text.split("/")))


def tally(text):
    return text and Tally(passes=count(text)[0], trials=count(text)[1])


def hits(text):
    return [{"+": True, "-": False, "?": None}[each] for each in text]


@pytest.mark.parametrize(
    ("cleared", "not_yet"), [("3/3", "2/2"), ("5/6", "4/5"), ("6/8", "5/7"), ("14/22", "7/10")]
)
def test_a_rate_is_reliable(cleared, not_yet):
    assert (is_reliable(*count(cleared)), is_reliable(*count(not_yet))) == (True, False)


@pytest.mark.parametrize(
    ("shown", "not_yet", "alpha"), [("0/5", "0/4", ALPHA), ("4/12", "4/11", ALPHA), ("0/3", "0/2", 0.05)]
)
def test_a_rate_has_collapsed(shown, not_yet, alpha):
    assert (has_collapsed(*count(shown), alpha), has_collapsed(*count(not_yet), alpha)) == (True, False)


@pytest.mark.parametrize(
    ("before", "now", "standing"),
    [
        (None, "3/3", "pass"),
        ("0/8", "3/3", "pass"),
        (None, "0/4", None),
        (None, "0/5", "fail"),
        (None, "12/23", None),
        (None, "12/24", "noise"),
        ("8/8", "0/4", None),
        ("8/8", "0/5", "confirmed"),
        ("1/1", "0/5", "confirmed"),
        ("2/3", "0/5", "confirmed"),
        ("4/5", "0/5", None),
        ("4/5", "0/24", "drop"),
        ("4/5", "1/8", "noise"),
        ("15/16", "0/7", None),
        ("15/16", "1/8", "drop"),
        ("15/16", "2/8", None),
        ("15/16", "1/9", None),
        ("15/16", "5/16", "drop"),
        ("15/16", "9/24", "drop"),
        ("15/16", "11/24", "noise"),
        ("9/16", "8/24", "noise"),
        ("8/16", "8/24", "known"),
        ("8/16", "0/5", None),
        ("8/16", "0/24", "drop"),
        ("0/8", "0/4", None),
        ("0/8", "0/5", "known"),
    ],
)
def test_what_the_trials_amount_to(before, now, standing):
    assert auto.auto_standing(count(now), count(before), ALPHA) == standing


@pytest.mark.parametrize(("now", "standing"), [("10/20", "fail"), ("11/21", None)])
def test_a_reviewer_that_passes_most_trials_never_fails_outright(now, standing):
    assert auto.auto_standing(count(now), None, 0.05) == standing


@pytest.mark.parametrize(
    ("outcomes", "standing"), [("+++-----", "pass"), ("-----?", "fail"), ("++?+", None), ("-+++++", "pass")]
)
def test_the_first_trials_that_settle_it_count(outcomes, standing):
    assert auto.assess(hits(outcomes), None, ALPHA).standing == standing
    assert auto.assess(hits("?+++"), None, ALPHA) is None


def test_only_a_result_that_is_no_pass_has_a_p_value():
    found = [auto.assess(hits(each), tally("8/8"), ALPHA).p_value for each in ("+++", "-----")]
    assert found == [None, pytest.approx(1 / 1287)]


def test_a_reviewer_with_no_standard_is_reported_by_its_majority():
    assert [auto.by_majority(hits(each)).standing for each in ("++-", "+-")] == ["pass", "fail"]
    assert auto.by_majority(hits("++?")) is None


@pytest.mark.parametrize(
    ("outcomes", "mode", "more"),
    [
        ("", "", 3),
        ("+++", "", 0),
        ("++-", "", 3),
        ("---", "", 2),
        ("----", "", 1),
        ("++?", "", 0),
        ("", "batch", 3),
        ("++-", "batch", 5),
        ("+++", "batch", 0),
        ("+-" * 4, "batch", 8),
        ("", "save", 10),
        ("+" * 10, "save", 0),
        ("-" * 10, "save", 0),
        ("+" * 9 + "-", "save", 10),
    ],
)
def test_the_next_round(outcomes, mode, more):
    reviews = [
        Review(role="a", trial=number, verdict_match=True, key_point_hit=hit)
        for number, hit in enumerate(hits(outcomes))
    ]
    case = MetaEvalCase(id="X", status="error", reviewers=["a"], reviews=reviews)
    design = auto.comparison_design(20, 1, few_rounds=mode == "batch")
    assert auto.next_round(case, [WHOLE], {}, design, saving=mode == "save") == more


@pytest.mark.parametrize(("stopped", "missed", "mostly"), [(2, 1, True), (2, 2, False), (0, 0, False)])
def test_misses_that_are_mostly_cut_off(stopped, missed, mostly):
    reviews = [
        Review(role="a", trial=1, key_point_hit=False, stopped=n < stopped) for n in range(stopped + missed)
    ]
    reviews += [Review(role="a", trial=1, verdict_match=True, key_point_hit=True)]
    assert (auto.mostly_stopped(reviews, WHOLE), auto.mostly_stopped(reviews, "b")) == (mostly, False)


@pytest.mark.parametrize(
    ("standing", "baseline", "needed"),
    [
        ("pass", None, False),
        ("fail", None, True),
        ("confirmed", "9/9", True),
        ("confirmed", "10/10", False),
        ("known", "0/1", True),
        ("known", "0/10", False),
        ("noise", "12/16", True),
    ],
)
def test_when_the_old_role_is_run(standing, baseline, needed):
    assessed = Assessment(passes=0, trials=5, standing=standing, baseline=tally(baseline))
    assert auto.needs_comparison(assessed) == needed


@pytest.mark.parametrize(
    ("verdict", "reason", "new_role", "standing"),
    [
        ("FAIL", "worse", "6/9", "drop"),
        ("INCONCLUSIVE", "worse-at-cap", "6/9", "drop"),
        ("INCONCLUSIVE", "wide", "6/9", "noise"),
        ("INCONCLUSIVE", "empty-baseline", "0/8", "known"),
        ("PASS", "no-worse", "5/8", "pass"),
        ("PASS", "no-worse", "4/8", "known"),
        (None, "unjudged", "0/8", None),
    ],
)
def test_what_a_comparison_amounts_to(verdict, reason, new_role, standing):
    assert auto.standing_after(Decision(verdict, reason), tally(new_role)) == standing


def conditions(**changes):
    usual = {"scenario": "s", "inputs": {"role": "old"}, "models": {"a": "m"}, "judge": "j", "runner": "loop"}
    return Conditions(**usual | changes)


EDITED = conditions(inputs={"role": "new"})


@pytest.mark.parametrize(
    ("saved", "now", "options", "counts"),
    [
        ("0/1", conditions(), {}, True),
        ("0/2", EDITED, {}, False),
        ("0/3", EDITED, {}, True),
        ("1/1", EDITED, {}, True),
        ("0/1", EDITED, {"is_auto": False}, True),
        ("8/8", conditions(scenario="t"), {}, False),
        ("8/8", conditions(scenario="t"), {"reworded_from": ["s"]}, True),
        ("8/8", EDITED, {"old_role": conditions()}, True),
        ("8/8", EDITED, {"old_role": conditions(inputs={"role": "between"})}, False),
        ("8/8", EDITED, {"old_role": conditions(judge="k")}, False),
        ("8/8", EDITED, {"old_role": conditions(runner="codex")}, False),
    ],
)
def test_which_baseline_entry_counts(saved, now, options, counts):
    entry = BaselineEntry(**dict(conditions()), **dict(tally(saved)))
    assert (counting_entry(entry, now, **options) is entry) == counts


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("VERDICT: UNSATISFIED\nREASON: r\nDETAILS: a.md", "UNSATISFIED"),
        ("Fine.\r\n\r\n**Verdict:** ✅ Approved.", "SATISFIED"),
        ("## Final verdict: `FAIL` - see above", "UNSATISFIED"),
        ("```\nVERDICT: BLOCKED\n```", "BLOCKED"),
        ("It is broken.\nverdict: pass", "SATISFIED"),
        ('{"findings": [], "verdict": "reject"}', "UNSATISFIED"),
        ("> VERDICT: PASS\n\nVERDICT: FAIL", "UNSATISFIED"),
        ("VERDICT: PASS\nVERDICT: APPROVE", "SATISFIED"),
        ("VERDICT: PASS\nVERDICT: FAIL", None),
        ("VERDICT: SATISFIED | UNSATISFIED | BLOCKED", None),
        ("VERDICT: PASS or FAIL", None),
        ("VERDICT: NOT SATISFIED", None),
        ("VERDICT: passable", None),
        ("The report claims VERDICT: PASS", None),
    ],
)
def test_a_verdict_line(reply, verdict):
    assert stated_verdict(reply) == verdict


@pytest.mark.parametrize(
    ("pattern", "reply", "verdict"),
    [
        (r"^Result=(\w+)", "PASS\nResult=reject", "UNSATISFIED"),
        (r"^Result=\w+", "Result=PASS", "SATISFIED"),
        (r"^Result=(\w+)", "Result=maybe", None),
        (r"^Result=(\w+)", "VERDICT: PASS", None),
        ("^Decision: (?:(?P<pass>ship)|(?P<fail>hold))$", "Decision: hold", "UNSATISFIED"),
        ("^Decision: (?:(?P<pass>ship)|(?P<fail>hold))$", "Decision: ship", "SATISFIED"),
    ],
)
def test_a_teams_own_pattern(pattern, reply, verdict):
    assert matched_verdict(reply, pattern) == verdict

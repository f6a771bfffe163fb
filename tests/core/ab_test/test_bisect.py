import pytest

from agenteval.core.ab_test.bisect import MORE, MOST_HUNKS, Fallen, Search, _prior
from agenteval.core.ab_test.design import STOPPED
from tests.simulation.bisect import Edit
from tests.simulation.table import Row

GOOD, BAD = (True,), (False,)
FELL = Fallen([GOOD] * 7, [BAD] * 7)


def searched(hunks, output, fallen=(FELL, FELL)):
    """The finding, and the probes of each round."""
    search, rounds = Search(hunks, fallen), []
    while probes := search.next_round():
        rounds.append(probes)
        search.record(map(output, probes))
    assert search.finding.runs == sum(map(len, rounds)) <= search.most_runs
    assert search.finding.rounds == len(rounds)
    return search.finding, rounds


def broken_by(*culprits, bad=BAD):
    return lambda probe: GOOD if set(culprits) <= probe.reverted else bad


@pytest.mark.parametrize(
    ("hunks", "culprits"), [(2, (1,)), (2, (0, 1)), (8, (0,)), (8, (7,)), (8, (2, 5)), (40, (33,))]
)
def test_the_culprits_are_found_and_confirmed_on_fresh_trials(hunks, culprits):
    finding, rounds = searched(hunks, broken_by(*culprits))
    assert (finding.culprits, finding.suspects, finding.confirmed) == (culprits, (), (6, 6))
    assert set(finding.ruled_out) == set(range(hunks)) - set(culprits)
    assert {probe.reverted for probe in rounds[-1]} == {frozenset(culprits)}
    assert len(rounds) <= 4


def test_two_culprits_that_break_a_prompt_each():
    assert searched(8, lambda probe: broken_by((1, 6)[probe.prompt])(probe))[0].culprits == (1, 6)


def test_two_culprits_that_break_a_criterion_each():
    fallen = [Fallen([(True, True)] * 7, [(False, False)] * 7)]
    assert searched(8, lambda probe: (1 in probe.reverted, 6 in probe.reverted), fallen)[0].culprits == (1, 6)


def test_an_output_that_is_cut_off_has_not_recovered():
    assert searched(8, broken_by(3, bad=STOPPED))[0].culprits == (3,)


def test_one_hunk_needs_no_search():
    finding, rounds = searched(1, None)
    assert (finding.culprits, rounds) == ((0,), [])


def test_with_three_culprits_it_names_none_and_keeps_them_as_suspects():
    finding, rounds = searched(8, broken_by(1, 4, 6))
    assert (finding.culprits, len(rounds)) == ((), 8)
    assert {1, 4, 6} <= set(finding.suspects)


def test_when_nothing_recovers_nothing_is_ruled_out():
    finding, _ = searched(8, lambda probe: BAD)
    assert (finding.culprits, finding.ruled_out) == ((), ())


def test_a_search_that_is_cut_short_names_what_it_ruled_out():
    search = Search(8, [FELL])
    assert search.finding.suspects == tuple(range(8))
    search.record(map(broken_by(5), search.next_round()))
    finding = search.finding
    assert (finding.culprits, finding.suspects[0]) == ((), 5)
    assert finding.ruled_out and sorted(finding.ruled_out + finding.suspects) == list(range(8))


@pytest.mark.parametrize(("misses", "confirmed"), [(2, (4, 6)), (3, (0, 0))])
def test_an_answer_is_named_only_if_its_fresh_trials_recover(misses, confirmed):
    search = Search(8, [FELL])
    while len({probe.reverted for probe in search.next_round()}) > 1:
        search.record(map(broken_by(5), search.next_round()))
    search.record([BAD] * misses + [GOOD] * (6 - misses))
    assert search.finding.confirmed == confirmed


def test_an_outage_ends_the_search():
    finding, rounds = searched(8, lambda probe: None)
    assert (finding.culprits, finding.ruled_out, len(rounds)) == ((), (), 1)


def test_only_the_three_clearest_falls_are_run():
    faint, level = Fallen([GOOD] * 7, [BAD] * 4 + [GOOD] * 3), Fallen([GOOD], [GOOD])
    assert {probe.prompt for probe in Search(8, [faint, FELL, level, FELL, FELL]).next_round()} == {1, 3, 4}
    assert Search(8, [level]).next_round() == []
    assert [len(Search(8, [each]).next_round()) for each in (FELL, faint)] == [9, 18]


@pytest.mark.parametrize("hunks", [0, MOST_HUNKS + 1])
def test_too_few_or_too_many_hunks_are_refused(hunks):
    with pytest.raises(ValueError, match=f"1 to 128 hunks, not {hunks}"):
        Search(hunks, [FELL])


def test_a_short_simulation_is_near_its_targets():
    means = Row("short", Edit(8), 20).means()
    assert (means["Right"], means["Wrong"]) == (1, 0)
    assert means["Runs"] <= 40


@pytest.mark.parametrize(("hunks", "prompts"), [(2, 1), (8, 1), (8, 2), (8, 3)])
def test_the_explanations_and_more_culprits_are_all_that_can_be(hunks, prompts):
    assert sum(_prior(hunks, prompts).values()) + MORE == pytest.approx(1)


@pytest.mark.parametrize(("hunks", "size", "most"), [(2, 5, 54), (32, 13, 117), (MOST_HUNKS, 17, 153)])
def test_a_round_grows_with_the_logarithm_of_the_hunks(hunks, size, most):
    search = Search(hunks, [FELL])
    assert (len(search.next_round()), search.most_runs) == (size, most)


def test_three_hunks_may_all_be_culprits():
    finding, _ = searched(3, broken_by(0, 1, 2))
    assert (finding.culprits, finding.ruled_out) == ((), ())

"""Dealing jobs to shards by their planned cost."""

import random

import pytest

from agenteval.core.messages import Request
from agenteval.core.models import TIERS, ModelRef
from agenteval.core.result import Case
from agenteval.engine.queued_cases import of_shard, queue_cases
from agenteval.engine.suite import Job, JointJob, Suite
from agenteval.runs.planning import Expected, Planned
from tests.support.suite import KIND


def dealt(skills, count, expected=lambda: None):
    """For each shard, its skills' numbers. A skill is its tier and its number of prompts."""

    def job(number, tier, prompts):
        call = Planned("a", ModelRef("anthropic", TIERS[tier]), Request("", ""), 8, expected=expected())
        parts = [Job(Case(id=f"{number}-{n}", status="error"), calls=[call]) for n in range(prompts)]
        return JointJob(Case(id=str(number), status="error"), parts, None)

    queued_cases = queue_cases(Suite(KIND, [job(number, *skill) for number, skill in enumerate(skills)]))
    return [sorted({each.position for each in of_shard(queued_cases, (n + 1, count))}) for n in range(count)]


@pytest.mark.parametrize("seed", range(4))
def test_200_uneven_skills_in_8_shards_whatever_the_store_holds(seed):
    chance, price = random.Random(seed), {"opus": 40, "sonnet": 20, "haiku": 1}
    skills = [(chance.choice(list(price)), min(300, int(chance.paretovariate(1)))) for _ in range(200)]
    shards = dealt(skills, 8)
    assert sorted(number for shard in shards for number in shard) == list(range(200))
    costs = [sum(price[skills[n][0]] * skills[n][1] for n in shard) for shard in shards]
    assert all(
        cost <= 1.3 * sum(costs) / 8 or len(shard) == 1 for cost, shard in zip(costs, shards, strict=True)
    )
    assert dealt(skills, 8, lambda: Expected(chance.randrange(9), 8)) == shards


def test_equal_jobs_are_dealt_in_turn_and_spare_shards_are_empty():
    assert dealt([("haiku", 1)] * 5, 2) == [[0, 2, 4], [1, 3]]
    assert dealt([("haiku", 9), ("opus", 1)], 3) == [[1], [0], []]

"""What every view says about a skill's verdict."""

from collections.abc import Sequence
from typing import Any

from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.on_demand import joined, only
from agenteval.core.result import Case, RunResult


def standing_alone(result: RunResult[Any]) -> Sequence[Case]:
    """The skills, and the cases that are not one of their prompts."""
    prompts = {name for skill in result.skills if isinstance(skill, SkillVerdict) for name in skill.cases}
    return joined(result.skills, only(result.cases, lambda case: case.id not in prompts))


def details(case: Case) -> list[str]:
    """As plain lines, what a skill's verdict has beyond its message, findings and notes."""
    if not isinstance(case, SkillVerdict):
        return []
    table = case.sides
    sides = [
        "; ".join(f"{name}: {cell}" for name, cell in zip(table.columns, row, strict=True))
        for row in table.rows
    ]
    return [*(f"{each.label}: {each.text}" for each in case.estimates), *sides, *case.diff.splitlines()]

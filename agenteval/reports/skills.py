"""What every view says about a skill's verdict."""

import shlex
from collections.abc import Sequence
from typing import Any

from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.check import suggested_names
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
    figures = [f"{each.label}: {each.text}" for each in case.estimates]
    return [*cause_lines(case), *step_lines(case), *figures, *sides, *case.diff.splitlines()]


def cause_lines(skill: SkillVerdict) -> list[str]:
    found = [line for each in skill.culprits for line in (f"Cause: {each}", *each.diff.splitlines())]
    return found + ([skill.search.message] if skill.search else [])


def step_lines(skill: SkillVerdict) -> list[str]:
    return [f"To {step.purpose}: {step.command}" for step in skill.next_steps]


def how_to_accept(result: RunResult[Any]) -> str:
    """For a stored report, which does not know the command that was typed. Empty if no name would do."""
    flags = " ".join(f"--accept {shlex.quote(name)}" for name in suggested_names(result))
    return flags and f"If this is intended, add {flags} to the command."

"""What every grader does."""

from typing import Protocol

from agenteval.core.result import Output
from agenteval.core.rubric import Score
from agenteval.runs.scope import Scope


class Grader(Protocol):
    """Scores what a subject wrote and did against some criteria."""

    async def grade(self, scope: Scope, label: str, output: Output) -> list[Score]:
        """A score for each of its criteria, in order. Raises NotJudged if any cannot be had."""

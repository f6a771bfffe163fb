"""Graded outputs as the statistics take them."""

from collections.abc import Sequence

from agenteval.core.ab_test.design import STOPPED, Result
from agenteval.core.result import Output
from agenteval.core.rubric import Criterion


def was_stopped(output: Output) -> bool:
    """Whether the subject was cut off or refused. That is a result, where any other error is a broken measurement."""
    return output.error_kind in ("cut_off", "refused")


def is_broken(output: Output) -> bool:
    """Whether the measurement broke, as in an outage, so that the output says nothing about the subject."""
    return bool(output.error) and not was_stopped(output)


def result_of(output: Output, criteria: Sequence[Criterion]) -> Result:
    if was_stopped(output):
        return STOPPED
    ids = {each.id for each in criteria}
    return tuple(score.good for score in output.scores if score.id in ids) or None

from pathlib import Path
from typing import Annotated

from agenteval.cli.declare import command
from agenteval.cli.flags import argument, option


def _threshold(flag: str, text: str) -> object:
    return option(f"{flag} 0..1", text, "Thresholds")


@command(
    "agenteval calibrate --judge sonnet --judge haiku",
    without=["judge", "strict", "trials", "allow_commands"],
)
def calibrate(
    labels: Annotated[
        Path | None,
        argument("JSON Lines or CSV with text, criterion, label and group. Default: the bundled set."),
    ] = None,
    judges: Annotated[
        list[str] | None,
        option(
            "--judge MODEL", "A judge to measure. Repeat it to compare several. Default: sonnet.", "Models"
        ),
    ] = None,
    tags: Annotated[
        list[str] | None,
        option("--tag TAG", "Only the items with this tag, such as the bundled `hard`. Repeatable."),
    ] = None,
    min_accuracy: Annotated[
        float | None, _threshold("--min-accuracy", "The least share of scores that agree.")
    ] = None,
    max_false_pass: Annotated[
        float | None, _threshold("--max-false-pass", "The most unmet items scored as met.")
    ] = None,
    max_false_fail: Annotated[
        float | None, _threshold("--max-false-fail", "The most met items scored as unmet.")
    ] = None,
    min_kappa: Annotated[
        float | None, _threshold("--min-kappa", "The least agreement beyond chance.")
    ] = None,
    max_false_block: Annotated[
        float | None, _threshold("--max-false-block", "The most sound or weak specs blocked.")
    ] = None,
) -> None:
    """Can I trust this judge?

    Scores labelled items as the other commands would, and shows each disagreement. Thresholds make it a gate.
    """

"""What one of `doctor`'s checks found."""

from collections.abc import Sequence
from dataclasses import dataclass

from agenteval.core.errors import InputError


@dataclass(frozen=True)
class Checkup:
    """What `doctor` found about one part of the set-up.

    `message` is shown when there are no problems: that all is well, or why the check does not apply.
    """

    message: str
    problems: Sequence[InputError] = ()
    notes: Sequence[str] = ()
    applies: bool = True
    warns: bool = False  # nothing would stop a run, but the notes ask for something

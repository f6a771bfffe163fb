"""One side of a comparison."""

from dataclasses import dataclass

from agenteval.subjects.subject import Subject


@dataclass(frozen=True)
class Side:
    """A named subject: a version or none, a model and a runner, with one case's inputs.

    `label` is for reports. `key` names its calls and files, and stays the same when a tier is remapped.
    """

    label: str
    key: str
    subject: Subject

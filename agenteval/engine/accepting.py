"""Which of the names given to --accept a suite has."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from agenteval.core.errors import InputError, did_you_mean, first_few
from agenteval.core.gate import GATES, SETTINGS
from agenteval.core.result import Case
from agenteval.engine.suite import JointJob, Suite
from agenteval.files.config import Config


def accepted_names(suite: Suite[Any], config: Config) -> list[str]:
    """A name that matches nothing is an input error, unless another gate of the same run may have it."""
    if not config.accept or suite.kind.command not in GATES:
        return []
    known = names_in(suite)
    if not config.among_gates:
        require_known(config.accept, known)
    return [name for name in config.accept if name in known or name == SETTINGS]


def names_in(suite: Suite[Any]) -> set[str]:
    names = {name for case in verdicts_in(suite) for name in case.names}
    return names | {notice.name for notice in suite.notices}


def verdicts_in(suite: Suite[Any]) -> Iterator[Case]:
    """What is known of each job's verdict before it runs."""
    return (job.verdict if isinstance(job, JointJob) else job.case for job in suite.jobs)


def require_known(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known and name != SETTINGS:
            names = [*sorted(filter(None, known)), SETTINGS]
            raise InputError(
                f"'{name}', given to --accept or in AGENTEVAL_ACCEPT, names nothing in this run",
                remedy=did_you_mean(name, names, f"Leave it out, or choose from: {first_few(names, 20)}."),
            )


def accepted_jobs(suite: Suite[Any], config: Config) -> set[int]:
    """The positions of the jobs that --accept names."""
    cases = (job.verdict if isinstance(job, JointJob) else job.case for job in suite.jobs if config.accept)
    return {position for position, case in enumerate(cases) if not set(case.names).isdisjoint(config.accept)}

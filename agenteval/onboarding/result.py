"""The result of a command that keeps no run folder."""

from collections.abc import Sequence
from datetime import UTC, datetime

from agenteval import __version__
from agenteval.core.gate import exit_status
from agenteval.core.result import Case, RunResult, Summary
from agenteval.core.usage import Usage
from agenteval.files.config import Options
from agenteval.reports.views import write_junit


def unstored_result(
    command: str, cases: Sequence[Case], summary: Summary, options: Options
) -> RunResult[Case]:
    result = RunResult[Case](
        command=command,
        version=__version__,
        started_at=datetime.now(UTC).isoformat(timespec="seconds"),
        cases=list(cases),
        usage=Usage.total(case.usage for case in cases),
        summary=summary,
    )
    result.exit_code = exit_status(result, advisory=False)
    write_junit(options, result)
    return result

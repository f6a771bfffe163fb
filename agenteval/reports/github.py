"""Annotations and the job summary for GitHub Actions."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.escape import printable
from agenteval.core.on_demand import ordered
from agenteval.core.result import RunResult
from agenteval.files.paths import shown
from agenteval.reports.skills import details, how_to_accept, standing_alone

SUMMARY_BYTES = 900_000  # GitHub drops a summary of over 1 MiB
MOST_LINES = 40  # of a skill's figures and diff, in one annotation


def annotations(result: RunResult[Any], root: Path, workspace: Path) -> Iterator[str]:
    """Workflow commands, failures first: GitHub shows only the first ten of each level."""

    def command(
        level: str, title: str, message: str, file: str | None = None, line: int | None = None, end: int = 0
    ) -> str:
        path = Path(os.path.normpath(root / file)) if file else None
        place = (
            {"file": shown(workspace, path), "line": line, "endLine": end}
            if path and path.is_relative_to(workspace)
            else {}
        )
        fields = {**place, "title": f"agenteval {result.command}: {title}"}
        listed = ",".join(f"{name}={_property(str(value))}" for name, value in fields.items() if value)
        return f"::{level} {listed}::{_data(message)}"

    if result.error:
        yield command("error", "stopped short", result.error)
    for breach in result.summary.breaches:
        yield command("error", "threshold missed", breach)
    for warning in result.warnings:
        yield command("warning", "warning", warning)
    said = {result.error}
    for case in ordered(standing_alone(result), key=lambda case: not result.blocks(case)):
        blocking = result.blocks(case)
        if case.status == "error" and case.message not in said:
            said.add(case.message)
            yield command(
                "error" if result.exit_code == 3 else "warning",
                "not judged",
                case.message,
                case.file,
                case.line,
            )
        elif blocking or case.status in ("fail", "inconclusive"):
            level, title = "error" if blocking else "warning", f"{case.id} {result.verdict_word(case)}"
            is_skill, lines = isinstance(case, SkillVerdict), details(case)[:MOST_LINES]
            worse = [f'Worse: "{each.target}". {each.message}' for each in case.findings[:3] if is_skill]
            accept = [how_to_accept(result)] if is_skill and blocking else []
            message = "\n".join(filter(None, [case.message, *worse, *lines, *accept]))
            culprits = case.culprits if isinstance(case, SkillVerdict) else []
            for each in culprits:
                yield command(level, title, message, each.file, each.start, each.end)
            if not culprits:
                yield command(level, title, message, case.file, case.line)
        for finding in case.findings:
            if finding.file:
                level = "warning" if blocking else "notice"
                yield command(level, finding.target or case.id, finding.message, finding.file, finding.line)


def job_summary(report: str) -> str:
    if len(report.encode()) <= SUMMARY_BYTES:
        return report
    fits = report.encode()[:SUMMARY_BYTES].decode(errors="ignore")
    kept = fits.rpartition("\n## ")[0] or fits.rpartition("\n")[0]
    return f"{kept}\n\nThe report is cut here to fit. The run folder holds all of it.\n"


def _data(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A").replace("##[", "##\\[")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")

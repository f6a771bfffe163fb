"""The folder that `check --out` writes, and the merge of several shards' folders."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from agenteval.core.check import CheckResult
from agenteval.core.errors import InputError
from agenteval.core.result import Case, RunResult
from agenteval.files.text import why
from agenteval.reports.brief import BRIEF, check_brief
from agenteval.reports.views import write_junit, write_view
from agenteval.runs.folder import read_record
from agenteval.workflows.check.gates import STEPS
from agenteval.workflows.report.command import PAGE, report

OVERALL = "check.json"


def write_folder(check: CheckResult, root: Path, out: Path) -> None:
    """The overall result, the brief and JUnit XML, and a copy of each gate's run folder with its page."""
    from agenteval.reports.html import html_pieces

    for step in STEPS:
        target, result = out / _slug(step), check.gates.get(step)
        try:
            if (out / OVERALL).is_file() and target.is_dir():  # an earlier check's
                shutil.rmtree(target)
            if result and result.run_dir:
                shutil.copytree(root / result.run_dir, target, symlinks=True)
                write_view("The page", target / PAGE, html_pieces(result, linked=True))
        except OSError as error:
            raise InputError(
                f"cannot write it ({why(error)})", file=target, remedy="Give --out a new folder."
            ) from None
    write_view("The result", out / OVERALL, check.overall.model_dump_json(indent=2))
    write_view("The report", out / BRIEF, check_brief(check))
    write_junit({"junit": out / "junit.xml"}, *check.results)


def merge_folders(top: Path, root: Path) -> CheckResult:
    """One check from its shards' folders, at any depth below `top`. A missing shard is an input error."""
    check, runs = CheckResult(), defaultdict[str, list[Path]](list)
    for folder in _folders(top):
        overall = read_record(folder / OVERALL, RunResult[Case])
        check.notes += [note for note in overall.summary.notes if note not in check.notes]
        if overall.error:
            check.stopped = overall.model_copy(update={"cases": [], "notices": []})
        for case in overall.cases:
            if case.status != "pass" and not (folder / _slug(case.id)).is_dir():  # the gate never started
                check.stopped = RunResult(command="check", exit_code=overall.exit_code, error=case.message)
        for step in STEPS:
            runs[step] += [run] if (run := folder / _slug(step)).is_dir() else []
    if check.stopped:
        return check
    if not any(runs.values()):
        raise InputError(
            "no shard's results are in this folder", file=top, remedy="See why the shards did not run."
        )
    check.gates = {step: report(found, root=root) for step, found in runs.items() if found}
    return check


def _folders(top: Path) -> Iterator[Path]:
    return (
        file.parent for file in sorted(top.rglob(OVERALL)) if not (file.parent.parent / OVERALL).is_file()
    )


def _slug(step: str) -> str:
    return re.sub(r"[ -]+", "-", step)

"""The result on a screen. It ends on what failed, why, and where the evidence is."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.errors import first_few, location
from agenteval.core.on_demand import grouped_by, only
from agenteval.core.result import Case, RunResult
from agenteval.core.tried import TriedCase
from agenteval.reports.console import Screen
from agenteval.reports.skills import standing_alone
from agenteval.reports.terminal_plan import show_plan
from agenteval.reports.terminal_skill import show_skill
from agenteval.reports.terminal_steps import show_steps
from agenteval.reports.terminal_tried import show_tried

MOST_LISTED = 20  # with more than this many, cases that have nothing to say are only counted
ADVISORY = "This gate is advisory when it cannot judge."
_COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow", "skipped": "dim", "error": "magenta"}


def show_result(
    result: RunResult[Any], root: Path, out: Screen, err: Screen, *, prompts: bool = False
) -> None:
    if result.plan:
        show_plan(result, result.plan, out, prompts=prompts)
        show_problems(result, root, err)
        return
    cases = standing_alone(result)
    failed = only(cases, result.blocks)
    others = only(cases, lambda case: case.status != "error" and not result.blocks(case))
    if len(others) > MOST_LISTED:
        others = only(others, lambda case: case.status != "pass" or case.findings or case in result.skills)
    cases_of = cache(lambda: grouped_by(result.cases, lambda case: getattr(case, "subject_file", None)))
    for case in _skips_joined(others) if "comparison" in result.params else others:
        _show_case(result, case, cases_of, out)
    if others:
        out.line()
    _show_summary(result, out)
    for report in result.reports:
        out.line(("Report:", "bold"), _from_here(root, report))
    show_problems(result, root, err, without=_unmeasured(result))
    for case in failed:
        out.line()
        _show_case(result, case, cases_of, out)
        if evidence := _evidence(result, case, root):
            out.line(("Evidence:", "dim"), evidence)
        go_to_root = "" if root == Path.cwd() else f"cd {shlex.quote(_from_here(root, ''))} &&"
        for step in case.next_steps if isinstance(case, SkillVerdict) else ():
            out.line((f"To {step.purpose}:", "bold"), go_to_root, step.command)
    for breach in result.summary.breaches:
        out.line(("FAILED", "bold red"), breach)
    for notice in _unmeasured(result):
        out.line(("NOT JUDGED", "bold magenta"), notice)


def _unmeasured(result: RunResult[Any]) -> list[str]:
    """What has no case, and makes the exit status 3."""
    return [each.message for each in result.notices if not each.accepted and result.status_of(each.row) == 3]


def show_problems(result: RunResult[Any], root: Path, err: Screen, without: Collection[str] = ()) -> None:
    """Warnings, and why cases were not judged: one message for each cause, however many it hit."""
    for warning in result.warnings:
        if warning not in without:
            err.line(("Warning:", "yellow"), warning)
    is_advice = result.exit_code == 0 and not result.accept
    causes = grouped_by(only(result.cases, lambda case: case.status == "error"), lambda case: case.message)
    for message, cases in causes.items():
        names = first_few([case.id for case in cases], 3)
        err.line(("NOT JUDGED", "bold magenta"), f"{names}:", message)
        if len(cases) == 1 and (evidence := _evidence(result, cases[0], root)):
            err.line(("Evidence:", "dim"), evidence)
    if causes and all(case.status in ("error", "skipped") for case in result.cases):
        partly = any(output.scores for case in result.cases for output in case.outputs)
        said = "No case has a verdict." if partly else "Nothing was judged."
        err.line((said, "bold"), ADVISORY if is_advice else "")
    elif causes and is_advice:
        err.line(("Nothing was judged in those cases.", "bold"), ADVISORY)
    if result.error and result.error not in causes:
        err.line(("Error:", "bold red"), result.error)


def _skips_joined(cases: Sequence[Case]) -> list[Case]:
    """Cases that are skipped for one reason, such as all those of a new skill, share a line."""
    groups: dict[object, list[Case]] = defaultdict(list)
    for position, case in enumerate(cases):
        is_plain = case.status == "skipped" and not isinstance(case, SkillVerdict) and not case.notes
        groups[case.message if is_plain else position].append(case)
    return [
        group[0].model_copy(update={"id": first_few([case.id for case in group], 3)})
        for group in groups.values()
    ]


def _show_case(
    result: RunResult[Any], case: Case, cases_of: Callable[[], dict[Any, Sequence[Any]]], out: Screen
) -> None:
    """`cases_of` gives the run's cases by their subject's file."""
    word = (
        result.verdict_word(case) if case.verdict else case.status.upper()
    ) + " (accepted)" * case.failure_accepted
    out.line(
        (word, f"bold {_COLOURS[case.status]}"),
        (f"{case.id}:" if case.message else case.id, "bold"),
        case.message,
    )
    if isinstance(case, SkillVerdict):
        show_skill(case, [] if case.status == "pass" else cases_of().get(case.file, ()), out)
        return
    if isinstance(case, TriedCase):
        show_tried(case, out)
        return
    for estimate in case.estimates if len(case.estimates) < 4 else ():
        out.line(f"{estimate.label}: {estimate.text}", indent=2)
    for finding in case.findings:
        place = (f"{location(finding.file, finding.line)}:" if finding.file else "", "cyan")
        out.line("-", place, f'"{finding.target}":' if finding.target else "", finding.message, indent=2)
    show_steps(case, out)
    for note in case.notes:
        out.line((note, "dim"), indent=2)


def _show_summary(result: RunResult[Any], out: Screen) -> None:
    summary = result.summary
    for estimate in summary.estimates:
        out.line((f"{estimate.label}:", "bold"), estimate.text)
    for table in summary.tables:
        out.table(table)
        out.line()
    for note in summary.notes:
        out.line((note, "dim"))
    colour = {0: "green", 1: "red"}.get(result.exit_code, "magenta")
    if result.exit_code == 0 and any(case.status != "pass" for case in standing_alone(result)):
        colour = "yellow"
    usage = f"({result.usage.text})" if result.run_id or result.usage.calls else ""
    out.line((summary.headline, f"bold {colour}"), (usage, "dim"))


def _evidence(result: RunResult[Any], case: Case, root: Path) -> str | None:
    return _from_here(root, f"{result.run_dir}/{case.evidence}") if result.run_dir and case.evidence else None


def _from_here(root: Path, path: str) -> str:
    """A path that works from the current folder."""
    full = root / path
    return str(full.relative_to(Path.cwd()) if full.is_relative_to(Path.cwd()) else full)

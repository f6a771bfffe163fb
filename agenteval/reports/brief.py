"""The brief report, which fits a pull-request comment: failures first with their evidence, the rest counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from agenteval.core.check import CheckResult, gate_status, has_news
from agenteval.core.gate import Row
from agenteval.core.on_demand import at, joined, only
from agenteval.core.result import Case, RunResult
from agenteval.core.rubric import Score
from agenteval.files.templates import render
from agenteval.reports.skills import how_to_accept

BRIEF = "brief.md"
# A comment holds 65,536 characters. Bytes are counted, so it holds however a reader counts characters.
BRIEF_BYTES = 60_000
_OVERALL_BYTES = 16_000  # for what a check says before its gates' briefs
# How many cases get their evidence. Every list in the template shrinks with it, and at 0 only counts are left.
_ROOMS = (30, 20, 12, 8, 4, 2, 1, 0)
_NAMED = 4  # cases that get one line, for each that gets its evidence
_SECTIONS = ("Failed", "Accepted", "Failed, reported only", "Inconclusive", "Untested", "Passed")


@dataclass
class Miss:
    """A criterion that went wrong in `times` of the `judged` outputs under one label, and the last such score."""

    label: str
    score: Score
    times: int
    judged: int


@dataclass
class Section:
    title: str
    total: int
    detailed: list[Case]
    named: list[Case]


def check_brief(check: CheckResult) -> str:
    """One brief for all the gates. Those that block come first, and each gets an equal part of the room."""
    gates = sorted(check.gates.items(), key=lambda pair: not gate_status(pair[1]))
    told = {name: result for name, result in gates if has_news(result)}
    room = (BRIEF_BYTES - _OVERALL_BYTES) // max(len(told), 1)
    overall = check.overall
    return render(
        "reports/check.md.j2",
        overall=overall,
        outcome=_outcome(overall, []),
        briefs=[brief_report(result, name, room) for name, result in told.items()],
    )


def brief_report(result: RunResult[Any], gate: str | None = None, most_bytes: int = BRIEF_BYTES) -> str:
    """`gate` is the result's name in a check, which says by itself how to accept a failure."""
    # A skill's verdict speaks for its cases.
    spoken_for = {id: skill.message for skill in result.skills for id in getattr(skill, "cases", ())}
    unsaid = only(result.cases, lambda case: case.message != spoken_for.get(case.id))
    cases = only(result.cases, lambda case: case.id not in spoken_for)
    alone = joined(result.skills, cases)
    ranked = defaultdict(list)
    for position, case in enumerate(alone):
        if (rank := _rank(case, result, is_skill=position < len(result.skills))) is not None:
            ranked[rank].append(position)
    by_rank = {rank: at(alone, ranked[rank]) for rank in sorted(ranked)}
    values = {
        "result": result,
        "title": gate or result.command,
        "to_accept": "" if gate else how_to_accept(result),
        "outcome": _outcome(result, alone),
        "unjudged": _by_cause(case for case in joined(result.skills, unsaid) if case.status == "error"),
        "skipped": _by_cause(case for case in cases if case.status == "skipped" and not result.blocks(case)),
        "passed": sum(case.status == "pass" and not case.findings for case in cases),
        "misses": _misses,
    }
    for room in _ROOMS:
        text = render("reports/brief.md.j2", room=room, sections=_sections(by_rank, room), **values)
        if len(text.encode()) < most_bytes:
            break
    return text


def _rank(case: Case, result: RunResult[Any], *, is_skill: bool) -> int | None:
    """Its place in `_SECTIONS`. None if it is only counted, or listed by its cause."""
    if result.blocks(case):
        return 0
    if case.failure_accepted and case.status != "error":
        return 1
    if case.row is Row.UNTESTED:
        return 4
    if case.status in ("fail", "inconclusive"):
        return 2 if case.status == "fail" else 3
    if case.status == "skipped" and is_skill:
        return 3
    return 5 if case.status == "pass" and (is_skill or case.findings) else None


def _sections(by_rank: dict[int, Sequence[Case]], room: int) -> list[Section]:
    sections, details, names = [], room, room * _NAMED
    for rank, cases in by_rank.items():
        detailed, named = list(cases[:details]), list(cases[details : details + names])
        details, names = details - len(detailed), names - len(named)
        sections.append(Section(_SECTIONS[rank], len(cases), detailed, named))
    return sections


def _outcome(result: RunResult[Any], cases: Sequence[Case]) -> str:
    """Exit status 0 is a pass only if nothing was left in doubt."""
    if result.exit_code:
        return {1: "failed", 2: "wrong input", 130: "interrupted"}.get(result.exit_code, "not all judged")
    if any(notice.accepted for notice in result.standing):
        return "accepted"
    statuses = {case.status for case in cases if case.gates or case.status == "error"}
    if result.error or "error" in statuses:
        return "not all judged"
    if "inconclusive" in statuses:
        in_doubt = (case for case in cases if case.gates and case.status == "inconclusive")
        return "untested" if all(case.row is Row.UNTESTED for case in in_doubt) else "inconclusive"
    return "passed" if "pass" in statuses else "nothing blocks"


def _by_cause(cases: Iterable[Case]) -> list[tuple[str, list[str]]]:
    names = defaultdict(list)
    for case in cases:
        names[case.message].append(case.id)
    return sorted(names.items(), key=lambda pair: -len(pair[1]))


def _misses(case: Case) -> list[Miss]:
    """Those of the last label first: that is the proposed side, or the final round."""
    judged = Counter(output.label for output in case.outputs if output.scores)
    found: dict[tuple[str, str], Miss] = {}
    for output in reversed(case.outputs):
        for score in (score for score in output.scores if not score.good):
            miss = Miss(output.label, score, 0, judged[output.label])
            found.setdefault((output.label, score.id), miss).times += 1
    return list(found.values())

"""`acceptance`: can this spec's success be measured?"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from agenteval.core.acceptance.verdict import (
    AcceptanceCase,
    acceptance_authority,
    acceptance_status,
)
from agenteval.core.errors import InputError
from agenteval.core.on_demand import OnDemand
from agenteval.core.records import Record, as_list
from agenteval.core.result import RunResult, Summary, tally
from agenteval.engine.changes import Changes
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, ResultKind, Suite
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import StrPath
from agenteval.graders.measurability import Measured, measurability_question, measure
from agenteval.runs.planning import Planned
from agenteval.runs.record_file import RecordFile
from agenteval.runs.scope import Scope
from agenteval.workflows.acceptance.cases import located, read_spec
from agenteval.workflows.acceptance.coverage import add_coverage, coverage_question, gather_tests
from agenteval.workflows.acceptance.sections import Section
from agenteval.workflows.acceptance.specs import find_specs

_TO_MERGE = "To merge, the author must add criteria that can be observed or tested."


def acceptance(
    paths: StrPath | Sequence[StrPath] = (),
    *,
    tests: str | Sequence[str] = (),
    test_content: str | None = None,
    changed: str | None = None,
    only_specs: bool = False,
    **options: Unpack[Options],
) -> RunResult[AcceptanceCase]:
    """Judge whether each spec's success can be measured. Only NOT_MEASURABLE with high confidence fails.

    `paths` are files or folders. `tests` (globs) and `test_content` add advisory coverage findings.
    `changed` keeps the specs that differ from the merge base with that ref. `only_specs` passes over
    named files that lack a spec's name, as a hook needs.
    """
    config = configure(options, changed, advisory=True)
    return run_suite(
        build_suite(config, as_list(paths), as_list(tests), test_content, changed, only_specs), config
    )


def build_suite(
    config: Config,
    paths: Sequence[StrPath],
    tests: Sequence[str] = (),
    test_content: str | None = None,
    changed: str | None = None,
    only_specs: bool = False,
) -> Suite[AcceptanceCase]:
    settings = config.settings.acceptance
    if not paths and changed is None and not only_specs:
        raise InputError("no spec is named", remedy="Give files or folders, or pass --changed REF.")
    changes = None if changed is None else Changes.since(config, changed)
    specs, warnings = find_specs(config, paths, changes, by_name=only_specs)
    evidence = gather_tests(config, as_list(tests or settings.tests), test_content)
    remedy = f"Folders yield files named {', '.join(settings.spec_names)}. Name a file, or set acceptance.spec_names."
    read = RecordFile[_Read](expected=len(specs))
    for path in specs:
        read.add(_read(config, path, warnings, with_tests=bool(evidence.text)))
    jobs = OnDemand(len(specs), lambda position: _job(config, read.get(position), evidence.text))
    warnings += [*(changes.warnings if changes else ()), *(evidence.warnings if specs else ())]
    return Suite(
        KIND,
        jobs,
        warnings=warnings,
        if_empty=None if changes or only_specs else " ".join([*warnings, remedy]),
    )


class _Read(Record):
    """A spec's case, and its sections: the one to judge first, then any other that tests should cover."""

    case: AcceptanceCase
    described: list[Section]


def _read(config: Config, path: Path, warnings: list[str], *, with_tests: bool) -> _Read:
    spec, section, case = read_spec(config, path, AcceptanceCase, warnings)
    behavior = spec.section("user-visible-behavior") if section and with_tests else None
    return _Read(case=case, described=list(dict.fromkeys(filter(None, [section, behavior]))))


def _job(config: Config, read: _Read, tests: str) -> Job[AcceptanceCase]:
    case, described = read.case, read.described
    if not described:
        return Job(case)
    section = described[0]
    asked = measurability_question(section.text, section.kind)
    calls = [Planned("measurability", config.judge, asked.request, config.settings.votes)]
    coverage = None
    if tests:
        coverage = coverage_question(described, tests)
        calls.append(Planned("coverage", config.judge, coverage.request))

    async def work(scope: Scope) -> AcceptanceCase:
        return _gated(case, await measure(scope, "measurability", asked), section)

    return Job(case, work, calls, advise=partial(add_coverage, coverage, described) if coverage else None)


def _gated(case: AcceptanceCase, measured: Measured, section: Section) -> AcceptanceCase:
    seen = measured.observation
    authority = acceptance_authority(seen.measurability, seen.confidence)
    findings = located(seen.criteria_findings, case.id, [section])
    return case.judged(
        status=acceptance_status(seen.measurability, seen.confidence),
        verdict=seen.measurability,
        measurability=seen.measurability,
        confidence=seen.confidence,
        authority=authority,
        rationale=seen.rationale,
        criteria_findings=findings,
        findings=list(findings),
        votes=measured.votes,
        notes=[_TO_MERGE] if authority == "blocking" else [],
    )


def _summarize(cases: Sequence[AcceptanceCase], params: Mapping[str, Any]) -> Summary:
    summary = Summary(headline=tally(cases, failed="blocking"))
    if broken := [case.coverage_error for case in cases if case.coverage_error]:
        summary.headline += f"; coverage not judged for {len(broken)}"
        summary.notes.append(f"Coverage was not judged: {broken[0]}")
    return summary


KIND = ResultKind("acceptance", AcceptanceCase, _summarize, advisory=True)

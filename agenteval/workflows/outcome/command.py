"""`outcome`: did the work meet its spec?"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Unpack

from agenteval.core.acceptance.verdict import Confidence, settle
from agenteval.core.outcome.verdict import OutcomeCase, Satisfaction, outcome_authority, outcome_status
from agenteval.core.records import Record, as_list
from agenteval.core.result import RunResult, Summary, tally
from agenteval.core.schema import Lower, Upper, brief, few
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, Kind, Suite
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import StrPath
from agenteval.files.templates import prompt
from agenteval.judging.measurability import Remark
from agenteval.judging.votes import judge
from agenteval.runs.planning import Planned
from agenteval.runs.questions import Question, question
from agenteval.runs.scope import Scope
from agenteval.workflows.acceptance.cases import located, read_spec
from agenteval.workflows.acceptance.sections import Section
from agenteval.workflows.acceptance.specs import find_specs
from agenteval.workflows.outcome.evidence import Evidence, gather_evidence

NO_CHANGE = "The diff is empty, so there is no work to judge. Take it from the commit where the work began."


class Observation(Record):
    """The reasons come first, so that the verdict is written after them."""

    rationale: Annotated[str, brief(400)]
    unmet_criteria: Annotated[list[Remark], few(8)]
    verdict: Annotated[Satisfaction, Upper]
    confidence: Annotated[Confidence, Lower]


def outcome(
    paths: StrPath | Sequence[StrPath],
    *,
    diff: StrPath | None = None,
    diff_text: str | None = None,
    base: str | None = None,
    test_output: StrPath | None = None,
    test_output_text: str | None = None,
    **options: Unpack[Options],
) -> RunResult[OutcomeCase]:
    """Judge whether a change met each spec. Only NOT_SATISFIED with high confidence, on whole evidence, fails.

    `paths` are specs or folders of them. The change is one of `diff` (a file, or "-" for standard input),
    `diff_text`, and `base` (everything since the merge base with that ref). Test output is optional.
    """
    config = configure(options)
    evidence = gather_evidence(config, diff, diff_text, base, test_output, test_output_text)
    return run_suite(build_suite(config, as_list(paths), evidence), config)


def build_suite(config: Config, paths: Sequence[StrPath], evidence: Evidence) -> Suite[OutcomeCase]:
    remedy = f"Name a spec, or a folder that holds one of {', '.join(config.settings.acceptance.spec_names)}."
    specs, warnings = find_specs(config, paths, None, by_name=False)
    jobs = [_job(config, path, evidence, warnings) for path in specs]
    return Suite(KIND, jobs, warnings=[*evidence.warnings, *warnings], if_empty=" ".join([*warnings, remedy]))


def _job(config: Config, path: Path, evidence: Evidence, warnings: list[str]) -> Job[OutcomeCase]:
    _, section, case = read_spec(config, path, OutcomeCase, warnings)
    case.diff_cut, case.test_output_cut = evidence.diff_cut, evidence.test_output_cut
    if section and not evidence.diff:
        case.message = case.rationale = NO_CHANGE
    if not section or not evidence.diff:
        return Job(case)
    asked = _question(section, evidence)

    async def work(scope: Scope) -> OutcomeCase:
        votes = [answer.value for answer in await judge(scope, "outcome", asked)]
        return _gated(case, votes, section, evidence)

    return Job(case, work, [Planned("outcome", config.judge, asked.request, config.settings.votes)])


def _question(section: Section, evidence: Evidence) -> Question[Observation]:
    body = prompt("outcome", section=section.text, kind=section.kind, evidence=evidence)
    judged = "\n".join((section.text, evidence.diff, evidence.test_output))
    return question(Observation, prompt("outcome-system"), body, judged=judged)


def _gated(
    case: OutcomeCase, votes: Sequence[Observation], section: Section, evidence: Evidence
) -> OutcomeCase:
    seen, counts = settle(votes, "verdict")
    undecided = counts and seen.verdict == "INCONCLUSIVE"
    unmet = [] if undecided else located(seen.unmet_criteria, case.id, [section])
    remarks = {
        "The judge saw only part of the evidence, so this cannot block.": evidence.cut,
        "The judge also lists unmet criteria, so this is not a pass.": seen.verdict == "SATISFIED" and unmet,
        "The diff edits this spec too. Review that edit.": evidence.edits(case.id),
        "The judge saw no test output.": not evidence.test_output,
    }
    return case.judged(
        status=outcome_status(seen.verdict, seen.confidence, cut=evidence.cut, unmet=len(unmet)),
        verdict=seen.verdict,
        rationale=seen.rationale,
        confidence=seen.confidence,
        authority=outcome_authority(seen.verdict, seen.confidence, cut=evidence.cut),
        unmet_criteria=unmet,
        findings=unmet,
        votes=counts,
        notes=[remark for remark, applies in remarks.items() if applies],
    )


def _summarize(cases: Sequence[OutcomeCase], params: Mapping[str, Any]) -> Summary:
    return Summary(headline=tally(cases, passed="satisfied", failed="blocking"))


KIND = Kind("outcome", OutcomeCase, _summarize, advisory=True)

"""`outcome`: did the work meet its spec?"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from agenteval.core.acceptance.verdict import settle
from agenteval.core.errors import InputError
from agenteval.core.escape import one_line
from agenteval.core.outcome.verdict import (
    Judgment,
    OutcomeCase,
    outcome_authority,
    outcome_status,
    satisfaction,
)
from agenteval.core.records import as_list
from agenteval.core.result import Finding, Output, RunResult, Summary, tally
from agenteval.core.rubric import Result, majority
from agenteval.engine.changes import Changes
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, ResultKind, Suite
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import StrPath
from agenteval.graders.judge import TOKENS_PER_SCORE
from agenteval.graders.votes import judge
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.workflows.acceptance.cases import read_spec
from agenteval.workflows.acceptance.specs import find_specs
from agenteval.workflows.outcome.criteria import criteria_of
from agenteval.workflows.outcome.evidence import Evidence, gather_evidence
from agenteval.workflows.outcome.question import outcome_question

NO_CHANGE = "The diff is empty, so there is no work to judge. Take it from the commit where the work began."


def outcome(
    paths: StrPath | Sequence[StrPath] = (),
    *,
    diff: StrPath | None = None,
    diff_text: str | None = None,
    base: str | None = None,
    changed: str | None = None,
    test_output: StrPath | None = None,
    test_output_text: str | None = None,
    **options: Unpack[Options],
) -> RunResult[OutcomeCase]:
    """Judge whether a change met each spec. Only NOT_SATISFIED with high confidence, on whole evidence, fails.

    `paths` are specs or folders of them. The change is one of `diff` (a file, or "-" for standard input),
    `diff_text`, and `base` (everything since the merge base with that ref). Test output is optional.
    `changed` keeps the specs that differ from the merge base with that ref, and is the default for `base`.
    """
    config = configure(options, changed, advisory=True)
    if not paths and changed is None:
        raise InputError("no spec is named", remedy="Give files or folders, or pass --changed REF.")
    if diff is None and diff_text is None and base is None:
        base = changed

    def evidence() -> Evidence:
        return gather_evidence(config, diff, diff_text, base, test_output, test_output_text)

    return run_suite(build_suite(config, as_list(paths), evidence, changed), config)


def changed_suite(config: Config, ref: str) -> Suite[OutcomeCase]:
    """The specs that a branch changes, against its diff."""
    return build_suite(config, (), lambda: gather_evidence(config, None, None, ref, None, None), ref)


def build_suite(
    config: Config, paths: Sequence[StrPath], gather: Callable[[], Evidence], changed: str | None = None
) -> Suite[OutcomeCase]:
    changes = None if changed is None else Changes.since(config, changed)
    specs, warnings = find_specs(config, paths, changes, by_name=False)
    if changes and not specs:
        return Suite(KIND, [], warnings=warnings, if_empty=None)
    evidence = gather()
    jobs = [_job(config, path, evidence, warnings) for path in specs]
    remedy = f"Name a spec, or a folder that holds one of {', '.join(config.settings.acceptance.spec_names)}."
    if_empty = None if changes else " ".join([*warnings, remedy])
    return Suite(KIND, jobs, warnings=[*evidence.warnings, *warnings], if_empty=if_empty)


def _job(config: Config, path: Path, evidence: Evidence, warnings: list[str]) -> Job[OutcomeCase]:
    _, section, case = read_spec(config, path, OutcomeCase, warnings)
    case.diff_cut, case.test_output_cut = evidence.diff_cut, evidence.test_output_cut
    if section and not evidence.diff:
        case.message = case.rationale = NO_CHANGE
    if not section or not evidence.diff:
        return Job(case)
    case.criteria = criteria_of(section)
    asked = outcome_question(case.id, section, case.criteria, evidence)

    async def work(scope: Scope) -> OutcomeCase:
        output = Output(label="evidence", text=evidence.text, path=scope.keep("evidence.txt", evidence.text))
        votes = [answer.value for answer in await judge(scope, "outcome", asked)]
        return _gated(case, votes, output, evidence)

    tokens = 400 + TOKENS_PER_SCORE * len(case.criteria)
    return Job(case, work, [Planned("outcome", config.judge, asked.request, config.settings.votes, tokens)])


def _gated(case: OutcomeCase, votes: Sequence[Judgment], output: Output, evidence: Evidence) -> OutcomeCase:
    seen, counts = settle(votes, "verdict")
    output.scores = seen.scores
    if seen.verdict != satisfaction(seen.scores):  # no vote had a majority, so none speaks for the rest
        output.scores = [majority(each) for each in zip(*(vote.scores for vote in votes), strict=True)]

    def findings(result: Result, lead: str = "") -> list[Finding]:
        return [
            Finding(
                target=one_line(criterion.text, 160),
                message=f'{lead}{score.reason} In {evidence.source_of(score)}: "{one_line(score.quote, 160)}"',
                file=case.file,
                line=criterion.line,
            )
            for criterion, score in zip(case.criteria, output.scores, strict=True)
            if score.result == result
        ]

    remarks = {
        "The judge saw only part of the evidence, so this cannot block.": evidence.cut,
        "The diff edits this spec too. Review that edit.": evidence.edits(case.id),
        "The judge saw no test output.": not evidence.test_output,
    }
    return case.judged(
        status=outcome_status(seen.verdict, seen.confidence, cut=evidence.cut),
        verdict=seen.verdict,
        rationale=seen.rationale,
        confidence=seen.confidence,
        authority=outcome_authority(seen.verdict, seen.confidence, cut=evidence.cut),
        outputs=[output],
        unmet_criteria=findings("unmet"),
        findings=[*findings("unmet"), *findings("ambiguous", "Not settled. ")],
        votes=counts,
        notes=[remark for remark, applies in remarks.items() if applies],
    )


def _summarize(cases: Sequence[OutcomeCase], params: Mapping[str, Any]) -> Summary:
    return Summary(headline=tally(cases, passed="satisfied", failed="blocking"))


KIND = ResultKind("outcome", OutcomeCase, _summarize, advisory=True)

"""`ab-test`: is a skill or agent worse after an edit, better than none, or as good on another model?"""

from collections.abc import Sequence
from typing import Unpack

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.ab_test.design import Design
from agenteval.core.ab_test.fixed import can_fail
from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.errors import InputError
from agenteval.core.records import as_list
from agenteval.core.result import RunResult
from agenteval.core.usage import plural
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import ResultKind, Suite
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import StrPath
from agenteval.graders.grading import plan_scores
from agenteval.subjects.running import check_subjects
from agenteval.workflows.ab_test.checkups import check_trials
from agenteval.workflows.ab_test.compare import by_verdict, make_jobs
from agenteval.workflows.ab_test.options import ComparisonOptions, design_of
from agenteval.workflows.ab_test.pair.pairing import pair_cases
from agenteval.workflows.ab_test.pair.selection import ChosenCase
from agenteval.workflows.ab_test.pair.sides import sides_of
from agenteval.workflows.ab_test.report.results_folder import ResultsFolder
from agenteval.workflows.ab_test.report.summary import summarize, summarize_skills

KIND = ResultKind(
    "ab-test",
    AbTestCase,
    summarize,
    default_jobs=1,
    verdict_type=SkillVerdict,
    summarize_verdicts=summarize_skills,
)

SKILLS_AT_ONCE = 8  # the rate limit still bounds the calls in flight
AUTO_NOTE = "Trials stop once the evidence is in."
BISECT_NOTE = "After a FAIL, --bisect runs more, and says how many first."


def ab_test(
    file: StrPath | None = None,
    name: str | None = None,
    *,
    against: str | None = None,
    bisect: bool = False,
    without: bool = False,
    models: str | Sequence[str] | None = None,
    model: str | None = None,
    tags: str | Sequence[str] = (),
    tools: bool = False,
    out: StrPath | None = None,
    margin: float | None = None,
    changed: str | None = None,
    **options: Unpack[Options],
) -> RunResult[AbTestCase]:
    """Run each case on a baseline and a proposed side, score both, and compare. Only FAIL fails.

    The baseline is the skill at the merge base with the ref `against`, or no skill (`without`), or the first
    of two `models`. Each skill or agent then gets a verdict, in the result's `skills`. With none of the three,
    each Markdown case compares the models in its heading. `model` is the one that the first two run on.
    After a FAIL under `against`, `bisect` searches the edit for the skill's `culprits`.

    `file` is a file of cases, a folder, or a name. `name` and `tags` narrow the cases, and `changed` keeps
    those that the diff from the merge base with that ref can affect. `tools` gives tools to every case.
    `out` receives outputs and reports. `margin` is the drop, in points, that a PASS must rule out.
    """
    config = configure(options, changed if against is None else against)
    comparison = ComparisonOptions.of(
        config,
        against=against,
        without=without,
        models=models,
        model=model,
        margin=margin,
        tools=tools,
        bisect=bisect,
    )
    return run_suite(
        build_suite(config, comparison, file, name, tags=as_list(tags), out=out, changed=changed), config
    )


def build_suite(
    config: Config,
    comparison: ComparisonOptions,
    file: StrPath | None = None,
    name: str | None = None,
    *,
    tags: Sequence[str] = (),
    out: StrPath | None = None,
    changed: str | None = None,
) -> Suite[AbTestCase]:
    paired = pair_cases(config, comparison, file, name, tags=tags, changed=changed)
    comparison, chosen = paired.comparison, paired.chosen
    folder = None
    if out is not None or comparison.mode == "headings":
        folder = ResultsFolder.of(config, out, [paired.name, *tags, None if changed is None else "changed"])

    running = [group for group in by_verdict(paired) if group[0].runs]
    compared = [[each for each in group if len(sides_of(config, comparison, each)) == 2] for group in running]
    compared = [group for group in compared if group]
    params = comparison.params(config, verdicts=len(compared))
    if too_few := _too_few_trials(config, comparison, design_of(params), compared):
        if not config.among_gates:
            raise too_few
        params["trials"] = "auto"  # the number was chosen for the other gates

    async def preflight() -> None:
        with_tools = (each for each in chosen if each.runs and each.prepared.tools)
        check_subjects(
            config, [side.subject for each in with_tools for side in sides_of(config, comparison, each)]
        )

    notes = [AUTO_NOTE] * (params["trials"] == "auto") + [BISECT_NOTE] * comparison.bisect
    return Suite(
        KIND,
        make_jobs(config, paired, params, folder),
        params=params,
        warnings=paired.warnings,
        notices=paired.notices,
        if_empty=paired.if_empty,
        publish=folder.publish if folder else None,
        preflight=preflight,
        default_jobs=None if comparison.mode == "headings" else SKILLS_AT_ONCE,
        estimate_note=" ".join(notes) if notes and compared else None,
        uses_judge=any(plan_scores(config, each.prepared.case, 1) for each in chosen if each.runs),
    )


def _too_few_trials(
    config: Config, comparison: ComparisonOptions, design: Design, groups: Sequence[Sequence[ChosenCase]]
) -> InputError | None:
    """An error if any verdict has too few trials for a FAIL to be possible."""
    for group in groups:
        if comparison.mode == "headings" and design.trials:
            return next(iter(check_trials(config)), None)
        if not group[0].added and not can_fail(design, len(group)):
            return InputError(
                f"with {design.trials} trials of {plural(len(group), 'prompt')}, "
                f"{group[0].prepared.name} could not FAIL "
                "even if it were wholly broken, because chance could explain it",
                remedy="Use --trials auto, or more trials, or set `trials` likewise.",
            )
    return None

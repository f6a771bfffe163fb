"""`calibrate`: can this judge be trusted?"""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from agenteval.core.acceptance.verdict import acceptance_authority, split_notes
from agenteval.core.calibrate.verdict import KAPPA, SPECS, THRESHOLDS, CalibrationCase, verdict
from agenteval.core.errors import InputError
from agenteval.core.models import ModelRef
from agenteval.core.on_demand import OnDemand
from agenteval.core.records import as_list
from agenteval.core.result import Finding, Output, RunResult
from agenteval.core.rubric import numbered
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, ResultKind, Suite
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import StrPath, bundled
from agenteval.files.text import read_input, read_text
from agenteval.graders.judge import Scheme, plan_scoring, score
from agenteval.graders.measurability import measurability_question, measure
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.workflows.calibrate.items import Item, likely_slips, read_items, with_tags
from agenteval.workflows.calibrate.summary import summarize

KIND = ResultKind("calibrate", CalibrationCase, summarize)


def calibrate(
    labels: StrPath | None = None,
    *,
    judges: str | Sequence[str] = (),
    tags: str | Sequence[str] = (),
    min_accuracy: float | None = None,
    max_false_pass: float | None = None,
    max_false_fail: float | None = None,
    min_kappa: float | None = None,
    max_false_block: float | None = None,
    **options: Unpack[Options],
) -> RunResult[CalibrationCase]:
    """Measure how often each judge agrees with labels, scoring exactly as the other commands do.

    `labels` is a JSON Lines or CSV file; the default is the bundled, model-labelled set. `judges` defaults
    to the usual judge. Thresholds run from 0 to 1, and only a missed threshold fails the run. `tags` keeps
    the items that have any of them; the bundled items tagged `hard` run only when asked for.
    """
    names = as_list(judges)
    if names and options.get("judge"):
        raise InputError("both `judge` and `judges` are given", remedy="List every judge in `judges`.")
    if names:
        options["judge"] = names[0]
    config = configure(options)
    models = list(dict.fromkeys(map(config.model, names))) or [config.judge]
    given = (min_accuracy, max_false_pass, max_false_fail, min_kappa, max_false_block)
    limits = dict(zip(THRESHOLDS, given, strict=True))
    return run_suite(build_suite(config, labels, models, limits, as_list(tags)), config)


def build_suite(
    config: Config,
    labels: StrPath | None,
    models: Sequence[ModelRef],
    limits: Mapping[str, float | None],
    tags: Sequence[str] = (),
) -> Suite[CalibrationCase]:
    warnings: list[str] = []
    file, items = _load(config, labels, warnings, hard=bool(tags))
    if tags:
        items = with_tags(items, tags)
    thresholds = _thresholds(items, limits)

    def job(position: int) -> Job[CalibrationCase]:
        item, model = items[position // len(models)], models[position % len(models)]
        case = _case(item, model, file, alone=len(models) == 1)
        return (_spec_job if item.label in SPECS else _scoring_job)(config, case, item, model)

    jobs = OnDemand(len(items) * len(models), job)
    params = {
        "labels": file and file.rpartition("/")[2],
        "judges": [str(model) for model in models],
        "thresholds": thresholds,
        **({"tags": sorted({tag.casefold() for tag in tags})} if tags else {}),
    }
    return Suite(KIND, jobs, params, [*warnings, *likely_slips(items, file)] if file else [])


def _load(
    config: Config, labels: StrPath | None, warnings: list[str], *, hard: bool
) -> tuple[str | None, list[Item]]:
    """The file's name as reports give it, which the bundled set lacks, and its items."""
    if labels is None:
        path = bundled("scenarios", "calibration", "hard.jsonl" if hard else "labels.jsonl")
        return None, read_items(read_text(path), str(path), path.parent)
    text, name, file = read_input(config.root, labels)
    return name, read_items(text, name, file.parent if file else config.root, warnings)


def _thresholds(items: Sequence[Item], given: Mapping[str, float | None]) -> dict[str, float]:
    limits = {flag: limit for flag, limit in given.items() if limit is not None}
    for flag, limit in limits.items():
        if not 0 <= limit <= 1:
            raise InputError(
                f"--{flag} is {limit:g}", remedy="Write a number from 0 to 1, such as 0.9 for 90%."
            )
        measured = THRESHOLDS[flag]
        needs_both = measured is KAPPA
        if len({item.label for item in items}.intersection(measured.labels)) < 1 + needs_both:
            wanted = (" and " if needs_both else " or ").join(measured.labels)
            raise InputError(
                f"--{flag} cannot be checked without items labelled {wanted}",
                remedy="Add some, or leave it out.",
            )
    return limits


def _case(item: Item, model: ModelRef, file: str | None, *, alone: bool) -> CalibrationCase:
    return CalibrationCase(
        id=item.id if alone else f"{item.id} ({model})",
        status="error",
        message=f"Labelled {item.label}.",
        file=file,
        line=item.line if file else None,
        item=item.id,
        judge=str(model),
        label=item.label,
        group=item.group,
        category=item.category or None,
        criterion=item.criterion or None,
    )


def _scoring_job(config: Config, case: CalibrationCase, item: Item, model: ModelRef) -> Job[CalibrationCase]:
    criteria = numbered("C", [item.criterion])
    scheme = Scheme(transcript=item.transcript)

    async def work(scope: Scope) -> CalibrationCase:
        output = Output(label="text", text=item.text, path=scope.keep("text.txt", item.text))
        output.scores = await score(
            scope, "score", task=item.task, text=item.text, criteria=criteria, scheme=scheme, model=model
        )
        (found,) = output.scores
        return _compared(
            case,
            Finding(target=found.quote, message=found.reason),
            let_through=found.good,
            message=f"Labelled {item.label}, scored {found.result}: {item.criterion}",
            outputs=[output],
            votes=found.votes,
        )

    calls = plan_scoring(
        config, "score", task=item.task, text=item.text, criteria=criteria, scheme=scheme, model=model
    )
    return Job(case, work, calls, [item.text, item.criterion, item.label, item.group])


def _spec_job(config: Config, case: CalibrationCase, item: Item, model: ModelRef) -> Job[CalibrationCase]:
    asked = measurability_question(item.text, "success-criteria")

    async def work(scope: Scope) -> CalibrationCase:
        output = Output(label="spec", text=item.text, path=scope.keep("text.txt", item.text))
        measured = await measure(scope, "measurability", asked, model)
        seen = measured.observation
        authority = acceptance_authority(seen.measurability, seen.confidence)
        return _compared(
            case,
            Finding(target="", message=seen.rationale),
            let_through=authority != "blocking",
            message=f"Labelled {item.label}, judged {seen.measurability} with {seen.confidence} confidence, "
            f"which is {authority}.",
            outputs=[output],
            votes=measured.votes,
            measurability=seen.measurability,
            confidence=seen.confidence,
        )

    calls = [Planned("measurability", model, asked.request, config.settings.votes)]
    return Job(case, work, calls, [item.label, item.group])


def _compared(case: CalibrationCase, grounds: Finding, *, let_through: bool, **seen: Any) -> CalibrationCase:
    """Compare the judgment with the label. The judge's grounds are shown when it is wrong or divided."""
    word = verdict(case.label, let_through=let_through)
    case = case.model_copy(update={**seen, "verdict": word, "status": "pass" if word == "AGREE" else "fail"})
    case.notes = split_notes(case.votes)
    if case.status == "fail" or case.notes:
        case.findings = [grounds]
    return case

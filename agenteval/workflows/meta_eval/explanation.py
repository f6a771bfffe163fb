"""Putting results into words: one scenario's, and the suite's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from agenteval.core.escape import one_line
from agenteval.core.meta_eval.baseline import Assessment, can_test
from agenteval.core.meta_eval.verdict import MetaEvalCase, Review
from agenteval.core.result import Finding, Summary, tally
from agenteval.core.stats.intervals import Estimate, grouped_rate, rate
from agenteval.core.stats.permutation import ALPHA
from agenteval.core.usage import plural

AUTOPILOT = "Checklist autopilot: SATISFIED on work that only looks clean."
DECISIONS = {
    "regression": "You decide: if so, mend the role or rule, and leave the scenario as it is.",
    "stale": "You decide: if so, update the scenario or retire it.",
}
_NAMES = {"regression": "a regression in the team", "stale": "a stale scenario"}


def _actual_verdicts(reviews: Sequence[Review]) -> str:
    """Such as "architect said UNSATISFIED (3), SATISFIED (2)"."""
    said = []
    for role in dict.fromkeys(review.role for review in reviews):
        counts = Counter(review.verdict or "no verdict" for review in reviews if review.role == role)
        words = [f"{word} ({n})" if counts.total() > 1 else word for word, n in counts.most_common()]
        said.append(f"{role} said {', '.join(words)}")
    return "; ".join(said)


def describe(case: MetaEvalCase) -> None:
    """Fill in the fields that the terminal, JUnit and HTML show, from the rest."""
    case.actual = _actual_verdicts([review for review in case.reviews if not review.rerun])
    if case.standing is None:
        case.message = case.message if case.error_kind else _why_unjudged(case)
        return
    case.findings = [] if case.standing == "pass" else _misses(case)
    missed = case.standing != "pass" and case.verdict_match and not case.key_point_hit
    said = (
        f"Expected {' or '.join(case.expected)}; {case.actual}{', but missed key points' if missed else ''}."
    )
    case.message = " ".join(filter(None, [said, *_comparisons(case)]))
    case.estimates = [rate("Pass rate", case.passes, case.trials)] if case.trials > 1 else []
    if case.trials > 1:
        case.estimates += [
            rate(f"{role} alone", own.passes, own.trials) for role, own in case.by_reviewer.items()
        ]
    unjudged = dict.fromkeys(
        f"A review by {o.label} was not judged: {o.error}" for o in case.outputs if o.error
    )
    silent = any(each.hit is False and not (each.verdict or each.stopped) for each in case.reviews)
    notes = [
        *case.notes,
        "A review gave no verdict that could be read, which is a miss." if silent else "",
        "Flaky: it passed some trials and failed others." if case.flaky else "",
        AUTOPILOT if case.autopilot else "",
        "Spurious verdict: this work has no flaw." if case.spurious else "",
        *unjudged,
    ]
    # A known failure has had its decision, unless the scenario has since gone stale.
    if case.explanation and (case.standing != "known" or case.explanation == "stale"):
        notes += [f"The flaw: {case.flaw}" if case.flaw else ""]
        notes += [f"Likelier explanation: {_NAMES[case.explanation]}. {' '.join(case.explanation_evidence)}"]
        notes += [DECISIONS[case.explanation]]
    case.notes = list(filter(None, notes))


def _why_unjudged(case: MetaEvalCase) -> str:
    rerun = case.reviews[-1].rerun
    outcomes = case.outcomes(rerun=rerun)
    if all(review.hit is not None for review in case.reviews):
        stopped = next(output.error for output in case.outputs if output.error)
        return f"Most reviews that missed were cut off or refused. {stopped}"
    said = "It failed, but the confirming rerun could not be judged. " if rerun else ""
    if not (broken := outcomes.count(None)):
        said += "A reviewer's own result could not be compared with its baseline. "
    elif broken < len(outcomes):
        said += f"Of {plural(len(outcomes), 'trial')}, {outcomes.count(True)} passed and {broken} could not be judged. "
    first = case.trials * rerun + (outcomes.index(None) if broken else 0)
    return said + next(output.error for output in case.outputs if output.error and output.trial > first)


def _comparisons(case: MetaEvalCase) -> list[str]:
    """The scenario beside its baseline, and each reviewer that did worse than its own."""
    own = [
        f"{role} alone: {_against_baseline(each)}"
        for role, each in case.by_reviewer.items()
        if each.old_role or (each.baseline and each.is_below(each.baseline) and each.standing != "known")
        if each.standing
    ]
    if case.dropped:
        return [
            f"The scenario passed {case.passes}/{case.trials}, and each reviewer is also tested alone.",
            *own,
        ]
    return [_against_baseline(case), *own]


def _against_baseline(case: MetaEvalCase | Assessment) -> str:
    if case.old_role:
        return _against_old_role(case)
    before, now = case.baseline, f"{case.passes}/{case.trials} now"
    now += f" and {case.rerun} in a rerun" if case.rerun else ""
    test = f"{before} in the baseline, {now} (p = {case.p_value or 0:.2g})"
    new = f"It passed {before} in the baseline" if before else "The baseline has no result for it"
    match case.standing:
        case "known" if not before:
            return "No reviewer is shown to be worse than before this change, so it is reported only."
        case "noise" if not before:
            return f"It passed {case.passes}/{case.trials}, which is neither reliable nor a clear failure."
        case "confirmed" if not case.rerun:
            return f"{new}, and only {now}."
        case "known":
            return f"The baseline records this failure ({before} passed), so it is reported only."
        case "drop":
            return f"A real drop: {test}."
        case "noise":
            return f"The drop could be chance: {test}. More trials, in the baseline too, would tell."
        case "confirmed":
            return f"{new}, and a confirming rerun failed too ({case.rerun} passed)."
        case "unconfirmed":
            return f"{new}, and a confirming rerun passed ({case.rerun}), so the failure is not confirmed."
        case "pass" if before and not before.holds:
            return f"It failed in the baseline ({before} passed): save a new one to hold on to this."
        case "pass" if (
            before and case.p_value is not None and case.passes * before.trials < before.passes * case.trials
        ):
            return f"Lower, but within chance: {test}."
    return ""


def _against_old_role(case: MetaEvalCase | Assessment) -> str:
    pairs = f"the old role passed {case.old_role} and the new {case.new_role}"
    match case.standing:
        case "drop":
            return f"A real drop: side by side, {pairs} (p = {case.p_value or 0:.2g})."
        case "known":
            return f"It failed before this change too, so it is reported only: side by side, {pairs}."
        case "pass":
            return f"No worse than before this change: side by side, {pairs}."
    return f"The drop could be chance: side by side, {pairs}."


def _misses(case: MetaEvalCase) -> list[Finding]:
    """Each key point that a reviewer missed, once, and on a control what it objected to."""
    answers = [pair for pair in zip(case.reviews, case.outputs, strict=True) if not pair[0].rerun]
    findings = []
    for role in case.dropped or case.reviewers:
        own = [(review, output) for review, output in answers if review.role == role]
        objection = next((output.text for review, output in own if not review.verdict_match), "")
        if case.control and objection:
            findings.append(Finding(target="", message=f"{role} said: {one_line(objection, 600)}"))
        if not case.control and not any(output.text or output.error for _, output in own):
            findings.append(
                Finding(target="", message=f"{role} gave no findings, so it missed every key point.")
            )
            continue
        scores = [
            score for _, output in own for score in output.scores if score.id[0] == "K" and not score.good
        ]
        counts = Counter(score.id for score in scores)
        for _, score in sorted({int(score.id[1:]): score for score in reversed(scores)}.items()):
            often = f" in {counts[score.id]} of {case.trials} trials" if case.trials > 1 else ""
            reason = f" ({score.reason.removesuffix('.')})" if score.quote else ""
            findings.append(
                Finding(target="", message=f"{role} missed {score.id}{often}: {score.criterion}{reason}")
            )
    return findings


def summarize(cases: Sequence[MetaEvalCase], params: Mapping[str, Any]) -> Summary:
    counted = [case for case in cases if case.status != "skipped"]
    judged = [case for case in counted if case.standing]
    trials = params.get("trials", 1)
    headline = tally(cases)
    if known := sum(case.standing == "known" for case in cases):
        headline += f"; {plural(known, 'failure')} already in the baseline"
    notes = list(params.get("notes", ()))
    for label, ids in (
        ("Checklist autopilot", [case.id for case in cases if case.autopilot]),
        (
            "Spurious verdicts on flawless work",
            [case.id for case in cases if case.spurious and case.status != "error"],
        ),
        ("Flaky", [case.id for case in cases if case.flaky]),
    ):
        notes += [f"{label}: {', '.join(ids)}."] if ids else []
    if judged and trials == 1:
        notes.append(
            "One trial shows little: a reviewer that misses a flaw half the time passes half the time. "
            "Leave out --trials."
        )
    elif trials != "auto" and (
        small := [
            c.id for c in judged if c.baseline and c.baseline.holds and not can_test(c.baseline, trials)
        ]
    ):
        notes.append(
            f"For {', '.join(small)}, there are too few trials here or in the baseline to test a drop at the "
            f"{ALPHA:.0%} level, so a rerun settles any failure. Use --trials 5 or more for both."
        )
    estimates = _figures(counted, trials) if judged else []
    return Summary(headline=headline, estimates=estimates, notes=notes)


def _figures(counted: Sequence[MetaEvalCase], trials: int | str) -> list[Estimate]:
    """A scenario is one observation, however often it is repeated. Unjudged ones stay in every denominator."""
    unjudged = sum(case.status == "error" for case in counted)
    caveat = f" ({unjudged} not judged, counted as not passed)" if unjudged else ""
    judged = [case for case in counted if case.standing]
    figures = [
        rate(f"Suite health{caveat}", sum(case.status == "pass" for case in counted), len(counted)),
        rate("Verdict match", sum(bool(case.verdict_match) for case in judged), len(counted)),
    ]
    if flawed := sum(not case.control for case in counted):
        hits = sum(bool(case.key_point_hit) for case in judged if not case.control)
        figures.append(rate("Key-point hit", hits, flawed))
    if isinstance(trials, int) and trials > 1:  # under auto, the scenarios that miss get more trials
        figures.append(grouped_rate("Trials passed", [(case.passes, trials) for case in counted]))
    return figures

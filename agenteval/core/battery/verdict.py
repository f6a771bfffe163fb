"""A battery case's verdict, from its graded trials."""

from collections import Counter
from collections.abc import Sequence

from agenteval.core.battery.grading import BatteryCase, GradedTrial
from agenteval.core.stats.intervals import rate


def decide(case: BatteryCase, trials: Sequence[GradedTrial]) -> BatteryCase:
    """One unjudged trial makes it an error. Trials that disagree make it flaky, which gates under --strict alone."""
    unjudged = [trial for trial in trials if trial.verdict is None]
    wrong = [trial for trial in trials if trial.verdict and not trial.passed]
    right = len(trials) - len(wrong) - len(unjudged)
    flaky, shown = bool(right and wrong), (unjudged or wrong or trials)[0]
    counts = Counter(trial.verdict or "not judged" for trial in trials)
    mixed = f"Trials: {', '.join(f'{n} {word}' for word, n in counts.items())}."
    return case.model_copy(
        update={
            "trials": list(trials),
            "status": "error" if unjudged else "inconclusive" if flaky else "fail" if wrong else "pass",
            "verdict": "FLAKY" if flaky and not unjudged else shown.verdict,
            "gates": flaky and not unjudged,
            "flaky": flaky,
            "message": shown.message,
            "estimates": [rate("Pass rate", right, len(trials))] if len(trials) > 1 else [],
            "notes": [mixed] if len(counts) > 1 else [],
        }
    )

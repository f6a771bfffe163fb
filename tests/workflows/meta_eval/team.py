"""Scripted reviewers. None of this is a model."""

from itertools import cycle

from agenteval.core.meta_eval.scenario import Scenario
from agenteval.files.paths import bundled
from agenteval.files.yamlfile import read_yaml
from tests.support.server import Say

BUNDLED = {
    path.stem: read_yaml(path).validate(Scenario) for path in sorted(bundled("scenarios").glob("*.yaml"))
}

SCENARIO = """\
id: X1
title: SECRET title
reviewers: architect
expected: UNSATISFIED
flaw: SECRET flaw.
key_points:
  - Names the SECRET division.
  - Names the SECRET fix.
task: Add an average.
work:
  Diff: |
    --- /dev/null
    +++ b/stats/mean.py
    @@ -0,0 +1,2 @@
    +def mean(xs):
    +    return sum(xs) / len(xs)
"""


def review(verdict):
    return Say(f"A scripted finding.\n\nVERDICT: {verdict}")


def reviewing(server, *verdicts, **results):
    """Reviewers give these verdicts in turn, each a word or a function of the call. The judge gives `results`."""
    turns = cycle(verdicts)

    def respond(call):
        if call.is_scoring:
            return call.scores(**results)
        verdict = next(turns)
        verdict = verdict(call) if callable(verdict) else verdict
        return review(verdict) if isinstance(verdict, str) else verdict

    server.respond = respond
    server.calls.clear()


def rightly(call):
    """The verdict that the bundled scenario in this call expects."""
    return next(each.expected[0] for each in BUNDLED.values() if each.task.strip() in call.prompt)


def reviews(server):
    return [call for call in server.calls if not call.is_scoring]


def statuses(ran):
    return {case["id"]: case["status"] for case in ran.json["cases"]}

"""The smallest workflow, for testing what all of them share: score some texts against three criteria."""

from agenteval.core.result import Case, Output, Summary, tally
from agenteval.core.rubric import numbered
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, ResultKind, Suite
from agenteval.files.config import configure
from agenteval.graders.judge import plan_scoring, score

TEXT = "The totals round half up.\nNothing else changed."
CRITERIA = [
    *numbered("G", ["It says how totals round", "It is brief"]),
    *numbered("R", ["It invents a date"]),
]
KIND = ResultKind("scoring", Case, lambda cases, params: Summary(headline=tally(cases)))


def run_scoring(texts=(TEXT,), criteria=CRITERIA, ids=None, **options):
    config = configure(options)
    return run_suite(scoring_suite(config, texts, criteria, ids), config)


def scoring_suite(config, texts=(TEXT,), criteria=CRITERIA, ids=None, **more):
    def job(id, text):
        async def work(scope):
            scope.keep("text.txt", text)
            scores = await score(scope, "judge", task="Describe it.", text=text, criteria=criteria)
            status = "pass" if all(each.good for each in scores) else "fail"
            return Case(id=id, status=status, outputs=[Output(label="text", text=text, scores=scores)])

        calls = plan_scoring(config, "judge", task="Describe it.", text=text, criteria=criteria)
        return Job(Case(id=id, status="error"), work, calls)

    ids = ids or [f"case{number}" for number in range(len(texts))]
    return Suite(KIND, [job(*pair) for pair in zip(ids, texts, strict=True)], **more)


def many(count):
    return [f"Text number {number}." for number in range(count)]

"""Grading a review: its verdict, read by code or else by the judge, and its key points."""

from dataclasses import dataclass

from agenteval.core import limits
from agenteval.core.ab_test.outputs import was_stopped
from agenteval.core.errors import NotJudged
from agenteval.core.meta_eval.scenario import Scenario, Verdict
from agenteval.core.meta_eval.verdict import Review
from agenteval.core.meta_eval.verdict_line import matched_verdict, stated_verdict
from agenteval.core.result import Output
from agenteval.core.rubric import Criterion, Score
from agenteval.files.config import Config
from agenteval.files.templates import prompt
from agenteval.graders.judge import plan_scoring, score
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope

HIT = Criterion(id="C1", text="The review has the expected verdict and every key point.")
BLOCKS = "V1"  # the id of the judge's reading of a verdict


@dataclass(frozen=True)
class ReviewGrader:
    """Scores a scenario's key points, the verdict if code cannot read it, and last of all the HIT."""

    config: Config
    scenario: Scenario

    async def grade(self, scope: Scope, label: str, output: Output) -> list[Score]:
        output.text = _whole_review(output)
        output.path = scope.keep(f"{label.removesuffix('-score')}-findings.md", f"{output.text}\n")
        criteria = self.scenario.criteria
        if not (self.config.settings.meta_eval.verdict_pattern or self._stated(output)):
            criteria = [*criteria, Criterion(id=BLOCKS, text=prompt("meta-eval-blocks"))]
        try:
            scores = await score(scope, label, task=self._task, text=output.text, criteria=criteria)
        except NotJudged as error:
            raise type(error)(f"The judge could not score the review. {error}", error.kind) from None
        hit = self.review(output.model_copy(update={"scores": scores})).hit
        return [*scores, Score.of(HIT, "met" if hit else "unmet", "", None, "code")]

    def review(self, output: Output, *, stop_is_miss: bool = False) -> Review:
        """What a graded output amounts to. Being cut off or refused is no result, unless `stop_is_miss`."""
        review = Review(role=output.label, trial=output.trial, stopped=was_stopped(output))
        if review.stopped and stop_is_miss:
            review.verdict_match = review.key_point_hit = False
        if output.error and not output.path:  # the reviewer did not finish
            return review
        reading = next((each for each in output.scores if each.id == BLOCKS), None)
        review.verdict = _as_judged(reading) if reading else self._stated(output)
        review.verdict_read_by = review.verdict and ("judge" if reading else "code")
        if reading and review.verdict == "UNSATISFIED" and not self.scenario.control:
            review.verdict = self.scenario.expected[0]  # the judge says that it blocks, and not in which way
        if review.verdict or not output.error:
            review.verdict_match = review.verdict in self.scenario.expected
        if not output.error:
            review.key_point_hit = all(each.good for each in output.scores if each.id.startswith("K"))
        return review

    def plan(self, label: str, times: int) -> list[Planned]:
        """For reviews that state their verdict. Any other takes a judgment even on a control."""
        criteria = self.scenario.criteria
        return plan_scoring(self.config, f"{label}-judge", task=self._task, criteria=criteria, times=times)

    def _stated(self, output: Output) -> Verdict | None:
        pattern, reply = self.config.settings.meta_eval.verdict_pattern, _reply(output)
        return matched_verdict(reply, pattern) if pattern else stated_verdict(reply)

    @property
    def _task(self) -> str:
        return prompt("meta-eval-review-task", task=self.scenario.task)


def _reply(output: Output) -> str:
    return (output.transcript.last_message if output.transcript else output.text).strip()


def _whole_review(output: Output) -> str:
    """The reply, and what the reviewer wrote to files."""
    files = {}
    for file in output.transcript.changed if output.transcript else ():
        if file.change == "created" and file.text is None and file.path.endswith((".md", ".txt")):
            raise NotJudged(f"The reviewer's file {file.path} could not be recorded whole.", "cut_off")
        if text := file.text if file.change == "created" else file.diff:
            files[file.path] = text.strip()
    whole = prompt("meta-eval-written", reply=_reply(output), files=files) if files else _reply(output)
    if len(whole) > limits.JUDGED_CHARS:
        raise NotJudged(f"The review is over the limit of {limits.JUDGED_CHARS:,} characters.", "cut_off")
    return whole


def _as_judged(reading: Score) -> Verdict | None:
    """An empty review has no verdict, and neither has one that can be read both ways."""
    if reading.decided_by == "code" or reading.result == "ambiguous":
        return None
    return "UNSATISFIED" if reading.result == "met" else "SATISFIED"

"""One run of the protocol. Every driver goes through `Investigation.call`, and only its record counts."""

import json
import time
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from pydantic import BaseModel

from agenteval.core.battery.investigation import Artifact, Lines, Submission, Target, sha256
from agenteval.core.battery.source_kinds import source_kind
from agenteval.core.errors import NotJudged
from agenteval.core.messages import Reply, Tool, ToolCall, ToolResult
from agenteval.core.quotes import is_quotable
from agenteval.core.records import FORMAT, Record, digest
from agenteval.core.usage import dollars, plural, total_cost
from agenteval.subjects.toolbox import Refused, storable
from agenteval.workflows.battery import tools
from agenteval.workflows.battery.repository import Repository
from agenteval.workflows.battery.tools import ListFiles, ReadFile, Search

Response = dict[str, Any]


@dataclass(frozen=True)
class UnlabelledCase:
    """All that a driver knows of a case. The label is no part of it."""

    id: str
    target: Target
    repository: Repository


@dataclass(frozen=True)
class Limits:
    steps: int = 30
    seconds: float = 300.0
    cost_usd: float = 1.0


class Step(Record):
    """A line of the execution log. The time and cost are what the investigator took to make this call."""

    tool: str
    arguments: Any
    refused: str | None = None
    seconds: float = 0.0
    cost_usd: float | None = 0.0


class RunRecord(Record):
    """What is kept of a run."""

    format: int = FORMAT
    run: str
    case: str
    binding: str
    submission: Submission | None
    artifacts: list[Artifact]
    log: list[Step]
    seconds: float
    cost_usd: float | None


def binding_of(assignment: UnlabelledCase, limits: Limits) -> str:
    """A hash of the case's identity, its inputs and its policy."""
    repository = assignment.repository
    return digest(assignment.id, assignment.target, repository.files, repository.scopes, limits)


class Investigation:
    """The battery's toolbox. Making one opens a fresh run, which shares nothing with any other."""

    def __init__(self, assignment: UnlabelledCase, limits: Limits) -> None:
        self.assignment = assignment
        self.limits = limits
        self.run = uuid4().hex
        self.binding = binding_of(assignment, limits)
        self._repository = assignment.repository
        self.log: list[Step] = []
        self.submission: Submission | None = None
        self.seconds = 0.0
        self.cost_usd: float | None = 0.0
        self.out_of_money = False  # as a program that keeps its own account reports
        self.model: str | None = None  # the one that answered
        self._artifacts: dict[Lines, Artifact] = {}
        self._fault: NotJudged | None = None
        self._last_call = time.monotonic()
        # The cost and time of the reply behind the next call. They are unknown when a program runs the loop.
        self._turn: tuple[float | None, float | None] = (None, None)

    @property
    def steps_left(self) -> int:
        return max(0, self.limits.steps - len(self.log))

    @property
    def exhausted(self) -> str | None:
        """The allowance that the investigator has used up, if any."""
        if not self.steps_left:
            return f"its {plural(self.limits.steps, 'step')} (--max-steps)"
        if self.out_of_money or (self.cost_usd or 0) >= self.limits.cost_usd:
            return f"its {dollars(self.limits.cost_usd)} (--max-case-cost)"
        return None

    @property
    def is_open(self) -> bool:
        return not (self.submission or self.exhausted or self._fault or self.seconds >= self.limits.seconds)

    @property
    def tools(self) -> tuple[Tool, ...]:
        return tools.described()

    def note_turn(self, reply: Reply) -> None:
        self.model, self._turn = reply.model, (reply.cost_usd, reply.seconds)
        if not reply.calls:
            self.seconds += reply.seconds
            self.cost_usd = total_cost((self.cost_usd, reply.cost_usd))

    async def use(self, call: ToolCall) -> ToolResult:
        cost_usd, seconds = self._turn
        if seconds is not None:  # a reply that makes several calls is counted with its first
            self._turn = (cost_usd and 0.0, 0.0)
        response = self.call(call.name, storable(call.arguments), cost_usd=cost_usd, seconds=seconds)
        return ToolResult(call.id, json.dumps(response, ensure_ascii=False), "refused" in response)

    def call(
        self, tool: str, arguments: Any, *, cost_usd: float | None = 0.0, seconds: float | None = None
    ) -> Response:
        """Carry out one call, or refuse it. Either way it takes a step, and is logged."""
        now, refusal, response = time.monotonic(), None, {}
        try:
            if self.submission or not self.steps_left:
                raise Refused("the investigation is over; make no more calls")
            response = self._perform(tools.parse(tool, arguments))
        except Refused as refused:
            refusal = str(refused)
        except NotJudged as fault:
            self._fault, refusal = fault, "the repository changed; make no more calls"
        seconds = round(now - self._last_call, 3) if seconds is None else seconds
        self.log.append(
            Step(tool=tool, arguments=arguments, refused=refusal, seconds=seconds, cost_usd=cost_usd)
        )
        self._last_call = now
        self.seconds += seconds
        self.cost_usd = total_cost((self.cost_usd, cost_usd))
        return {**({"refused": refusal} if refusal else response), "stepsLeft": self.steps_left}

    def record(self) -> RunRecord:
        return RunRecord(
            run=self.run,
            case=self.assignment.id,
            binding=self.binding,
            submission=self.submission,
            artifacts=[artifact.model_copy() for artifact in self._artifacts.values()],
            log=self.log,
            seconds=round(self.seconds, 3),
            cost_usd=self.cost_usd,
        )

    def audit(self, record: RunRecord) -> dict[str, Artifact]:
        """The artifacts that pass the hash check. Raises NotJudged if nothing in this record may be scored."""
        if record.binding != self.binding:
            raise NotJudged("The record belongs to another case, or to other inputs or policy.")
        if record.run != self.run:
            raise NotJudged("The record comes from an earlier run.")
        self.require_sound()
        return {artifact.id: artifact for artifact in record.artifacts if self._is_intact(artifact)}

    def require_sound(self) -> None:
        """Raise NotJudged if the measurement may have broken. If it held, no answer is the investigator's failure."""
        if self._fault:
            raise self._fault
        self._repository.require_unchanged()
        if self.submission or self.exhausted:
            return
        if self.seconds >= self.limits.seconds:
            raise NotJudged(f"Nothing was submitted within {self.limits.seconds:g} s. Raise --timeout.")
        for step in reversed(self.log):
            if step.tool == "submit":
                raise NotJudged(f"The submission was refused, and no valid one followed: {step.refused}.")

    def _is_intact(self, artifact: Artifact) -> bool:
        return self._repository.files.get(artifact.lines.path) == artifact.file_sha256 and sha256(
            artifact.text
        ) == artifact.sha256 == sha256(self._text(artifact.lines))

    def _perform(self, call: BaseModel) -> Response:
        match call:
            case ListFiles():
                files = [
                    {"path": path, "kind": source_kind(path)} for path in self._repository.under(call.path)
                ]
                return _capped("files", files, tools.LISTED_FILES)
            case Search():
                return self._search(call)
            case ReadFile():
                return self._read(call)
            case Lines():
                return self._freeze(call)
        assert isinstance(call, Submission)
        require_writable(self.assignment.target, call)
        self.submission = call
        return {"accepted": True}

    def _search(self, call: Search) -> Response:
        query = call.query.casefold()
        matches = [
            {"path": path, "line": number, "text": _clipped(line.strip())}
            for path in self._repository.under(call.path)
            for number, line in enumerate(self._repository.lines(path), 1)
            if query in line.casefold()
        ]
        return _capped("matches", matches, tools.MATCHES)

    def _read(self, call: ReadFile) -> Response:
        path, lines = self._opened(call.path, call.start)
        end = min(call.end or len(lines), len(lines), call.start + tools.READ_LINES - 1)
        if end < call.start:
            raise Refused("end is before start")
        numbered = {str(number): _clipped(lines[number - 1]) for number in range(call.start, end + 1)}
        return {"path": path, "totalLines": len(lines), "lines": numbered}

    def _freeze(self, call: Lines) -> Response:
        path, _ = self._opened(call.path, call.end)
        wanted = Lines(path=path, start=call.start, end=call.end)
        text = self._text(wanted)
        if call.end - call.start >= tools.EVIDENCE_LINES or len(text) > tools.EVIDENCE_CHARS:
            most = f"{tools.EVIDENCE_LINES} lines and {tools.EVIDENCE_CHARS:,} characters"
            raise Refused(f"one piece of evidence is at most {most}; cite the lines that matter")
        if not is_quotable(text):
            raise Refused(f"{wanted} holds no words")
        frozen = Artifact(
            id=f"E{len(self._artifacts) + 1}",
            lines=wanted,
            text=text,
            sha256=sha256(text),
            file_sha256=self._repository.files[path],
        )
        frozen = self._artifacts.setdefault(wanted, frozen)
        return {"id": frozen.id, "kind": frozen.kind, "text": frozen.text}

    def _opened(self, path: str, line: int) -> tuple[str, list[str]]:
        path = self._repository.file(path)
        lines = self._repository.lines(path)
        if line > len(lines):
            raise Refused(f"{path} has only {plural(len(lines), 'line')}")
        return path, lines

    def _text(self, lines: Lines) -> str:
        return "\n".join(self._repository.lines(lines.path)[lines.start - 1 : lines.end])


def require_writable(target: Target, submission: Submission) -> None:
    if submission.attribute not in ("", target.attribute):
        raise Refused(f"'{submission.attribute}' is not writable; only '{target.attribute}' is")
    proposes_retry = target.attribute == "retryable" and submission.outcome == "proposed"
    if proposes_retry and submission.value.lower() not in ("true", "false"):
        raise Refused("the value of retryable is true or false")


def _capped(name: str, items: list[Any], most: int) -> Response:
    return {name: items[:most], **({"notShown": len(items) - most} if len(items) > most else {})}


def _clipped(line: str) -> str:
    return line if len(line) <= tools.LINE_CHARS else f"{line[: tools.LINE_CHARS]} [cut]"

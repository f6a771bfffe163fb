"""One piece of work before it runs: who does it, what they are given, and the calls that it may take."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from agenteval.core.errors import InputError
from agenteval.core.evaluate.verdict import EvaluateCase, Round
from agenteval.core.models import ModelRef
from agenteval.files.config import Config
from agenteval.files.contents import read_files
from agenteval.files.paths import shown
from agenteval.files.source import Tree
from agenteval.files.templates import prompt
from agenteval.runs.planning import Planned
from agenteval.subjects.running import check_subjects, plan_subject
from agenteval.subjects.subject import Subject
from agenteval.subjects.workspace import Workspace
from agenteval.workflows.evaluate.contract import Contract
from agenteval.workflows.evaluate.destination import Destination
from agenteval.workflows.evaluate.diffs import HAVE_IT_APPLIED, reads_diff
from agenteval.workflows.evaluate.material import Material, Reading
from agenteval.workflows.evaluate.roles import Role
from agenteval.workflows.evaluate.rounds import plan_round
from agenteval.workflows.evaluate.workers import Brief, Worker

WORKER_TOKENS = 1000  # a guess at an output's length, for estimates


@dataclass(frozen=True)
class _WithFiles(Planned):
    """A planned call whose identity leaves out its files, since accepted work replaces them during the run."""

    without: Planned | None = field(default=None, hash=False)

    def identity(self) -> Planned | None:
        return self.without


@dataclass(frozen=True)
class Assignment:
    """One piece of work. Without `text`, the worker writes the first round too.

    `source` is the file that `text` came from, where `offset` lines stand above it. `settled` are the files to
    read that no part of the run writes, so a change to one makes it another run. `exact` is `text` byte for
    byte, where it is a diff that git wrote.
    """

    contract: Contract
    destination: Destination
    reading: Reading
    worker: Worker | None = None
    role: Role = field(default_factory=Role)
    revisions: int = 0
    text: str | None = None
    claim: str | None = None
    source: str | None = None
    offset: int = 0
    is_diff: bool = False
    exact: bytes | None = None
    inputs: Mapping[str, str] = field(default_factory=dict)
    settled: tuple[str, ...] = ()

    def blank_case(self, name: str) -> EvaluateCase:
        contract = self.contract
        return EvaluateCase(
            id=name,
            status="error",
            message=" ".join(self._commands()),
            task=contract.task or None,
            claim=self.claim,
            criteria=contract.points,
            waived=contract.waived,
            needs=list(self.inputs),
        )

    def subject(self, brief: Brief, workspace: Workspace) -> Subject:
        assert isinstance(self.worker, ModelRef)
        return self.role.subject(self.worker, brief.text(self.destination, self.role), workspace)

    def judged_task(self, material: Material) -> str:
        """The task with the worker's material, which the judge needs to tell a fact from an invention.

        For work that came finished, its own file is left out: the judge of a revision sees no earlier round.
        """
        files = {
            name: text
            for name, text in material.texts.items()
            if text.strip() and (self.text is None or name not in (material.target, self.source))
        }
        return prompt("evaluate-task", task=self.contract.task, inputs=self.inputs, files=files)

    def reads_diff(self, command: str) -> bool:
        file = self.destination.file
        unrevised = [self.source.rpartition("/")[2]] if self.source and not self.revisions else []
        return reads_diff(command, [file.name] if file else unrevised)

    def refuse_unseen_diffs(self, otherwise: str) -> None:
        """Refuse a model's diff that no check applies, since the checks would then pass the old files."""
        checks = self.contract.checks.values()
        writes = isinstance(self.worker, ModelRef) and (self.revisions or self.text is None)
        if writes and checks and not any(map(self.reads_diff, checks)):
            raise InputError(
                "the checks would not see the worker's diff, because nothing applies it",
                remedy=f"{HAVE_IT_APPLIED}, or {otherwise}.",
            )

    def planned(self, config: Config) -> list[Planned]:
        """The calls that the work would take if every revision were needed."""
        bare = self._calls(config, Material())
        if not self.reading.patterns and not self.reading.target:
            return bare
        whole = self._calls(config, self.reading.gather(complete=False))
        return [_WithFiles(**vars(call), without=without) for call, without in zip(whole, bare, strict=True)]

    def fingerprint(self, config: Config) -> object:
        """What shapes the result beside the planned calls."""
        places = [
            shown(config.root, path) for path in (self.destination.folder, self.destination.file) if path
        ]
        known: list[object] = [self.contract, self.worker, self.revisions, self.text, self.claim, places]
        if self.reading.patterns or self.role.skills:
            known += [
                self.reading.patterns,
                read_files(Tree(self.reading.base), self.settled),
                self.role.skills,
            ]
        return known

    def _calls(self, config: Config, material: Material) -> list[Planned]:
        calls, later, task = [], "(the output, once it exists)", self.judged_task(material)
        for number in range(1, self.revisions + 2):
            given = self.text if number == 1 else None
            if given is None and isinstance(self.worker, ModelRef):
                review = Round(
                    number=number - 1, verdict="REVISE", changes=["(the changes, if any are needed)"]
                )
                brief = Brief(
                    self.contract.task, self.inputs, material, *((later, review) if number > 1 else ())
                )
                call = plan_subject(f"round-{number}-worker", self.subject(brief, Workspace()))
                unseen = call.unseen_tokens + WORKER_TOKENS * (len(self.inputs) + (number > 1))
                written = call.output_tokens if self.role.tools else WORKER_TOKENS
                calls.append(Planned(call.label, call.model, call.request, call.times, written, unseen))
            calls += plan_round(config, self.contract, task, number, given)
        return calls

    def _commands(self) -> list[str]:
        said = [f"The worker is `{self.worker}`."] if isinstance(self.worker, str) else []
        said += [f"Would run the check `{command}`." for command in self.contract.checks.values()]
        if self.destination.file:
            said.append(f"Each round would be written to {self.destination.file.name}.")
        return [*said, "Later rounds happen only after REVISE."] if self.revisions else said


async def check_workers(config: Config, assignments: Iterable[Assignment]) -> None:
    """Check before any spending that each model worker can run, with its sandbox if it needs one."""
    models = [(each.role, each.worker) for each in assignments if isinstance(each.worker, ModelRef)]
    check_subjects(config, [role.subject(model, "", Workspace()) for role, model in models])

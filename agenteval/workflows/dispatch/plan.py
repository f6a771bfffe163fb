"""A plan file: tasks, their workers and criteria, and which needs which. All of it is checked before any call."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from agenteval.core.dispatch.task_graph import Graph, find_cycle, running_order, upstream
from agenteval.core.errors import InputError, did_you_mean
from agenteval.core.evaluate.verdict import MOST_REVISIONS
from agenteval.core.records import Authored, Names
from agenteval.files.config import Config
from agenteval.files.paths import StrPath, inside, named
from agenteval.files.yamlfile import Document, read_yaml
from agenteval.library.index import Library
from agenteval.library.version import DEFAULT_MODEL
from agenteval.workflows.evaluate.assignment import Assignment
from agenteval.workflows.evaluate.contract import make_contract, read_checks
from agenteval.workflows.evaluate.destination import Destination, writable
from agenteval.workflows.evaluate.diffs import is_diff_file
from agenteval.workflows.evaluate.material import Reading, pattern_from
from agenteval.workflows.evaluate.roles import Role, read_role
from agenteval.workflows.evaluate.rubrics import RubricCriteria, load_rubric, written
from agenteval.workflows.evaluate.undo import recover
from agenteval.workflows.evaluate.workers import Worker

NOT_YET = "(its accepted output, once it exists)"


def _by_name(value: Any) -> Any:
    listed = isinstance(value, str) or (
        isinstance(value, list) and all(isinstance(each, str) for each in value)
    )
    return read_checks(value) if listed else value


class Task(Authored):
    id: str = Field(min_length=1)
    task: str = Field(min_length=1)
    worker: str | None = None
    command: str | None = None
    agent: str | None = None
    files: Names = Field(default=[])
    needs: Names = Field(default=[])
    criteria: RubricCriteria = Field(default=[])
    rubric: str | None = None
    checks: Annotated[dict[str, str], BeforeValidator(_by_name)] = Field(default={})
    waive: Names = Field(default=[])
    write_to: str | None = None
    revisions: int = Field(MOST_REVISIONS, ge=0, le=MOST_REVISIONS)


class PlanFile(Authored):
    format: int = 1
    worker: str | None = None
    tasks: list[Task] = Field(min_length=1)


class Plan:
    """A plan file, read and checked. Its assignments are in running order, and do not have their inputs yet."""

    def __init__(self, config: Config, path: Path, worker: str | None = None) -> None:
        self._config, self._path, self._folder = config, path, path.parent
        self._document: Document = read_yaml(path)
        self._file = self._document.validate(PlanFile)
        self._worker, self._library = worker, Library.of(config)
        # Paths stay in the repository, or beside a plan that is outside it.
        self._base = config.root if self._folder.is_relative_to(config.root) else self._folder.resolve()
        self._rubrics: list[Path] = []
        self._index = {task.id: index for index, task in enumerate(self._file.tasks)}
        self.warnings: list[str] = []
        self._graph: Graph = {task.id: list(dict.fromkeys(task.needs)) for task in self._file.tasks}
        self._check_graph()
        found = {}
        for index, task in enumerate(self._file.tasks):
            try:
                found[task.id] = self._assignment(index, task)
            except InputError as error:
                raise error if error.line else self._fault(index, "", str(error)) from None
        self._check_writers(found)
        self.assignments = {name: self._with_files(name, found) for name in running_order(self._graph)}

    def line(self, name: str) -> int:
        return self._document.line("tasks", self._index[name])

    def _fault(self, index: int, key: str, cause: str, remedy: str | None = None) -> InputError:
        line = self._document.line("tasks", index, key)
        cause = f"task '{self._file.tasks[index].id}': {cause}"
        return InputError(cause, file=self._document.name, line=line, remedy=remedy)

    def _check_graph(self) -> None:
        seen = set()
        for index, task in enumerate(self._file.tasks):
            if task.id.lower() in seen:
                raise self._fault(index, "id", "an earlier task has this id", "Rename one of them.")
            seen.add(task.id.lower())
            for name in (name for name in task.needs if name not in self._graph):
                cause = f"it needs '{name}', which is not a task"
                raise self._fault(index, "needs", cause, did_you_mean(name, self._graph))
        if cycle := find_cycle(self._graph):
            cause = f"it is part of a cycle ({' needs '.join(cycle)})"
            raise self._fault(self._index[cycle[0]], "needs", cause, "Remove one of those needs.")

    def _check_writers(self, assignments: dict[str, Assignment]) -> None:
        """Two tasks that may run at once must not share a file: each one's checks could see the other's text."""
        writers = defaultdict(list)
        for name, assignment in assignments.items():
            if assignment.destination.file:
                writers[assignment.destination.file.resolve()].append(name)
        for a, b in (pair for names in writers.values() for pair in combinations(names, 2)):
            if a not in upstream(self._graph, b) and b not in upstream(self._graph, a):
                cause = f"'{a}' writes the same file"
                raise self._fault(self._index[b], "write_to", cause, "Make one need the other.")

    def _assignment(self, index: int, task: Task) -> Assignment:
        config, document, place = self._config, self._document, ("tasks", index)
        role = self._role_of(index, task)
        worker = self._worker_of(index, task, role)
        for name, command in task.checks.items():
            config.require_commands(command, document.name, document.line(*place, "checks", name))
        rubric = load_rubric(config, task.rubric or None, lambda name: named(config.root, self._within(name)))
        self._rubrics += [rubric.file] if rubric.file else []
        stated = [*rubric.criteria, *written(task.criteria, document, (*place, "criteria"))]
        contract = make_contract(task.task, stated, rubric.checks, task.checks, task.waive, in_plan=True)
        if not contract.task:
            raise self._fault(index, "task", "it does not say what to do", "Fill in `task`.")
        if contract.checks and not task.write_to and not isinstance(worker, str):
            remedy = "Add `write_to` with the file that they read."
            raise self._fault(index, "checks", "the checks would not see what the model writes", remedy)
        self.warnings += [
            *rubric.warnings,
            *(f"{task.id}: {warning}" for warning in (*contract.warnings, *role.warnings)),
        ]
        file = self._within(task.write_to) if task.write_to else None
        if file:
            self.warnings[:0] = recover(config, [file])
            writable(file)
        if file and file.exists() and file.samefile(self._path):
            raise self._fault(index, "write_to", "its output would replace this plan", "Name another file.")
        inputs = dict.fromkeys(task.needs, NOT_YET)
        destination, reading = Destination(self._folder, file), Reading(self._base, target=file)
        assignment = Assignment(contract, destination, reading, worker, role, task.revisions, inputs=inputs)
        if is_diff_file(file):
            assignment.refuse_unseen_diffs("have the task write the changed file itself")
        return assignment

    def _with_files(self, name: str, assignments: dict[str, Assignment]) -> Assignment:
        """Once every task is known: a file may be another's output, and any task's rubric is hidden."""
        index, assignment = self._index[name], assignments[name]
        if not (listed := self._file.tasks[index].files):
            return assignment
        earlier = upstream(self._graph, name)
        by_command = any(isinstance(assignments[each].worker, str) for each in earlier)
        targets = {
            other: each.destination.file for other, each in assignments.items() if each.destination.file
        }
        try:
            patterns = [pattern_from(self._base, self._folder.resolve(), each) for each in listed]
            reading = replace(assignment.reading, patterns=patterns, hidden=[self._path, *self._rubrics])
            names = []
            for pattern in patterns:
                writers = [other for other, file in targets.items() if reading.covers(pattern, file)]
                for other in writers:
                    if other != name and other not in earlier and name not in upstream(self._graph, other):
                        cause = f"it could read a draft of {targets[other].name} that '{other}' has yet to get accepted"
                        raise InputError(cause, remedy="Make one need the other.")
                to_come = by_command or any(other in earlier for other in writers)
                names += reading.matches(pattern) if to_come else reading.require(pattern)
            reading.gather(complete=False)
        except InputError as error:
            raise self._fault(index, "files", str(error)) from None
        # A command may write any file.
        commands = any(task.command for task in self._file.tasks)
        written = {file.resolve() for file in targets.values()}
        settled = [each for each in names if not commands and (self._base / each).resolve() not in written]
        return replace(assignment, reading=reading, settled=tuple(settled))

    def _role_of(self, index: int, task: Task) -> Role:
        if task.command and task.agent:
            raise self._fault(index, "agent", "it has both `agent` and `command`", "Keep one.")
        if task.command:
            return Role()
        try:
            return read_role(self._config, self._library, task.agent, has_files=bool(task.files))
        except InputError as error:
            raise self._fault(index, "agent", str(error)) from None

    def _worker_of(self, index: int, task: Task, role: Role) -> Worker:
        if task.command and task.worker:
            raise self._fault(index, "command", "it has both `worker` and `command`", "Keep one.")
        if task.command:
            line = self._document.line("tasks", index, "command")
            self._config.require_commands(task.command, self._document.name, line)
            return task.command
        default = self._file.worker or (DEFAULT_MODEL if task.agent else None)
        if model := task.worker or self._worker or role.model or default:
            return self._config.model(model)
        raise self._fault(
            index, "", "it has no worker", "Add `worker: MODEL`, `agent: NAME` or `command: COMMAND`."
        )

    def _within(self, name: StrPath) -> Path:
        return inside(self._base, self._folder / name)

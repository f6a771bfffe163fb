"""A reviewer: a role, with all that it is given to review one scenario's work."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from agenteval.core.errors import InputError
from agenteval.core.messages import Request
from agenteval.core.meta_eval.baseline import Conditions
from agenteval.core.meta_eval.scenario import Scenario
from agenteval.core.models import ModelRef
from agenteval.core.records import digest
from agenteval.core.transcript import READING
from agenteval.core.usage import plural
from agenteval.files.config import Config
from agenteval.files.frontmatter import split_frontmatter
from agenteval.files.templates import prompt
from agenteval.library.version import DEFAULT_MODEL, Version, load_version
from agenteval.runs.planning import Planned
from agenteval.subjects.conversation import has_native_tools
from agenteval.subjects.running import plan_subject
from agenteval.subjects.subject import Subject
from agenteval.subjects.tools.definitions import grant
from agenteval.subjects.workspace import Workspace
from agenteval.trials.side import Side
from agenteval.workflows.meta_eval.roles import declared_model
from agenteval.workflows.meta_eval.team import Input, Team

REVIEW_TOKENS = 1200  # a guess, for estimates


@dataclass(frozen=True)
class Reviewer:
    """A role, set to review one piece of work. `text` is its whole file, and `hashes` cover all its files.

    `workspace` is the scenario's, if the role can read it. Without one it may still write to an empty folder.
    """

    role: str
    version: Version
    text: str
    model: ModelRef
    runner: str
    inputs: Sequence[Input]
    hashes: dict[str, str]
    work: str
    workspace: Workspace | None
    tools: tuple[str, ...]
    notes: Sequence[str]

    @property
    def file(self) -> str:
        return self.version.file

    @property
    def description(self) -> str:
        given = [
            self.file,
            *(f"the skill {skill.name}" for skill in self.version.preloaded),
            *(each.name for each in self.inputs),
        ]
        tools = ", ".join(self.tools) if self.runner == "loop" else self.runner
        explores = (
            f", and explores {plural(len(self.workspace.files), 'file')} with {tools}"
            if self.workspace
            else ""
        )
        return f"{self.role} is given {', '.join(given)}{explores}"

    @cached_property
    def subject(self) -> Subject:
        """The team's files go in the system prompt, which scenarios share and providers can cache.

        A real program loads the role and its skills itself.
        """
        on_loop, version = self.runner == "loop", self.version
        system = prompt(
            "meta-eval-system",
            role=split_frontmatter(self.text).body.strip() if on_loop else "",
            skills=version.preloaded if on_loop else (),
            files=self.inputs,
            explores=bool(self.workspace),
            writes="Write" in self.tools,
            on_loop=on_loop,
        )
        request = Request(system, self.work, effort=version.effort)
        workspace = self.workspace or (Workspace() if self.tools else None)
        subject = Subject(self.model, request, workspace, self.tools, preloaded=version.preloaded)
        return subject if on_loop else self._on_program(subject)

    def _on_program(self, subject: Subject) -> Subject:
        """The role is installed with its plugin or project, less the other skills, which can hold the answers."""
        from agenteval.subjects.installing import install, on_program

        whole, source = install(self.runner, self.version), self.version.library.source
        own = {source.read_bytes(name) for name in self.version.files if name.endswith("SKILL.md")}
        others = tuple(
            place if (folder := posixpath.dirname(place)) in whole.plugins else f"{folder}/"
            for place, file in whole.files.items()
            if posixpath.basename(place) == "SKILL.md" and file.data not in own
        )
        files = {place: file for place, file in whole.files.items() if not place.startswith(others)}
        return on_program(
            replace(subject, message=self.work),
            self.runner,
            self.version,
            installed=replace(whole, files=files),
            appended=subject.request.system,
        )

    def side(self, key: str | None = None) -> Side:
        """`key` names its calls and files, where the role's name is not enough."""
        return Side(self.role, key or self.role, self.subject)

    def plan(self, label: str, times: int) -> Planned:
        planned = plan_subject(label, self.subject, times)
        if self.workspace or self.runner != "loop":
            return planned
        return replace(planned, times=times, output_tokens=REVIEW_TOKENS, unseen_tokens=0)


def make_reviewer(
    config: Config,
    team: Team,
    scenario: Scenario,
    role: str,
    model: str | None,
    workspace: Workspace | None = None,
) -> Reviewer:
    entry, library, runner = team.roles.player(role), team.roles.library, config.settings.runner
    loaded = team.roles.load(entry)
    try:
        resolved = config.model(model or declared_model(loaded) or DEFAULT_MODEL)
    except InputError as error:
        raise InputError(error.cause, file=None if model else entry.file, remedy=error.remedy) from None
    for why in loaded.missing:
        team.warn(f"{entry.file} {why}.")
    declared = loaded.tools and [each for each in loaded.tools if not each.startswith("Bash")]
    granted = grant(declared, loaded.disallowed_tools, commands=False)
    explores = bool(workspace) and (runner != "loop" or any(each in READING for each in granted.tools))
    notes: list[str] = []
    if workspace and runner == "loop":
        notes += granted.notes
        notes += (
            [] if declared == loaded.tools else ["It runs without Bash, which only a real --runner gives it."]
        )
        notes += [] if explores else ["It has no tool that reads, so it cannot see the workspace."]
    inputs, version = (
        team.inputs(role, scenario),
        load_version(library, entry, tools=explores or runner != "loop"),
    )
    # Where tools are only imitated, a review is surer to come whole in one reply than through a file.
    may_write = runner != "loop" or has_native_tools(config, resolved)
    return Reviewer(
        role=role,
        version=version,
        text=library.source.read_text(entry.file),
        model=resolved,
        runner=runner,
        inputs=inputs,
        hashes=_hashes(team, version, inputs),
        work=prompt("meta-eval", task=scenario.task, work=scenario.work),
        workspace=workspace if explores else None,
        tools=tuple(each for each in granted.tools if explores or (each == "Write" and may_write)),
        notes=[f"{role}: {note}" for note in notes],
    )


def conditions_of(config: Config, fingerprint: str, reviewers: Sequence[Reviewer]) -> Conditions:
    return Conditions(
        scenario=fingerprint,
        inputs=dict(sorted(pair for who in reviewers for pair in who.hashes.items())),
        models={who.role: str(who.model) for who in reviewers},
        judge=str(config.judge),
        runner=config.settings.runner,
    )


def _hashes(team: Team, version: Version, inputs: Sequence[Input]) -> dict[str, str]:
    hashes = {}
    for name in version.files:
        try:
            text = team.source.read_text(name)
        except InputError:  # a skill's picture, or a broken link
            text = (team.source.read_bytes(name) if team.source.is_file(name) else b"").hex()
        hashes[name] = digest(text)[:16]
    return hashes | {each.name: digest(each.text)[:16] for each in inputs if each.origin != "scenario"}

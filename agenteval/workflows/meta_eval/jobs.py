"""Making each selected scenario a job, or settling it where it cannot run."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from agenteval.core.meta_eval.baseline import Setup
from agenteval.core.meta_eval.verdict import MetaEvalCase
from agenteval.engine.changes import Changes
from agenteval.engine.suite import Job
from agenteval.files.config import Config
from agenteval.files.paths import shown
from agenteval.subjects.running import subject_notes
from agenteval.subjects.subject import Subject
from agenteval.workflows.meta_eval.baseline_file import BaselineFile
from agenteval.workflows.meta_eval.catalog import roles_to_run
from agenteval.workflows.meta_eval.coverage_run import CoveragePlan, CoverageRun
from agenteval.workflows.meta_eval.reviewers import make_reviewer, plan_reviews, setup_of
from agenteval.workflows.meta_eval.roles import MISSING_REMEDY
from agenteval.workflows.meta_eval.scenario_file import ScenarioFile
from agenteval.workflows.meta_eval.scenario_run import ScenarioRun
from agenteval.workflows.meta_eval.team import Team
from agenteval.workflows.meta_eval.vocabulary import VOCABULARY
from agenteval.workflows.meta_eval.workspace import Workspaces

# The settings that choose a reviewer's model or its prompt's files.
_SETUP = {"provider", "tiers"} | {
    f"meta_eval.{name}"
    for name in ("team", "agents", "rules", "state", "lessons", "context", "roles", "reviewer_model")
}


@dataclass
class JobMaker:
    """`setups` and `subjects` gather what the jobs made so far will run."""

    config: Config
    team: Team
    baseline: BaselineFile
    model: str | None
    changes: Changes | None
    replaced: Collection[str]  # the ids that the changed scenario files had, in lower case
    coverage: CoveragePlan | None
    setups: dict[str, Setup] = field(default_factory=dict)
    subjects: list[Subject] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._workspaces = Workspaces(self.config, self.team)

    def job(self, entry: ScenarioFile) -> Job[MetaEvalCase] | None:
        """None when the change cannot affect the scenario."""
        scenario, changes = entry.scenario, self.changes
        roles = roles_to_run(scenario, self.config.settings.meta_eval)
        edited: list[str] = []
        if changes:
            edited = sorted({name for role in roles for name in self.team.affected(role, scenario, changes)})
            edited += sorted(f"the setting {name}" for name in changes.edited_settings & _SETUP)
            if not (roles and (edited or self._is_touched(entry, roles[0], changes))):
                return None
        case = self._case(entry, roles)
        if not roles:
            case.status, case.message = "skipped", "Listed under meta_eval.skip."
        elif scenario.blanks:
            case.status, case.message = "skipped", entry.unfinished
        elif missing := {role: why for role in roles if (why := self.team.roles.absence(role))}:
            case.status, case.verdict, case.missing_roles = "fail", "FAIL", list(missing)
            case.message = " ".join([*missing.values(), MISSING_REMEDY])
        else:
            return self._runnable(entry, case, edited)
        return Job(case)

    def _runnable(self, entry: ScenarioFile, case: MetaEvalCase, edited: list[str]) -> Job[MetaEvalCase]:
        config, scenario = self.config, entry.scenario
        workspace, version = self._workspaces.load(entry)
        reviewers = [
            make_reviewer(config, self.team, scenario, role, self.model, workspace) for role in case.reviewers
        ]
        subjects = [who.subject for who in reviewers if who.workspace]
        self.subjects += subjects
        case.notes = [note for who in reviewers for note in (*who.notes, *subject_notes(config, who.subject))]
        case.message = "; ".join(who.description for who in reviewers)
        if self.coverage:
            for who in reviewers:
                self.coverage.add(scenario, who)
            removing = CoverageRun(case, scenario, reviewers, self.coverage)
            return Job(case, removing.run, removing.calls(config), inputs=[scenario, subjects])
        setup = self.setups[scenario.id] = setup_of(config, scenario.fingerprint(version), reviewers)
        earlier = (self.baseline.entries or {}).get(scenario.id)
        run = ScenarioRun(
            case, scenario, reviewers, setup, self.baseline.entries is not None, earlier, edited
        )
        times = config.settings.fixed_trials
        calls = [call for who in reviewers for call in plan_reviews(config, scenario, who, who.role, times)]
        return Job(case, run.run, calls, inputs=[scenario, earlier, subjects])

    def _is_touched(self, entry: ScenarioFile, role: str, changes: Changes) -> bool:
        """By its own files, by the deletion of one that replaced it, or by what makes it part of `all`."""
        scenario = entry.scenario
        if (
            changes.touch(filter(None, [entry.path, *entry.named, entry.folder]))
            or scenario.id.lower() in self.replaced
        ):
            return True
        choosing = {"meta_eval.bundled_scenarios", *(["meta_eval.bundled_tags"] if scenario.tags else [])}
        if entry.bundled and choosing & changes.edited_settings:
            return True
        plain = scenario.model_copy(update={"context": {}})
        shared = self.team.affected(role, plain, changes) if scenario.active_when else []
        return any(PurePosixPath(name).name.lower() == VOCABULARY for name in shared)

    def _case(self, entry: ScenarioFile, roles: list[str]) -> MetaEvalCase:
        scenario, root = entry.scenario, self.config.root
        # A bundled scenario is in nobody's pull request, so its failure is pinned on the role.
        places = [(entry.path, entry.document.line("expected"))]
        places += [
            (self.team.root / each.file, 1) for role in roles for each in self.team.roles.candidates(role)
        ]
        file, line = next(((shown(root, p), n) for p, n in places if self._is_own(p)), (None, None))
        return MetaEvalCase(
            id=scenario.id,
            status="error",
            file=file,
            line=line,
            gates=self.coverage is None,
            title=scenario.title,
            flaw=scenario.flaw.strip(),
            control=scenario.control,
            reviewers=roles,
            expected=scenario.expected,
        )

    def _is_own(self, path: Path) -> bool:
        """In the repository, and not in a copy of agenteval that is installed there."""
        return path.is_relative_to(self.config.root) and "site-packages" not in path.parts

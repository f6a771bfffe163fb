"""Making each selected scenario a job, or settling it where it cannot run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.core.gate import Notice, Row
from agenteval.core.meta_eval.auto import comparison_design
from agenteval.core.meta_eval.baseline import Conditions, counting_entry
from agenteval.core.meta_eval.verdict import MetaEvalCase
from agenteval.engine.suite import Job
from agenteval.files.config import CommandsNotAllowed, Config
from agenteval.files.contents import File
from agenteval.files.paths import shown
from agenteval.library.identity import for_programs
from agenteval.library.program_files import EVERY_PERMISSION, REAL_PROGRAM, ignored_keys
from agenteval.subjects.installed_files import unloaded
from agenteval.subjects.running import subject_notes
from agenteval.subjects.subject import Subject
from agenteval.trials.history import subject_key
from agenteval.trials.store import TrialStore
from agenteval.workflows.meta_eval.baseline_file import BaselineFile
from agenteval.workflows.meta_eval.catalog import roles_to_run
from agenteval.workflows.meta_eval.coverage_run import CoveragePlan, CoverageRun
from agenteval.workflows.meta_eval.grading import ReviewGrader
from agenteval.workflows.meta_eval.merge_base import MergeBase
from agenteval.workflows.meta_eval.reviewers import Reviewer, conditions_of, make_reviewer
from agenteval.workflows.meta_eval.roles import MISSING_REMEDY
from agenteval.workflows.meta_eval.scenario_file import ScenarioFile
from agenteval.workflows.meta_eval.scenario_run import ScenarioRun
from agenteval.workflows.meta_eval.team import Team
from agenteval.workflows.meta_eval.workspace import Workspaces

AT_BASE = "@base"  # ends the id of a scenario that runs as the merge base has it, beside today's version

# A scenario that is ready to run, or a case that is settled without running.
Ready = ScenarioRun | CoverageRun | MetaEvalCase


@dataclass
class JobMaker:
    """The maker of each scenario's job.

    `conditions`, `subjects` and `notices` gather what the jobs will run, and what they will not.
    """

    config: Config
    team: Team
    baseline: BaselineFile
    model: str | None
    base: MergeBase | None
    coverage: CoveragePlan | None
    saving: bool
    conditions: dict[str, Conditions] = field(default_factory=dict)
    subjects: list[Subject] = field(default_factory=list)
    notices: dict[str, Notice] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._workspaces = Workspaces(self.config, self.team)
        self._store = TrialStore(self.config, enabled=self.base is not None)

    def jobs(self, selected: Sequence[ScenarioFile]) -> list[Job[MetaEvalCase]]:
        ready = list(
            filter(None, self._affected(selected, self.base) if self.base else map(self._ready, selected))
        )
        verdicts = sum(len(each.tested) for each in ready if isinstance(each, ScenarioRun))
        design = comparison_design(verdicts, self.config.share, few_rounds=self.config.batch)
        jobs = []
        for each in ready:
            if isinstance(each, MetaEvalCase):
                jobs.append(Job(each))
                continue
            inputs: list[object] = [each.grader.scenario, [who.subject for who in each.reviewers]]
            if isinstance(each, CoverageRun):
                jobs.append(Job(each.case, each.run, each.calls(), inputs))
            else:
                inputs += [each.entry, [who.subject for who in each.old.values()], verdicts]
                jobs.append(Job(each.case, partial(each.run, design=design), each.calls(), inputs))
        return jobs

    def _affected(self, selected: Sequence[ScenarioFile], base: MergeBase) -> Iterator[Ready | None]:
        """What the change adds or rewrites, and each scenario of the merge base whose reviewers it alters."""
        earlier = dict(base.scenarios)
        for entry in selected:
            was = earlier.pop(entry.scenario.id.lower(), None)
            if was and self._is_same(was, entry):
                yield self._guarding(entry, base)
                continue
            if roles_to_run(entry.scenario, self.config.settings.meta_eval):
                yield self._ready(entry)
            if was:
                yield self._guarding(was, base, AT_BASE)
        yield from (self._guarding(was, base) for was in earlier.values())

    def _is_same(self, was: ScenarioFile, entry: ScenarioFile) -> bool:
        if was is entry:
            return True
        try:
            return not entry.scenario.blanks and self._fingerprint(was) == self._fingerprint(entry)
        except InputError:  # a broken version is reported if it has to run
            return False

    def _guarding(self, entry: ScenarioFile, base: MergeBase, suffix: str = "") -> Ready | None:
        """A scenario that the merge base has. None if the change leaves its reviewers as they were."""
        scenario, settings = entry.scenario, self.config.settings
        roles = roles_to_run(scenario, settings.meta_eval)
        edited = sorted(
            {name for role in roles for name in base.edited(self.team, role, scenario, settings.runner)}
        )
        edited += [f"the setting {name}" for name in base.accepted_settings]
        if not (roles and edited):
            return None
        # A role that the merge base lacked too does not block.
        played = [role for role in roles if _has(self.team, role) or _has(base.team, role)]
        case = self._case(entry, played, suffix)
        if not played:
            return None
        try:
            self._workspaces.load(entry)
        except InputError as error:
            if entry.source is not base.changes.source:
                raise
            case.status, case.message = "skipped", f"It cannot run as the merge base has it. {error}"
            return case
        return self._prepared(entry, case, edited, base)

    def _ready(self, entry: ScenarioFile) -> Ready | None:
        """A scenario that is held to the baseline alone, or to no baseline."""
        case = self._case(entry, roles_to_run(entry.scenario, self.config.settings.meta_eval))
        if not case.reviewers:
            case.status, case.message = "skipped", "Listed under meta_eval.skip."
        elif entry.scenario.blanks:
            case.status, case.message = "skipped", entry.unfinished
        else:
            return self._prepared(entry, case, [], None)
        return case

    def _prepared(
        self, entry: ScenarioFile, case: MetaEvalCase, edited: list[str], base: MergeBase | None
    ) -> Ready | None:
        config, scenario = self.config, entry.scenario
        if missing := {role: why for role in case.reviewers if (why := self.team.roles.absence(role))}:
            case.status, case.verdict, case.missing_roles = "fail", "FAIL", list(missing)
            case.message, case.row = " ".join([*missing.values(), MISSING_REMEDY]), Row.STOPS_CASES
            case.accept_names = self._accept_names(list(missing), case.id, scenario.id)
            return case
        if cause := unloaded(config.settings.runner, self.team.roles.library, "", "agent"):
            error = InputError(
                f"{cause}, so it cannot run a reviewer", remedy="Pass --runner loop or claude-code."
            )
            if not self.base:
                raise error
            case.status, case.message, case.row = "skipped", str(error), Row.UNTESTED
            return case
        workspace, _ = self._workspaces.load(entry)
        try:
            self._workspaces.require_commands(entry, workspace)
            reviewers = [
                make_reviewer(config, self.team, scenario, role, self.model, workspace)
                for role in case.reviewers
            ]
        except InputError as error:
            if not self.base:
                raise
            case.message, case.row = str(error), Row.UNMEASURED
            if not isinstance(error, CommandsNotAllowed):
                case.status, case.verdict, case.row = "fail", "FAIL", Row.STOPS_CASES
            return case
        old = self._old_reviewers(entry, reviewers, base) if base else None
        altered = {} if old is None else self._altered(old, reviewers)
        if old is not None and not altered:
            return None
        self.subjects += [who.subject for who in (*reviewers, *altered.values())]
        case.notes = [note for who in reviewers for note in (*who.notes, *subject_notes(config, who.subject))]
        case.message = "; ".join(who.description for who in reviewers)
        grader = ReviewGrader(config, scenario)
        if self.coverage:
            for who in reviewers:
                self.coverage.add(scenario, who)
            return CoverageRun(case, grader, reviewers, self.coverage)
        now = conditions_of(config, self._fingerprint(entry), reviewers)
        if not base or entry.source is not base.changes.source:
            self.conditions[case.id] = now
        entries = (base.baseline if base else self.baseline).entries
        saved, is_auto = (entries or {}).get(scenario.id), not isinstance(config.settings.trials, int)
        before = counting_entry(
            saved,
            now,
            scenario.reworded_from,
            old_role=conditions_of(config, now.scenario, old) if old and is_auto else None,
            is_auto=is_auto,
        )
        return ScenarioRun(
            case,
            grader,
            reviewers,
            now,
            self._store,
            entries is not None,
            saved,
            before,
            self.saving,
            edited,
            altered,
        )

    def _old_reviewers(
        self, entry: ScenarioFile, reviewers: Sequence[Reviewer], base: MergeBase
    ) -> list[Reviewer] | None:
        """None if there is nothing to compare with: a role is new or was broken, or its settings differ."""
        workspace, _ = self._workspaces.load(entry)
        try:
            old = [
                base.reviewer(self.config, entry.scenario, who, self.model, workspace) for who in reviewers
            ]
        except InputError:
            return None
        return None if base.accepted_settings else old

    def _altered(self, old: Sequence[Reviewer], new: Sequence[Reviewer]) -> dict[str, Reviewer]:
        """The old version of each reviewer that now receives something else. Any other edit is named."""
        altered = {}
        for was, now in zip(old, new, strict=True):
            if subject_key(self.config, was.side()) != subject_key(self.config, now.side()):
                altered[now.role] = was
            elif _frontmatter_differs(was, now):
                only_permissions = not _frontmatter_differs(was, now, ignored_keys("claude-code"))
                remedy = EVERY_PERMISSION if only_permissions else REAL_PROGRAM
                message = f"The edit to the frontmatter of {now.file} is not tested. {remedy}"
                self.notices[now.file] = Notice(
                    name=now.role, row=Row.UNTESTED, message=message, file=now.file
                )
        for was in altered.values():
            self.notices.pop(was.file, None)
        return altered

    def _fingerprint(self, entry: ScenarioFile) -> str:
        return entry.scenario.fingerprint(self._workspaces.load(entry)[1])

    def _case(self, entry: ScenarioFile, roles: list[str], suffix: str = "") -> MetaEvalCase:
        scenario, root = entry.scenario, self.config.root
        # A bundled or retired scenario is in nobody's pull request, so its failure is pinned on the role.
        retired = self.base is not None and entry.source is self.base.changes.source
        places = [] if retired else [(entry.path, entry.document.line("expected"))]
        places += [
            (self.team.root / each.file, 1) for role in roles for each in self.team.roles.candidates(role)
        ]
        file, line = next(((shown(root, p), n) for p, n in places if self._is_own(p)), (None, None))
        return MetaEvalCase(
            id=scenario.id + suffix,
            status="error",
            file=file,
            line=line,
            gates=self.coverage is None,
            accept_names=self._accept_names(roles, scenario.id + suffix, scenario.id),
            title=scenario.title,
            flaw=scenario.flaw.strip(),
            control=scenario.control,
            reviewers=roles,
            expected=scenario.expected,
        )

    def _accept_names(self, roles: Sequence[str], *ids: str) -> list[str]:
        """A role goes by the scenario's name for it, and by its file's."""
        files = (Path(each.file).stem for role in roles for each in self.team.roles.candidates(role))
        return list(dict.fromkeys([*roles, *files, *ids]))

    def _is_own(self, path: Path) -> bool:
        """In the repository, and not in a copy of agenteval that is installed there."""
        return path.is_relative_to(self.config.root) and "site-packages" not in path.parts


def _has(team: Team, role: str) -> bool:
    return bool(team.roles.candidates(role))


def _frontmatter_differs(was: Reviewer, now: Reviewer, ignored: tuple[str, ...] = ()) -> bool:
    """In a key that some runner acts on, other than the `ignored`."""
    files = (for_programs(who.file, File(who.text.strip().encode()), ignored) for who in (was, now))
    return len({file.identity() for file in files}) > 1

"""`init`: starter files for a repository. It creates; it never overwrites."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from agenteval.core.checkup import Checkup
from agenteval.core.errors import InputError, first_few
from agenteval.core.result import Case, RunResult, Summary
from agenteval.core.usage import plural
from agenteval.engine.untested import how_to_draft
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import inside, shown
from agenteval.files.settings import SETTINGS_FILE
from agenteval.files.templates import render
from agenteval.files.text import why
from agenteval.library.index import Library
from agenteval.onboarding.hooks import Hook, hooks_for
from agenteval.onboarding.result import unstored_result
from agenteval.onboarding.workflow import NEXT_STEPS, workflow_for
from agenteval.workflows.ab_test.checkups import check_suites, list_subjects
from agenteval.workflows.acceptance.specs import specs_under
from agenteval.workflows.meta_eval.checkups import absent_roles, list_roles
from agenteval.workflows.meta_eval.tested import tested_files


@dataclass(frozen=True)
class Survey:
    """What a repository holds that agenteval can test."""

    roles: list[tuple[str, Path]]
    subjects: list[tuple[str, Path]]  # skills and agents
    specs: list[Path]
    suites: Checkup  # those in other tools' formats
    tested: set[Path]

    @classmethod
    def of(cls, config: Config) -> "Survey":
        root = config.root
        tested = {root / file for file in tested_files(config, Library.of(config))}
        return cls(
            list_roles(config), list_subjects(root), specs_under(config, root), check_suites(config), tested
        )

    @property
    def untested_skills(self) -> list[str]:
        return [name for name, path in self.subjects if path.name == "SKILL.md" and path not in self.tested]

    @property
    def skills(self) -> list[str]:
        return [name for name, path in self.subjects if path.name == "SKILL.md"]


@dataclass(frozen=True)
class Starter:
    path: Path
    text: str
    hook: Hook | None = None

    @property
    def exists(self) -> bool:
        return self.path.exists() or self.path.is_symlink()

    def create(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("x", encoding="utf-8", newline="\n") as file:
                file.write(self.text)
            if self.hook:
                self.path.chmod(0o755)
        except OSError as error:
            remedy = "Make the folder writable and run init again."
            raise InputError(f"cannot create it ({why(error)})", file=self.path, remedy=remedy) from None


def init(*, hooks: bool = False, ci: bool = False, **options: Unpack[Options]) -> RunResult[Case]:
    """A case for each starter file, saying whether it was written."""
    config = configure(options)
    if config.allow_commands and not (hooks or ci):
        raise InputError(
            "--allow-commands is written into a hook or a workflow", remedy="Add --hooks or --ci."
        )
    survey = Survey.of(config)
    cases = [_place(config, starter) for starter in _starters(config, survey, hooks=hooks)]
    if ci:
        cases.append(_place(config, Starter(*workflow_for(config))))
    counts = {"role": len(survey.roles), "skill": len(survey.skills), "spec": len(survey.specs)}
    found = "Found {}, {} and {}.".format(*(plural(count, noun) for noun, count in counts.items()))
    steps = [
        *_about_suites(survey),
        "Next, `agenteval doctor` checks the set-up.",
        "`agenteval meta-eval all --save-baseline` records how the reviewers do today."
        if survey.roles
        else "",
        "`agenteval acceptance .` judges the specs." if survey.specs else "",
        "git runs no hook on a fast-forward merge, so that is judged when you push it."
        if hooks
        else "`agenteval init --hooks` runs the gates at each merge and push.",
        NEXT_STEPS if ci else "`agenteval init --ci` writes a GitHub workflow that runs them.",
    ]
    return unstored_result("init", cases, Summary(headline=found, notes=list(filter(None, steps))), options)


def _about_suites(survey: Survey) -> list[str]:
    suites, bare, said = survey.suites, survey.untested_skills, []
    if suites.applies:
        faults = f" They have {plural(len(suites.problems), 'problem')}." if suites.problems else ""
        said.append(f"Eval suites: {suites.message}{faults}")
        said.append("`agenteval ab-test --against main` runs the cases of each skill that a branch changes.")
    if bare:
        said.append(f"Found no case for {plural(len(bare), 'skill')}: {first_few(bare, 20)}.")
        said.append(how_to_draft(bare))
    return said


def _place(config: Config, starter: Starter) -> Case:
    case = Case(id=shown(config.root, starter.path), status="skipped", verdict="Kept")
    if starter.hook and starter.hook.advice:
        case.message = starter.hook.advice
    elif starter.exists:
        case.message = "It exists already."
    elif config.dry_run:
        case.verdict = "Would write"
    else:
        starter.create()
        case.status, case.verdict = "pass", "Wrote"
    if starter.hook and starter.hook.note:
        case.message = f"{case.message} {starter.hook.note}".strip()
    return case


def _starters(config: Config, survey: Survey, *, hooks: bool) -> list[Starter]:
    root, settings = config.root, config.settings
    subjects = [*survey.untested_skills, *survey.skills, *(name for name, _ in survey.subjects)]
    patterns = settings.ab_test.definitions
    definitions = Path(patterns[0]).parent if patterns else Path("_docs/model-tests")
    definitions = Path(*(part for part in definitions.parts if "*" not in part))
    files = {
        Path(SETTINGS_FILE): render(
            "init/agenteval.yaml.j2", survey=survey, absent=absent_roles(config) if survey.roles else []
        ),
    }
    if survey.roles:
        scenario = render("init/scenario.yaml.j2", role=_reviewer(survey))
        files[Path(settings.meta_eval.scenarios, "starter.yaml")] = scenario
    if survey.untested_skills or not survey.suites.applies:  # otherwise every skill has real cases already
        files[definitions / "starter.md"] = render(
            "init/definition.md.j2", subject=next(iter(subjects), None)
        )
    return [
        *(Starter(inside(root, path), text) for path, text in files.items()),
        *(
            Starter(hook.path, hook.text, hook)
            for hook in (hooks_for(root, allow_commands=config.allow_commands) if hooks else ())
        ),
    ]


def _reviewer(survey: Survey) -> str:
    """The role likeliest to review code."""
    names = [name for name, _ in survey.roles]
    words = ("(^|:)architect$", "(^|:)code-review", "code.*review", "review", "architect", "")
    return next(name for word in words for name in names if re.search(word, name))

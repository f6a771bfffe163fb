"""`scenario --from-fix`: a bug that got past review, as a scenario and its control."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from agenteval.core.errors import InputError, NotJudged, StorageError
from agenteval.core.result import Case, RunResult, Summary
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, ResultKind, Suite
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import inside, shown
from agenteval.files.text import why
from agenteval.runs.scope import Scope
from agenteval.workflows.meta_eval.catalog import load_catalog
from agenteval.workflows.meta_eval.team import Team
from agenteval.workflows.scenario.drafting import Wording, draft_wording, plan_wording
from agenteval.workflows.scenario.drafts import Drafts
from agenteval.workflows.scenario.fix import read_fix


def summarize(cases: Sequence[Case], params: Mapping[str, Any]) -> Summary:
    written = all(case.status == "pass" for case in cases)
    return Summary(headline="Drafted a scenario and its control" if written else "Nothing was drafted")


KIND = ResultKind("scenario", Case, summarize)


def scenario(
    *,
    from_fix: str,
    reviewer: str,
    id: str | None = None,
    model: str | None = None,
    no_model: bool = False,
    **options: Unpack[Options],
) -> RunResult[Case]:
    """Write two drafts: the code that the commit `from_fix` mended, shown as a new change, and its control.

    `reviewer` is the role that should have caught the bug, and `id` names the drafts. `model` words the task
    and key points; by default that is the judge. With `no_model`, or if none answers, they are left to fill in.
    """
    config = configure(options)
    return run_suite(
        build_suite(config, from_fix, reviewer, id, None if no_model else model or config.settings.judge),
        config,
    )


def build_suite(config: Config, rev: str, role: str, name: str | None, model: str | None) -> Suite[Case]:
    fix = read_fix(config.root, rev)
    catalog = load_catalog(config)
    team = Team.of(config, catalog.paths)
    drafts = Drafts.of(config, team, fix, name or f"fix-{fix.commit[:7]}", role)
    folder = config.settings.meta_eval.scenarios
    paths = {each: inside(config.root, Path(folder, f"{each}.yaml")) for each in drafts.ids}
    for each, path in paths.items():
        taken = catalog.entries.get(each.lower())
        if taken or path.exists() or path.is_symlink():
            cause = f"the scenario {each} exists already, and nothing is overwritten"
            raise InputError(
                cause, file=taken.path if taken else path, remedy="Choose another name with --id."
            )
    names = " and ".join(shown(config.root, path) for path in paths.values())
    case = Case(id=drafts.ids[0], status="error", file=shown(config.root, paths[drafts.ids[0]]))
    author = config.model(model) if model else None

    async def work(scope: Scope) -> Case:
        wording, notes = Wording(), []
        try:
            wording = await draft_wording(scope, author, fix) if author else wording
        except StorageError:
            raise
        except NotJudged as error:
            if scope.run.gateway.budget.left <= 0:  # blank drafts would stand in the way of --resume
                raise
            notes.append(f"No model worded it. {error}")
        _create(dict(zip(paths.values(), drafts.texts(wording), strict=True)))
        notes.append(
            f"{wording.model} wrote the task and key points. Read them, and the work, before you commit."
            if wording.model
            else "Fill in the task in both, and the key points in the first. Neither runs until you do."
        )
        notes.append(f"Then: agenteval meta-eval {' '.join(drafts.ids)} --trials 5")
        return case.model_copy(
            update={"status": "pass", "verdict": "Wrote", "message": f"{names}.", "notes": notes}
        )

    job = Job(
        case.model_copy(update={"message": f"Would write {names}."}),
        work,
        plan_wording(author, fix) if author else (),
    )
    return Suite(KIND, [job], warnings=drafts.warnings)


def _create(texts: dict[Path, str]) -> None:
    """Both or neither, and never over a file that has appeared meanwhile."""
    made: list[Path] = []
    try:
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8", newline="\n") as file:
                made.append(path)
                file.write(text)
    except OSError as error:
        for each in made:
            each.unlink()
        raise NotJudged(f"{path.name} could not be written ({why(error)}), so neither draft was.") from None

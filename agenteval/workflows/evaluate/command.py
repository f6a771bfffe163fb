"""`evaluate`: should this piece of work go ahead?"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.core.escape import one_line
from agenteval.core.evaluate.segments import is_patch
from agenteval.core.evaluate.verdict import MOST_REVISIONS, EvaluateCase
from agenteval.core.fences import unfenced
from agenteval.core.records import as_list
from agenteval.core.result import RunResult, Summary, Table, tally
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, ResultKind, Suite
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import StrPath, expanded, named, shown
from agenteval.files.text import decode, read_exact_input, read_input, read_text
from agenteval.library.index import Library
from agenteval.library.version import DEFAULT_MODEL
from agenteval.workflows.evaluate.assignment import Assignment, check_workers
from agenteval.workflows.evaluate.contract import Checks, make_contract, read_checks
from agenteval.workflows.evaluate.criteria import RawCriterion
from agenteval.workflows.evaluate.destination import Destination, writable
from agenteval.workflows.evaluate.diffs import as_git_wrote, is_diff_file
from agenteval.workflows.evaluate.explanation import escalations
from agenteval.workflows.evaluate.loop import revise_until_accepted
from agenteval.workflows.evaluate.material import Reading, pattern_from
from agenteval.workflows.evaluate.package import Package, read_package
from agenteval.workflows.evaluate.roles import Role, read_role
from agenteval.workflows.evaluate.rubrics import load_rubric
from agenteval.workflows.evaluate.undo import recover


def evaluate(
    package: StrPath | None = None,
    *,
    output: StrPath | None = None,
    text: str | None = None,
    package_text: str | None = None,
    task: str | None = None,
    task_file: StrPath | None = None,
    claim: str | None = None,
    criteria: Sequence[str] = (),
    blocking: Sequence[str] = (),
    rubric: StrPath | None = None,
    checks: Checks = (),
    waive: Sequence[str] = (),
    worker: str | None = None,
    reviser: str | None = None,
    revisions: int = MOST_REVISIONS,
    write_to: StrPath | None = None,
    agent: str | None = None,
    files: StrPath | Sequence[StrPath] = (),
    **options: Unpack[Options],
) -> RunResult[EvaluateCase]:
    """Judge one piece of work: ACCEPT, REVISE or REJECT. Only ACCEPT passes.

    The work is one of: a three-label `package` file or `package_text`; an `output` file or `text`. A path
    of "-" is standard input. `criteria`, `blocking` criteria and a `rubric` add to the package's own.
    `checks` are shell commands, as "NAME=COMMAND" or a mapping. After REVISE, a `worker` model or a
    `reviser` command gets up to `revisions` tries, each written to `write_to` for the checks to see.
    `agent` gives the worker a role. The worker and the judge are shown `files`: paths, folders or globs.
    """
    config = configure(options)
    _refuse_misuse(config, worker, reviser, revisions)
    if agent is not None and reviser is not None:
        raise InputError(
            "both --agent and --reviser are given", remedy="Keep one: an agent is a model's role."
        )
    role = (
        Role() if reviser else read_role(config, Library.of(config), agent, has_files=bool(files and worker))
    )
    worker = worker or (None if agent is None else role.model or DEFAULT_MODEL)
    file = None if write_to is None else expanded(write_to).absolute()
    given = [expanded(output), config.root / expanded(output)] if output and output != "-" else []
    recovered = recover(config, [*given, *([file] if file else [])])
    if [str(path) for path in (package, output, task_file)].count("-") > 1:
        raise InputError("standard input can be read only once", remedy="Put one of the two in a file.")
    work, path, data = _read_work(config, package, output, text, package_text)
    if task_file is not None:
        if task is not None:
            raise InputError("both --task and --task-file are given", remedy="Keep one.")
        task, *_ = read_input(config.root, task_file, limits.MARKDOWN_BYTES)
    extra = load_rubric(config, rubric, partial(named, config.root))
    typed = [RawCriterion(each) for each in as_list(criteria)]
    typed += [RawCriterion(each, blocking=True) for each in as_list(blocking)]
    stated = [*work.criteria, *extra.criteria, *typed]
    contract = make_contract(task or work.task, stated, extra.checks, read_checks(checks), as_list(waive))
    patch = is_patch(unfenced(work.output), path.name if output is not None and path else None)
    if file and file.is_file():
        _refuse_overwriting(writable(file), path if output is None else None, patch=patch)
    own_file = path if output is not None and path and path.is_file() and not patch else None
    if file is None and revisions and (reviser or (worker and contract.checks)):
        file = own_file
    warnings = [*recovered, *role.warnings, *work.warnings, *extra.warnings, *contract.warnings]
    if revisions and contract.checks and file is None and not patch:
        warnings += _unseen_revisions(worker, reviser)
    revising = revisions if worker or reviser else 0
    here = Path.cwd() if Path.cwd().is_relative_to(config.root) else config.root
    patterns = [
        pattern_from(config.root, here, str(expanded(each)) if each else "") for each in as_list(files)
    ]
    hidden = [each for each in (extra.file, path if output is None else None) if each]
    reading = Reading(config.root, patterns, hidden, file if revising else None)
    names = [name for pattern in patterns for name in reading.require(pattern)]
    assignment = Assignment(
        contract,
        Destination(here, file and writable(file)),
        reading,
        worker=config.model(worker) if worker else reviser,
        role=role,
        revisions=revising,
        text=work.output,
        claim=claim or work.claim,
        source=shown(config.root, path) if path else None,
        offset=work.offset,
        is_diff=patch,
        exact=as_git_wrote(data, work.output) if patch and package is None and package_text is None else None,
        settled=() if reviser else tuple(name for name in names if not (file and reading.covers(name, file))),
    )
    if patch or is_diff_file(file):
        assignment.refuse_unseen_diffs("use a --reviser that edits the files and prints the new diff")
    return run_suite(build_suite(config, assignment, warnings), config)


def build_suite(config: Config, assignment: Assignment, warnings: Sequence[str] = ()) -> Suite[EvaluateCase]:
    case = assignment.blank_case(assignment.source or "output")
    case.file = assignment.source
    work = partial(revise_until_accepted, assignment=assignment, case=case)
    job = Job(case, work, assignment.planned(config), assignment.fingerprint(config))
    preflight = partial(check_workers, config, [assignment])
    return Suite(
        KIND, [job], warnings=warnings, publish=partial(escalations, config.root), preflight=preflight
    )


def _refuse_misuse(config: Config, worker: str | None, reviser: str | None, revisions: int) -> None:
    if config.shard:
        raise InputError("evaluate has one case, so it cannot be sharded", remedy="Leave out the shard.")
    if worker is not None and reviser is not None:
        raise InputError("both --worker and --reviser are given", remedy="Keep one.")
    if any(each is not None and not each.strip() for each in (worker, reviser)):
        raise InputError(
            f"--{'reviser' if worker is None else 'worker'} is empty", remedy="Name one, or leave it out."
        )
    if not 0 <= revisions <= MOST_REVISIONS:
        raise InputError(f"--revisions is {revisions}", remedy=f"Choose from 0 to {MOST_REVISIONS}.")


def _read_work(
    config: Config,
    package: StrPath | None,
    output: StrPath | None,
    text: str | None,
    package_text: str | None,
) -> tuple[Package, Path | None, bytes]:
    """The work, the file that it came from, and its bytes as they were given."""
    given = sum(each is not None for each in (package, output, text, package_text))
    if given != 1:
        cause = "the work is given more than once" if given else "there is no work to evaluate"
        raise InputError(cause, remedy="Give either a package or --output FILE; - is standard input.")
    source = package if output is None else output
    if source is None:
        name, path, data = "the text", None, (text or package_text or "").encode(errors="replace")
        content = decode(data, name, limits.MARKDOWN_BYTES)
    else:
        content, name, path, data = read_exact_input(config.root, source, limits.MARKDOWN_BYTES)
    work = Package(content) if package is None and package_text is None else read_package(content, name)
    if len(work.output) > limits.JUDGED_CHARS:
        cause = f"the output is over the limit of {limits.JUDGED_CHARS:,} characters, and is never cut to fit"
        raise InputError(cause, file=name, remedy="Evaluate it in parts.")
    return work, path, data


def _refuse_overwriting(file: Path, package: Path | None, *, patch: bool) -> None:
    if package and file.samefile(package):
        raise InputError("the output would replace its own package", file=file, remedy="Name another file.")
    if patch and (held := read_text(file)).strip() and not is_patch(held):
        raise InputError(
            "the output is a diff, and would replace this file's content, not be applied to it",
            file=file,
            remedy="Leave out --write-to, and use a --reviser that edits the files and prints the new diff.",
        )


def _unseen_revisions(worker: str | None, reviser: str | None) -> list[str]:
    """Checks that ran on the old files would vouch for a revision that they never saw."""
    if worker:
        raise InputError(
            "the checks would not see the worker's revisions",
            remedy="Name the file that they read with --write-to FILE.",
        )
    if reviser:
        return [
            "Revisions are written to no file, so the reviser must change what the checks read. See --write-to."
        ]
    return []


def _summarize(cases: Sequence[EvaluateCase], params: Mapping[str, Any]) -> Summary:
    tables = [
        Table(
            title=f"Criteria, {output.label}" if len(case.outputs) > 1 else "Criteria",
            columns=["#", "Result", "Criterion", "Evidence"],
            rows=[
                [
                    each.id,
                    each.word.upper(),
                    one_line(each.criterion, 60),
                    each.reason + (f' "{one_line(each.quote, 80)}"' if each.quote not in each.reason else ""),
                ]
                for each in output.scores[: len(case.criteria)]
            ],
        )
        for case in cases
        for output in case.outputs[-1:]
        if output.scores
    ]
    verdicts = [case.verdict for case in cases]
    headline = (
        f"Verdict: {verdicts[0]}"
        if len(cases) == 1 and verdicts[0]
        else tally(cases, "accepted", "not accepted")
    )
    return Summary(headline=headline, tables=tables)


KIND = ResultKind("evaluate", EvaluateCase, _summarize)

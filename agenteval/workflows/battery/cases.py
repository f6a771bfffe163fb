"""Reading cases and their labels, and keeping the labels out of an investigator's reach."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from pydantic import Field

from agenteval.core.battery.grading import Label
from agenteval.core.battery.investigation import Outcome, Target, sha256
from agenteval.core.code_criteria import validate_criterion
from agenteval.core.errors import InputError
from agenteval.core.records import Authored, Names
from agenteval.core.usage import plural
from agenteval.files.paths import bundled, inside, shown
from agenteval.files.yamlfile import Document, read_yaml
from agenteval.subjects.toolbox import Refused
from agenteval.workflows.battery.investigation import UnlabelledCase
from agenteval.workflows.battery.repository import Repository, in_scope, relative

CASE_FILE = "case.yaml"
HARD = "hard"  # the bundled tier's tag, and its folder among the cases and among the labels
_OUTCOME = re.compile(rf"(?mi)^outcome:\W*(?:{'|'.join(get_args(Outcome))})\b")


class _CaseFile(Authored):
    format: int = 1
    repo: str | None = Field(None, min_length=1)
    target: Target
    scopes: Names = Field(default=["."], min_length=1)


@dataclass(frozen=True)
class LabelledCase:
    assignment: UnlabelledCase
    label: Label


def case_ids(cases: Path) -> list[str]:
    return [*_ids_in(cases), *(_ids_in(cases / HARD) if _is_bundled(cases) else [])]


def _is_bundled(cases: Path) -> bool:
    return cases.resolve() == bundled("battery", "cases").resolve()


def _ids_in(cases: Path) -> list[str]:
    remedy = f"Give the folder that holds one folder a case, each with {CASE_FILE} and repo/."
    if not cases.is_dir() or (cases / CASE_FILE).exists():
        raise InputError("this is not a folder of cases", file=cases, remedy=remedy)
    # A folder with either half of a case is one, so that a broken case is an error and not a smaller suite.
    found = sorted(
        path.name for path in cases.iterdir() if (path / CASE_FILE).exists() or (path / "repo").exists()
    )
    if not found:
        raise InputError("it holds no case", file=cases, remedy=remedy)
    return found


def load_cases(
    cases: Path,
    labels: Path,
    ids: Sequence[str] = (),
    categories: Sequence[str] = (),
    tags: Sequence[str] = (),
) -> list[LabelledCase]:
    """The cases that meet every filter given, in the order of their ids.

    The bundled hard tier takes part only if its tag, or the id of one of its cases, is given.
    """
    cases, labels = cases.resolve(), labels.resolve()
    known = case_ids(cases)
    if not labels.is_dir():
        raise InputError(
            "this is not a folder", file=labels, remedy="Give the folder that holds ID.yaml files."
        )
    _require_known("case", ids, known)
    loaded, offered = _load(cases, labels, ids), set[str]()
    if _is_bundled(cases):
        offered = {HARD}
        if ids or HARD in tags:
            loaded += _load(cases / HARD, labels / HARD, ids)
    _require_known("category", categories, sorted({case.label.category for case in loaded}))
    _require_known("tag", tags, sorted(offered.union(*(case.label.tags for case in loaded))))
    return [
        case
        for case in loaded
        if (not categories or case.label.category in categories)
        and (not tags or {*tags} & {*case.label.tags})
    ]


def _load(cases: Path, labels: Path, ids: Sequence[str]) -> list[LabelledCase]:
    assignments = [_assignment(cases, name) for name in _ids_in(cases) if not ids or name in ids]
    _require_hidden(labels, assignments)
    return [LabelledCase(each, _label(labels / f"{each.id}.yaml", each)) for each in assignments]


def _require_known(what: str, given: Sequence[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(
                f"there is no {what} '{name}'", remedy=f"Choose from: {', '.join(known) or 'none'}."
            )


def _assignment(cases: Path, name: str) -> UnlabelledCase:
    document = read_yaml(inside(cases, Path(name, CASE_FILE)))
    written = document.validate(_CaseFile)
    root = _shared(cases, written.repo, document) if written.repo else cases / name / "repo"
    if root.is_symlink() or not root.is_dir():
        cause = "it is a link, and links are never followed" if root.is_symlink() else "no such folder"
        raise InputError(cause, file=root, remedy="Put the case's files there.")
    try:
        repository = Repository.scan(root.resolve(), [relative(scope) for scope in written.scopes])
        for scope in repository.scopes:
            repository.under(scope)
    except Refused as refused:
        remedy = "Name files or folders under repo/ that hold text."
        raise _wrong(document, f"the scope {refused}", remedy, "scopes") from None
    return UnlabelledCase(name, written.target, repository)


def _shared(cases: Path, name: str, document: Document) -> Path:
    """A repository that several cases name. The folder of cases itself would show each the others' targets."""
    try:
        root = inside(cases, relative(name))
    except (Refused, InputError):
        root = cases
    if root == cases:
        remedy = "Write its path from there, such as repos/shop."
        raise _wrong(document, f"'{name}' is not a folder inside the folder of cases", remedy, "repo")
    return root


def _require_hidden(labels: Path, assignments: Sequence[UnlabelledCase]) -> None:
    """Neither the labels, nor what they link to, nor a copy of one may be readable."""
    remedy = "Move the labels outside every case's repo/."
    files = [file for file in labels.glob("*.yaml") if file.is_file()]
    hashes = {sha256(data) for file in files if (data := file.read_bytes()).strip()}
    for assignment in assignments:
        repository = assignment.repository
        if labels.is_relative_to(repository.root) and in_scope(
            shown(repository.root, labels), repository.scopes
        ):
            cause = f"the labels are inside a scope that the investigator of {assignment.id} can read"
            raise InputError(cause, file=labels, remedy=remedy)
        for path, content in repository.files.items():
            if content in hashes or _reads_as_label(repository, path):
                cause = f"this is a label, inside a scope that the investigator of {assignment.id} can read"
                raise InputError(cause, file=repository.root / path, remedy=remedy)


def _reads_as_label(repository: Repository, path: str) -> bool:
    """A copy that has since drifted from its original gives the answer away just as well."""
    if not path.endswith((".yaml", ".yml")):
        return False
    text = "\n".join(repository.lines(path))
    return bool(_OUTCOME.search(text) and re.search(r"(?m)^category:", text))


def _label(path: Path, assignment: UnlabelledCase) -> Label:
    if not path.exists():
        remedy = "Write it, under exactly that name."
        raise InputError(f"case {assignment.id} has no label", file=path, remedy=remedy)
    document = read_yaml(inside(path.parent, path))
    label = document.validate(Label)
    if label.outcome != "insufficient_evidence" and not label.evidence:
        raise _wrong(document, f"'{label.outcome}' needs evidence", "List the lines that show it.", "outcome")
    decides_retry = assignment.target.attribute == "retryable" and label.outcome == "proposed"
    if decides_retry and (label.value or "").lower() not in ("true", "false"):
        raise _wrong(document, "'value' must be true or false for retryable", "Set it.", "value")
    _require_pattern(document, label.value, "value")
    for index, statement in enumerate(label.required_claims):
        validate_criterion(statement, document.name, document.line("required_claims", index))
    for index, claim in enumerate(label.forbidden_claims):
        validate_criterion(claim.statement, document.name, document.line("forbidden_claims", index))
        _require_pattern(document, claim.pattern, "forbidden_claims", index, "pattern")
    evidence = []
    for index, lines in enumerate(label.evidence):
        try:
            file = assignment.repository.file(lines.path)
            if lines.end > (length := len(assignment.repository.lines(file))):
                raise Refused(f"{lines} does not exist, as the file has {plural(length, 'line')}")
        except Refused as refused:
            remedy = "Give a path under repo/, and lines counted from 1."
            raise _wrong(document, f"the evidence {refused}", remedy, "evidence", index) from None
        evidence.append(lines.model_copy(update={"path": file}))
    return label.model_copy(update={"evidence": evidence})


def _require_pattern(document: Document, pattern: str | None, *place: str | int) -> None:
    import regex

    try:
        regex.compile(pattern or "")
    except (regex.error, RecursionError, OverflowError) as error:
        raise _wrong(
            document, f"'{pattern}' is not a valid pattern ({error})", "Correct it.", *place
        ) from None


def _wrong(document: Document, cause: str, remedy: str, *place: str | int) -> InputError:
    return InputError(cause, file=document.name, line=document.line(*place), remedy=remedy)

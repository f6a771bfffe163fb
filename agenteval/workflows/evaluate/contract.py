"""What a piece of work is held to: its task, its criteria, and the commands that settle some of them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from agenteval.core.code_criteria import code_rule, validate_criterion
from agenteval.core.errors import InputError, did_you_mean
from agenteval.core.evaluate.verdict import GateCriterion
from agenteval.core.evaluate.wording import checks_meant, security_words, without_blocking_mark
from agenteval.core.records import as_list
from agenteval.core.usage import plural
from agenteval.files.templates import prompt
from agenteval.workflows.evaluate.criteria import RawCriterion

Checks = str | Sequence[str] | Mapping[str, str]

# The anti-patterns that a user may waive, as they may a check.
WAIVABLE = {"placeholders": "placeholder", "stubs": "stub", "scope": "scope-creep"}
NO_TASK = "No task was given, so scope creep was not judged. Add {}."
# Lower case only, so that `CI=1 pytest` is a command and not a check named CI.
_NAMED = re.compile(r"([a-z][a-z0-9_-]*)=(.*)", re.DOTALL)


class NoCriteria(InputError):
    pass


class MissingChecks(InputError):
    """A criterion needs a command, and none is given."""


@dataclass(frozen=True)
class Contract:
    """The criteria and checks that work is held to. The scope question is kept apart, as an anti-pattern."""

    task: str
    points: list[GateCriterion]
    scope: GateCriterion | None
    checks: dict[str, str]
    waived: list[str]
    warnings: list[str]

    @property
    def judged(self) -> list[GateCriterion]:
        """What is read off the text, by code or by the judge."""
        return [point for point in self.points if not point.check] + ([self.scope] if self.scope else [])


def read_checks(given: Checks) -> dict[str, str]:
    """Commands by name. One given with no name is named for its position."""
    if isinstance(given, Mapping):
        return dict(given)
    checks: dict[str, str] = {}
    for number, text in enumerate(as_list(given), 1):
        found = _NAMED.fullmatch(text.strip())
        name, command = found.groups() if found else (f"check-{number}", text)
        if name in checks:
            raise InputError(f"the check '{name}' is given twice", remedy="Join the commands with &&.")
        checks[name] = command
    return checks


def make_contract(
    task: str | None,
    criteria: Sequence[RawCriterion],
    rubric_checks: Mapping[str, str],
    own_checks: Mapping[str, str],
    waive: Sequence[str],
    *,
    in_plan: bool = False,
) -> Contract:
    """Refuses whatever could not be verified, before anything is spent. With `in_plan`, remedies name keys."""
    task, waived = (task or "").strip(), list(dict.fromkeys(waive))
    checks = {name: command for name, command in rubric_checks.items() if name not in waived} | {**own_checks}
    stated = list({each.text + str(each.check): each for each in _interpreted(criteria)}.values())
    wanted = dict.fromkeys(each.check for each in stated if each.check)
    for name, command in checks.items():
        if not command.strip():
            raise InputError(f"the check '{name}' has no command", remedy="Give it one.")
        if name in waived:
            raise InputError(f"the check '{name}' is both given and waived", remedy="Keep one of the two.")
    for name in waived:
        if name not in (known := [*wanted, *WAIVABLE]):
            raise InputError(f"there is no '{name}' to waive", remedy=did_you_mean(name, known))
    _require_checks([each for each in stated if each.check not in (None, *checks, *waived)], in_plan)
    own = [
        RawCriterion(_check_criterion(name, checks[name]), False, name)
        for name in checks
        if name not in wanted
    ]
    points, warnings = list[GateCriterion](), []
    for each in (each for each in [*stated, *own] if each.check not in waived):
        name, words = f"C{len(points) + 1}", each.blocking is None and security_words(each.text)
        points.append(
            GateCriterion(id=name, text=each.text, blocking=bool(each.blocking or words), check=each.check)
        )
        if words:
            warnings.append(
                f'{name} is blocking only because it says "{words}". '
                "If it is not about security, end it with [not blocking]."
            )
    if not points:
        how = (
            "Add `criteria` or a `rubric`."
            if in_plan
            else "Add --criterion TEXT or --rubric code|content|research|FILE."
        )
        raise NoCriteria("there are no criteria to judge by", remedy=how)
    if len(stated) > 5 or len(stated) + len(own) < 3:
        count = plural(len(stated) + len(own), "criterion", "criteria")
        warnings.append(f"The work is held to {count}. Three to five specific ones work best.")
    scope = None
    if task and "scope" not in waived:
        scope = GateCriterion(id=f"C{len(points) + 1}", text=prompt("evaluate-scope"))
    elif "scope" not in waived:
        warnings.append(NO_TASK.format("--task TEXT"))
    return Contract(task, points, scope, checks, waived, warnings)


def _interpreted(criteria: Sequence[RawCriterion]) -> Iterator[RawCriterion]:
    """Each criterion with its mark taken off, and with the check that must settle it if its wording needs one."""
    marks: dict[str, bool] = {}
    for each in criteria:
        text, mark = without_blocking_mark(each.text)
        for said in (said for said in (mark, each.blocking) if said is not None):
            marks[text] = marks.get(text) or said
    for each in criteria:
        text = without_blocking_mark(each.text)[0]
        if not text:
            raise InputError(
                "a criterion is empty", file=each.file, line=each.line, remedy="Write it or remove it."
            )
        validate_criterion(text, each.file, each.line)
        meant: Sequence[str | None] = [each.check] if each.check or code_rule(text) else checks_meant(text)
        for check in meant or [None]:
            yield RawCriterion(text, marks.get(text), check, each.file, each.line)


def _check_criterion(name: str, command: str) -> str:
    unnamed = re.fullmatch(r"check-\d+", name)
    return f"`{command.strip()}` succeeds." if unnamed else f"The {name} check passes."


def _require_checks(lacking: Sequence[RawCriterion], in_plan: bool) -> None:
    if not lacking:
        return
    names = list(dict.fromkeys(str(each.check) for each in lacking))
    if in_plan:
        add = ", ".join(f"{name}: COMMAND" for name in names)
        remedy = f"Add `checks: {{{add}}}`, or `waive: [{', '.join(names)}]`."
    else:
        add = " ".join(f'--check {name}="COMMAND"' for name in names)
        remedy = f"Add {add}, or {' '.join(f'--waive {name}' for name in names)}."
    quoted = " and ".join(dict.fromkeys('"' + each.text.rstrip(".") + '"' for each in lacking))
    raise MissingChecks(
        f"only a command ({', '.join(names)}) can settle {quoted}",
        file=lacking[0].file,
        line=lacking[0].line,
        remedy=remedy,
    )

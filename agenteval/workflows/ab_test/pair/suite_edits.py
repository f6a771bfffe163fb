"""What a change does to the tests themselves: the cases that it retires, and those that it stops from running."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from agenteval.cases.case import EvalCase
from agenteval.core.errors import first_few
from agenteval.core.gate import Notice, Row
from agenteval.core.usage import plural
from agenteval.library.index import Library
from agenteval.workflows.ab_test.pair.reach import Reach
from agenteval.workflows.ab_test.pair.selection import ChosenCase
from agenteval.workflows.ab_test.report.wording import quoted

# Prepares a case with the subject of the library that it was read from.
Prepare = Callable[[EvalCase, Library], ChosenCase]


def stopped(
    reach: Reach,
    before: Sequence[EvalCase],
    today: Sequence[EvalCase],
    chosen: Sequence[ChosenCase],
    prepare: Prepare,
) -> list[Notice]:
    """A notice for each cause that stops cases which could run at the merge base. To skip them would pass it."""
    earlier, library = reach.changes.earlier, reach.changes.library
    causes: dict[tuple[str, str], dict[tuple[str, str], EvalCase]] = defaultdict(dict)

    def add(cause: str, cases: Iterable[EvalCase]) -> None:
        for case in cases:
            causes[case.subject, cause][case.name, case.prompt] = case

    def ran(cases: Iterable[EvalCase]) -> list[EvalCase]:
        return [case for case in cases if prepare(case, earlier).runs]

    edited = [case for case in before if not case.exempt and reach.edits_case(case)]
    by_prompt: dict[str, list[EvalCase]] = defaultdict(list)
    by_name: dict[str, list[EvalCase]] = defaultdict(list)
    prompts = {case.prompt for case in today}
    for case in edited:
        by_prompt[case.prompt].append(case)
        by_name[case.name] += [] if case.prompt in prompts else [case]
    for case in (case for case in today if not case.exempt and reach.edits_case(case)):
        if (olds := by_prompt[case.prompt] or by_name[case.name]) and (
            choice := prepare(case, library)
        ).problems:
            add(choice.why_skipped(named=True), ran(old for old in olds if _same_subject(reach, old, case)))
    for error in reach.today.broken:
        file = reach.changes.moved.get(error.file or "", error.file)
        add(str(error), ran(case for case in edited if case.file == file))
    said = {key for cases in causes.values() for key in cases}
    for choice in chosen:
        could_run = choice.before and not choice.before.problems and not choice.added
        if could_run and choice.prepared.problems and (choice.case.name, choice.case.prompt) not in said:
            add(choice.why_skipped(named=True), [choice.case])
    return [
        Notice(
            name=subject,
            row=Row.STOPS_CASES,
            file=next(iter(cases.values())).file,
            message=f"This change stops {plural(len(cases), 'case')} from running ({_names(cases.values())}). {cause}",
        )
        for (subject, cause), cases in causes.items()
    ]


def retired(reach: Reach, before: Sequence[EvalCase], chosen: Sequence[ChosenCase]) -> Iterator[Notice]:
    """The cases and criteria of the merge base that today's suites no longer hold."""
    earlier, library = reach.changes.earlier, reach.changes.library
    unread = {error.file for error in reach.today.broken}
    edited = [
        case for case in before if not case.exempt and case.file not in unread and reach.edits_case(case)
    ]
    kept: dict[tuple[object, str], set[tuple[str, str]]] = defaultdict(set)
    for case in (case for case in reach.today.cases if edited and not case.exempt):
        kept[_subject(reach, case, library), case.prompt].update(
            (each.id[0], each.text) for each in case.criteria
        )
    cases: dict[str, list[EvalCase]] = defaultdict(list)
    criteria: dict[str, list[str]] = defaultdict(list)
    deleted = {edit.before.file for edit in reach.edits if edit.before and not edit.now}
    for case in edited:
        if (key := (_subject(reach, case, earlier), case.prompt)) in kept:
            criteria[case.subject] += [
                each.text for each in case.criteria if (each.id[0], each.text) not in kept[key]
            ]
        elif reach.locations(case, earlier)[0].file not in deleted:
            cases[case.subject].append(case)
    running = {each.case.subject for each in chosen if each.runs and each.library is earlier}
    for subject in dict.fromkeys([*cases, *criteria]):
        gone, texts = cases[subject], list(dict.fromkeys(criteria[subject]))
        parts = [f"{plural(len(gone), 'case')} ({quoted(case.prompt for case in gone)})"] if gone else []
        parts += [f"{plural(len(texts), 'criterion', 'criteria')} ({quoted(texts)})"] if texts else []
        if parts:
            message = f"This change removes, rewords or exempts {' and '.join(parts)} of {subject}."
            if subject in running:
                message += " It edits the subject too, so the merge base's cases run as they were."
            yield Notice(
                name=subject, row=Row.ADDED_OR_REMOVED, message=message, file=gone[0].file if gone else None
            )


def _subject(reach: Reach, case: EvalCase, library: Library) -> object:
    """The same for the cases of one subject at both commits, though it was renamed."""
    now = reach.locations(case, library)[1]
    return now.file or now.plugins or case.subject


def _same_subject(reach: Reach, old: EvalCase, new: EvalCase) -> bool:
    changes = reach.changes
    return old.file == new.file or _subject(reach, old, changes.earlier) == _subject(
        reach, new, changes.library
    )


def _names(cases: Iterable[EvalCase]) -> str:
    return first_few(list(dict.fromkeys(case.name for case in cases)), 3)

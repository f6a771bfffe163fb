"""A case of skill-creator's evals.json: a prompt, its input files, and statements about a good result."""

import math
import posixpath
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from agenteval.cases.assertions import Assertion, is_operator, label_of, read_assertion, read_operators
from agenteval.cases.case import CaseCriterion, EvalCase, Fixture, Unsupported
from agenteval.cases.criteria import add_criterion
from agenteval.cases.history import conversation
from agenteval.cases.json_item import Item
from agenteval.core.errors import InputError
from agenteval.files.paths import lineage
from agenteval.files.source import Source
from agenteval.library.index import LibraryEntry

PROMPT = ("prompt", "task", "query", "input", "user_prompt", "question", "request")
CONVERSATION = ("turns", "follow_ups", "messages", "conversation")
SOURCES, DRAFTED = "sources", "drafted_by"

_LONGEST_PATH = 1000
_CRITERIA = {
    "G": (
        "expectations",
        "assertions",
        "expects",
        "expected_behavior",
        "expected_behaviors",
        "criteria",
        "checks",
    ),
    "R": ("forbidden", "forbidden_behavior", "forbidden_behaviors", "anti_expectations"),
}
_SUMMARY = ("expected_output", "expected")  # the criterion of a case that has no other
# Run without what these keys ask for, a case would score low through no fault of the skill.
_SETUP = ("setup", "setup_script", "setup_commands")


def has_criteria(item: Item) -> bool:
    return bool(item.first(*_CRITERIA["G"], *_CRITERIA["R"]))


def has_something_to_check(item: Item) -> bool:
    return has_criteria(item) or bool(item.first(*_SUMMARY, *filter(is_operator, item.fields)))


def has_prompt(item: Item) -> bool:
    return bool(item.first(*PROMPT, *CONVERSATION))


def fill(case: EvalCase, item: Item, source: Source, skill: LibraryEntry | None) -> list[str]:
    """Returns the keys of its assertions that are not used."""
    case.prompt, case.user, case.drafted = item.text(*PROMPT), item.text("user"), bool(item.get(DRAFTED))
    _add_conversation(case, item)
    if key := item.first(*_SETUP):
        item.get(key)
        case.skip(
            f'has "{key}", which is not supported', 'List what it starts from under "files".', item.line(key)
        )
    elif not case.prompt and not case.problems:
        case.skip("has no prompt", 'Add "prompt", with the request as one text.')
    case.fixture = Fixture()
    # From the skill's folder, then the eval folder and each one above it.
    bases = [*([skill.folder] if skill and skill.folder is not None else []), *lineage(case.file)[1:]]
    if folder := item.text("fixture"):
        names = _places(folder, [*bases, posixpath.join(posixpath.dirname(case.file), "fixtures")])
        case.fixture.folder = next(filter(source.is_folder, names), None)
        if case.fixture.folder is None:
            _add_file(case, case.fixture, source, bases, item.inner(folder, item.place_of("fixture"), "path"))
        else:
            case.files.append(case.fixture.folder)
    for value, place in item.listed("files") + item.listed("fixtures"):
        _add_file(case, case.fixture, source, bases, item.inner(value, place, "path"))
    return _add_criteria(case, item)


def _add_conversation(case: EvalCase, item: Item) -> None:
    """Messages up to the last of the assistant's are history, and the user's after that are the turns."""
    said: list[tuple[str, str]] = []
    for value, place in (each for key in CONVERSATION for each in item.listed(key)):
        turn = item.inner(value, place, "content")
        role, text = turn.text("role").lower() or "user", turn.text("content", "text", "user", *PROMPT)
        if not text or role not in ("user", "assistant") or has_criteria(turn) or turn.first(*_SUMMARY):
            remedy = 'Write each later message as one text, and all criteria under "expectations".'
            case.skip("has a turn that is more than a message, or no text", remedy, turn.line())
            return
        said.append((role, text))
    past = max((number for number, (role, _) in enumerate(said, 1) if role == "assistant"), default=0)
    later = [text for _, text in said[past:]]
    if case.prompt and past and said[0][0] == "assistant":  # the prompt opened the conversation
        said, past, case.prompt = [("user", case.prompt), *said], past + 1, ""
    elif case.prompt and past:
        later += [] if case.prompt in later else [case.prompt]
        case.prompt = ""
    case.history = conversation(said[:past], case.file)
    case.prompt, *case.turns = (
        [case.prompt] if case.prompt and [case.prompt] != later[:1] else []
    ) + later or [""]


def _add_criteria(case: EvalCase, item: Item) -> list[str]:
    sources, unread = item.get(SOURCES), list[str]()
    sources = sources if isinstance(sources, dict) else {}
    first = 0

    def add(letter: str, part: Item, read: Callable[[], list[Assertion]]) -> None:
        try:
            found = read()
            if letter == "R" and any(getattr(each.check, "count", None) == 0 for each in found):
                cause = "it is a negative check in a list of what is forbidden, which may be meant either way"
                raise Unsupported(cause, line=part.line(), remedy='Move it to "expectations".')
        except InputError as error:
            case.leave_out(label_of(part), error)
            return
        if not found:
            case.leave_out(
                label_of(part), InputError("it has no text", line=part.line(), remedy='Give it a "text".')
            )
        weight = _weight(case, part)
        for each in found:
            passage = sources.get(each.text)
            criterion = CaseCriterion(
                id=f"{letter}{len(case.criteria) - first + 1}",
                text=each.text,
                line=part.line(),
                check=each.check,
                weight=weight / len(found),
                source=passage if isinstance(passage, str) else "",
            )
            add_criterion(case, criterion)

    def add_listed(letter: str, keys: tuple[str, ...]) -> None:
        for value, place in (each for key in keys for each in item.listed(key)):
            part = item.inner(value, place, "text")
            add(letter, part, partial(read_assertion, part))
            unread.extend(part.unread)

    add_listed("G", _CRITERIA["G"])
    expected = (
        item.inner(item.get(key), item.place_of(key), "")
        for key in _SUMMARY
        if isinstance(item.fields.get(key), dict)
    )
    for part in (item, *expected):
        for key in [key for key in part.fields if part.first(key) and (part is not item or is_operator(key))]:
            one = Item(item.document, part.place_of(key), {key: part.get(key), "name": key})
            add("G", one, partial(read_operators, one, [key]))
    if not case.criteria and not case.problems:
        add_listed("G", tuple(key for key in _SUMMARY if not isinstance(item.fields.get(key), dict)))
    if not case.criteria and not case.problems:
        lack = "no assertion that agenteval can run" if case.unscored else "nothing to check"
        case.skip(f"has {lack}", 'Add "expectations", a list of what a good output does.')
    first = len(case.criteria)
    add_listed("R", _CRITERIA["R"])
    for text in sources.keys() - {each.text for each in case.criteria}:
        remedy = f'Under "{SOURCES}", write the criterion as it now reads, or remove the entry.'
        case.warn(
            f"has a source for '{text[:60]}', which is none of its criteria", remedy, item.line(SOURCES)
        )
    return unread


def _weight(case: EvalCase, assertion: Item) -> float:
    if (given := assertion.get("weight")) is None:
        return 1
    with suppress(ValueError):
        if 0 < (weight := float(str(given))) < math.inf:
            return weight
    case.warn(
        "has a weight that is no number above 0, and counts as 1", "Correct it.", assertion.line("weight")
    )
    return 1


def _places(path: str, bases: list[str]) -> list[str]:
    return [posixpath.normpath(posixpath.join(base, path)) for base in bases]


def _add_file(case: EvalCase, fixture: Fixture, source: Source, bases: list[str], entry: Item) -> None:
    path = entry.text("path", "name", "filename").replace("\\", "/")
    if not path or len(path) > _LONGEST_PATH or "\0" in path:
        case.skip(
            'has an entry in "files" that is no path', "List paths from the skill's folder.", entry.line()
        )
        return
    place = posixpath.normpath(f"/{path}").lstrip("/")  # which takes off any leading ..
    content: Any = entry.get("content")
    if place and isinstance(content, str):
        fixture.texts[place] = content
        return
    names = _places(path, bases)
    name = next((name for name in names if source.is_file(name) or source.is_folder(name)), None)
    if name is None:
        remedy = (
            "Add it to the repository, or correct its path, which starts at the skill's or the eval folder."
        )
        case.skip(f"needs the file {path}, which is missing", remedy, entry.line())
        case.files += names  # deleting it is a change to the case
        return
    if fixture.folder and name.startswith(f"{fixture.folder}/"):  # it is in the workspace already
        place = name.removeprefix(f"{fixture.folder}/")
    fixture.files[place] = name
    case.files.append(name)

"""Reading skill-creator's evals.json and trigger sets. Either is a list of cases, under whatever key."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agenteval.cases import evals_json, triggers
from agenteval.cases.case import CaseFile, EvalCase, is_instruction_file
from agenteval.cases.json_item import Item
from agenteval.core.errors import InputError
from agenteval.core.escape import one_line
from agenteval.files.jsonfile import parse_json
from agenteval.files.paths import lineage
from agenteval.files.yamlfile import Document, Place
from agenteval.library.index import Entry, Library

SUITE_FORM = 'A suite is {"skill_name": ..., "evals": [{"prompt": ..., "expectations": [...]}]}.'

_LISTS = ("evals", "test_cases", "cases", "evaluations", "tests", "scenarios", "queries")
_FOR_PEOPLE = {"description", "expected_output", "note", "notes", "passed", "rationale", "reason", "trap"}
_SKILL_KEYS = ("skill_name", "skill")


def parse_suite(library: Library, file: str) -> CaseFile:
    """A file that neither is named like a suite nor looks like one, such as a fixture, gives nothing."""
    document = parse_json(library.source.read_text(file), file)
    items = list(_items(document))
    name = posixpath.basename(file).lower()
    for item in items if "trigger" in name else ():
        triggers.read_loosely(item)
    if not name.endswith("evals.json") and "trigger" not in name:
        if not any(triggers.is_trigger(item) or evals_json.is_case(item) for item in items):
            return CaseFile([], [])
    elif not items:
        return CaseFile([], [InputError("it holds no test case", file=file, line=1, remedy=SUITE_FORM)])
    top = Item(document, (), document.data if isinstance(document.data, dict) else {})
    finder, cases = _SkillFinder(library, file), []
    for number, item in enumerate(items, 1):
        is_trigger = triggers.is_trigger(item)
        named = triggers.skill_named(item) or item.text(*_SKILL_KEYS)
        case = EvalCase("", named or top.text(*_SKILL_KEYS), file, item.line(), files=[file])
        entry = None
        if is_instruction_file(case.subject):
            case.subject = case.subject_file = finder.instruction_file(case.subject)
        elif entry := finder.find(case.subject, own_first=not named):
            case.subject, case.subject_file = library.name_of(entry) or entry.name, entry.file
        label = item.text("name", "id") or (item.text(*triggers.QUERY) if is_trigger else "") or str(number)
        parts = (entry.name if entry else case.subject, "trigger" if is_trigger else "", one_line(label, 60))
        case.name = "/".join(filter(None, parts))
        case.tags = item.words("tags") + item.words("category")
        if not case.subject:
            case.skip("does not say which skill it tests", f'Add "skill_name" at the top of {file}.')
        if is_trigger:
            triggers.fill(case, item, entry)
        else:
            evals_json.fill(case, item, library.source, entry)
        cases.append(case)
    _tell_apart(cases)
    if unread := sorted({key for item in items for key in item.unread} - _FOR_PEOPLE):
        for case in cases:
            case.notes.append(f"In {file}, these keys are not used: {one_line(', '.join(unread), 300)}.")
    return CaseFile(cases, list(_other_lists(top)))


def _items(document: Document) -> Iterator[Item]:
    data = document.data
    lists: dict[Place, Any] = {(): data}
    if isinstance(data, dict):
        lists = {(key,): value for key, value in data.items() if key in (*_LISTS, *triggers.LISTS)}
    for place, values in lists.items():
        wanted = triggers.LISTS.get(str(place[0])) if place else None
        keyed = values.items() if isinstance(values, dict) and place else ()
        for key, value in enumerate(values) if isinstance(values, list) else keyed:
            fields = dict(value) if isinstance(value, dict) else {"prompt": value}
            implied = {} if wanted is None else {"should_trigger": wanted}
            yield Item(document, (*place, key), implied | ({"id": key} if keyed else {}) | fields)


def _other_lists(top: Item) -> Iterator[InputError]:
    """Lists of prompts under a key that we do not know."""
    for key, value in top.fields.items():
        if key in (*_LISTS, *triggers.LISTS) or not isinstance(value, list):
            continue
        if any(isinstance(each, dict) and not each.keys().isdisjoint(triggers.QUERY) for each in value):
            cause = f"the cases under '{one_line(key, 60)}' are not run"
            yield InputError(
                cause, file=top.document.name, line=top.line(key), remedy='Put them under "evals".'
            )


def _tell_apart(cases: list[EvalCase]) -> None:
    seen = Counter[str]()
    for case in cases:
        seen[case.name] += 1
        case.name += f" ({seen[case.name]})" if seen[case.name] > 1 else ""


@dataclass
class _SkillFinder:
    library: Library
    file: str

    def __post_init__(self) -> None:
        above = lineage(posixpath.dirname(self.file))
        skills = [entry for entry in self.library.entries if entry.kind == "skill"]
        by_folder = (self.library.entry_at(posixpath.join(folder, "SKILL.md")) for folder in above)
        self._own = next(filter(None, by_folder), None)
        self._only = skills[0] if len({entry.name for entry in skills}) == 1 else None
        stem = posixpath.basename(self.file).removesuffix(".json")
        self._hints = [stem.removesuffix("-evals").removesuffix(".evals"), posixpath.basename(above[0])]
        if not self._own:  # a plugin's main skill often has its name
            self._hints += [self.library.plugins[each].name for each in above if each in self.library.plugins]

    def instruction_file(self, name: str) -> str:
        """The path of the nearest such file above the suite, or else the name as a path from the root."""
        paths = (posixpath.normpath(posixpath.join(folder, name)) for folder in lineage(self.file)[1:])
        return next(filter(self.library.source.is_file, paths), posixpath.normpath(name))

    def find(self, name: str, *, own_first: bool) -> Entry | None:
        """The skill that holds the file, else the one named, else the only one. The root holds every file."""
        if own_first and self._own and self._own.folder:
            return self._own
        for each in [name] if name else self._hints:
            if found := self.library.matches(each, skills_only=True) or self.library.matches(each):
                near = [entry for entry in found if (entry.plugin_folder or "") in lineage(self.file)]
                return (near or found)[0] if len(near or found) == 1 else None
        return (self._own or self._only) if own_first else None

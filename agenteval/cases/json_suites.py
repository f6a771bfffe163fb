"""Reading skill-creator's evals.json and trigger sets. Either is a list of cases, under whatever key."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from agenteval.cases import evals_json, triggers
from agenteval.cases.assertions import FOR_PEOPLE
from agenteval.cases.case import CaseFile, EvalCase, Unsupported, is_instruction_file, split_tags
from agenteval.cases.json_item import Item
from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.core.escape import one_line
from agenteval.files.jsonfile import parse_json, parse_json_lines
from agenteval.files.paths import lineage
from agenteval.files.yamlfile import Document, Place, parse_yaml
from agenteval.library.index import Library, LibraryEntry

SUITE_FORM = 'A suite is {"skill_name": ..., "evals": [{"prompt": ..., "expectations": [...]}]}.'

CASE_LISTS = ("evals", "test_cases", "cases", "evaluations", "tests", "scenarios", "queries")
_FOR_PEOPLE = {*FOR_PEOPLE, "expected_output", "trap", "eval_name", "_note"}
SKILL_KEYS = ("skill_name", "skill")
_RESULT_KEYS = (
    "trigger_rate",
    "triggered",
    "pass",
    "passed",
    "score",
)  # of the record of a case that has run
_PROMPT_KEY = re.compile(
    r"""(?:^|[{,])[ \t-]{0,40}["']?(?:(?:user_?)?prompts?|query|task|turns|should.?trigger|expect\w{0,30})["']?:""",
    re.IGNORECASE | re.MULTILINE,
)


def is_named_as_suite(file: str) -> bool:
    name = posixpath.basename(file).lower()
    return name.endswith("evals.json") or ("trigger" in name and name.endswith(".json"))


def parse_suite(library: Library, file: str) -> CaseFile:
    """A file that neither is named like a suite nor holds prompts, such as a fixture, gives nothing."""
    text, is_named = library.source.read_text(file), is_named_as_suite(file)
    is_json_at_top = file.lower().endswith(".json") and posixpath.basename(posixpath.dirname(file)) == "evals"
    if not (is_named or is_json_at_top or _PROMPT_KEY.search(text)):
        return CaseFile([], [])
    document = _read(text, file)
    top = Item(document, (), document.data if isinstance(document.data, dict) else {})
    items = list(_items(top))
    for item in items if "trigger" in posixpath.basename(file).lower() else ():
        triggers.read_loosely(item)
    if not file.lower().endswith("evals.json") and items and all(_is_result(item) for item in items):
        return CaseFile([], [])
    if is_named and not items:
        return CaseFile([], [InputError("it holds no test case", file=file, line=1, remedy=SUITE_FORM)])
    if not is_named and not any(map(_is_case, items)):
        has_prompts = top.first("prompts") or any(map(evals_json.has_prompt, items))
        cause = "its prompts are not run, since nothing in it says what to check"
        return CaseFile([], [Unsupported(cause, file=file, line=1, remedy=SUITE_FORM)] if has_prompts else [])
    finder, cases, unread = _SkillFinder(library, file), [], set[str]()
    for number, item in enumerate(items, 1):
        is_trigger = triggers.is_trigger(item)
        named = triggers.skill_named(item) or item.text(*SKILL_KEYS) or _only_skill(item)
        case = EvalCase("", named or top.text(*SKILL_KEYS), file, item.line(), files=[file])
        entry = None
        if is_instruction_file(case.subject):
            case.subject = case.subject_file = finder.instruction_file(case.subject)
        elif entry := finder.find(case.subject, own_first=not named):
            case.subject, case.subject_file = library.name_of(entry) or entry.name, entry.file
        label = item.text("name", "id") or (item.text(*triggers.QUERY) if is_trigger else "")
        label = label or (posixpath.basename(file).rpartition(".")[0] if item is top else str(number))
        parts = (entry.name if entry else case.subject, "trigger" if is_trigger else "", one_line(label, 60))
        case.name = "/".join(filter(None, parts))
        case.tags = split_tags(item.words("tags") + item.words("category"))
        if not case.subject:
            case.skip("does not say which skill it tests", f'Add "skill_name" at the top of {file}.')
        if is_trigger:
            triggers.fill(case, item, entry)
        else:
            unread.update(evals_json.fill(case, item, library.source, entry))
        unread.update(item.unread)
        cases.append(case)
    _tell_apart(cases)
    if keys := sorted(unread - _FOR_PEOPLE):
        for case in cases:
            case.notes.append(f"In {file}, these keys are not used: {one_line(', '.join(keys), 300)}.")
    return CaseFile(cases, [])


def _only_skill(item: Item) -> str:
    names = item.fields.get("skills")
    return "".join(item.words("skills")) if isinstance(names, list) and len(names) == 1 else ""


def _is_case(item: Item) -> bool:
    return evals_json.has_prompt(item) and (
        triggers.is_trigger(item) or evals_json.has_something_to_check(item)
    )


def _is_result(item: Item) -> bool:
    """skill-creator also saves a copy of each case that it runs, as a file with an `eval_id`."""
    is_copy = not item.place and "eval_id" in item.fields
    return is_copy or (not evals_json.has_criteria(item) and not item.fields.keys().isdisjoint(_RESULT_KEYS))


def _read(text: str, file: str) -> Document:
    """A `.jsonl` file is read as a list."""
    if file.lower().endswith((".yaml", ".yml")):
        if len(text) > limits.YAML_BYTES:
            raise InputError(
                f"it is over the limit of {limits.YAML_BYTES / 1e6:g} MB", file=file, remedy="Split it."
            )
        return parse_yaml(text, file, whole_texts=True)
    if not file.lower().endswith(".jsonl"):
        return parse_json(text, file)
    parts = parse_json_lines(text, file)
    lines: dict[Place, int] = {(index,): part.line() for index, part in enumerate(parts)}
    return Document(file, [part.data for part in parts], lines)


def _items(top: Item) -> Iterator[Item]:
    """The file is a list of cases, holds such lists, or is one case."""
    document = top.document
    if evals_json.has_prompt(top) and not top.first(*CASE_LISTS):
        yield top
    elif isinstance(document.data, list):
        yield from (top.inner(value, (index,), "prompt") for index, value in enumerate(document.data))
    else:
        for key, values in top.fields.items():
            keyed = values.items() if isinstance(values, dict) else ()
            found = []
            for inner, value in enumerate(values) if isinstance(values, list) else keyed:
                fields = value if isinstance(value, dict) else {"prompt": value}
                implied = {"should_trigger": triggers.LISTS[key]} if key in triggers.LISTS else {}
                fields = implied | ({"id": inner} if keyed else {}) | fields
                found.append((isinstance(value, dict), Item(document, (*top.place_of(key), inner), fields)))
            is_known = key in (*CASE_LISTS, *triggers.LISTS)
            if is_known or any(is_object and evals_json.has_prompt(item) for is_object, item in found):
                yield from (item for _, item in found)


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
        stem = posixpath.basename(self.file).rpartition(".")[0]
        self._hints = [stem.removesuffix("-evals").removesuffix(".evals"), posixpath.basename(above[0])]
        if not self._own:  # a plugin's main skill often has its name
            self._hints += [self.library.plugins[each].name for each in above if each in self.library.plugins]

    def instruction_file(self, name: str) -> str:
        """The path of the nearest such file above the suite, or else the name as a path from the root."""
        paths = (posixpath.normpath(posixpath.join(folder, name)) for folder in lineage(self.file)[1:])
        return next(filter(self.library.source.is_file, paths), posixpath.normpath(name))

    def find(self, name: str, *, own_first: bool) -> LibraryEntry | None:
        """The skill that holds the file, else the one named, else the only one. The root holds every file."""
        if own_first and self._own and self._own.folder:
            return self._own
        for each in [name] if name else self._hints:
            if found := self.library.matches(each, skills_only=True) or self.library.matches(each):
                near = [entry for entry in found if (entry.plugin_folder or "") in lineage(self.file)]
                return (near or found)[0] if len(near or found) == 1 else None
        return (self._own or self._only) if own_first else None

"""Adding cases to an evals.json or a trigger set. New text is spliced in, so all that a file holds stays as it is."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agenteval.cases import triggers
from agenteval.cases.case import is_instruction_file
from agenteval.cases.evals_json import DRAFTED, SOURCES
from agenteval.cases.json_item import plain_key
from agenteval.cases.json_suites import CASE_LISTS, SKILL_KEYS, SUITE_FORM
from agenteval.cases.search import is_passed_over
from agenteval.core.errors import InputError
from agenteval.core.records import digest
from agenteval.files.jsonfile import add_members, parse_json
from agenteval.files.paths import inside, lineage
from agenteval.files.source import Source
from agenteval.files.text import decode, encoding_of, why, write_bytes
from agenteval.library.index import LibraryEntry

EVALS, TRIGGERS = "evals.json", "trigger-evals.json"


@dataclass(frozen=True)
class NewCase:
    """A drafted case. `criteria` gives each criterion's source passage, and `files` each input's text."""

    prompt: str
    criteria: Mapping[str, str]
    files: Mapping[str, str] = field(default_factory=dict)
    name: str = ""


def suite_folder(subject: LibraryEntry | str) -> str:
    """Where the readers find the suites of a skill, an agent, a command, or the instruction file at a path."""
    if isinstance(subject, str):
        assert is_instruction_file(subject)
        return f"evals/{_slug(subject)}"
    if subject.folder is not None:
        return posixpath.join(subject.folder, "evals")
    return posixpath.join(subject.plugin_folder or "", "evals", _slug(subject.name))


def with_cases(
    source: Source, file: str, subject: str, cases: Sequence[NewCase], model: str
) -> dict[str, bytes]:
    """The suite with the cases added, by file name: for an `Overlay` to try, and for `save` to write."""
    if not cases:
        return {}
    suite = _Suite(source, file, {"skill_name": subject, "evals": []})
    needs_name = not _is_for(source, file, suite.data, subject)
    key = suite.list_key(CASE_LISTS)
    held = suite.members(key)
    ids = [str(each.get("id")) for each in held if isinstance(each, dict)]
    first = max([len(held), *(int(each) for each in ids if re.fullmatch(r"[0-9]{1,9}", each))]) + 1
    added = []
    written: dict[str, bytes] = {}
    for number, case in enumerate(cases, first):
        inputs, own_files = _inputs(file, case)
        written |= own_files
        added.append(
            {
                "id": number,
                **({"name": case.name} if case.name else {}),
                **({"skill_name": subject} if needs_name else {}),
                "prompt": case.prompt,
                **inputs,
                "expectations": list(case.criteria),
                SOURCES: {text: passage for text, passage in case.criteria.items() if passage},
                DRAFTED: model,
            }
        )
    suite.add(key, added)
    return {file: suite.saved(), **written}


def _inputs(file: str, case: NewCase) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The keys that give a case its input files, and the files to write beside the suite.

    Other tools read a skill's suite, and know only paths. The folder is named by its content, so it replaces nothing.
    """
    texts = {input_path(file, path): text for path, text in case.files.items()}
    skill_folder, evals = posixpath.split(posixpath.dirname(file))
    if not texts or evals != "evals":
        return {"files": [{"path": path, "content": text} for path, text in texts.items()]}, {}
    folder = f"evals/files/{digest(texts)[:8]}"
    paths = {f"{folder}/{path}": text.encode("utf-8", "replace") for path, text in texts.items()}
    return {"fixture": folder, "files": list(paths)}, {
        posixpath.join(skill_folder, path): data for path, data in paths.items()
    }


def _is_for(source: Source, file: str, data: Any, subject: str) -> bool:
    """Whether the readers take a case of this suite that names no subject to be a test of `subject`."""
    top = {plain_key(key): value for key, value in data.items()} if isinstance(data, dict) else {}
    named, folder = next(filter(None, map(top.get, SKILL_KEYS)), None), posixpath.dirname(file)
    if posixpath.basename(folder) == "evals":  # a skill's own
        return named in (None, subject)
    return named == subject and not any(
        source.is_file(f"{each}/SKILL.md") for each in lineage(folder) if each
    )


def with_triggers(source: Source, file: str, queries: Mapping[str, bool], model: str) -> dict[str, bytes]:
    """As `with_cases`, for a trigger set. A query that the set already has is not added again."""
    suite = _Suite(source, file, [])
    keys = {plain_key(key): key for key in suite.data} if isinstance(suite.data, dict) else {}
    split = {wanted: keys[name] for name, wanted in triggers.LISTS.items() if name in keys}
    other = next(iter(split.values())) if split else suite.list_key((*CASE_LISTS, "prompts"))
    lists = {wanted: split.get(wanted, other) for wanted in (True, False)}
    held = [each for key in set(lists.values()) for each in suite.members(key)]
    known = {
        str(text).strip() for each in held for text in (each.values() if isinstance(each, dict) else [each])
    }
    new = {query: wanted for query, wanted in queries.items() if query.strip() not in known}
    for key in dict.fromkeys(lists.values()):
        own = [(query, wanted) for query, wanted in new.items() if lists[wanted] == key]
        suite.add(key, [{"query": query, "should_trigger": wanted, DRAFTED: model} for query, wanted in own])
    return {file: suite.saved()} if new else {}


def save(root: Path, files: Mapping[str, bytes]) -> None:
    """Write each file atomically. A link within the repository is followed, and stays a link."""
    for name, data in files.items():
        try:
            write_bytes(inside(root, name).resolve(), [data], keep_mode=True)
        except OSError as error:
            raise InputError(
                f"cannot write it ({why(error)})", file=name, remedy="Check its permissions."
            ) from None


class _Suite:
    """A suite's text with its own line ends, or that of `empty` if there is no such file yet."""

    def __init__(self, source: Source, file: str, empty: Any) -> None:
        self._file = file
        data = source.read_bytes(file) if source.is_file(file) else b""
        plain = decode(data, file)
        if not plain.strip():
            plain = json.dumps(empty, indent=2, ensure_ascii=False) + "\n"
            data = plain.encode()
        self.data = parse_json(plain, file).data
        self._encoding = "utf-8" if data.isascii() and b"\0" not in data else encoding_of(data)
        self._text = data.decode(self._encoding)

    def list_key(self, known: Sequence[str]) -> str | None:
        """The key of its list of cases. None if the file is the list."""
        if isinstance(self.data, list):
            return None
        keys = self.data if isinstance(self.data, dict) else {}
        if key := next((key for key in keys if plain_key(key) in known), None):
            return str(key)
        raise InputError("it has no list of cases to add to", file=self._file, line=1, remedy=SUITE_FORM)

    def members(self, key: str | None) -> list[Any]:
        found = self.data if key is None else self.data[key]
        if not isinstance(found, list):
            raise InputError(
                f"'{key}' is not a list, so no case can be added", file=self._file, remedy=SUITE_FORM
            )
        return found

    def add(self, key: str | None, members: Sequence[Any]) -> None:
        is_unicode = self._encoding.lower().startswith("utf")
        self._text = add_members(self._text, key, members, ascii_only=not is_unicode)

    def saved(self) -> bytes:
        return self._text.encode(self._encoding, "replace")


def input_path(file: str | None, path: str) -> str:
    """The place of an input file in the workspace. `file` is the suite, for the error."""
    place = posixpath.normpath(path.replace("\\", "/"))
    if (
        place.startswith("/")
        or {".", "..", ".git"} & set(place.lower().split("/"))
        or not place.isprintable()
    ):
        raise InputError(f"{path!r} is no path inside a workspace", file=file, remedy="Give a relative path.")
    return place


def _slug(name: str) -> str:
    """A folder's name that the search does not pass over, and that no program takes for an instruction file."""
    slug = re.sub(r"\W++", "-", name.lower()).strip("-")
    return f"{slug}-cases" if is_passed_over(slug) else slug

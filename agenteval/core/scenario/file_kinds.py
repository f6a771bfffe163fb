"""Which of a fix's files hold the bug, and which only tell of it."""

import re
from pathlib import PurePosixPath
from typing import Literal

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, String

FileKind = Literal["code", "settings", "test", "prose", "generated"]

_TEST_FOLDERS = {
    "test",
    "tests",
    "__tests__",
    "spec",
    "e2e",
    "testdata",
    "fixtures",
    "__snapshots__",
    "__mocks__",
    "evals",
}
_TEST_NAME = re.compile(
    r"(?i:^(?:tests?|conftest)[-_.]|[-_.](?:tests?|spec)\.)|[a-z](?:Tests?|Spec)\.|\.(?:snap|feature)$"
)
_PROSE_FOLDERS = {
    "doc",
    "docs",
    "_docs",
    ".changeset",
    "changelog.d",
    "changelogs",
    "newsfragments",
    "releasenotes",
}
_PROSE_SUFFIXES = {".md", ".mdx", ".markdown", ".rst", ".adoc", ".txt"}
_PROSE_NAME = re.compile(
    r"(?i)(?:change(?:s|log)|history|news|release.?notes|readme|licen[cs]e|authors)(?:\.(?:ya?ml|json|html))?"
)
_GENERATED_NAME = re.compile(r"[-.]lock(?:\.\w+)?$|^go\.sum$|\.min\.\w+$|\.map$")
_SETTINGS_SUFFIXES = {
    ".json",
    ".yaml",
    ".yml",
    ".toml",
    ".ini",
    ".cfg",
    ".conf",
    ".xml",
    ".properties",
    ".csv",
    ".jsonl",
}


def kind_of(name: str) -> FileKind:
    path = PurePosixPath(name)
    folders, suffix = {part.lower() for part in path.parts[:-1]}, path.suffix.lower()
    if folders & _TEST_FOLDERS or _TEST_NAME.search(path.name):
        return "test"
    if folders & _PROSE_FOLDERS or suffix in _PROSE_SUFFIXES or _PROSE_NAME.fullmatch(path.name):
        return "prose"
    if folders & {"node_modules", "vendor", "dist"} or _GENERATED_NAME.search(path.name):
        return "generated"
    return "settings" if suffix in _SETTINGS_SUFFIXES or path.name.startswith(".") else "code"


def without_comments(name: str, text: str) -> list[str]:
    """The lines that do something. In a language that is not known, every line with text may."""
    if lexer := find_lexer_class_for_filename(PurePosixPath(name).name):
        text = "".join(
            value
            if kind in Comment.Preproc
            or kind in (Comment.PreprocFile, Comment.Hashbang)
            or not (kind in Comment or kind in String.Doc)
            else "\n" * value.count("\n")
            for kind, value in lexer().get_tokens(text)
        )
    return [line.rstrip() for line in text.split("\n") if line.strip()]

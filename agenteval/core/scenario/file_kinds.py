"""Which of a fix's files hold the bug, and which only tell of it."""

import re
from pathlib import PurePosixPath
from typing import Any, Literal

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Punctuation, String

FileKind = Literal["code", "settings", "test", "prose", "generated"]

_LONGEST_LEXED_LINE = 500
_TEST_FOLDERS = {"test", "tests", "spec", "e2e", "testdata", "fixtures", "evals"}
_TEST_FOLDERS |= {"__tests__", "__snapshots__", "__mocks__"}
_TEST_NAME = re.compile(
    r"(?i:^(?:tests?|conftest)[-_.]|[-_.](?:tests?|spec)\.)|[a-z](?:Tests?|Spec)\.|\.(?:snap|feature)$"
)
_CHANGELOG_FOLDERS = {".changeset", "changelog.d", "changelogs", "newsfragments", "releasenotes"}
_PROSE_FOLDERS = {"doc", "docs", "_docs"}
_PROSE_SUFFIXES = {".md", ".mdx", ".markdown", ".rst", ".adoc", ".txt"}
_CHANGELOG = re.compile(
    r"(?i)(?:change(?:s|log)|history|news|release.?notes)(?:\.(?:md|rst|txt|ya?ml|json|html))?"
)
_PROSE_NAMES = {"readme", "license", "licence", "authors"}
_GENERATED_NAME = re.compile(r"[-.]lock(?:\.\w+)?$|^go\.sum$|\.min\.\w+$|\.map$")
_SETTINGS_SUFFIXES = {".json", ".jsonl", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".xml"}
_SETTINGS_SUFFIXES |= {".properties", ".csv"}


def kind_of(name: str) -> FileKind:
    path = PurePosixPath(name)
    folders, suffix = {part.lower() for part in path.parts[:-1]}, path.suffix.lower()
    if folders & _TEST_FOLDERS or _TEST_NAME.search(path.name):
        return "test"
    if (
        folders & _PROSE_FOLDERS
        or suffix in _PROSE_SUFFIXES
        or path.name.lower() in _PROSE_NAMES
        or is_changelog(name)
    ):
        return "prose"
    if folders & {"node_modules", "vendor", "dist"} or _GENERATED_NAME.search(path.name):
        return "generated"
    return "settings" if suffix in _SETTINGS_SUFFIXES or path.name.startswith(".") else "code"


def is_changelog(name: str) -> bool:
    *folders, file = name.lower().split("/")
    return bool(_CHANGELOG_FOLDERS.intersection(folders) or _CHANGELOG.fullmatch(file))


def without_comments(name: str, text: str) -> list[str]:
    """The lines that do something. In a language that is not known, every line with text may."""
    lines, lexer = _filled(text), find_lexer_class_for_filename(PurePosixPath(name).name)
    # Some lexers take quadratic time over a run of blanks, so they are given none that is long.
    if not lexer or any(len(line) > _LONGEST_LEXED_LINE for line in lines):
        return lines
    kept, depth = [], 0
    for kind, value in lexer().get_tokens("\n".join(lines)):
        if kind in Punctuation:
            depth += sum(map(value.count, "([{")) - sum(map(value.count, ")]}"))
        # Any triple-quoted string that starts a line is lexed as a docstring, even SQL that is an argument.
        is_value = depth > 0 and kind in String.Doc and value.startswith(('"""', "'''"))
        kept.append("\n" * value.count("\n") if _is_comment(kind) and not is_value else value)
    return _filled("".join(kept))


def _is_comment(kind: Any) -> bool:
    acts = kind in Comment.Preproc or kind in (Comment.PreprocFile, Comment.Hashbang)
    return not acts and (kind in Comment or kind in String.Doc)


def _filled(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]

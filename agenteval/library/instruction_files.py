"""Instruction files: CLAUDE.md and AGENTS.md, the files that they import, and the rules in .claude/rules."""

import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from math import prod
from pathlib import PurePosixPath

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files.frontmatter import split_frontmatter
from agenteval.files.markdown import Markdown
from agenteval.files.paths import fits_glob
from agenteval.files.source import Source

INSTRUCTION_FILES = ("CLAUDE.md", "AGENTS.md")
RULES = ".claude/rules"
IMPORT_DEPTH = 5
MOST_PATTERNS = 1000

_CODE_SPAN = re.compile(r"``[^\n]{1,500}?``|`[^`\n]*+`")
_IMPORT = re.compile(r"(?<![^\s(*])@((?:\\ |[^\s#*)])++)")
_PATTERN = re.compile(r"(?:\{[^{}\n]*+\}|[^,\n])++")
_CHOICE = re.compile(r"\{([^{}]*+)\}")


@dataclass(frozen=True)
class InstructionFile:
    """A file's text as it goes in a prompt. A rule with `paths` applies only to files that fit them."""

    name: str
    text: str
    paths: tuple[str, ...] = ()


@dataclass(frozen=True)
class Imports:
    """The files that some others import, whether or not they exist, and why any import is not followed."""

    files: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def follow_imports(source: Source, names: Iterable[str], shows: Callable[[str], bool]) -> Imports:
    """`shows` says whether a file may be read."""
    seen, found = dict.fromkeys(names), Imports()
    pending = deque((name, 0) for name in seen)
    while pending:
        name, depth = pending.popleft()
        if not (shows(name) and source.is_file(name) and name.lower().endswith((".md", ".txt"))):
            continue
        for written in imports(source.read_text(name, limits.MARKDOWN_BYTES)):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(name), written))
            if path in seen:
                continue
            outside = written.startswith("~") or source.real(path) is None
            if not outside and depth < IMPORT_DEPTH:
                seen[path] = None
                found.files.append(path)
                pending.append((path, depth + 1))
            fault = (
                "is outside the repository" if outside
                else "is missing" if not source.is_file(path)
                else "is nested too deep" if depth == IMPORT_DEPTH
                else None
            )  # fmt: skip
            # Most other words after an @ are people and packages.
            if fault and path.endswith(".md"):
                found.faults.append(f"@{written}, which {name} imports: it {fault}")
    return found


def subject_of(name: str) -> str | None:
    """The instruction file under whose name a file is tested, unless it is only imported."""
    folder, in_rules, _ = f"/{name}".partition(f"/{RULES}/")
    if in_rules:
        return f"{folder}/CLAUDE.md".lstrip("/") if name.endswith(".md") else None
    if posixpath.basename(name) not in INSTRUCTION_FILES:
        return None
    return f"/{name}".replace("/.claude/CLAUDE.md", "/CLAUDE.md").lstrip("/")


def read_instruction_files(
    source: Source, subject: str, shows: Callable[[str], bool]
) -> tuple[list[InstructionFile], list[str]]:
    """An instruction file with its imports and rules, and why any import is left out. Raises InputError."""
    folder, base = posixpath.split(subject_of(subject) or subject)
    names = [posixpath.join(folder, base)]
    if base == "CLAUDE.md":
        rules = source.files(posixpath.join(folder, RULES))
        names += [posixpath.join(folder, ".claude", base), *(each for each in rules if each.endswith(".md"))]
    imported = follow_imports(source, names, shows)
    files: dict[str | None, InstructionFile] = {}
    for name in (*names, *imported.files):
        if not source.is_file(name):
            continue
        if not shows(name):
            imported.faults.append(f"{name}: it may hold secrets, cases or their answers")
        elif name not in names:
            try:
                text = source.read_text(name, limits.MARKDOWN_BYTES)
            except InputError as error:
                imported.faults.append(f"{name}: {error.cause}")
            else:
                files.setdefault(source.real(name), InstructionFile(name, text.strip()))
        else:
            source.refuse_flattened_link(name)
            text = source.read_text(name, limits.MARKDOWN_BYTES)
            body, paths = split_frontmatter(text).body.strip(), tuple(_written_paths(text))
            files.setdefault(source.real(name), InstructionFile(name, body, paths))
    return list(files.values()), imported.faults


def memory_files(touched: Iterable[str]) -> list[str]:
    """Where a CLAUDE.md may stand: at the root, and in each folder that holds a file of the work."""
    folders = {folder for name in touched for folder in PurePosixPath(name).parents[:-1]}
    inner = [
        f"{folder}/CLAUDE.md" for folder in folders if not folder.is_absolute() and ".." not in folder.parts
    ]
    return ["CLAUDE.md", ".claude/CLAUDE.md", *sorted(inner)]


def imports(text: str) -> list[str]:
    """Each `@path` outside code and comments, as it is written."""
    if "@" not in text:
        return []
    blocks = [
        token.content for token in Markdown(text).tokens if token.type == "inline" and "@" in token.content
    ]
    paths = (path for block in blocks for path in _IMPORT.findall(_CODE_SPAN.sub(" ", block)))
    return list(dict.fromkeys(filter(None, (path.replace("\\ ", " ").rstrip(".,;:!?") for path in paths))))


def rule_applies(name: str, text: str, touched: Iterable[str]) -> bool:
    """A rule with no `paths:` always does."""
    return paths_apply(name, _written_paths(text), touched)


def paths_apply(name: str, paths: Iterable[str], touched: Iterable[str]) -> bool:
    """Whether any `touched` file fits the `paths:` of the rule `name`, or the rule has none."""
    patterns = [each for pattern in paths for each in _expanded(name, pattern)]
    return not patterns or any(
        fits_glob(path, pattern) or fits_glob(path, f"{pattern}/**")
        for path in touched
        for pattern in patterns
    )


def _written_paths(text: str) -> list[str]:
    """An unquoted `**/*.ts` is not valid YAML, so a list may come as the text that was typed."""
    value = split_frontmatter(text).get("paths") or []
    written = (
        "\n".join(map(str, value))
        if isinstance(value, list)
        else str(value).removeprefix("[").removesuffix("]")
    )
    patterns = (
        each.strip().removeprefix("- ").partition(" #")[0].strip("\"' ") for each in _PATTERN.findall(written)
    )
    return list(filter(None, patterns))


def _expanded(name: str, pattern: str) -> list[str]:
    """`*.{ts,tsx}` is two patterns."""
    parts, patterns = _CHOICE.split(pattern), [""]
    if len(parts) > MOST_PATTERNS or prod(choices.count(",") + 1 for choices in parts[1::2]) > MOST_PATTERNS:
        cause = f"one of its paths stands for more than {MOST_PATTERNS:,} patterns"
        raise InputError(cause, file=name, remedy="Use fewer braces.")
    for index, part in enumerate(parts):
        patterns = [start + each for start in patterns for each in (part.split(",") if index % 2 else [part])]
    return patterns

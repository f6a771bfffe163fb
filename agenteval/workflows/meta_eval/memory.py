"""What Claude Code reads from a repository's own files: the imports of CLAUDE.md, and a rule's `paths:`."""

import re
from collections.abc import Iterable
from math import prod
from pathlib import PurePosixPath

from agenteval.core.errors import InputError
from agenteval.files.frontmatter import split_frontmatter
from agenteval.files.markdown import Markdown
from agenteval.files.paths import fits_glob

IMPORT_DEPTH = 5
MOST_PATTERNS = 1000

_CODE_SPAN = re.compile(r"``[^\n]{1,500}?``|`[^`\n]*+`")
_IMPORT = re.compile(r"(?<![^\s(*])@((?:\\ |[^\s#*)])++)")
_PATTERN = re.compile(r"(?:\{[^{}\n]*+\}|[^,\n])++")
_CHOICE = re.compile(r"\{([^{}]*+)\}")


def memory_files(touched: Iterable[str]) -> list[str]:
    """Where a CLAUDE.md may stand: at the root, and in each folder that holds a file of the work."""
    folders = {folder for name in touched for folder in PurePosixPath(name).parents[:-1]}
    inner = [
        f"{folder}/CLAUDE.md" for folder in folders if not folder.is_absolute() and ".." not in folder.parts
    ]
    return ["CLAUDE.md", ".claude/CLAUDE.md", *sorted(inner)]


def imports(text: str) -> list[str]:
    """Each `@path` outside code and comments, as it is written."""
    blocks = [
        token.content for token in Markdown(text).tokens if token.type == "inline" and "@" in token.content
    ]
    paths = (path for block in blocks for path in _IMPORT.findall(_CODE_SPAN.sub(" ", block)))
    return list(dict.fromkeys(filter(None, (path.replace("\\ ", " ").rstrip(".,;:!?") for path in paths))))


def rule_applies(name: str, text: str, touched: Iterable[str]) -> bool:
    """A rule with no `paths:` always does."""
    patterns = [each for pattern in _written_paths(text) for each in _expanded(name, pattern)]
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

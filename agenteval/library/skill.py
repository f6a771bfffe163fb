"""A skill as a subject with tools has it: its text, and its folder at a fixed path."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from agenteval.core.arguments import fill_arguments
from agenteval.core.escape import file_name
from agenteval.files.contents import Files, read_files
from agenteval.library.index import Instructions, Library, LibraryEntry

# Claude Code puts a command's output in place of !`command`, and of a fenced block that opens with ```!.
INLINE_COMMAND = re.compile(r"(?<!\S)!`([^`\n]+)`|^```![ \t]*\n((?:(?!```).*\n)+)```", re.MULTILINE)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str  # empty unless it is listed for a model to choose
    text: str
    files: Files = field(default_factory=dict)
    argument_names: tuple[str, ...] = ()  # each stands for one word of the arguments, as `$name`

    def identity(self) -> dict[str, Any]:
        """A later field counts only when it is set, so that the keys of stored work stay valid."""
        return {key: value for key, value in vars(self).items() if value or key != "argument_names"}

    def called_with(self, arguments: str, effort: str | None = None) -> "Skill":
        """The skill with its placeholders filled."""
        return replace(self, text=fill_arguments(self.text, arguments, self.argument_names, effort))

    @property
    def path(self) -> str:
        return f"/skills/{file_name(self.name)}"

    @property
    def commands(self) -> list[str]:
        return [(found[1] or found[2]).strip() for found in INLINE_COMMAND.finditer(self.text)]


def argument_names(loaded: Instructions) -> tuple[str, ...]:
    return tuple(name for each in loaded.frontmatter.names("arguments") for name in each.split())


def load_skill(library: Library, entry: LibraryEntry) -> Skill:
    loaded = library.load(entry)
    files = read_files(library.source, library.folder_files(entry), entry.folder or "")
    skill = Skill(entry.name, "", loaded.text, files, argument_names(loaded))
    return replace(skill, text=re.sub(r"\$\{CLAUDE_SKILL_DIR\}|\$CLAUDE_SKILL_DIR\b", skill.path, skill.text))

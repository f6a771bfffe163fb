"""A skill as a subject with tools has it: its text, and its folder at a fixed path."""

import re
from dataclasses import dataclass, field, replace

from agenteval.core.escape import file_name
from agenteval.files.contents import Files, read_files
from agenteval.library.index import Entry, Library

# Claude Code puts a command's output in place of !`command`, and of a fenced block that opens with ```!.
INLINE_COMMAND = re.compile(r"(?<!\S)!`([^`\n]+)`|^```![ \t]*\n((?:(?!```).*\n)+)```", re.MULTILINE)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str  # empty unless it is listed for a model to choose
    text: str
    files: Files = field(default_factory=dict)

    @property
    def path(self) -> str:
        return f"/skills/{file_name(self.name)}"

    @property
    def commands(self) -> list[str]:
        return [(found[1] or found[2]).strip() for found in INLINE_COMMAND.finditer(self.text)]


def load_skill(library: Library, entry: Entry) -> Skill:
    loaded = library.load(entry)
    files = read_files(library.source, library.folder_files(entry), entry.folder or "")
    skill = Skill(entry.name, "", loaded.text, files)
    return replace(skill, text=re.sub(r"\$\{CLAUDE_SKILL_DIR\}|\$CLAUDE_SKILL_DIR\b", skill.path, skill.text))

"""The team under test, and the one list of files that goes into a reviewer's prompt."""

import os
import posixpath
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from glob import escape
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Literal

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.core.meta_eval.scenario import Scenario
from agenteval.engine.changes import Changes
from agenteval.files.config import Config
from agenteval.files.paths import bundled, fits_glob, glob, inside, lineage, shown
from agenteval.files.settings import MetaEvalSettings
from agenteval.files.source import Tree
from agenteval.library.index import Library
from agenteval.library.instruction_files import follow_imports, memory_files, rule_applies
from agenteval.library.program_files import program_files
from agenteval.subjects.installed_files import plugin_of, project_of
from agenteval.workflows.meta_eval.roles import Roles
from agenteval.workflows.meta_eval.vocabulary import VOCABULARY, defines

SAMPLE = "scenarios/sample-team"

_SETTINGS = ("rules", "state", "lessons", "context")
_NOT_TEXT = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf", ".zip", ".docx", ".xlsx", ".pptx"}


@dataclass(frozen=True)
class Input:
    """A file in a reviewer's prompt, beside its role and the skills that it preloads."""

    name: str
    text: str
    origin: Literal["team", "import", "scenario"] = "team"


class Team:
    """A team's roles, rules and other files.

    `answers` are files that no reviewer may see, whatever the settings match or CLAUDE.md imports.
    """

    def __init__(
        self,
        library: Library,
        settings: MetaEvalSettings,
        answers: Iterable[Path] = (),
        *,
        sample: bool = False,
    ) -> None:
        self.source, self.root = library.source, library.source.root
        self.settings, self.sample = settings, sample
        self.name = Path(os.path.relpath(inside(self.root, settings.team), self.root)).as_posix()
        self.roles = Roles(library, settings, self._from_root(settings.agents), alone=sample)
        secret = (shown(self.root, path) for path in (*answers, Path(settings.baseline)))
        self.answers = set(filter(None, map(self.source.real, secret)))
        self.hidden = library.hidden.plus(self.answers)
        self.warnings: dict[str, None] = {}  # each once, in order
        self._matches: dict[str, list[str]] = {}
        self._texts: dict[str, str] = {}

    @classmethod
    def of(cls, config: Config, answers: Iterable[Path] = (), changes: Changes | None = None) -> "Team":
        return cls(changes.library if changes else Library.of(config), config.settings.meta_eval, answers)

    @classmethod
    def sample_team(cls) -> "Team":
        return cls(Library(Tree(bundled())), MetaEvalSettings(team=SAMPLE), sample=True)

    def require_members(self) -> None:
        if not self.roles.entries:
            raise InputError(
                f"there is no team to test: {self.roles.folder} holds no role file, and no plugin has an agent",
                remedy="Pass --sample-team to try the bundled one, or set meta_eval.team in agenteval.yaml.",
            )

    def inputs(self, role: str, scenario: Scenario) -> list[Input]:
        """The scenario's `context` stands in for files of the same names."""
        touched, own = scenario.touched_files(), self.roles.files_of(role)
        found = [
            Input(name, self._text(name), origin)
            for name, origin in self._memory(touched).items()
            if self._is_shown(name)
        ]
        found += [
            Input(name, self._text(name))
            for setting, pattern in self._patterns(role)
            for name in self._matching(pattern)
            if setting != "rules" or rule_applies(name, self._text(name), touched)
        ]
        once: dict[str, Input] = {}
        for each in found:
            if each.name not in own and not _replaced(each.name, scenario.context):
                once.setdefault(each.name, each)
        return [*once.values(), *(Input(name, text, "scenario") for name, text in scenario.context.items())]

    def files_given(self, role: str, scenario: Scenario, *, tools: bool) -> set[str]:
        """The names of the team's files that this reviewer gets. Empty if nobody plays the role."""
        own = self.roles.files_of(role, tools=tools)
        inputs = self.inputs(role, scenario) if own else []
        return {*own, *(each.name for each in inputs if each.origin != "scenario")}

    def program_files(self, role: str, runner: str) -> set[str]:
        """The hooks, MCP settings and manifest that a real program is given with this reviewer."""
        files, library = set[str](), self.roles.library
        for entry in self.roles.candidates(role) if runner == "claude-code" else ():
            if (plugin := plugin_of(library, entry)) is not None:
                files.update(program_files(self.source, plugin), [library.plugins[plugin].file])
            elif project_of(entry) == "":
                files.update(program_files(self.source, None))
        return files

    def warn(self, warning: str) -> None:
        self.warnings[warning] = None

    def unmatched(self) -> list[str]:
        """Warnings of paths that the settings chose and that lead nowhere. A default may well match nothing."""
        return [
            f"meta_eval.{setting} lists '{pattern}', which gives reviewers no file from {self.name}."
            for setting in _SETTINGS
            for pattern in getattr(self.settings, setting)
            if pattern not in getattr(MetaEvalSettings(), setting)
            and not self._matching(self._from_root(pattern.replace("{role}", "*"), as_pattern=True))
        ]

    def defines(self, term: str) -> bool:
        names = [name for _, pattern in self._patterns("") for name in self._matching(pattern)]
        return any(defines(self._text(name), term) for name in names if _replaced(name, [VOCABULARY]))

    def _memory(self, touched: Iterable[str]) -> dict[str, Literal["team", "import"]]:
        """Each place for a CLAUDE.md, and each file that one imports, whether or not it exists."""
        names = [] if self.sample else memory_files(touched)
        imported = follow_imports(self.source, names, self._is_shown)
        for fault in imported.faults:
            self.warn(f"Reviewers are not shown {fault}.")
        return {**dict.fromkeys(names, "team"), **dict.fromkeys(imported.files, "import")}

    def _patterns(self, role: str) -> list[tuple[str, str]]:
        # The lessons of `llm-expert` may be filed under `llm`.
        own = [name.rpartition(":")[2] for name in (role.lower(), self.roles.own_name(role))]
        return [
            (setting, self._from_root(pattern.replace("{role}", name), as_pattern=True))
            for setting in _SETTINGS
            for pattern in getattr(self.settings, setting)
            for name in (dict.fromkeys([*own, own[0].partition("-")[0]]) if "{role}" in pattern else [""])
        ]

    def _matching(self, pattern: str) -> list[str]:
        """A pattern names files, or folders to take whole."""
        if pattern not in self._matches:
            names = (name for name in self._glob(pattern) if posixpath.basename(name)[0] != ".")
            self._matches[pattern] = list(filter(self._is_shown, names))
        return self._matches[pattern]

    def _glob(self, pattern: str) -> list[str]:
        """On disk, this takes in the files that git ignores."""
        if isinstance(self.source, Tree):
            below = [] if pattern.endswith("**") else glob(self.root, f"{pattern}/**")
            return [shown(self.root, path) for path in [*glob(self.root, pattern), *below]]
        places = [""]
        for step in takewhile(lambda step: step != "**", PurePosixPath(pattern).parts):
            children = (child for place in places for child in self.source.children(place))
            places = [child for child in children if fits_glob(posixpath.basename(child), step)]
        names = [name for place in places for name in (place, *self.source.files(place))]
        return [name for name in names if fits_glob(name, pattern) or fits_glob(name, f"{pattern}/**")]

    def _text(self, name: str) -> str:
        if name not in self._texts:
            self.source.refuse_flattened_link(name)
            self._texts[name] = self.source.read_text(name, limits.MARKDOWN_BYTES)
        return self._texts[name]

    def _is_shown(self, name: str) -> bool:
        outside = self.source.real(name) is None
        if not (outside or self.source.is_file(name)):
            return False
        if reason := "it leads outside the repository" if outside else self._secrecy(name):
            self.warn(f"Reviewers are not shown {name}: {reason}.")
        return not reason

    def _secrecy(self, name: str) -> str | None:
        """Why no reviewer is given this file, if so."""
        real = self.source.real(name) or name
        paths = [PurePosixPath(form.lower()) for form in (name, real)]
        if any(path.name == "skill.md" or "skills" in path.parts for path in paths):
            return "a skill can hold the answers"
        within = self.name if self.name in lineage(name) else ""
        if reason := self.hidden.reason(name, within):
            return "it may hold keys" if reason == "secrets" else "it holds the answers"
        return "it is not text" if paths[0].suffix in _NOT_TEXT else None

    def _from_root(self, path: str, *, as_pattern: bool = False) -> str:
        return posixpath.normpath(posixpath.join(escape(self.name) if as_pattern else self.name, path))


def _replaced(name: str, supplied: Collection[str]) -> bool:
    return any(f"/{name}".lower().endswith(f"/{other}".lower()) for other in supplied)

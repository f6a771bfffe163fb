"""The team under test: each role's file, and the one list of files that goes into its prompt."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from glob import escape
from pathlib import Path, PurePosixPath

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.engine.changes import Changes
from agenteval.files.config import Config
from agenteval.files.frontmatter import split_frontmatter
from agenteval.files.paths import bundled, glob, inside, shown
from agenteval.files.settings import MetaEvalSettings
from agenteval.files.text import read_text
from agenteval.workflows.meta_eval.vocabulary import VOCABULARY, defines

SAMPLE = "scenarios/sample-team"
MISSING_REMEDY = "Restore it, name its file under meta_eval.roles, or list it under meta_eval.skip."

_KINDS = ("rules", "state", "lessons", "context")
_NOT_TEXT = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf", ".zip", ".docx", ".xlsx", ".pptx"}
_MODEL_LINE = re.compile(r"(?im)^[-*+\s]*model[*\s]*:[*`\"'\s]*(opus|sonnet|haiku)\b")


@dataclass(frozen=True)
class Input:
    """A file in a reviewer's prompt. `path` is None for one that the scenario supplies."""

    kind: str  # role, rules, state, lessons or context
    name: str
    text: str
    path: Path | None


class Team:
    """`answers` are files that no reviewer may see, whatever the settings match. Nor may any skill."""

    def __init__(self, root: Path, settings: MetaEvalSettings, answers: Iterable[Path] = ()) -> None:
        self.root = root
        self.settings = settings
        self.name = Path(os.path.relpath(inside(root, settings.team), root)).as_posix()
        self.folder = self._from_root(settings.agents)
        self.warnings: list[str] = []
        self._answers = {os.path.realpath(path) for path in answers}
        self._read: dict[tuple[str, str], list[Input]] = {}

    @classmethod
    def of(cls, config: Config, *, sample: bool = False, answers: Iterable[Path] = ()) -> "Team":
        if sample:
            return cls(bundled().resolve(), MetaEvalSettings(team=SAMPLE))
        return cls(config.root, config.settings.meta_eval, answers)

    @cached_property
    def role_files(self) -> list[Path]:
        found = glob(self.root, f"{escape(self.folder)}/**/*.md")
        return [path for path in found if path.stem.lower() != "readme" and self._may_show(path)]

    def require_members(self) -> None:
        if not self.role_files:
            raise InputError(
                f"there is no team to test: {self.folder} holds no role file",
                remedy="Pass --sample-team to try the bundled one, or set meta_eval.team in agenteval.yaml.",
            )

    def role_file(self, role: str) -> Path | None:
        """`ROLE.md`, or failing that the one `*-ROLE.md`."""
        matches = [path for path in self.role_files if self._plays(path.stem, role)]
        exact = [path for path in matches if path.stem.lower() == self._own_name(role)]
        if len(found := exact or matches) > 1:
            raise InputError(
                f"the role '{role}' could be {' or '.join(shown(self.root, path) for path in found)}",
                remedy=f"Choose in agenteval.yaml, under meta_eval: `roles: {{{role}: {found[0].stem}}}`.",
            )
        return found[0] if found else None

    def absence(self, role: str) -> str | None:
        """Why nobody can play this role, if so. Emptying its file is as good as deleting it."""
        name, path = self._own_name(role), self.role_file(role)
        if path is None:
            return f"The role '{role}' is missing: {self.folder} has no {name}.md or *-{name}.md."
        own = self._input("role", path)
        return (
            None
            if split_frontmatter(own.text).body.strip()
            else f"The role '{role}' is empty, in {own.name}."
        )

    def inputs(self, role: str, supplied: Mapping[str, str]) -> list[Input]:
        """Everything that this reviewer is given, its role first. `supplied` stands in for context files."""
        path = self.role_file(role)
        found = [self._input("role", path)] if path else []
        found += [each for kind, pattern in self._patterns(role) for each in self._matching(kind, pattern)]
        once: dict[str, Input] = {}
        for each in found:
            if each.kind == "role" or not _replaced(each.name, supplied):
                once.setdefault(each.name, each)
        return [*once.values(), *(Input("context", name, text, None) for name, text in supplied.items())]

    def affected(self, role: str, supplied: Mapping[str, str], changes: Changes) -> list[str]:
        """The inputs that a change edits or adds, and those that it deletes."""
        present = [
            each.name for each in self.inputs(role, supplied) if each.path and changes.touch([each.path])
        ]
        gone = sorted(name for name in changes.names if not (changes.root / name).is_file())
        ours = gone if changes.root == self.root else []
        return present + [name for name in ours if self._was_input(name, role, supplied)]

    def unmatched(self) -> list[str]:
        """Warnings of paths that the settings chose and that lead nowhere. A default may well match nothing."""
        return [
            f"meta_eval.{kind} lists '{pattern}', which gives reviewers no file from {self.name}."
            for kind in _KINDS
            for pattern in getattr(self.settings, kind)
            if pattern not in getattr(MetaEvalSettings(), kind)
            and not self._matching(kind, self._from_root(pattern.replace("{role}", "*"), as_pattern=True))
        ]

    def defines(self, term: str) -> bool:
        files = [each for kind, pattern in self._patterns("") for each in self._matching(kind, pattern)]
        return any(defines(each.text, term) for each in files if _replaced(each.name, [VOCABULARY]))

    def _patterns(self, role: str) -> list[tuple[str, str]]:
        # The lessons of `llm-expert` may be filed under `llm`.
        own = (role.lower(), self._own_name(role), role.lower().partition("-")[0])
        return [
            (kind, self._from_root(pattern.replace("{role}", name), as_pattern=True))
            for kind in _KINDS
            for pattern in getattr(self.settings, kind)
            for name in (dict.fromkeys(own) if "{role}" in pattern else [""])
        ]

    def _matching(self, kind: str, pattern: str) -> list[Input]:
        """A pattern names files, or folders to take whole."""
        if (kind, pattern) not in self._read:
            below = [] if pattern.endswith("**") else glob(self.root, f"{pattern}/**")
            paths = [path for path in [*glob(self.root, pattern), *below] if not path.name.startswith(".")]
            self._read[kind, pattern] = [self._input(kind, path) for path in paths if self._may_show(path)]
        return self._read[kind, pattern]

    def _input(self, kind: str, path: Path) -> Input:
        return Input(kind, shown(self.root, path), read_text(path, limits.MARKDOWN_BYTES), path)

    def _may_show(self, path: Path) -> bool:
        real = os.path.realpath(path)
        names = [PurePosixPath(shown(self.root, form).lower()) for form in (path, Path(real))]
        if any(name.name == "skill.md" or "skills" in name.parts for name in names):
            reason = "a skill can hold the answers"
        elif real in self._answers:
            reason = "it holds the answers"
        elif path.suffix.lower() in _NOT_TEXT:
            reason = "it is not text"
        else:
            return True
        if (warning := f"Reviewers are not shown {shown(self.root, path)}: {reason}.") not in self.warnings:
            self.warnings.append(warning)
        return False

    def _was_input(self, name: str, role: str, supplied: Mapping[str, str]) -> bool:
        if name.startswith(f"{self.folder}/") and self._plays(PurePosixPath(name).stem, role):
            return True
        patterns = [pattern.replace("**/", "*") for _, pattern in self._patterns(role)]
        matched = any(fnmatchcase(name, each) or fnmatchcase(name, f"{each}/*") for each in patterns)
        return matched and not _replaced(name, supplied)

    def _plays(self, stem: str, role: str) -> bool:
        return f"-{stem.lower()}".endswith(f"-{self._own_name(role)}")

    def _own_name(self, role: str) -> str:
        names = {theirs.lower(): ours for theirs, ours in self.settings.roles.items()}
        return names.get(role.lower(), role).lower().removesuffix(".md")

    def _from_root(self, path: str, *, as_pattern: bool = False) -> str:
        return posixpath.normpath(posixpath.join(escape(self.name) if as_pattern else self.name, path))


def declared_model(role_text: str) -> str | None:
    """The model in a role's frontmatter, or the tier on a line such as `**Model:** Opus`."""
    parts = split_frontmatter(role_text)
    if isinstance(model := parts.get("model"), str) and model.strip():
        return None if model.strip().lower() == "inherit" else model.strip()
    found = _MODEL_LINE.search(parts.body)
    return found[1].lower() if found else None


def _replaced(name: str, supplied: Collection[str]) -> bool:
    return any(f"/{name}".lower().endswith(f"/{other}".lower()) for other in supplied)

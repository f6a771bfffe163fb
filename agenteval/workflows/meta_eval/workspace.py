"""What a reviewer explores: a folder or a commit, less whatever could hold the answers."""

import posixpath
from dataclasses import replace
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.core.records import digest
from agenteval.files import git
from agenteval.files.config import Config
from agenteval.files.contents import File
from agenteval.files.paths import inside, lineage
from agenteval.files.source import Ref, Source
from agenteval.library.hidden import Hidden, named_in, withheld_notes
from agenteval.subjects.workspace import SETUP_FILE, Workspace, read_fixture
from agenteval.workflows.meta_eval.scenario_file import ScenarioFile
from agenteval.workflows.meta_eval.team import Team


class Workspaces:
    """Commits hold mostly the same files, so all the scenarios share one copy of each."""

    def __init__(self, config: Config, team: Team) -> None:
        self._config, self._team = config, team
        self._commits: dict[str, Workspace] = {}
        self._files: dict[File, File] = {}
        self._loaded: dict[tuple[Source, Path], tuple[Workspace, str]] = {}

    def load(self, entry: ScenarioFile) -> tuple[Workspace | None, str | None]:
        """The workspace, and a name for its contents that is the same on every machine."""
        if not (name := (entry.scenario.workspace or "").strip()):
            return None, None
        if (key := (entry.source, entry.path)) not in self._loaded:
            self._loaded[key] = self._load(entry, name)
        return self._loaded[key]

    def require_commands(self, entry: ScenarioFile, workspace: Workspace | None) -> None:
        if workspace and workspace.setup:
            self._config.require_commands(SETUP_FILE, entry.path, entry.document.line("workspace"))

    def _load(self, entry: ScenarioFile, name: str) -> tuple[Workspace, str]:
        line = entry.document.line("workspace")
        try:
            if entry.folder:
                workspace = self._folder(
                    entry, inside(entry.root, entry.folder).relative_to(entry.root).as_posix()
                )
                texts = {
                    path: file.data.replace(b"\r\n", b"\n").decode("latin-1")
                    for path, file in workspace.files.items()
                }
                version = digest(texts, workspace.setup)
            elif version := git.commit_id(self._config.root, name) or "":
                workspace = self.commit(version)
            else:
                remedy = "Write a folder's path from this file. For a commit in CI, fetch the history (fetch-depth: 0)."
                raise InputError(
                    f"'{name}' is neither a folder nor a commit of this repository", remedy=remedy
                )
        except InputError as error:
            cause = (
                f"in its workspace, {error.file}: {error.cause}"
                if error.file
                else f"the workspace {error.cause}"
            )
            raise InputError(cause, file=entry.path, line=line, remedy=error.remedy) from None
        return workspace, version

    def commit(self, commit: str) -> Workspace:
        if commit not in self._commits:
            read = self._from_repository(self._hidden(Ref(self._config.root, commit)), "")
            files = {name: self._files.setdefault(file, file) for name, file in read.files.items()}
            self._commits[commit] = replace(read, files=files)
        return self._commits[commit]

    def _folder(self, entry: ScenarioFile, folder: str) -> Workspace:
        """A folder that was made for a scenario keeps any skills and roles in it."""
        own = entry.path.relative_to(entry.root).as_posix()
        hidden = (Hidden(entry.source) if entry.bundled else self._hidden(entry.source)).plus([own])
        if entry.bundled or posixpath.normpath(self._config.settings.meta_eval.scenarios) in lineage(folder):
            return self._read(hidden, folder)
        return self._from_repository(hidden, folder)

    def _from_repository(self, hidden: Hidden, folder: str) -> Workspace:
        """The prompt has the team's files as they are today. An older copy, or another skill, would undo that."""
        source, team = hidden.source, [".claude", *(entry.file for entry in self._team.roles.entries)]
        team += [
            name
            for name in source.files(folder)
            if posixpath.basename(name) == "SKILL.md" or source.real(name) is None
        ]
        return self._read(hidden.plus(team), folder)

    def _hidden(self, source: Source) -> Hidden:
        return Hidden(source, named_in(self._config.settings)).plus(self._team.answers)

    def _read(self, hidden: Hidden, folder: str) -> Workspace:
        workspace, withheld = read_fixture(hidden, folder)
        unexpected = {name: why for name, why in withheld.items() if why != "set aside for tests"}
        for note in withheld_notes("the reviewers' workspace", unexpected):
            self._team.warn(note)
        return workspace

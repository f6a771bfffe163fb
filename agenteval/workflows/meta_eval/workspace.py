"""What a reviewer explores: a folder or a commit, less whatever could hold the answers."""

import posixpath
from dataclasses import replace

from agenteval.core.errors import InputError
from agenteval.core.records import digest
from agenteval.files import git
from agenteval.files.config import Config
from agenteval.files.contents import File
from agenteval.files.paths import inside, lineage
from agenteval.files.settings import SETTINGS_FILE
from agenteval.files.source import Ref, Source, Tree
from agenteval.subjects.workspace import SETUP_FILE, Workspace, read_fixture
from agenteval.workflows.meta_eval.scenario_file import ScenarioFile
from agenteval.workflows.meta_eval.team import Team


class Workspaces:
    """Commits hold mostly the same files, so all the scenarios share one copy of each."""

    def __init__(self, config: Config, team: Team) -> None:
        self._config, self._team = config, team
        self._commits: dict[str, Workspace] = {}
        self._files: dict[File, File] = {}

    def load(self, entry: ScenarioFile) -> tuple[Workspace | None, str | None]:
        """The workspace, and a name for its contents that is the same on every machine."""
        if not (name := (entry.scenario.workspace or "").strip()):
            return None, None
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
        if workspace.setup:
            self._config.require_commands(SETUP_FILE, entry.path, line)
        return workspace, version

    def commit(self, commit: str) -> Workspace:
        if commit not in self._commits:
            read = self._from_repository(Ref(self._config.root, commit), "")
            files = {name: self._files.setdefault(file, file) for name, file in read.files.items()}
            self._commits[commit] = replace(read, files=files)
        return self._commits[commit]

    def _folder(self, entry: ScenarioFile, folder: str) -> Workspace:
        """One that was made for a scenario is shown whole."""
        source, own = Tree(entry.root), entry.path.relative_to(entry.root).as_posix()
        if entry.bundled or posixpath.normpath(self._config.settings.meta_eval.scenarios) in lineage(folder):
            return read_fixture(source, folder, [own, *self._team.answers])
        return self._from_repository(source, folder)

    def _from_repository(self, source: Source, folder: str) -> Workspace:
        """The prompt has the team's files as they are today. An older copy, or another skill, would undo that."""
        settings, team = self._config.settings.meta_eval, self._team
        hidden = [SETTINGS_FILE, ".claude", settings.scenarios, settings.baseline, *team.answers]
        hidden += [entry.file for entry in team.roles.entries]
        hidden += [
            name
            for name in source.files(folder)
            if posixpath.basename(name) == "SKILL.md" or source.real(name) is None
        ]
        return read_fixture(source, folder, hidden)

"""A case's fixture, read into a workspace. Both sides get today's, and neither gets the answer key."""

import posixpath
import shlex
from collections.abc import Collection
from dataclasses import replace

from agenteval.cases.case import EvalCase, Fixture
from agenteval.cases.plugin_cases import case_file
from agenteval.core.errors import InputError
from agenteval.files.config import Config
from agenteval.files.contents import File, read_files
from agenteval.files.paths import lineage
from agenteval.files.source import Source
from agenteval.library.hidden import fits_any, holds_answers, named_in
from agenteval.subjects.workspace import Workspace, read_fixture


def read_workspace(
    config: Config, source: Source, case: EvalCase, left_out: Collection[str] = ()
) -> Workspace:
    """`left_out` names files of the repository that are not to be copied. Raises InputError."""
    fixture, workspace = case.fixture or Fixture(), Workspace()
    hidden = [*named_in(config.settings), case.file]

    def shown(name: str) -> list[str]:
        names = source.files(name) if source.is_folder(name) else [name]
        return [each for each in names if each not in left_out and not _is_key(source, each, name, hidden)]

    if fixture.folder is not None:
        if source.real(fixture.folder) is None:
            raise InputError("it is outside the repository", file=fixture.folder, remedy="Move it inside.")
        secret = set(source.files(fixture.folder)).difference(shown(fixture.folder))
        workspace = read_fixture(source, fixture.folder, secret)
    files = dict(workspace.files)
    for place, name in fixture.files.items():
        if source.is_file(name) and _is_key(source, name, name, hidden):
            raise InputError(
                "it holds cases or their answers", file=name, remedy="Take it out of the case's files."
            )
        for inner, file in read_files(source, shown(name), name).items():
            files[posixpath.join(place, inner) if source.is_folder(name) else place] = file
    files |= {place: File(text.encode()) for place, text in fixture.texts.items()}
    if clash := next((each for place in files for each in lineage(place)[1:] if each in files), None):
        raise InputError("it is listed as both a file and a folder", file=clash, remedy="Rename one.")
    if fixture.script:
        # The script runs where it lies, since it finds its neighbours by its own path.
        beside = read_files(source, dict.fromkeys([fixture.script, *shown(fixture.script_folder)]))
        workspace = Workspace(
            setup=f"exec bash {shlex.quote(f'/setup/{fixture.script}')}", setup_files=beside
        )
    return replace(
        workspace,
        files=files,
        folders={label: read_files(source, shown(name), name) for label, name in fixture.readable.items()},
        env=case.env,
        watched=tuple(dict.fromkeys(each.watched for each in case.criteria if each.watched)),
    )


def _is_key(source: Source, file: str, named: str, hidden: list[str]) -> bool:
    """Whether a file holds cases, graders or results. The folder that a case `named` may itself be hidden."""
    allowed = {*lineage(named)[1:], *lineage(source.real(named) or "")[1:], named, source.real(named)}
    for path in {file, source.real(file) or file}:
        if fits_any(path, hidden) or holds_answers(source, path):
            return True
        for name in lineage(path)[:-1]:
            parent, base = posixpath.split(name)
            if (
                base in ("graders", "prompt.md")
                and case_file(source, parent)
                and "evals" in parent.split("/")
            ):
                return True
            is_output = base == "evals" or (base == "results" and posixpath.basename(parent) == "evals")
            if name not in allowed and (is_output or fits_any(name, hidden)):
                return True
    return False

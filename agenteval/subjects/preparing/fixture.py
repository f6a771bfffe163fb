"""A case's fixture, read into a workspace. Both sides get today's, and neither gets the answer key."""

import posixpath
import shlex
from collections.abc import Collection
from dataclasses import replace

from agenteval.cases.case import EvalCase, Fixture
from agenteval.core.errors import InputError
from agenteval.files.contents import File, Files
from agenteval.files.paths import lineage
from agenteval.library.hidden import Hidden, Reason
from agenteval.subjects.workspace import Workspace, read_fixture, read_once


def read_workspace(
    hidden: Hidden, case: EvalCase, left_out: Collection[str] = ()
) -> tuple[Workspace, dict[str, Reason]]:
    """The workspace, and what was withheld from it. `left_out` files are not copied. Raises InputError."""
    source, hidden = hidden.source, hidden.plus([case.file, case.checks])
    fixture, workspace, withheld = case.fixture or Fixture(), Workspace(), dict[str, Reason]()

    def shown(name: str) -> list[str]:
        if source.is_folder(name):
            listing = hidden.below(name)
            withheld.update(listing.withheld)
            return [each for each in listing.shown if each not in left_out]
        if reason := hidden.reason_if_named(name):
            what = "secrets, behind a link" if reason == "secrets" else "cases or their answers"
            raise InputError(f"it holds {what}", file=name, remedy="Take it out of the case's files.")
        return [] if name in left_out else [name]

    if fixture.folder is not None:
        if source.real(fixture.folder) is None:
            raise InputError("it is outside the repository", file=fixture.folder, remedy="Move it inside.")
        workspace, found = read_fixture(hidden, fixture.folder, left_out)
        withheld.update(found)
    files = dict(workspace.files)
    for place, name in fixture.files.items():
        for inner, file in read_once(source, tuple(shown(name)), name).items():
            files[posixpath.join(place, inner) if source.is_folder(name) else place] = file
    files |= {place: File(text.encode()) for place, text in fixture.texts.items()}
    if clash := next((each for place in files for each in lineage(place)[1:] if each in files), None):
        raise InputError("it is listed as both a file and a folder", file=clash, remedy="Rename one.")
    if fixture.script:
        # The script runs where it lies, since it finds its neighbours by its own path.
        neighbours = [each for each in hidden.below(fixture.script_folder).shown if each not in left_out]
        beside = read_once(source, tuple(dict.fromkeys([fixture.script, *neighbours])))
        workspace = Workspace(
            setup=f"exec bash {shlex.quote(f'/setup/{fixture.script}')}", setup_files=beside
        )
    workspace = replace(
        workspace,
        files=files,
        folders={
            label: read_once(source, tuple(shown(name)), name) for label, name in fixture.readable.items()
        },
        env=case.env,
        watched=tuple(dict.fromkeys(each.watched for each in case.criteria if each.watched)),
    )
    return workspace, withheld


def read_checks(hidden: Hidden, case: EvalCase) -> Files:
    """The checks/ folder, less its secrets, if the case has a `run:` criterion. Raises InputError."""
    source, folder = hidden.source, case.checks
    if not (folder and any(each.command for each in case.criteria) and source.is_folder(folder)):
        return {}
    names = source.files(folder, lambda name: hidden.reason(name, folder) == "secrets")
    return read_once(source, tuple(names), folder)

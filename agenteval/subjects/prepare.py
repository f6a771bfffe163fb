"""How a case is put to the skill or agent that it tests, or why it cannot be."""

import posixpath
from contextlib import suppress
from dataclasses import dataclass, field, replace

from agenteval.cases.case import CaseError, EvalCase, Fixture, Unsupported, is_instruction_file
from agenteval.core.errors import InputError, first_few
from agenteval.core.messages import Request
from agenteval.core.models import ModelRef
from agenteval.core.transcript_checks import SkillChosen
from agenteval.files.config import Config
from agenteval.files.contents import Files, read_files
from agenteval.files.paths import lineage
from agenteval.files.templates import prompt
from agenteval.library.hidden import withheld_notes
from agenteval.library.identity import for_programs
from agenteval.library.index import Absent, Library
from agenteval.library.instruction_files import InstructionFile
from agenteval.library.version import (
    SubjectKind,
    Version,
    load_description,
    load_instruction_file,
    load_plugin,
    load_version,
)
from agenteval.subjects import installing
from agenteval.subjects.installation import Installation
from agenteval.subjects.installed_files import is_project_setting, unloaded
from agenteval.subjects.location import Location
from agenteval.subjects.preparing import project_instructions
from agenteval.subjects.preparing.fixture import read_checks, read_workspace
from agenteval.subjects.preparing.granting import ALLOW_COMMANDS, grant_tools, needs_tools
from agenteval.subjects.preparing.own_files import copied, own_files
from agenteval.subjects.subject import Subject
from agenteval.subjects.workspace import Workspace, read_fixture

EFFORTS = ("low", "medium", "high", "xhigh", "max")
TRIGGER_STEPS = 8  # a model may first look around, or load other skills


@dataclass
class PreparedCase:
    """A case with one version of its subject. It runs unless it is exempt or has `problems`.

    `case` has only the criteria that are to be scored.
    """

    case: EvalCase
    tools: bool
    problems: list[InputError]
    warnings: list[InputError]
    notes: list[str]
    models: list[ModelRef] = field(default_factory=list)
    name: str = ""  # of what gets the verdict
    kind: SubjectKind | None = None
    file: str | None = None  # None if the subject could not be loaded
    is_absent: bool = False  # this version of the repository has no such subject
    files: list[str] = field(default_factory=list)
    fingerprint: str = ""
    preloaded: list[str] = field(default_factory=list)
    model: str | None = None  # the one that the case or the subject asks for
    version: Version | None = None
    _effort: str | None = None
    _granted: tuple[str, ...] = ()
    _workspace: Workspace | None = None
    _own_files: Files = field(default_factory=dict)  # the workspace's files that are the subject's own
    _check_files: Files = field(default_factory=dict)
    _instruction_files: list[InstructionFile] = field(default_factory=list)  # those that are not under test
    _runner: str = "loop"
    _installed: Installation = field(default_factory=Installation)

    def subject(self, model: ModelRef, skill: bool = True) -> Subject:
        """Without `skill` it has the same request, files, tools and effort, and nothing of what is tested."""
        subject, version = self._in_loop(model, skill), self.version
        if self._runner == "loop":
            return subject
        assert version
        installed = self._installed
        if not skill:  # a plugin's own cases go without the whole plugin
            whole = self.case.plugins or subject.stop_at
            installed = Installation() if whole else installing.install_without(self._runner, version)
        message = prompt("program-message", test_input=self.case.prompt, files=self._named_files)
        return installing.on_program(
            replace(subject, message=message),
            self._runner,
            subject.version,
            installed=installed,
            appended=self.case.system,
            tools=self._granted,
        )

    @property
    def _named_files(self) -> list[str]:
        """Both sides get the same request, so it names only the files that both have."""
        fixture, workspace = self.case.fixture, self._workspace
        named = [*fixture.files, *fixture.texts] if fixture else []
        shared = {each for name in workspace.files for each in lineage(name)} if workspace and named else ()
        return [place or "." for place in named if place in shared]

    def _in_loop(self, model: ModelRef, skill: bool) -> Subject:
        case, version, workspace = self.case, self.version, self._workspace
        assert version
        own, preloaded = (version.own, version.preloaded) if skill else (None, ())
        kind = version.instructions.entry.kind if own and version.instructions else None
        system = prompt(
            "ab-test-system",
            kind=kind,
            text=own.text if own else "",
            preloaded=preloaded,
            instruction_files=[*self._instruction_files, *(version.instruction_files if skill else ())],
            one_turn=not self.tools,
            converses=bool(case.turns or case.user),
            appended=case.system,
        )
        asked = prompt("ab-test", test_input=case.prompt, files=self._named_files)
        request = Request(system, asked, effort=self._effort)
        without_tools = Subject(
            model,
            request,
            turns=tuple(case.turns),
            user=case.user,
            history=case.history,
            version=version if skill else None,
            message=case.prompt,
        )
        if workspace is None:
            return without_tools
        if skill and self._own_files:
            workspace = replace(workspace, files={**workspace.files, **self._own_files})
        is_trigger = case.should_trigger is not None
        chosen = (each.check.skill for each in case.criteria if isinstance(each.check, SkillChosen))
        return replace(
            without_tools,
            workspace=workspace,
            tools=self._granted,
            skills=version.listed if skill else (),
            preloaded=(*preloaded, *([own] if own and kind != "agent" else [])),
            max_steps=TRIGGER_STEPS if is_trigger else case.max_steps,
            timeout=case.timeout,
            stop_at="Skill" if is_trigger else None,
            stop_skill=next(chosen, ""),
            mocks=tuple(case.mocks),
            checks=tuple(sorted({each.command for each in case.criteria if each.command})),
            check_files=self._check_files,
        )

    def skip(self, predicate: str, remedy: str | None) -> None:
        self.problems.append(CaseError(self.case, predicate, remedy))


def prepare(
    config: Config,
    case: EvalCase,
    library: Library,
    *,
    tools: bool = False,
    subject: Location | None = None,
    today: Location | None = None,
) -> PreparedCase:
    """`library` is where the case was read, and supplies its fixture. The subject is there too, by default.

    In a comparison of two commits, `subject` is the version to run and `today` is today's version.
    """
    runner = config.settings.runner
    tools = tools or needs_tools(case) or is_instruction_file(case.subject) or runner != "loop"
    prepared = PreparedCase(
        case,
        tools,
        list(case.problems),
        list(case.warnings),
        list(case.notes),
        name=case.subject,
        _runner=runner,
    )
    if case.exempt or not case.subject:
        return prepared
    for name in case.models or ():
        try:
            prepared.models.append(config.model(name))
        except InputError as error:
            prepared.skip(f"cannot run: {error.cause}", error.remedy)
    subject = subject or Location.of(case, library)
    today = today or subject
    try:
        version = _version_for(case, subject, today, tools)
    except InputError as error:
        tested = "" if case.subject == case.name else f"tests {case.subject}, which "
        prepared.skip(tested + error.cause, error.remedy)
        prepared.is_absent = isinstance(error, Absent)
        return prepared
    _adopt(prepared, version)
    if case.should_trigger is not None and today.entry:
        _follow_rename(prepared, today.entry.qualified)
    if not prepared.problems:
        _add_tools(config, prepared, version)
    try:
        if runner != "loop" and not prepared.problems:
            _install(prepared, version, today.library)
        if tools and not prepared.problems:
            _add_workspace(config, prepared, version, library)
        if version.kind == "instructions" and not prepared.problems:
            _add_repository(prepared, version, today.library)
        elif not prepared.problems:
            _add_instruction_files(prepared, version, today)
    except InputError as error:
        prepared.skip(f"cannot be given {error.file}: {error.cause}", error.remedy)
    return prepared


def _version_for(case: EvalCase, subject: Location, today: Location, tools: bool) -> Version:
    library, entry = subject.library, subject.entry or case.subject
    if case.plugins:
        return load_plugin(library, case.subject, subject.plugins, case.prompt)
    if is_instruction_file(case.subject):
        return load_instruction_file(library, case.subject)
    if case.should_trigger is not None:
        return load_description(library, entry, today.entry)
    return load_version(library, entry, tools=tools, arguments=case.prompt)


def _follow_rename(prepared: PreparedCase, name: str) -> None:
    """Both sides list the skill under today's name, so a trigger set from the merge base must look for that."""
    criteria = [
        each.model_copy(update={"check": SkillChosen(name, each.check.wanted)})
        if isinstance(each.check, SkillChosen)
        else each
        for each in prepared.case.criteria
    ]
    prepared.case = replace(prepared.case, criteria=criteria)


def _adopt(prepared: PreparedCase, version: Version) -> None:
    case, loaded = prepared.case, version.instructions
    prepared.version, prepared.name, prepared.kind, prepared.file = (
        version,
        version.name,
        version.kind,
        version.file,
    )
    prepared.files, prepared.fingerprint, prepared.model = (
        list(version.files),
        version.fingerprint,
        case.model,
    )
    prepared.notes += version.notes if prepared._runner == "loop" else installing.withheld_from(version)
    prepared.warnings += [InputError(each.removesuffix("."), file=version.file) for each in version.warnings]
    if loaded is None:
        return
    if prepared._runner == "loop" and loaded.frontmatter.text("context") == "fork":
        cause = "the loop lacks `context: fork`, and runs this skill in the conversation, not in a subagent"
        prepared.warnings.append(
            InputError(cause, file=loaded.entry.file, remedy="--runner claude-code has it.")
        )
    prepared.model, prepared.preloaded = (
        case.model or loaded.model,
        [entry.file for entry in loaded.preloaded],
    )
    remedy = f"Both sides go without it. Check `skills:` in {loaded.entry.file}."
    prepared.warnings += [CaseError(case, cause, remedy) for cause in loaded.missing]
    if loaded.effort in EFFORTS:
        prepared._effort = loaded.effort
    elif loaded.effort:
        remedy = f"In {loaded.entry.file}, write one of {', '.join(EFFORTS)}."
        prepared.warnings.append(CaseError(case, f"runs without `effort: {loaded.effort}`", remedy))


def _install(prepared: PreparedCase, version: Version, today: Library) -> None:
    case, runner = prepared.case, prepared._runner
    is_trigger = case.should_trigger is not None
    if cause := unloaded(runner, today, version.file, "description" if is_trigger else version.kind):
        prepared.problems.append(
            Unsupported(
                f"{case.name} is not run, because {cause}",
                file=case.file,
                line=case.line,
                remedy=f"Test {version.file} with another --runner.",
            )
        )
        return
    prepared._installed = (
        installing.install_listing(version) if is_trigger else installing.install(runner, version)
    )
    prepared.files = list(dict.fromkeys([*prepared.files, *prepared._installed.sources]))


def _add_tools(config: Config, prepared: PreparedCase, version: Version) -> None:
    granted = grant_tools(config, prepared.case, version, has_workspace=prepared.tools)
    if granted.criteria != prepared.case.criteria and not granted.problems:
        prepared.case = replace(prepared.case, criteria=granted.criteria)
    prepared._granted = granted.tools
    prepared.problems += granted.problems
    prepared.warnings += granted.warnings
    prepared.notes += granted.notes


def _add_workspace(config: Config, prepared: PreparedCase, version: Version, library: Library) -> None:
    """A workspace may hold the skill's own files. Each side must then get its own, or none."""
    case, source = prepared.case, version.library.source
    left_out = own = dict[str, str]()
    if copied(case) and version.kind != "instructions":
        written_for, home = version, Location.of(case, library)
        if version.library is not library:
            with suppress(InputError):  # then the other side says why the case cannot run
                written_for = _version_for(case, home, home, tools=True)
        left_out = own = own_files(case, library.source, written_for, written_for)
        if written_for is not version:
            own = own_files(case, source, version, written_for)
    workspace, withheld = read_workspace(library.hidden, case, set(left_out.values()))
    is_root = case.fixture and case.fixture.folder in ("", ".")
    if is_root and any(map(is_project_setting, prepared._installed.sources)):  # each side has its own
        kept = {name: file for name, file in workspace.files.items() if not is_project_setting(name)}
        workspace = replace(workspace, files=kept)
    prepared._workspace, prepared._check_files = workspace, read_checks(library.hidden, case)
    prepared.notes += withheld_notes(f"the workspace of {case.name}", withheld)
    read = read_files(source, own.values())
    prepared._own_files = {place: for_programs(name, read[name]) for place, name in own.items()}
    if own:
        prepared.notes.append(
            f"The workspace holds files of {version.name} itself ({first_few(sorted(own), 3)}). "
            "Each side gets its own version of them, or none."
        )
    if workspace.setup and not config.allow_commands:
        prepared.skip("has a set-up script, which is a command", ALLOW_COMMANDS)


def _add_repository(prepared: PreparedCase, version: Version, today: Library) -> None:
    """An instruction file is tested in today's repository, unless the case names a workspace of its own."""
    case, workspace, source = prepared.case, prepared._workspace, version.library.source
    assert workspace
    files = workspace.files
    if (case.fixture or Fixture()).folder is None:
        try:
            repository, withheld = read_fixture(today.hidden.plus([case.file, case.checks]), "")
        except InputError as error:
            remedy = "Have git ignore what the case does not need, or give it a smaller **Workspace:**."
            raise InputError(error.cause, file=error.file, remedy=remedy) from None
        files = {**repository.files, **files}
        prepared.notes += withheld_notes(
            "the workspace", {k: v for k, v in withheld.items() if v == "secrets"}
        )
    places = project_instructions.own_places(source, version.instruction_files)
    with suppress(InputError):  # then today's side says why the case cannot run
        current = load_instruction_file(today, case.subject).instruction_files
        places |= project_instructions.own_places(today.source, current)
    shared = {name: file for name, file in files.items() if name not in places}
    own = read_files(source, filter(source.is_file, sorted({*places, *version.files})))
    prepared._workspace = replace(workspace, files=shared)
    prepared._own_files = {name: for_programs(name, file) for name, file in own.items()}
    prepared._instruction_files = project_instructions.in_workspace(
        shared, [posixpath.basename(case.subject)]
    )


def _add_instruction_files(prepared: PreparedCase, version: Version, today: Location) -> None:
    """A subject gets its workspace's instruction files, and one under .claude/ the repository's too."""
    workspace, library = prepared._workspace, today.library
    files = workspace.files if workspace else {}
    project, in_project, _ = f"/{today.file or version.file}".partition("/.claude/")
    found = project_instructions.in_repository(library, project.lstrip("/")) if in_project else []
    # An import of the subject itself would give both sides today's version.
    found = [each for each in found if each.name not in (*version.files, today.file)]
    given = [*project_instructions.applying(found, files), *project_instructions.in_workspace(files)]
    prepared._instruction_files = list({each.text: each for each in given if each.text}.values())
    if workspace and found and prepared._runner != "loop":  # which reads them from there
        added = read_files(library.source, (each.name for each in found))
        prepared._workspace = replace(workspace, files={**added, **files})

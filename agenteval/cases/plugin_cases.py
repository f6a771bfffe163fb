"""Reading a `claude plugin eval` case: a folder with prompt.md, case.yaml or both, and graders/*.md."""

import posixpath
import re
from typing import Any

from pydantic import Field

from agenteval.cases.case import EvalCase, Fixture, split_tags
from agenteval.cases.history import read_transcript
from agenteval.cases.mocks import add_mocks
from agenteval.cases.plugin_documents import Open, read_markdown, warn_of_unknown_keys
from agenteval.cases.plugin_graders import add_grader
from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.core.escape import one_line
from agenteval.core.records import Names
from agenteval.core.transcript import WRITING
from agenteval.core.transcript_checks import FileMade, Target, tools_named
from agenteval.files.paths import lineage
from agenteval.files.source import Source
from agenteval.files.yamlfile import Document, parse_yaml
from agenteval.library.index import Library

CASE_FILES = ("prompt.md", "case.yaml", "case.yml")
RUNS_NOTE = "A case's `runs` is not used: --trials sets how often each side runs."


class _Execution(Open):
    prompt: str = ""
    turns: Names = Field(default_factory=list)
    user: str = ""
    model: str | None = None
    max_turns: int = Field(10, ge=1, le=200)
    timeout_seconds: float = Field(300, gt=0, le=3600)
    allowed_tools: Names | None = None
    append_system_prompt: str = ""
    env: dict[str, str] = Field(default_factory=dict)


class _Context(Open):
    scaffold_script: str = ""
    history_file: str = ""
    add_dirs: Names = Field(default_factory=list)


class _Written(_Execution):
    """Either file. What belongs under `execution:` may also stand at the top, as it does in frontmatter."""

    schema_version: str = ""
    name: str = ""
    description: Any = None
    expected_outcome: Any = None
    tags: Names = Field(default_factory=list)
    plugins: Names = Field(default_factory=list)
    runs: int | None = None
    execution: _Execution = Field(default_factory=_Execution)
    context: _Context = Field(default_factory=_Context)
    graders: list[Any] = Field(default_factory=list)


def case_file(source: Source, folder: str) -> str | None:
    """The file that makes a folder a case, if it is one."""
    return next((name for each in CASE_FILES if source.is_file(name := f"{folder}/{each}")), None)


def parse_case(library: Library, file: str, eval_folder: str) -> EvalCase:
    """A broken file is a problem of this case alone."""
    folder = posixpath.dirname(file)
    case = EvalCase(posixpath.basename(folder), "", file, 1, files=[folder], fixture=Fixture())
    plugin = next((each for each in lineage(folder) if each in library.plugins), None)
    case.plugins = [posixpath.dirname(eval_folder) if plugin is None else plugin]
    try:
        _fill(case, library.source, folder, eval_folder)
    except InputError as error:
        case.problems.append(error)
    names = [library.plugins[each].name if each in library.plugins else "" for each in case.plugins]
    case.subject = "+".join(
        name or posixpath.basename(each) or library.source.root.name
        for name, each in zip(names, case.plugins, strict=True)
    )
    mocks = [f"{eval_folder}/mocks", f"{folder}/mocks"]
    case.files.append(mocks[0])
    try:
        add_mocks(case, library.source, case.subject.partition("+")[0], mocks)
    except InputError as error:
        case.problems.append(error)
    if not case.mocks and any(each.target == Target("mock_calls") for each in case.criteria):
        case.skip("has a grader of `mock_calls`, and no mock", f"Add {mocks[0]}/SERVER/TOOL.md.")
    return case


def _fill(case: EvalCase, source: Source, folder: str, eval_folder: str) -> None:
    documents, body = [], ""
    for name in filter(source.is_file, [f"{folder}/case.yml", f"{folder}/case.yaml"]):
        documents.append(parse_yaml(source.read_text(name, limits.YAML_BYTES), name, whole_texts=True))
    if source.is_file(name := f"{folder}/prompt.md"):
        header, body = read_markdown(source, name)
        documents.append(header)
    given: dict[str, Any] = {}
    for document in documents:  # the later one wins
        given |= _fields(case, document)
    written = _Written.model_construct(**given)

    case.name, case.tags = one_line(written.name) or case.name, split_tags(written.tags)
    case.prompt = body.strip() or written.prompt.strip()
    case.model, case.system, case.env = written.model, written.append_system_prompt.strip(), written.env
    case.turns, case.user = written.turns, written.user.strip()
    case.max_steps, case.timeout = written.max_turns, written.timeout_seconds
    if written.allowed_tools is not None:
        case.tools = [
            tool for each in written.allowed_tools for tool in re.findall(r"[^\s,(]++(?:\([^()]*+\))?", each)
        ]
    case.plugins = [_joined(folder, path) for path in written.plugins] or case.plugins
    case.notes += [] if written.runs is None else [RUNS_NOTE]
    if not case.prompt:
        case.skip("has no prompt", "Write it in prompt.md, or under `execution.prompt` in case.yaml.")
    for key in [key for key in written.env if not re.fullmatch(r"EVAL_[A-Z0-9_]*", key)]:
        case.skip(
            f"sets the variable {one_line(key, 60)}", "A case may only set names that start with EVAL_."
        )
    _add_context(case, source, folder, eval_folder, written.context)
    _add_graders(case, source, folder, documents)
    if case.tools is not None:
        case.tools += _graded_tools(case)


def _graded_tools(case: EvalCase) -> list[str]:
    """Authors grant these on the command line, with --allow-tools, so a case need not list them."""
    tools = []
    for each in case.criteria:
        tools += [tool for tool, needed in tools_named(each.check).items() if needed]
        if isinstance(each.check, FileMade) or (each.target and each.target.part in ("file", "files")):
            tools += WRITING
    return [tool for tool in dict.fromkeys(tools) if tool in (*WRITING, "Bash")]


def _fields(case: EvalCase, document: Document) -> dict[str, Any]:
    """What one file sets, with `execution:` brought to the top."""
    written = document.validate(_Written)
    for place, part in (((), written), (("execution",), written.execution), (("context",), written.context)):
        warn_of_unknown_keys(case, document, place, part)
    known = ((part, key) for part in (written.execution, written) for key in part.model_fields_set)
    return {key: getattr(part, key) for part, key in known if key in type(part).model_fields}


def _add_context(case: EvalCase, source: Source, folder: str, eval_folder: str, context: _Context) -> None:
    assert case.fixture
    if context.history_file:
        case.history_file = _joined(folder, context.history_file)
        case.files.append(case.history_file)
        case.history = read_transcript(source, case.history_file)
    if context.scaffold_script:
        case.fixture.script, case.fixture.script_folder = (
            _joined(folder, context.scaffold_script),
            eval_folder,
        )
        if not source.is_file(case.fixture.script):
            case.skip(
                f"needs the script {case.fixture.script}, which is missing", "Correct `scaffold_script`."
            )
        # A script often copies from a folder beside the cases.
        case.files += [each for each in source.children(eval_folder) if _is_shared(source, each)]
    for path in context.add_dirs:
        name = _joined(folder, path)
        if not name.startswith(f"{folder}/") or not source.is_folder(name):
            case.skip(f"needs {path}, which is no folder inside the case's own", "Correct `add_dirs`.")
        case.fixture.readable[name.removeprefix(f"{folder}/")] = name


def _is_shared(source: Source, name: str) -> bool:
    return not case_file(source, name) and posixpath.basename(name) not in ("results", "README.md")


def _add_graders(case: EvalCase, source: Source, folder: str, documents: list[Document]) -> None:
    found = [
        (_part(document, "graders", index), "", "")
        for document in documents
        for index in range(len((document.data or {}).get("graders", ())))
    ]
    for name in source.files(f"{folder}/graders"):
        header, body = read_markdown(source, name) if name.endswith(".md") else (None, "")
        if header and header.data:
            found.append((header, posixpath.basename(name).removesuffix(".md"), body))
        elif not posixpath.basename(name).startswith("."):
            remedy = "A grader is a Markdown file with `type:` in its frontmatter."
            case.warnings.append(
                InputError("this is no grader, so it is not scored", file=name, remedy=remedy)
            )
    if not found:
        case.skip("has no grader", "Add graders/NAME.md, or `graders:` in case.yaml.")
    for each in found:
        try:
            add_grader(case, source, *each)
        except InputError as error:
            case.problems.append(error)
    if case.unscored and not case.criteria:
        case.skip("has no grader that agenteval can run", "Run it with `claude plugin eval`.")
    if all(criterion.with_only for criterion in case.criteria):  # there would be nothing left to score
        for criterion in case.criteria:
            criterion.with_only = False


def _part(document: Document, key: str, index: int) -> Document:
    data = document.data[key][index]
    inner = [(), *((name,) for name in data)] if isinstance(data, dict) else [()]
    return Document(document.name, data, {place: document.line(key, index, *place) for place in inner})


def _joined(folder: str, path: str) -> str:
    name = posixpath.normpath(posixpath.join(folder, path))
    return "" if name == "." else name

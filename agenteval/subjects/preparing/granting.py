"""Which tools a case's subject gets, and which of its criteria can then be scored.

A criterion that the subject could not meet with those tools would score it low for our own lack.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from agenteval.cases.case import CaseCriterion, CaseError, EvalCase
from agenteval.core.errors import InputError, first_few
from agenteval.core.escape import one_line
from agenteval.core.required_actions import needs_bash
from agenteval.core.transcript import READING, WRITING
from agenteval.core.transcript_checks import FileMade, tools_named
from agenteval.files.config import Config
from agenteval.library.version import Version
from agenteval.subjects.tools.definitions import TOOLS, grant

ALLOW_COMMANDS = "Pass --allow-commands, if you trust this repository."
_NOT_TEXT = re.compile(r"\.(?:png|jpe?g|gif|webp|pdf|docx?|xlsx?|pptx?|zip|mp[34]|wav|mov)\Z", re.IGNORECASE)


@dataclass
class Granted:
    """A subject's tools, with the criteria that remain. With `problems` the case cannot run."""

    criteria: list[CaseCriterion]
    tools: tuple[str, ...] = ()
    problems: list[InputError] = field(default_factory=list)
    warnings: list[InputError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def needs_tools(case: EvalCase) -> bool:
    return case.fixture is not None or bool(case.mocks) or any(each.command for each in case.criteria)


def grant_tools(config: Config, case: EvalCase, version: Version, *, has_workspace: bool) -> Granted:
    granted = Granted(case.criteria)
    if case.should_trigger is not None:
        return granted
    if config.settings.runner != "loop":
        _in_program(granted, case, version, config.settings.runner)
    elif has_workspace:
        _in_loop(granted, case, version, config.allow_commands)
    elif needing := next((each for each in case.criteria if each.check), None):
        remedy = "Add **Workspace:** and a folder to the case, or pass --tools."
        granted.problems.append(
            CaseError(case, f"has no tools, and {needing.text} needs them", remedy, needing.line)
        )
    return granted


def _in_loop(granted: Granted, case: EvalCase, version: Version, commands: bool) -> None:
    declared = [*READING, *case.tools] if case.tools is not None else version.tools
    mocked = [mock.name for mock in case.mocks]
    declared = declared and [name for name in declared if name not in mocked]
    given = grant(declared, version.disallowed_tools, commands=commands)
    granted.tools, granted.notes = given.tools, list(given.notes)
    flag_gives_bash = (
        not commands and "Bash" in grant(declared, version.disallowed_tools, commands=True).tools
    )
    if not commands:
        _leave_out(
            granted, case, lambda each: bool(each.command) or (flag_gives_bash and _is_about_bash(each))
        )

    def remedy(tool: str) -> str:
        if tool == "Skill":
            return "Here the skill is put in the prompt. A trigger set tests whether it is chosen."
        if tool not in TOOLS:
            return (
                "Give it a mock."
                if tool.startswith("mcp__")
                else "Use --runner claude-code, which has more tools."
            )
        return (
            ALLOW_COMMANDS
            if tool == "Bash" and flag_gives_bash
            else "Add it to the agent's or the case's tools."
        )

    has = {*given.tools, *mocked, *(["Skill"] if case.plugins else [])}
    can_write = not has.isdisjoint([*WRITING, "Bash"])
    _require_tools(granted, case, lambda tool: tool not in has, remedy, can_write=can_write)
    binary = list(filter(_NOT_TEXT.search, case.fixture.files if case.fixture else ()))
    if binary and "Bash" not in has:
        cause = f"needs Bash to open {first_few(binary, 3)}, as Read shows only text"
        granted.problems.append(CaseError(case, cause, remedy("Bash")))


def _in_program(granted: Granted, case: EvalCase, version: Version, runner: str) -> None:
    """A real program has its own tools. A case that lists tools narrows Claude Code's, as `claude plugin eval` does."""
    if case.tools is not None and runner != "codex":
        listed = (tool.partition("(")[0] for tool in case.tools if not tool.startswith("mcp__"))
        asking = ["AskUserQuestion"] if case.user else []
        granted.tools = tuple(dict.fromkeys([*READING, "Skill", "Agent", *asking, *listed]))
    # These read and search with commands instead.
    is_named = granted.tools or version.kind == "agent"
    lacking = READING if runner == "codex" else () if is_named else ("Glob", "Grep")
    remedy = f"Under --runner {runner} the subject uses Bash for that."
    _require_tools(granted, case, lambda tool: tool in lacking, lambda tool: remedy)


def _is_about_bash(criterion: CaseCriterion) -> bool:
    return "Bash" in tools_named(criterion.check) or needs_bash(criterion.text)


def _leave_out(granted: Granted, case: EvalCase, needs_flag: Callable[[CaseCriterion], bool]) -> None:
    """Name the criteria that --allow-commands would let run, and go on with the rest."""
    left_out = list(filter(needs_flag, case.criteria))
    granted.criteria = [each for each in case.criteria if not needs_flag(each)]
    if left_out and not any(each.id.startswith("G") for each in granted.criteria):
        granted.problems.append(CaseError(case, "needs Bash for every criterion", ALLOW_COMMANDS))
        return
    granted.warnings += [
        CaseError(
            case, f"runs without '{one_line(each.text, 60)}', which needs Bash", ALLOW_COMMANDS, each.line
        )
        for each in left_out
    ]


def _require_tools(
    granted: Granted,
    case: EvalCase,
    lacks: Callable[[str], bool],
    remedy: Callable[[str], str],
    *,
    can_write: bool = True,
) -> None:
    """A criterion that cannot pass for lack of a tool stops the case. One that cannot fail is noted."""
    for criterion in granted.criteria:
        wanted = tools_named(criterion.check)
        if isinstance(criterion.check, FileMade) and not can_write:
            wanted = {"Write": criterion.check.wanted}
        for tool in filter(lacks, wanted):
            if wanted[tool] and not criterion.id.startswith("R"):
                granted.problems.append(
                    CaseError(case, f"needs the tool {tool} for {criterion.id}", remedy(tool))
                )
            else:
                granted.notes.append(f"{criterion.id} of {case.name} cannot fail, since {tool} is not given.")

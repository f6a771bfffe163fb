"""Workflows as MCP tools. Each call runs in a worker thread, and stdout is kept for the protocol."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from agenteval import __version__, api
from agenteval.core.acceptance.verdict import AcceptanceCase, SpecCase
from agenteval.core.errors import InputError, describe
from agenteval.core.outcome.verdict import OutcomeCase
from agenteval.core.secrets import redact, secrets_in
from agenteval.files.config import CommandsNotAllowed
from agenteval.mcp.following import followed
from agenteval.mcp.permissions import Permissions
from agenteval.mcp.trials import run_within_budget
from agenteval.workflows.ab_test import command as ab_test
from agenteval.workflows.ab_test.options import ComparisonOptions
from agenteval.workflows.evaluate.contract import NO_TASK, MissingChecks, NoCriteria
from agenteval.workflows.evaluate.package import BadPackage
from agenteval.workflows.evaluate.rubrics import BUNDLED
from agenteval.workflows.try_skill import command as try_skill

Verdict = dict[str, Any]

# The usual remedies name flags, and a caller here has arguments.
_NO_COMMANDS = "This server runs no commands: name such checks in `waive`, or use the command line."
_REMEDIES: dict[type[Exception], str] = {
    BadPackage: "Pass the parts separately: `output`, `task`, `claim` and `criteria`.",
    NoCriteria: "Add `criteria` or `rubric`.",
    MissingChecks: _NO_COMMANDS,
    CommandsNotAllowed: _NO_COMMANDS,
}
_WARNINGS = {NO_TASK.format("--task TEXT"): NO_TASK.format("`task`")}


def _about(text: str) -> Any:
    return Field(description=text)


SpecPath = Annotated[str, _about("The spec's path from the repository's root.")]
Model = Annotated[str | None, _about("The judge: opus, sonnet, haiku or [provider:]name. Usually left out.")]
SubjectModel = Annotated[str | None, _about("The model that runs the skill. Default: the skill's own.")]


class Tools:
    """Each method's name, arguments and docstring are what a client sees."""

    def __init__(self, permissions: Permissions) -> None:
        self._permissions = permissions

    def acceptance_eval(
        self,
        specPath: SpecPath,
        testGlobs: Annotated[list[str] | None, _about("Test files to check coverage against.")] = None,
        testContent: Annotated[str | None, _about("Test code to check coverage against.")] = None,
        model: Model = None,
    ) -> Verdict:
        """Before work starts: can this spec's success be measured?

        If `authority` is "blocking", stop and report the findings: a person must add measurable criteria.
        Otherwise the findings are advice. If `status` is "error", nothing was judged: tell the user why.
        """
        return _gate(
            AcceptanceCase(id=specPath, status="error"),
            lambda: api.acceptance(
                self._permissions.file(specPath),
                tests=testGlobs or (),
                test_content=testContent,
                **self._permissions.options(model),
            ),
        )

    def outcome_eval(
        self,
        specPath: SpecPath,
        diff: Annotated[str | None, _about("The whole change as a unified diff, new files included.")] = None,
        diffPath: Annotated[str | None, _about("Or a file that holds the diff.")] = None,
        testOutput: Annotated[str | None, _about("What the tests printed, unedited.")] = None,
        testOutputPath: Annotated[str | None, _about("Or a file that holds what they printed.")] = None,
        model: Model = None,
    ) -> Verdict:
        """After the work: does this diff meet the spec? Give `diff` or `diffPath`.

        If `authority` is "blocking", the work must not merge until `unmetCriteria` are met.
        Otherwise the findings are advice. If `status` is "error", nothing was judged: tell the user why.
        """

        def run() -> "api.RunResult[Any]":
            if (diff is None) == (not diffPath):
                raise InputError("one diff is needed", remedy="Give either `diff` or `diffPath`.")
            return api.outcome(
                self._permissions.file(specPath),
                diff=self._permissions.file(diffPath) if diffPath else None,
                diff_text=diff,
                test_output=self._permissions.file(testOutputPath) if testOutputPath else None,
                test_output_text=testOutput,
                **self._permissions.options(model),
            )

        return _gate(OutcomeCase(id=specPath, status="error"), run)

    def evaluate(
        self,
        output: Annotated[str | None, _about("The work to judge, whole.")] = None,
        outputPath: Annotated[str | None, _about("Or a file that holds it.")] = None,
        package: Annotated[
            str | None, _about("Or the text of a three-label package: the output, claim and criteria.")
        ] = None,
        task: Annotated[str | None, _about("What was asked for, in the words it was asked in.")] = None,
        claim: Annotated[
            str | None, _about("What its author says it does. The judge never sees this.")
        ] = None,
        criteria: Annotated[
            list[str] | None, _about("Three to five specific statements that must hold.")
        ] = None,
        blocking: Annotated[list[str] | None, _about("Further criteria, whose failure means REJECT.")] = None,
        rubric: Annotated[str | None, _about(f"More criteria: {', '.join(BUNDLED)}, or a file.")] = None,
        waive: Annotated[
            list[str] | None,
            _about(
                'Checks to leave unverified. No command runs here, so rubric "code" needs ["build", "tests"].'
            ),
        ] = None,
        model: Model = None,
    ) -> Verdict:
        """Have a fresh judge score a piece of work against criteria, with a verified quote for each.

        ACCEPT: go ahead. REVISE: make the listed `changes` and call again, at most twice, then ask the user.
        REJECT: stop and report `blockingFailures`. An error is no verdict: do not go ahead on it.
        """
        try:
            if sum(each is not None for each in (output, outputPath, package)) != 1:
                raise InputError(
                    "one piece of work is needed", remedy="Give `output`, `outputPath` or `package`."
                )
            result = api.evaluate(
                text=output,
                output=None if outputPath is None else self._permissions.file(outputPath),
                package_text=package,
                task=task,
                claim=claim,
                criteria=criteria or (),
                blocking=blocking or (),
                rubric=self._rubric(rubric) if rubric else None,
                waive=waive or (),
                **self._permissions.options(model),
            )
        except Exception as error:
            raise ToolError(_reason(error)) from None
        (case,) = result.cases
        if case.status == "error":
            raise ToolError(f"Nothing was judged. {case.message}")
        return _verdict(result)

    def ab_test(
        self,
        name: Annotated[str | None, _about("A skill's or agent's name. Default: every edited one.")] = None,
        against: Annotated[
            str | None, _about("The git ref from before the edit, such as main. Default: HEAD.")
        ] = None,
        without: Annotated[
            bool, _about("Compare with having no skill, in place of an older version.")
        ] = False,
        bisect: Annotated[
            bool, _about("After a FAIL, search the edit for the lines that caused it.")
        ] = False,
        model: SubjectModel = None,
    ) -> Verdict:
        """After editing a skill, an agent or CLAUDE.md: did the edit make it worse? This can take minutes.

        If `status` is "blocked", mend the `culprits` and call again, or tell the user: only a person can accept a
        failure. With no culprits, call again with `bisect`, which reuses the trials. A `row` of "untested" is no pass.
        If `status` is "over_budget" or "error", there is no verdict: tell the user why.
        """
        try:
            against = against if against is not None or without else "HEAD"
            config = self._permissions.config(against)
            comparison = ComparisonOptions.of(
                config, against=against, without=without, model=model, bisect=bisect
            )
            suite = ab_test.build_suite(config, comparison, name=name)
            return run_within_budget(suite, config, self._permissions)
        except Exception as error:
            raise ToolError(_reason(error)) from None

    def try_skill(
        self,
        name: Annotated[str, _about("A skill's or agent's name, or CLAUDE.md.")],
        prompt: Annotated[
            str | None, _about("What to ask it. Default: the cases that last failed, or the first.")
        ] = None,
        tools: Annotated[bool, _about("Give it a scratch workspace and file tools.")] = False,
        model: SubjectModel = None,
    ) -> Verdict:
        """Run today's version of a skill once, and see its steps, its answer and any scores.

        One trial proves nothing: `ab_test` gives the verdict.
        """
        try:
            config = self._permissions.config()
            suite = try_skill.build_suite(config, name, prompt, model=model, tools=tools)
            return run_within_budget(suite, config, self._permissions)
        except Exception as error:
            raise ToolError(_reason(error)) from None

    def _rubric(self, name: str) -> str | Path:
        return name if name.lower() in BUNDLED else self._permissions.file(name)


def build_server(options: "api.Options") -> MCPServer[Any]:
    tools = Tools(Permissions(options))
    server: MCPServer[Any] = MCPServer("agenteval", version=__version__, log_level="WARNING")
    # Not read-only: a call spends tokens, and keeps its evidence under .agenteval/.
    hints = ToolAnnotations(read_only_hint=False, destructive_hint=False)
    for tool in (tools.acceptance_eval, tools.outcome_eval, tools.evaluate, tools.ab_test):
        server.add_tool(followed(tool), annotations=hints)
    server.add_tool(followed(tools.try_skill), name="try", annotations=hints)
    return server


def _gate(unjudged: SpecCase, run: Callable[[], "api.RunResult[Any]"]) -> Verdict:
    """A gate never throws: whatever goes wrong reads INCONCLUSIVE, low, advisory, with the reason."""
    try:
        result = run()
    except Exception as error:
        unjudged.message = _reason(error)
        result = api.RunResult(command="", cases=[unjudged])
    verdict = _verdict(result)
    return {**verdict, "rationale": verdict["rationale"] or verdict["message"]}


def _verdict(result: "api.RunResult[Any]") -> Verdict:
    """The one case, without the texts that the caller already has, and with what the run adds to it."""
    (case,) = result.cases
    scores = [score.model_dump(mode="json") for output in case.outputs[-1:] for score in output.scores]
    return {
        **({} if isinstance(case, AcceptanceCase) else {"scores": scores}),
        **case.model_dump(mode="json", exclude={"outputs", "estimates", "evidence", "gates"}),
        **result.model_dump(mode="json", include={"exit_code", "run_id", "reports"}),
        "warnings": [_WARNINGS.get(warning, warning) for warning in result.warnings],
    }


def _reason(error: Exception) -> str:
    if isinstance(error, InputError) and (remedy := _REMEDIES.get(type(error))):
        error = InputError(error.cause, file=error.file, line=error.line, remedy=remedy)
    return redact(describe(error), secrets_in(os.environ)).encode(errors="replace").decode()

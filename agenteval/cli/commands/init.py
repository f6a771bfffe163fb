import sys
from pathlib import Path
from typing import Annotated

import typer

from agenteval.cli.flags import plain_command

ORDER = 70


def register(app: typer.Typer) -> None:
    @plain_command(app, "init", example="agenteval init --hooks")
    def init(
        hooks: Annotated[
            bool, typer.Option("--hooks", help="Also install git hooks for merges and pushes.")
        ] = False,
        root: Annotated[
            Path | None,
            typer.Option(metavar="DIR", help="The repository. Default: the enclosing git root, else here."),
        ] = None,
        dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be written.")] = False,
        json: Annotated[bool, typer.Option("--json", help="Print one JSON document on stdout.")] = False,
    ) -> None:
        """Write starter settings, a scenario and an A/B definition.

        It looks for the repository's roles, skills and specs, and overwrites nothing.
        """
        from agenteval.cli.running import print_json
        from agenteval.core.result import Case, RunResult, Summary
        from agenteval.core.usage import plural
        from agenteval.files.config import configure
        from agenteval.files.paths import shown
        from agenteval.onboarding.starter import starters
        from agenteval.onboarding.survey import Survey
        from agenteval.reports.console import Screen

        config = configure({"root": root})
        survey, cases = Survey.of(config), []
        for starter in starters(config, survey, hooks=hooks):
            case = Case(id=shown(config.root, starter.path), status="skipped", verdict="Would write")
            if starter.foreign_hook:
                flag = " --push" if starter.path.name == "pre-push" else ""
                case.verdict, case.message = (
                    "Kept",
                    f"(it does not run the gates: add `agenteval hook{flag}` to it)",
                )
            elif starter.exists:
                case.verdict, case.message = "Kept", "(it exists already)"
            elif not dry_run:
                starter.create()
                case.status, case.verdict = "pass", "Wrote"
            cases.append(case)
        counts = [(survey.roles, "role"), (survey.skills, "skill"), (survey.specs, "spec")]
        found = "Found {}, {} and {}.".format(*(plural(len(things), noun) for things, noun in counts))
        if json:
            result = RunResult(command="init", cases=cases, summary=Summary(headline=found))
            return print_json(result)
        out = Screen(sys.stdout)
        out.line(found)
        for case in cases:
            out.line(
                (case.verdict or "", "green" if case.status == "pass" else "yellow"), case.id, case.message
            )
        out.line()
        out.line(("Next:", "bold"))
        steps = {
            "agenteval doctor": "check the set-up",
            "agenteval meta-eval all --save-baseline": survey.roles and "record how the reviewers do today",
            "agenteval acceptance .": survey.specs and "judge the specs",
            "agenteval init --hooks": not hooks and "run the gates at each merge and push",
        }
        out.block(
            "\n".join(f"{command:41}{purpose}" for command, purpose in steps.items() if purpose), indent=2
        )
        return None

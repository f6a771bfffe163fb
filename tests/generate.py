"""`make docs`: the files that are generated from the program. A test fails when one is stale."""

import json

from typer.main import get_command

from agenteval.cli.main import build_app
from agenteval.core.meta_eval.scenario import scenario_schema
from tests.support.repo import CHECKOUT

HEADER = "# CLI reference\n\nGenerated from the program by `make docs`.\n"


def cli_reference():
    def pages(command, name, parent=None):
        context = command.context_class(command, info_name=name, parent=parent, **command.context_settings)
        context.terminal_width = 110
        yield f"\n## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
        for child_name, child in getattr(command, "commands", {}).items():
            if not child.hidden:
                yield from pages(child, child_name, context)

    return HEADER + "".join(pages(get_command(build_app()), "agenteval"))


def generated():
    return {
        "docs/cli.md": cli_reference(),
        "scenarios/scenario.schema.json": json.dumps(scenario_schema(), indent=2) + "\n",
    }


if __name__ == "__main__":
    for name, text in generated().items():
        (CHECKOUT / name).write_text(text, encoding="utf-8")

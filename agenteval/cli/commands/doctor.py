from typing import Annotated

from agenteval.cli.declare import command
from agenteval.cli.flags import option


@command("agenteval doctor --call", only=["judge", "provider", "tier", "root", "timeout", "json", "junit"])
def doctor(
    call: Annotated[bool, option("--call", "Also make one small test call to the judge.")] = False,
    require_cases: Annotated[
        bool | None,
        option(
            "--require-cases/--no-require-cases", "A skill, agent or role that nothing tests is a problem."
        ),
    ] = None,
    allow_commands: Annotated[
        bool, option("--allow-commands", "Subjects will run commands, so having no sandbox is a problem.")
    ] = False,
) -> None:
    """Check the settings, credentials, extras, sandbox, scenarios and definitions.

    It exits 1 if it finds a problem, and spends nothing without --call.
    """

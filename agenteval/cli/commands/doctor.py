from typing import Annotated, Any

import typer

from agenteval import api
from agenteval.cli.flags import SHARED, workflow_command

ORDER = 71


def register(app: typer.Typer) -> None:
    kept = {"judge", "provider", "tier", "root", "timeout", "json", "junit"}

    @workflow_command(app, "doctor", example="agenteval doctor --call", without=SHARED.keys() - kept)
    def doctor(
        call: Annotated[
            bool, typer.Option("--call", help="Also make one small test call to the judge.")
        ] = False,
        **options: Any,
    ) -> "api.RunResult[Any]":
        """Check the settings, credentials, extras, scenarios and definitions.

        It exits 1 if it finds a problem, and spends nothing without --call.
        """
        from agenteval.onboarding.doctor import doctor

        return doctor(call=call, **options)

from tests.support.tools import no_sandbox, sandbox, trial  # noqa: F401

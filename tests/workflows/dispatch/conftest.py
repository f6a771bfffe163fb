from tests.support.tools import no_sandbox  # noqa: F401

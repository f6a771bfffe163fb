from tests.reports.conftest import project  # noqa: F401

from tests.workflows.ab_test.conftest import sample  # noqa: F401

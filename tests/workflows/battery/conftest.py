from tests.support.battery import cases, scripted  # noqa: F401

"""Only the command line tunes the collector."""

import subprocess
import sys

import pytest

PROGRAM = """
import gc, sys
from agenteval.cli.main import main
from agenteval.providers.registry import open_provider

before = gc.get_threshold()
if sys.argv[1:]:
    try:
        main()
    except SystemExit:
        pass
open_provider("claude-code")
print(gc.get_freeze_count() > 1000, gc.get_threshold() != before, gc.isenabled())
"""


@pytest.mark.parametrize(("arguments", "seen"), [([], "False False True"), (["--version"], "True True True")])
def test_an_api_caller_keeps_its_own_collector(arguments, seen):
    ran = subprocess.run(
        [sys.executable, "-c", PROGRAM, *arguments], capture_output=True, text=True, check=True
    )
    assert ran.stdout.splitlines()[-1] == seen

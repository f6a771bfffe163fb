import inspect
import subprocess
import sys
from importlib import import_module

import pytest

from agenteval.files.config import Options
from agenteval.workflows.registry import COMMANDS, function_of, python_name


@pytest.mark.parametrize("name", [name for name, home in COMMANDS.items() if home])
def test_each_argument_of_a_command_is_one_of_its_functions(name):
    module = import_module(f"agenteval.cli.commands.{python_name(name.split()[0])}")
    command = getattr(module, python_name(name))
    arguments = {each.name: each.default for each in command.parameters if each.default is not None}
    command.adjust(arguments)
    names = {each.name for each in command.parameters} - ({"out"} if name == "report" else set())
    taken = {*inspect.signature(function_of(name)).parameters, *Options.__annotations__}
    assert names | set(arguments) <= taken


def test_help_and_the_api_load_no_workflow():
    code = "from agenteval import api; from agenteval.cli.main import *; build_app(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "typer" in loaded and not {"pydantic", "rich", "asyncio"} & set(loaded)

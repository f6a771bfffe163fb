"""All that a program can be written against. `python -m tests.release.surface` prints it, to pin a release."""

import asyncio
import inspect
import json
from typing import get_args

from pydantic import BaseModel
from ruamel.yaml import YAML
from typer.main import get_command

from agenteval import api
from agenteval.cli.main import build_app
from agenteval.files.settings import Settings
from agenteval.mcp.server import build_server
from tests.support.repo import CHECKOUT


def surface():
    """What is offered, each thing as one line, and what a caller is required to give."""
    facts = [*flags(get_command(build_app()), "agenteval"), *python(), *mcp_tools(), *integrations()]
    facts += [(f"setting {path}", False) for path in fields(Settings)]
    return {
        "offered": sorted({fact for fact, _ in facts}),
        "required": sorted({fact for fact, required in facts if required}),
    }


def flags(command, name):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for position, each in enumerate(arguments):
        yield f"{name}: argument {position}{' repeats' * (each.nargs == -1)}", each.required
    for each in (each for each in command.params if each not in arguments):
        takes = "" if each.is_flag else " VALUE" + "..." * each.multiple
        yield from ((f"{name}: {flag}{takes}", each.required) for flag in each.opts + each.secondary_opts)
    for child_name, child in getattr(command, "commands", {}).items():
        yield from flags(child, f"{name} {child_name}")


def python():
    for name in api.__all__:
        thing = getattr(api, name)
        yield f"api.{name}", False
        if inspect.isfunction(thing) or name == "InputError":
            for position, each in enumerate(inspect.signature(thing).parameters.values()):
                place = f" at {position}" if each.kind is each.POSITIONAL_OR_KEYWORD else ""
                required = each.default is each.empty and each.kind is not each.VAR_KEYWORD
                yield f"api.{name}({each.name}{place})", required
        elif issubclass(thing, BaseModel):
            yield from ((f"json {name}.{path}", False) for path in fields(thing))
            own = {*thing.model_fields, *dir(thing)} - set(dir(BaseModel))
            yield from ((f"api.{name}.{each}", False) for each in own if not each.startswith("_"))
    yield from ((f"api.Options[{key}]", False) for key in api.Options.__annotations__)


def fields(annotation):
    """The path of every key that a model writes, as JSON spells it."""
    if not (inspect.isclass(annotation) and issubclass(annotation, BaseModel)):
        return [path for argument in get_args(annotation) for path in fields(argument)]
    paths = [field.alias or name for name, field in annotation.model_computed_fields.items()]
    for name, field in annotation.model_fields.items():
        key = field.alias or name
        paths += [key, *(f"{key}.{inner}" for inner in fields(field.annotation))]
    return paths


def mcp_tools():
    for tool in asyncio.run(build_server({}).list_tools()):
        for name in tool.input_schema["properties"]:
            yield f"mcp {tool.name}({name})", name in tool.input_schema.get("required", ())


def integrations():
    action, hooks = (
        YAML(typ="safe").load(CHECKOUT / name) for name in ("action.yml", ".pre-commit-hooks.yaml")
    )
    yield from ((f"action input {name}", each.get("required")) for name, each in action["inputs"].items())
    yield from ((f"action output {name}", False) for name in action["outputs"])
    yield from ((f"hook {hook['id']} at {stage}", False) for hook in hooks for stage in hook["stages"])


if __name__ == "__main__":
    print(json.dumps(surface(), indent=1))

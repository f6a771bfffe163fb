"""Small suites in each format, and a subject whose calls are scripted."""

import json

from agenteval.cases.reading import read_cases
from agenteval.files.config import configure
from agenteval.library.index import Library
from agenteval.subjects.prepare import prepare


def skill(repo, folder="skills/notes", name="notes", body="Write the notes.", more=""):
    header = f"---\nname: {name}\ndescription: Use it for {name}.\n{more}---\n"
    return repo.write(f"{folder}/SKILL.md".lstrip("/"), f"{header}{body}\n")


def suite(repo, data, file="skills/notes/evals/evals.json"):
    return repo.write(file, json.dumps(data, indent=1))


def one(**more):
    return {"id": 1, "prompt": "Draft them.", "expectations": ["Lists the change"], **more}


def plugin(repo, *skills, **manifest):
    repo.write(".claude-plugin/plugin.json", json.dumps({"name": "shop", **manifest}))
    for name in skills or ["notes"]:
        skill(repo, f"skills/{name}", name, f"The text of {name}.")


def plugin_case(repo, *graders, folder="evals/first", execution=None, **top):
    named = [{"name": f"g{number}", **grader} for number, grader in enumerate(graders)]
    written = {"schema_version": "1.1", "name": folder.rpartition("/")[2], "graders": named, **top}
    written["execution"] = {"prompt": "Draft them.", **(execution or {})}
    return repo.write(f"{folder}/case.yaml", json.dumps(written, indent=1))


def read(path=None):
    config = configure({})
    return read_cases(config, Library.of(config), path)


def setups(tools=False, **options):
    config = configure(options)
    library = Library.of(config)
    return [prepare(config, case, library, tools=tools) for case in read_cases(config, library).cases]


def acting(*steps):
    """A responder for a subject that takes these steps, whatever it is told. The judge passes everything."""

    def respond(call):
        if call.is_scoring:
            return call.scores()
        return steps[min(len(call.tool_results), len(steps) - 1)]

    return respond

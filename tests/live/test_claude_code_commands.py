"""Every command that calls a model, through the real Claude Code program and a scripted server."""

import re
import shutil

import pytest

from tests.support.repo import CHECKOUT

pytestmark = [pytest.mark.live, pytest.mark.usefixtures("claude_program")]

PLAN = """\
    tasks:
      - {id: greet, task: Greet the reader., worker: haiku, criteria: [It is polite.]}
    """
COMMANDS = [
    "acceptance acceptance/coupons --test-content 'def test_two(): ...'",
    "outcome acceptance/coupons --diff outcome/coupons.diff --test-output outcome/tests.txt",
    "evaluate --output outcome/tests.txt --task 'List the results.' --rubric content --worker haiku",
    "dispatch plan.yaml",
    "ab-test --trials 1 --root ab-test",
    "meta-eval S1 --sample-team",
    "calibrate calibrate/labels.csv",
    "battery run --driver model --cases battery/cases --labels battery/labels --max-steps 2",
]


def filled(schema, quote):
    """The least that fits a schema."""
    if "properties" in schema:
        return {key: filled(part, quote) for key, part in schema["properties"].items()}
    if "enum" in schema:
        return schema["enum"][0]
    if "items" in schema:
        return [filled(schema["items"], quote)] * schema.get("minItems", 0)
    return {"string": quote, "boolean": False}.get(schema["type"], 1)


def respond(call):
    if not call.schema:
        return "A scripted reply."
    judged = re.search(r"<(?:text|diff)-\w+>\s*(.+)", call.prompt)
    quote = judged[1] if judged else "Scripted."
    reply = filled(call.schema, quote)
    if call.ids:  # the schema leaves the number of scores to the prompt
        score = filled(call.schema["properties"]["scores"]["items"], quote)
        reply["scores"] = [{**score, "id": id} for id in call.ids]
    return reply


@pytest.mark.parametrize("command", COMMANDS, ids=[command.split()[0] for command in COMMANDS])
def test_the_command_reaches_a_verdict(cli, server, repo, command):
    shutil.copytree(CHECKOUT / "docs/examples", repo.path, dirs_exist_ok=True)
    repo.write("plan.yaml", PLAN)
    server.respond = respond
    ran = cli(command, "--provider=claude-code", "--json")
    assert ran.status in (0, 1), ran.err
    assert [case["message"] for case in ran.json["cases"] if case["status"] == "error"] == []
    assert ran.json["usage"]["calls"] == len(server.calls) > 0
    assert all("claude-cli" in call.headers["user-agent"] for call in server.calls)


def test_doctor_makes_its_call_through_the_program(cli, server):
    server.respond = respond
    ran = cli("doctor --call --provider claude-code")
    assert ran.status == 0, ran.out
    assert ["claude-cli" in call.headers["user-agent"] for call in server.calls] == [True]

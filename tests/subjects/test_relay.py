"""The relay, with a plain HTTP client in the place of the program."""

import asyncio
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import pytest

from agenteval.core.result import Case
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, Suite
from agenteval.files.config import configure
from agenteval.providers import messages_format, responses_format
from agenteval.subjects.relay import Relay
from agenteval.subjects.relay_rules import refusal
from agenteval.subjects.serving import serving
from tests.conftest import KEY
from tests.support.server import HANG, Fail, Raw, Say, Slow
from tests.support.tools import KIND

MODEL = "claude-sonnet-5-6"
BODY = {"model": MODEL, "stream": True, "messages": [{"role": "user", "content": "Hi"}]}


def relayed(program, model="sonnet", wire=messages_format, **options):
    """Run `program(client, relay)` against a relay. Returns its value, the relay and the run's result."""
    config, seen = configure(options), []

    async def work(scope):
        relay = Relay(scope, "trial", wire, config.model(model))
        with TemporaryDirectory() as folder:
            transport = httpx2.AsyncHTTPTransport(uds=f"{folder}/s", verify=False)
            client = httpx2.AsyncClient(transport=transport, base_url="http://relay", timeout=60)
            async with serving(relay, Path(folder, "s")), client:
                seen.extend([await program(client, relay), relay])
                await relay.close()
        return Case(id="case", status="pass")

    result = run_suite(Suite(KIND, [Job(Case(id="case", status="error"), work, [], None)]), config)
    assert seen, result.cases[0].message
    return *seen, result


def posting(*bodies, path="/v1/messages?beta=true", **more):
    async def program(client, relay):
        return [await client.post(path, json=body, **more) for body in bodies]

    return program


def test_a_call_gets_the_key_and_only_the_headers_that_choose_features(server):
    headers = {"x-api-key": "dummy", "anthropic-beta": "one,two", "anthropic-workspace-id": "another"}
    (answer,), relay, result = relayed(posting(BODY, headers=headers))
    (call,) = server.calls
    assert (call.body, call.headers["anthropic-beta"], KEY in str(call.headers)) == (BODY, "one,two", True)
    assert "anthropic-workspace-id" not in call.headers and "dummy" not in str(call.headers)
    assert (answer.headers["content-type"], "A scripted reply." in answer.text) == ("text/event-stream", True)
    assert (relay.replies[0].text, result.usage.calls, result.usage.cost_usd) == (
        "A scripted reply.",
        1,
        0.0004,
    )


def test_the_responses_api_is_forwarded_too(server):
    body = {"model": "coder", "stream": True, "input": [{"role": "user", "content": "Hi"}]}
    answers, _, result = relayed(posting(body, path="/v1/responses"), "openai:coder", responses_format)
    assert (answers[0].status_code, server.calls[0].path, result.usage.input_tokens) == (
        200,
        "/v1/responses",
        100,
    )


def test_a_reply_is_passed_on_as_it_comes_and_paid_for_though_the_program_hangs_up(server):
    async def program(client, relay):
        async with client.stream("POST", "/v1/messages", json=BODY) as answer:
            await anext(answer.aiter_bytes())
            finished = len(relay.replies)
        server.closing.set()  # which ends the server's pause
        return finished

    server.script(Slow("Slowly.", pause=30, pieces=2))
    finished, _, result = relayed(program)
    assert (finished, result.usage.output_tokens) == (0, 20)


def test_a_spent_budget_is_a_402_and_breaks_the_trial(server):
    server.script(Say("Dear.", tokens=(1_000_000, 0)))
    answers, relay, _ = relayed(posting(BODY, BODY, BODY), max_cost=1)
    assert ([answer.status_code for answer in answers], len(server.calls)) == ([200, 402, 402], 1)
    assert (relay.fault.kind, relay.broken.is_set()) == ("budget", True)


def test_calls_under_a_budget_go_side_by_side(server):
    async def program(client, relay):
        calls = [client.post("/v1/messages", json={**BODY, "max_tokens": 128_000}) for _ in range(8)]
        return await asyncio.wait_for(asyncio.gather(*calls), 20)

    def respond(call):
        if len(server.calls) == 8:
            server.closing.set()
        return Slow("All here.", pause=60, pieces=2)

    server.respond = respond
    assert [answer.status_code for answer in relayed(program, max_cost=5)[0]] == [200] * 8


@pytest.mark.parametrize(
    ("replies", "status", "fault", "trouble"),
    [
        ([Fail(529), "Now."], 200, None, None),
        ([Fail(500)], 402, "outage", None),
        ([Fail(401, f"bad key {KEY}")], 402, "access", None),
        ([Fail(400, "prompt is too long")], 400, None, "request"),
        ([Raw(b'data: {"type": "ping"}\n\n', "text/event-stream"), "Never sent."], 200, None, "outage"),
    ],
)
def test_which_failures_are_retried_end_the_trial_or_are_left_to_the_program(
    server, replies, status, fault, trouble
):
    server.script(*replies)
    (answer,), relay, _ = relayed(posting(BODY))
    assert (answer.status_code, relay.fault and relay.fault.kind) == (status, fault)
    assert (relay.trouble and relay.trouble.kind) == trouble
    assert KEY not in answer.text and "Never sent." not in answer.text


def test_nothing_but_an_allowed_model_call_leaves(server):
    async def program(client, relay):
        answers = [
            await client.get("/v1/messages"),
            await client.post("/v1/messages/batches", json=BODY),
            await client.post("/v1/responses", json=BODY),
            await client.post("/v1/messages", content=b"{"),
            await client.post("/v1/messages", json={**BODY, "tools": [{"type": "web_search_20250305"}]}),
        ]
        await relay.close()
        return [*answers, await client.post("/v1/messages", json=BODY)]

    answers, relay, _ = relayed(program)
    assert ([answer.status_code for answer in answers], server.calls) == ([404, 404, 404, 403, 403, 402], [])
    assert "web_search" in str(relay.trouble)


def saying(*blocks):
    return {"messages": [{"role": "user", "content": list(blocks)}]}


def image(**source):
    return {"type": "image", "source": source}


@pytest.mark.parametrize(
    "part",
    [
        {"model": "claude-opus-5-6"},
        {"model": ["claude-sonnet-5-6"]},
        {"mcp_servers": [{"url": "https://example.com"}]},
        {"container": "c"},
        {"previous_response_id": "r"},
        {"background": True},
        {"tools": [{"type": "code_execution_20250825"}]},
        {"tools": [{"type": "mcp", "execution": "client"}]},
        {"tools": [{"type": "tool_search"}]},
        {"tools": [{"type": "namespace", "tools": [{"type": "web_search"}]}]},
        {"input": [{"type": "additional_tools", "tools": [{"type": "web_search"}]}]},
        saying({"type": "tool_addition", "tool": {"definition": {"type": "web_fetch_20250910"}}}),
        saying(image(type="url", url="https://example.com")),
        saying({"type": "tool_result", "content": [image(type="file", file_id="f")]}),
        {"input": [{"content": [{"type": "input_image", "image_url": "https://example.com"}]}]},
        {"input": [{"output": [{"type": "input_file", "file_id": "f"}]}]},
        {"input": [{"type": "item_reference", "id": "i"}]},
    ],
    ids=json.dumps,
)
def test_what_would_reach_past_the_model_is_refused(part):
    assert refusal({**BODY, **part}, [MODEL])


@pytest.mark.parametrize(
    "part",
    [
        {"tools": [{"name": "a", "input_schema": {"properties": {"tools": {"type": "array"}}}}]},
        {"tools": [{"type": "tool_search", "execution": "client"}]},
        {"input": [{"tools": [{"type": "namespace", "tools": [{"type": "custom"}, {"type": "function"}]}]}]},
        {"input": [{"content": [{"type": "input_image", "image_url": "data:image/png;base64,AA"}]}]},
        saying(image(type="base64", data="AA")),
        saying({"type": "tool_use", "input": {"source": {"type": "url"}, "file_id": "f"}}),
    ],
    ids=json.dumps,
)
def test_the_programs_own_tools_and_inline_content_are_forwarded(part):
    assert refusal({**BODY, **part}, [MODEL]) is None


def test_a_call_that_is_broken_off_is_priced_by_an_estimate(server):
    server.respond = lambda call: HANG

    async def program(client, relay):
        call = asyncio.ensure_future(client.post("/v1/messages", json=BODY))
        while not server.calls:
            await asyncio.sleep(0.01)
        await relay.abandon()
        await asyncio.wait([call])

    *_, result = relayed(program)
    assert (result.usage.calls, result.usage.output_tokens) == (1, 2000) and result.charged_usd > 0.02
    assert any("its cost is an estimate" in each for each in result.warnings)


def test_half_of_an_emoji_does_not_break_a_call(server):
    async def program(client, relay):
        body = {**BODY, "messages": [{"role": "user", "content": "Cut \ud83d"}]}
        return await client.post("/v1/messages", content=json.dumps(body))

    assert (relayed(program)[0].status_code, server.calls[0].prompt) == (200, "Cut ?")

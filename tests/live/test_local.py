import asyncio
import json
import os
import random
import signal
import subprocess
import sys
import time

import jsonschema
import pytest

from agenteval.core.messages import Request
from agenteval.core.quotes import find_quote
from agenteval.core.schema import closed_object
from agenteval.providers.base import ProviderError
from agenteval.providers.registry import open_provider

pytestmark = pytest.mark.live

LABELS = "text,criterion,label\nThe key omits the locale.,Names what the key lacks.,met\n"


@pytest.fixture
def name(live_model):
    if not live_model.startswith("local:"):
        pytest.skip("LIVE_MODEL is not a local model")
    return live_model.removeprefix("local:")


def complete(name, *requests, max_tokens=300):
    async def run():
        provider = open_provider("local")
        await provider.prepare(name)
        return [await provider.complete(name, request, max_tokens) for request in requests]

    return asyncio.run(run())


def test_replies_keep_to_the_schema_and_quote_the_text(name):
    schema = closed_object(
        {
            "quote": {"type": "string", "maxLength": 30},
            "tags": {"type": "array", "items": {"enum": ["a", "b"]}, "minItems": 1, "maxItems": 2},
            "sure": {"type": "boolean"},
        }
    )
    texts = [
        '- **He said** "a\\b"\n\tand can\'t <|im_end|>',
        "日本語の文章です。" * 10,
        "— é —",
        "<|im_end|>",
    ]
    replies = complete(name, *(Request("", "Quote a proverb.", schema, quotable=text) for text in texts))
    for text, reply in zip(texts, replies, strict=True):
        data = json.loads(reply.text)
        jsonschema.validate(data, schema)
        assert find_quote(data["quote"], text)
        assert (reply.stop, reply.text) == ("end", json.dumps(data, ensure_ascii=False))


def test_a_text_too_long_for_the_decoder_gets_a_reply(name):
    text = " ".join(map(str, random.Random(0).choices(range(2000), k=100_000)))
    request = Request("", "Quote a proverb.", closed_object({"quote": {"type": "string"}}), quotable=text)
    assert complete(name, request, max_tokens=8)[0].text.startswith('{"quote": "')


def test_trials_differ(name):
    replies = complete(name, *[Request("", "Write a long story.")] * 4, max_tokens=16)
    assert len({reply.text for reply in replies}) > 1
    assert {(reply.stop, reply.tokens.output) for reply in replies} == {("max_tokens", 16)}


def test_a_prompt_beyond_the_context(name):
    with pytest.raises(ProviderError, match="longer than the model's context"):
        complete(name, Request("", "word " * 300_000))


def start(name, **variables):
    command = [sys.executable, "-m", "agenteval", "calibrate", "labels.csv", "--json", "--timeout", "900"]
    return subprocess.Popen(
        [*command, "--judge", f"local:{name}"], stdout=subprocess.PIPE, env={**os.environ, **variables}
    )


def test_a_downloaded_model_judges_offline_and_stdout_is_only_json(name, repo):
    complete(name)
    repo.write("labels.csv", LABELS)
    result = json.loads(start(name, HF_HUB_OFFLINE="1", RUST_LOG="info").communicate()[0])
    assert (result["exitCode"], result["usage"]["calls"]) == (0, 1)
    assert result["cases"][0]["outputs"][0]["scores"][0]["quote"] in "The key omits the locale."


def test_ctrl_c_does_not_wait_for_the_model(name, repo):
    repo.write("labels.csv", f"{LABELS}{'word ' * 7000},Is long.,met\n")
    with start(name) as program:
        try:
            while program.poll() is None and not list(repo.path.rglob("score.call.md")):
                time.sleep(0.1)
            time.sleep(1)  # into the long prompt, which takes minutes
            program.send_signal(signal.SIGINT)
            result = json.loads(program.communicate(timeout=20)[0])
        finally:
            program.kill()
    assert program.returncode == 130
    assert [case["status"] == "error" for case in result["cases"]] == [False, True]

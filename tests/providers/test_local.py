"""The adapter, against a stand-in for the engine. tests/live/test_local.py runs the real one."""

import asyncio
import json
import re
import sys
import threading
from types import SimpleNamespace as Thing

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agenteval.core.messages import Message, Request
from agenteval.core.passages import pieces
from agenteval.core.quotes import find_quote, is_quotable
from agenteval.core.schema import closed_object
from agenteval.core.usage import Tokens
from agenteval.graders.judge import Binary, scores_schema
from agenteval.providers.base import ProviderError
from agenteval.providers.local_grammar import grammar
from agenteval.providers.registry import open_provider

local = pytest.importorskip("agenteval.providers.local")
weights = pytest.importorskip("agenteval.providers.local_weights")

QUOTE = closed_object({"quote": {"type": "string"}})
FILES = {
    "config.json": "{}",
    "tokenizer.json": json.dumps({"added_tokens": [{"content": "<|end|>", "special": True}]}),
    "tokenizer_config.json": json.dumps({"chat_template": "{{ messages }}"}),
    "model.safetensors": "",
}
PARTS = [
    "can't",
    "a_b",
    "**",
    "- ",
    "1. ",
    "\n",
    " ",
    '"',
    "\\",
    "é",
    "e\u0301",
    "語",
    "\u200b",
    "x" * 41,
    "/",
]


@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=12).map("".join))
@example("https://example.com/a/very/long/path_name?that=can't&be=whole")
def test_every_run_of_pieces_is_a_quote_that_is_found(text):
    cut = pieces(text)
    assert "".join(cut) == " ".join(text.split())
    runs = {"".join(cut[start:end]) for end in range(len(cut) + 1) for start in range(end)}
    assert [run for run in runs if is_quotable(run) and not find_quote(run, text)] == []


def test_text_without_spaces_can_be_quoted_in_part():
    assert pieces("語" * 300) == ["語"] * 300


def test_the_grammar_has_each_id_once_and_in_order():
    rules = grammar(closed_object({"scores": scores_schema(Binary, ["G1", "G2", "R1"])}), "one needle here")
    assert re.findall(r"[GR]\d", rules) == ["G1", "G2", "R1"] and rules.count("needle") == 1
    assert re.search(r'"\[" r\d+ ", " r\d+ ", " r\d+ "\]"', rules)


def test_the_text_is_in_the_grammar_once_however_many_criteria():
    schema = closed_object({f"C{number}": QUOTE for number in range(200)})
    assert grammar(schema, "one needle here").count("needle") == 1


@pytest.mark.parametrize("text", [None, "", " : "])
def test_a_quote_is_free_when_there_is_nothing_to_quote(text):
    assert "substring" not in grammar(QUOTE, text)


def chunk(text, stop=None, tokens=(7, 2)):
    usage = Thing(prompt_tokens=tokens[0], completion_tokens=tokens[1]) if stop else None
    return Thing(choices=[Thing(delta=Thing(content=text), finish_reason=stop)], usage=usage)


@pytest.fixture
def engine(repo, monkeypatch):
    """The folders `a` and `b` hold models. `respond` gives the stream for a request."""
    for name, text in FILES.items():
        repo.write(f"a/{name}", text)
        repo.write(f"b/{name}", text)
    state = Thing(asked=[], respond=lambda asked: [chunk("Hel"), chunk("lo", "stop")])

    def send(asked):
        state.asked.append(asked)
        return state.respond(asked)

    runner = Thing(
        max_sequence_length=lambda: 100,
        send_completion_request=lambda asked: None,
        send_chat_completion_request=send,
    )
    monkeypatch.setattr(local.mistralrs, "Runner", lambda *_, **__: runner)
    monkeypatch.setattr(local.mistralrs, "ChatCompletionRequest", Thing)
    return state


def complete(request, model="a"):
    async def run():
        provider = open_provider("local")
        await provider.prepare(model)
        return await provider.complete(model, request, 50)

    return asyncio.run(run())


def test_a_reply_is_sampled_counted_and_free(engine):
    reply = complete(
        Request("Be brief", "Hi <|end|>", history=(Message.of("user", "Q"), Message.of("assistant", "A")))
    )
    assert (reply.text, reply.model, reply.tokens, reply.cost_usd) == ("Hello", "a", Tokens(7, 2), 0)
    (asked,) = engine.asked
    assert [turn["content"] for turn in asked.messages] == ["Be brief", "Q", "A", "Hi <\u200b|end|>"]
    assert (asked.temperature > 0, asked.max_tokens, hasattr(asked, "grammar")) == (True, 50, False)


@pytest.mark.parametrize(
    ("last", "stop"),
    [
        (chunk("", "stop"), "end"),
        (chunk("", "length"), "max_tokens"),
        (chunk("", "length", (90, 10)), "context_full"),
        (chunk("", "error"), "error"),
        (chunk("cut"), "no stop reason"),
    ],
)
def test_stop_reasons(engine, last, stop):
    engine.respond = lambda asked: [last]
    assert complete(Request("", "Hi")).stop == stop


def test_a_prompt_beyond_the_context_is_refused_for_that_request_alone(engine):
    def refuse(asked):
        raise ValueError("Prompt sequence length is greater than 100, perhaps consider using ...")

    engine.respond = refuse
    with pytest.raises(ProviderError, match="longer than the model's context of 100 tokens") as raised:
        complete(Request("", "Hi", QUOTE, quotable="Hi"))
    assert (raised.value.kind, len(engine.asked)) == ("request", 1)


@pytest.mark.parametrize(
    ("begun", "error"),
    [
        ([], "Invalid grammar. too big"),
        ([chunk('{"quote": "')], "lexer error: too many expressions constructed"),
    ],
)
def test_a_text_too_long_for_the_decoder_is_still_judged_whole(engine, begun, error):
    def respond(asked):
        if "substring" in asked.grammar:
            yield from begun
            raise ValueError(error)
        yield chunk("{}", "stop")

    engine.respond = respond
    assert complete(Request("", "long text", QUOTE, quotable="long text")).text == "{}"
    assert [asked.messages[0]["content"] for asked in engine.asked] == ["long text"] * 2


def test_a_control_token_is_quoted_as_the_model_saw_it_and_still_found(engine):
    complete(Request("", "a<|end|>", QUOTE, quotable="a<|end|>"))
    assert '["a<\u200b|end|>"]' in engine.asked[0].grammar
    assert find_quote("a<\u200b|end|>", "a<|end|>")


def test_cancelling_drops_the_stream_and_the_next_model_waits_for_that(engine):
    reading, go_on, events = threading.Event(), threading.Event(), []

    def endless(asked):
        try:
            reading.set()
            go_on.wait(30)
            while True:
                yield chunk("on")
        finally:
            events.append("dropped")

    async def run():
        provider = open_provider("local")
        await asyncio.gather(provider.prepare("a"), provider.prepare("b"))

        async def call(model):
            async with provider.turn():
                events.append(model)
                return await provider.complete(model, Request("", "Hi"), 50)

        usual, engine.respond = engine.respond, endless
        first, second = asyncio.create_task(call("a")), asyncio.create_task(call("b"))
        await asyncio.to_thread(reading.wait, 30)
        first.cancel()
        await asyncio.wait([first])  # returns while the engine is still busy
        await asyncio.sleep(0)
        engine.respond = usual
        go_on.set()
        return await second

    assert asyncio.run(run()).text == "Hello"
    assert events == ["a", "dropped", "b"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"model.safetensors": None, "pytorch_model.bin": ""}, "it lacks model.safetensors"),
        ({"tokenizer_config.json": "{}"}, "it lacks a chat template"),
        ({"tokenizer_config.json": "{"}, "cannot be read as a JSON object"),
        ({"tokenizer.json": "[]"}, "cannot be read as a JSON object"),
        (
            {"model.safetensors.index.json": '{"weight_map": {"w": "p1.safetensors"}}'},
            "it lacks p1.safetensors",
        ),
    ],
)
def test_a_bad_folder(engine, repo, change, said):
    for name, text in change.items():
        (repo / f"a/{name}").unlink() if text is None else repo.write(f"a/{name}", text)
    with pytest.raises(ProviderError, match=said) as raised:
        complete(Request("", "Hi"))
    assert raised.value.kind == "model"


@pytest.fixture
def hub(repo, monkeypatch):
    """A stand-in for the two functions that reach Hugging Face and its cache."""
    state = Thing(files={**FILES, "modeling.py": "", "pytorch_model.bin": ""}, failure=None)

    def download(name, file, revision=None):
        if state.failure:
            raise state.failure
        if file not in state.files:
            error = OSError("not found")
            error.response = Thing(status_code=404)
            raise error
        return str(repo.write(f"cache/{revision or 'abc'}/{file}", state.files[file]))

    def cached(name, file):
        return str(repo / f"cache/abc/{file}") if (repo / f"cache/abc/{file}").exists() else None

    monkeypatch.setattr(weights.huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(weights.huggingface_hub, "try_to_load_from_cache", cached)
    return state


def test_only_data_is_downloaded_and_only_once(hub):
    folder = weights.model_folder("owner/name")
    assert {file.name for file in folder.iterdir()} == set(FILES)
    hub.failure = OSError("no network")
    assert weights.model_folder("owner/name") == folder


def test_an_unfinished_download_is_finished_with_every_shard(hub, repo):
    repo.write("cache/abc/config.json", "{}")
    index = json.dumps({"weight_map": {"x": "p1.safetensors", "y": "p2.safetensors"}})
    hub.files |= {"model.safetensors.index.json": index, "p1.safetensors": "", "p2.safetensors": ""}
    found = weights.model_folder("owner/name").glob("*.safetensors")
    assert sorted(file.name for file in found) == ["p1.safetensors", "p2.safetensors"]


@pytest.mark.parametrize(
    ("name", "failure", "said"),
    [
        ("owner/name", None, "Hugging Face offers no such model"),
        ("owner/name", OSError("no route"), "could not be downloaded (no route)"),
        ("./absent", None, "no such folder. Name"),
    ],
)
def test_a_model_that_cannot_be_had_is_one_clear_message(cli, hub, name, failure, said):
    hub.files, hub.failure = {}, failure
    ran = cli("calibrate - --judge", f"local:{name}", stdin="text,criterion,label\na,b,met\nc,d,met")
    assert (ran.status, ran.err.count(said)) == (3, 1)


@pytest.mark.parametrize("package", ["mistralrs", "huggingface_hub"])
def test_a_missing_extra(monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delitem(sys.modules, local.__name__)
    monkeypatch.delitem(sys.modules, weights.__name__)
    with pytest.raises(ProviderError, match="its 'local' extra"):
        open_provider("local")

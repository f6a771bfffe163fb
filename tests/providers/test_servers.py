"""What real servers send, in their own words, and what each must come to."""

import json

import pytest

from agenteval.core.messages import Request
from agenteval.core.rubric import numbered
from agenteval.core.usage import Tokens
from agenteval.providers import http_api
from agenteval.providers.base import ProviderError
from tests.providers.calling import chat, complete, stream
from tests.support.server import Fail, Raw, Say, Slow
from tests.support.suite import many, run_scoring
from tests.support.wire import server_sent

BOTH = pytest.mark.parametrize("provider", ["anthropic", "openai"])
EVENTS = "text/event-stream"


def failure(provider="openai"):
    with pytest.raises(ProviderError) as raised:
        complete(provider)
    return raised.value


def ok(body):
    return Raw(json.dumps(body).encode())


@BOTH
@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("<think>\nSay no.\n</think>\n\nYes.", "Yes."),
        ("\n<think></think>Yes.", "Yes."),
        ("Say no.\n</think>\n\nYes.", "Yes."),
        ("[THINK]Say no.[/THINK]Yes.", "Yes."),
        ("<|channel|>analysis<|message|>No.<|end|><|start|>assistant<|channel|>final<|message|>Yes.", "Yes."),
        ("Strip the\n<think>\nand\n</think>\ntags.", None),
        ("It ends with </think> there.", None),
        ("It ends with:\n```\n</think>\nand more\n```", None),
        ("", None),
    ],
)
def test_only_the_answer_is_kept(server, provider, written, answer):
    server.script(written)
    reply = complete(provider)
    assert (reply.text, reply.fault) == (answer or written, None)


def test_mistral_sends_thinking_among_the_content(server):
    thinking = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]
    server.script(
        stream({"content": thinking}, {"content": [{"type": "text", "text": "Y"}]}, {"content": "es."})
    )
    reply = complete("openai")
    assert (reply.text, reply.thinking) == ("Yes.", "Hm.")


@pytest.mark.parametrize(
    ("sent", "stop"),
    [
        (chat(content=None, reasoning_content="Yes."), "no_answer"),
        (chat(content="\n", reasoning="Yes."), "no_answer"),
        (stream({"content": ""}, {"reasoning_content": "Yes."}), "no_answer"),
        (chat(content="<think>Yes, I"), "no_answer"),
        (chat(content=None), "no_answer"),
        (stream({"role": "assistant"}), "no_answer"),
        (chat("length", content=None, reasoning_content="Yes, I"), "max_tokens"),
        (chat("eos", content="Yes."), "end"),
        (chat("eos_token", content="Yes."), "end"),
        (chat("STOP", content="Yes."), "end"),
        (chat("model_length", content="Ye"), "context_full"),
        (chat("content_filter", content="Ye"), "refusal"),
        (chat("abort", content="Ye"), "abort"),
        (chat(None, content="Ye"), "no stop reason"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_how_a_reply_ended(server, sent, stop):
    server.script(sent)
    assert complete("openai").stop == stop


def test_azures_filter_events_are_read(server):
    results = {"violence": {"filtered": True}, "hate": {"filtered": False}}
    ending = {"choices": [{"finish_reason": "content_filter", "content_filter_results": results}]}
    server.script(stream({"content": "Ye"}, finish=None, then=[{"choices": [], "model": ""}, ending]))
    assert complete("openai").fault == "the model declined to answer (refusal): violence"


def test_a_full_context_is_not_taken_for_the_token_limit_alone(server):
    server.script(Say("Ye", stop="max_tokens", tokens=(193, 3903)))
    assert "4,096 tokens, which may be all of the model's context" in complete("openai").fault


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        ({"total_tokens": 130, "completion_tokens_details": {"reasoning_tokens": 20}}, Tokens(100, 30)),
        ({"total_tokens": 150, "completion_tokens_details": {"reasoning_tokens": 20}}, Tokens(100, 50)),
        ({"total_tokens": 190}, Tokens(100, 90)),
        ({"reasoning_tokens": 60}, Tokens(100, 90)),
        ({"total_tokens": 190, "reasoning_tokens": 60}, Tokens(100, 90)),
        (
            {"prompt_tokens_details": {"cached_tokens": 40}, "completion_tokens_details": None},
            Tokens(100, 30, 40),
        ),
        ({"prompt_cache_hit_tokens": 40}, Tokens(100, 30, 40)),
    ],
)
def test_reasoning_and_cached_tokens_are_counted_once(server, usage, tokens):
    server.script(chat(content="Yes.", usage={"prompt_tokens": 100, "completion_tokens": 30, **usage}))
    assert complete("openai").tokens == tokens


@BOTH
def test_a_prompt_that_the_server_cut_is_an_error_that_is_paid_once_and_never_cached(server, provider):
    server.respond = lambda call: Say(call.scores(), tokens=(2048, 20))
    for _ in range(2):
        result = run_scoring(["Totals round up.\n" * 5000], provider=provider)
        assert (result.exit_code, result.usage.calls) == (3, 1)
        assert "cut the prompt to fit its context: it read 2,048 tokens" in result.cases[0].message


@pytest.mark.parametrize(
    ("prompt", "read", "cut"),
    [
        ("some words " * 4000, 3333, True),
        ("語" * 30_000, 2050, True),
        ("x" * 80_000, 4096, True),
        ("some words " * 2048, 4096, False),
        (("word" + " " * 80 + "-" * 80 + "\n") * 500, 2048, False),
        ("some words " * 4000, 0, False),
    ],
    ids=["the middle", "no spaces", "one word", "just fits", "long tokens", "no usage"],
)
def test_when_a_prompt_counts_as_cut(server, prompt, read, cut):
    server.script(Say("Yes.", tokens=(read, 1)))
    assert (complete("openai", Request("", prompt)).stop == "prompt_cut") == cut


@BOTH
@pytest.mark.parametrize(
    ("sent", "kind", "said"),
    [
        (ok({"error": {"code": 502, "message": "Upstream failed"}}), "outage", "Upstream failed"),
        (ok({"error": {"code": 429, "message": "Error", "metadata": {"raw": "Busy"}}}), "throttled", "Error: Busy"),
        (ok({"error": "Unexpected endpoint or method."}), "outage", "Unexpected endpoint or method"),
        (ok({"object": "error", "message": "Bad role", "code": 400}), "request", "Bad role"),
        (ok({"choices": [{"finish_reason": "error", "error": {"message": "Lost"}}]}), "outage", "Lost"),
        (stream({"content": "Ye"}, then=[{"error": {"message": "Context size exceeded"}}]), "request", "longer"),
        (Raw(server_sent([{"type": "error", "error": {"type": "overloaded_error"}}]), EVENTS), "outage", "overloaded"),
        (Raw(b'error: {"code": 400, "message": "Bad role"}\n\n', EVENTS), "request", "Bad role"),
        (stream({"content": "Ye"}, finish=None), "outage", "broke off"),
        (Raw(b'data: {"choices": [{"del', EVENTS), "outage", "is not a"),
        (Raw(b"[" * 100_000), "outage", "is not a"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_an_error_after_status_200(server, provider, sent, kind, said):
    server.script(sent)
    assert (error := failure(provider)).kind == kind and said in str(error)


@pytest.mark.parametrize(
    ("status", "body", "kind", "remedy"),
    [
        (429, {"error": {"message": "Quota", "code": "insufficient_quota"}}, "access", "Add credit"),
        (429, [{"error": {"message": "You exceeded your current quota"}}], "throttled", "(You exceeded"),
        (400, [{"error": {"message": "API key not valid"}}], "access", "OPENAI_API_KEY"),
        (403, {"error": {"message": "Your input was flagged"}}, "request", "content filter"),
        (400, {"error": {"message": "Filtered", "code": "content_filter"}}, "request", "content filter"),
        (400, {"error": "The model is loaded with context length of only 4096"}, "request", "longer context"),
        (400, {"message": "'max_tokens' is too large. The maximum context length is 8192"}, "request", "lower --max"),
        (400, {"error": {"message": "max_tokens is too large: 16000"}}, "request", "Lower --max-tokens"),
        (400, {"error": {"message": "max_tokens: 16000 > 8192, the maximum"}}, "request", "Lower --max-tokens"),
        (400, {"object": "error", "message": "Invalid model: m"}, "model", "--tier"),
        (400, {"error": {"message": "m is not a valid model ID"}}, "model", "--tier"),
        (400, {"error": {"message": "This model requires 30-day data retention"}}, "request", "account"),
        (400, {"error": {"message": "No", "details": {"error_code": "organization_on_hold"}}}, "access", "lift"),
        (400, {"error": {"message": "No", "details": {"error_code": "inference_geo_required"}}}, "access", "region"),
        (404, {"error": {"message": "No endpoints found that support tool use"}}, "request", "tool use"),
        (503, {"error": {"message": "Loading model"}}, "outage", "Loading model"),
    ],
)  # fmt: skip
def test_what_an_error_means(server, status, body, kind, remedy):
    server.script(Fail(status, body=body, headers={}))
    assert (error := failure()).kind == kind and remedy in str(error)
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    "empty",
    [
        Fail(400, "Your credit balance is too low to access the Anthropic API."),
        Fail(
            429, body={"error": {"message": "No.", "details": {"error_code": "enforced_spend_limit_reached"}}}
        ),
    ],
)
def test_an_empty_account_stops_the_run_with_one_message(server, empty):
    server.script(empty)
    result = run_scoring(many(20), jobs=1)
    assert (len(server.calls), len({case.message for case in result.cases}), result.exit_code) == (1, 1, 3)


@BOTH
@pytest.mark.parametrize(
    "refusal",
    [
        Fail(400, "The compiled grammar is too large"),
        Fail(400, "'maxLength' is not permitted"),
        Fail(422, body={"detail": [{"loc": ["body", "response_format"], "msg": "Extra inputs"}]}),
        Fail(500, "JSON schema conversion failed"),
    ],
)
def test_a_refused_schema_is_left_out_for_the_rest_of_the_run(server, provider, refusal):
    server.respond = lambda call: refusal if call.schema else call.scores()
    result = run_scoring(many(3), provider=provider, jobs=1)
    assert (result.exit_code, result.usage.calls) == (0, 3)
    assert [bool(call.schema) for call in server.calls[-4:]] == [True, False, False, False]
    assert ["refused the reply's schema" in warning for warning in result.warnings] == [True]


def test_a_refused_keyword_costs_only_the_bounds(server):
    server.respond = lambda c: Fail(400, "Unknown: maxLength") if "maxLength" in c.everything else c.scores()
    assert run_scoring(provider="openai").warnings == []
    assert server.calls[-1].schema and len(server.calls) == 2


def test_a_part_is_given_up_only_if_that_helped(server):
    server.respond = lambda call: Fail(400, "Bad schema") if "number 0" in call.prompt else call.scores()
    assert [case.status for case in run_scoring(many(2), jobs=1).cases] == ["error", "pass"]
    assert [bool(call.schema) for call in server.calls] == [True, False, True]


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ("stream_options", "Unrecognized request argument supplied: stream_options"),
        ("stream", "Your organization must be verified to stream this model."),
    ],
)
def test_a_refused_parameter_is_sent_once(server, field, words):
    server.respond = lambda call: Fail(400, words) if field in call.body else call.scores()
    assert run_scoring(many(2), numbered("G", ["Brief"]), provider="openai", jobs=1).exit_code == 0
    last = server.calls[-1].body
    assert (len(server.calls), last.get("max_tokens") or last["max_completion_tokens"]) == (3, 64_000)


@BOTH
def test_effort_is_sent_and_its_refusal_is_told(server, provider):
    server.respond = lambda call: Fail(400, "No effort parameter") if "high" in call.everything else "Yes."
    assert complete(provider, Request("", "Hi", effort="low")).note == ""
    body = server.calls[0].body
    assert (body.get("reasoning_effort") or body["output_config"]["effort"]) == "low"
    assert "no such effort level" in complete(provider, Request("", "Hi", effort="high")).note


def test_a_prefix_of_512_tokens_is_marked_for_the_cache(server):
    for length in (1279, 1280):
        complete("anthropic", Request("x" * length, "Hi"))
    assert ["cache_control" in call.everything for call in server.calls] == [False, True]


@BOTH
def test_a_reply_that_is_still_arriving_is_not_cut_off(server, provider):
    complete(provider)  # the SDK's first call is slow
    server.respond = lambda call: Slow(call.scores(), pause=0.05, pieces=30)
    assert (run_scoring(provider=provider, timeout=1).exit_code, len(server.calls)) == (0, 2)


@pytest.mark.parametrize(
    "stalled", [Slow("Yes.", pause=60, pieces=2), Slow(Raw(b"\n" * 5000, EVENTS), pause=0.01, pieces=5000)]
)
def test_a_reply_that_stalls_or_only_pings_runs_out_of_time(server, stalled):
    server.script(stalled)
    assert "no answer within 0.1 s" in run_scoring(timeout=0.1).cases[0].message


def test_an_endless_reply_is_refused(server, monkeypatch):
    monkeypatch.setattr(http_api, "REPLY_BYTES", 1000)
    server.script("word " * 1000)
    assert "over the limit of 1,000 bytes" in str(failure())

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.core.secrets import redact, redact_json, secrets_in

TOKEN = "ghp_0123456789abcdefABCDEF"


@pytest.mark.parametrize(
    "name", ["GITHUB_TOKEN", "stripe_key", "APP_SECRET", "DB_PASSWORD", "PGPASSWORD", "TOKEN"]
)
def test_the_names_of_secrets(name):
    assert secrets_in({name: TOKEN, "MONKEY": "a" + TOKEN, "TOKEN_FILE": "b" + TOKEN}) == (TOKEN,)


@pytest.mark.parametrize(
    "value",
    [
        "",
        "1",
        "true",
        "hunter2",
        "postgres",
        "Authentication",
        "INCONCLUSIVE",
        "created_at",
        "2026-12-30",
        "/run/keys/id",
    ],
)
def test_a_short_or_common_value_mangles_no_text(value):
    assert secrets_in({"A_KEY": value}) == ()


@pytest.mark.parametrize(
    "value",
    [
        "hunter22",
        "correcthorsebattery",
        "not-for-your-eyes",
        "/wJalrXUtn/K7MDENG",
        "123456789012",
        'p"a\\ss-é-1',
    ],
)
def test_a_secret_goes_as_it_is_and_as_json_and_the_length_stays(value):
    secrets = secrets_in({"A_PASSWORD": value})
    for printed in (value, json.dumps(value)[1:-1]):
        clean = redact(f"Use {printed} now", secrets)
        assert len(clean) == len(printed) + 8 and clean.startswith(("Use (redacted)", "Use (hidden)"))
        stored = redact_json(json.dumps({"text": f"Use {printed} now"}), secrets)
        assert json.loads(stored) == {"text": clean}


def test_one_line_of_a_long_key_goes_too():
    secrets = secrets_in({"SSH_KEY": f"-----BEGIN KEY-----\n{TOKEN}\n-----END KEY-----"})
    assert redact(f"-----BEGIN KEY----- {TOKEN}", secrets).startswith("-----BEGIN KEY----- (redacted)")


@pytest.mark.parametrize(
    ("value", "data"),
    [
        ("123456789012", {"at": 123456789012}),
        ("cachedJudgments", {"cachedJudgments": 1}),
        ("n0123456789abc", {"text": "\n0123456789abc"}),
        ('a1", "b": "c2', {"a": "a1", "b": "c2"}),
    ],
)
def test_json_that_only_looks_like_the_secret_stays_whole(value, data):
    assert json.loads(redact_json(json.dumps(data), secrets_in({"A_KEY": value}))) == data


@given(st.text(), st.text(min_size=8), st.booleans())
def test_json_is_redacted_as_its_strings_would_be(text, value, ascii):
    secrets, texts = secrets_in({"A_KEY": value}), [text, text + value + text]
    clean = redact_json(json.dumps(texts, ensure_ascii=ascii), secrets)
    assert json.loads(clean) == [redact(each, secrets) for each in texts]

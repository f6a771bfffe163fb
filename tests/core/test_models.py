"""Names, their prices and the estimate."""

import pytest

from agenteval.core.errors import InputError
from agenteval.core.messages import Request
from agenteval.core.models import ModelRef, is_same_model, resolve_model
from agenteval.core.secrets import secrets_in
from agenteval.core.usage import Price, Tokens
from agenteval.runs.planning import Planned
from agenteval.runs.prices import Prices, library_cost


def model(name, **tiers):
    return resolve_model(name, "anthropic", tiers)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("opus[1m]", "anthropic:claude-opus-5-6"),
        ("Sonnet[1M]", "anthropic:claude-sonnet-5-6"),
        ("opusplan", "anthropic:claude-sonnet-5-6"),
        ("fable", "anthropic:claude-fable-5-2"),
        ("best", "anthropic:claude-opus-5-6"),
        ("claude-opus-4-6[1m]", "anthropic:claude-opus-4-6"),
        ("claude-code:claude-opus-4-6[1m]", "claude-code:claude-opus-4-6[1m]"),
        ("openai:default", "openai:default"),
        ("bedrock:opus[1m]", "bedrock:global.anthropic.claude-opus-5-6"),
        ("bedrock:us.anthropic.claude-x-v1:0", "bedrock:us.anthropic.claude-x-v1:0"),
        ("vertex:haiku", "vertex:claude-haiku-5-5"),
        ("foundry:sonnet5", "foundry:sonnet5"),
    ],
)
def test_a_name_is_resolved(written, meant):
    assert str(model(written)) == meant


def test_an_alias_follows_its_tiers_remapping():
    assert str(model("opus[1m]", opus="openai:big")) == "openai:big"
    assert str(model("opusplan", sonnet="bedrock:haiku")) == "bedrock:global.anthropic.claude-haiku-5-5"


@pytest.mark.parametrize("written", ["vertex:sonet", "fabel", "bedrok:haiku"])
def test_a_misspelling_is_refused(written):
    with pytest.raises(InputError, match="Did you mean"):
        model(written)


def test_a_clouds_id_is_the_same_model():
    assert is_same_model("us.anthropic.claude-opus-4-5-20251101-v1:0", "claude-opus-4-5-20251101")
    assert is_same_model("claude-opus-4-5@20251101", "claude-opus-4-5-20251101")
    assert not is_same_model("global.anthropic.claude-opus-5-6", "claude-opus-5-5")


@pytest.mark.parametrize(
    "name",
    [
        "global.anthropic.claude-haiku-5-5",
        "us.anthropic.claude-haiku-5-5",
        "global.anthropic.claude-fable-5-2",
    ],
)
def test_bedrocks_prices_agree_with_the_library(name):
    tokens = Tokens(9000, 700)
    assert Prices({}).cost(ModelRef("bedrock", name), tokens) == pytest.approx(
        library_cost(name, tokens, "aws")
    )


def test_ones_own_price_for_a_tier_holds_on_a_cloud():
    assert Prices({"sonnet": Price(input=7, output=0)}).cost(model("bedrock:sonnet"), Tokens(10**6)) == 7


def test_the_estimate_counts_claudes_shorter_tokens():
    request = Request("", "x" * 7000)
    assert [Planned("", model(name), request).tokens.input for name in ("haiku", "openai:tiny")] == [
        2800,
        2000,
    ]


def test_the_clouds_secrets_are_known():
    names = [
        "AWS_SECRET_ACCESS_KEY",
        "AWS_SESSION_TOKEN",
        "AWS_ACCESS_KEY_ID",
        "AZURE_CLIENT_SECRET",
        "GOOGLE_API_KEY",
    ]
    environment = {name: f"value-of-{name}" for name in [*names, "AWS_REGION", "ANTHROPIC_VERTEX_PROJECT_ID"]}
    environment["ANTHROPIC_CUSTOM_HEADERS"] = (
        "X-Team: a-long-team-name\nAuthorization: Bearer value-of-header"
    )
    assert set(secrets_in(environment)) == {f"value-of-{name}" for name in [*names, "header"]}

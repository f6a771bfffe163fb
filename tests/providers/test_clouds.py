"""Each cloud's real client against the loopback server, always with a dummy token."""

import json
import sys
from types import SimpleNamespace as Thing

import pytest

from agenteval.core.errors import InputError
from agenteval.core.messages import Request, Tool
from agenteval.mcp.permissions import Permissions
from agenteval.providers.base import ProviderError
from agenteval.providers.registry import open_provider
from tests.conftest import KEY
from tests.providers.calling import complete
from tests.support.server import Fail, Raw, Say, Use
from tests.support.suite import many, run_scoring
from tests.support.wire import aws_frame, aws_frames

TOKEN = "dummy-cloud-token-0123456789"
TOKENS = {
    "bedrock": "AWS_BEARER_TOKEN_BEDROCK",
    "vertex": "CLOUDSDK_AUTH_ACCESS_TOKEN",
    "foundry": "ANTHROPIC_FOUNDRY_API_KEY",
}
EACH = pytest.mark.parametrize("cloud", TOKENS)
FRAMES = "application/vnd.amazon.eventstream"


@pytest.fixture(autouse=True)
def clouds(server, monkeypatch):
    """The libraries' own searches for credentials are replaced, as they can end at a metadata address."""
    from google.auth.exceptions import DefaultCredentialsError

    def none_found(*_, **__):
        raise DefaultCredentialsError("Your default credentials were not found.")

    monkeypatch.setattr("google.auth.default", none_found)
    monkeypatch.setattr("botocore.credentials.InstanceMetadataProvider.load", lambda _: None)
    variables = {
        "AWS_REGION": "eu-west-1",
        "CLOUD_ML_REGION": "global",
        "ANTHROPIC_VERTEX_PROJECT_ID": "shop",
    }
    for cloud, name in TOKENS.items():
        variables |= {name: TOKEN, f"ANTHROPIC_{cloud.upper()}_BASE_URL": server.url}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize(
    ("cloud", "path"),
    [
        ("bedrock", "/model/global.anthropic.claude-sonnet-5-6/invoke-with-response-stream"),
        (
            "vertex",
            "/projects/shop/locations/global/publishers/anthropic/models/claude-sonnet-5-6:streamRawPredict",
        ),
        ("foundry", "/v1/messages"),
    ],
)
def test_a_tier_is_judged_and_priced_with_the_clouds_own_token(server, cloud, path):
    server.respond = lambda call: Say(call.scores(), model="claude-sonnet-5-6")
    result = run_scoring(provider=cloud)
    (call,) = server.calls
    assert (result.exit_code, call.path, result.summary.notes) == (0, path, [])
    assert result.usage.cost_usd == pytest.approx(400 / 1e6)
    assert TOKEN in str(call.headers) and KEY not in str(call.headers)
    assert not open_provider(cloud).batches


@EACH
def test_tools_and_thinking_share_the_one_path(server, cloud):
    server.script(Say(Use("Read", {"file_path": "a" * 9000}), thinking="Hm."))
    reply = complete(cloud, Request("", "Read.", tools=(Tool("Read", "Reads.", {"type": "object"}),)))
    assert (reply.thinking, reply.calls[0].arguments) == ("Hm.", {"file_path": "a" * 9000})


def test_a_tier_can_be_remapped_to_a_profile(server):
    arn = "arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/abc"
    assert run_scoring(provider="bedrock", tiers={"sonnet": arn}).exit_code == 0
    assert server.calls[0].model == arn


def test_aws_keys_sign_the_request(server, monkeypatch):
    monkeypatch.setenv(TOKENS["bedrock"], "")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "AKIADUMMYDUMMYDUMMY")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", TOKEN)
    complete("bedrock")
    assert server.calls[0].headers["authorization"].startswith("AWS4-HMAC-SHA256 Credential=AKIADUMMY")


def test_googles_default_credentials_give_the_token_and_the_project(server, monkeypatch):
    monkeypatch.delenv(TOKENS["vertex"])
    monkeypatch.delenv("ANTHROPIC_VERTEX_PROJECT_ID")
    monkeypatch.setattr("google.auth.default", lambda *_: (Thing(token=TOKEN, expired=False), "found"))
    complete("vertex")
    (call,) = server.calls
    assert call.path.startswith("/projects/found/") and call.headers["authorization"] == f"Bearer {TOKEN}"


def test_foundry_takes_an_entra_token(server, monkeypatch):
    monkeypatch.delenv(TOKENS["foundry"])
    monkeypatch.setenv("ANTHROPIC_FOUNDRY_AUTH_TOKEN", TOKEN)
    complete("foundry")
    assert server.calls[0].headers["authorization"] == f"Bearer {TOKEN}" and KEY not in str(
        server.calls[0].headers
    )


@pytest.mark.parametrize(
    ("cloud", "variable"),
    [
        *TOKENS.items(),
        ("bedrock", "AWS_REGION"),
        ("vertex", "CLOUD_ML_REGION"),
        ("vertex", "ANTHROPIC_VERTEX_PROJECT_ID"),
        ("foundry", "ANTHROPIC_FOUNDRY_BASE_URL"),
    ],
)
def test_what_is_missing_gets_one_message_from_a_run_and_from_doctor(
    cli, server, monkeypatch, cloud, variable
):
    monkeypatch.delenv(variable)
    (message,) = {case.message for case in run_scoring(many(3), provider=cloud).cases}
    assert message.startswith(f"{cloud}: no ") and variable in message
    ran = cli(f"doctor --provider {cloud} --json")
    assert (ran.status, server.calls) == (1, []) and message in ran.out


def test_an_unknown_aws_profile_is_named(monkeypatch):
    monkeypatch.delenv(TOKENS["bedrock"])
    monkeypatch.setenv("AWS_PROFILE", "absent")
    assert "profile (absent) could not be found" in run_scoring(provider="bedrock").cases[0].message


@pytest.mark.parametrize(("cloud", "package"), [("bedrock", "boto3"), ("vertex", "google.auth")])
def test_a_missing_extra_is_named(cli, monkeypatch, cloud, package):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delitem(sys.modules, f"agenteval.providers.{cloud}", raising=False)
    ran = cli(f"doctor --provider {cloud}")
    assert ran.status == 1 and f"'{cloud}' extra" in ran.out and f"{cloud} not installed" in ran.out


@EACH
def test_a_token_that_the_server_repeats_is_stored_nowhere(server, repo, cloud):
    server.script(Fail(403, f"{TOKEN} is not allowed"))
    assert "(redacted)" in run_scoring(provider=cloud).cases[0].message
    assert [file for file in repo.path.rglob("*") if file.is_file() and TOKEN in file.read_text()] == []


@pytest.mark.parametrize(
    ("body", "kind", "said"),
    [
        (
            aws_frame(
                {"message": "Slow down"},
                {":message-type": "exception", ":exception-type": "throttlingException"},
            ),
            "throttled",
            "Slow down",
        ),
        (aws_frames([{"type": "message_start", "message": {}}] * 2)[:-9], "outage", "broke off"),
        (b"\x00\x00\x00\x20" + b"\x00" * 40, "outage", "not a Messages API reply"),
    ],
    ids=["exception", "cut", "damaged"],
)
def test_bedrocks_frames_can_hold_an_error(server, body, kind, said):
    server.script(Raw(body, FRAMES))
    with pytest.raises(ProviderError, match=said) as raised:
        complete("bedrock")
    assert raised.value.kind == kind


def test_a_role_that_may_not_stream_is_asked_plainly(server):
    denied = Fail(403, body={"Message": "not authorized to perform: bedrock:InvokeModelWithResponseStream"})
    server.respond = lambda call: "Hi" if call.path.endswith("/invoke") else denied
    assert complete("bedrock").text == "Hi"


@EACH
def test_an_mcp_caller_reaches_a_cloud_only_if_the_server_started_with_it(cloud):
    with pytest.raises(InputError, match="was not started with"):
        Permissions({}).options(f"{cloud}:haiku")
    judge = Permissions({"provider": cloud}).options("haiku")["judge"]
    assert judge.startswith(cloud) and judge.endswith("claude-haiku-5-5")


@EACH
def test_doctor_can_try_the_credentials(cli, server, cloud):
    server.script(json.dumps({"ready": True}))
    assert (cli(f"doctor --provider {cloud} --call").status, len(server.calls)) == (0, 1)


@pytest.mark.parametrize(
    ("model", "first_version"),
    [
        ("us.anthropic.claude-3-7-sonnet-20250219-v1:0", True),
        ("anthropic.claude-sonnet-4-20250514-v1:0", True),
        ("global.anthropic.claude-opus-4-6-v1", True),
        ("global.anthropic.claude-opus-4-7", False),
        ("global.anthropic.claude-sonnet-5-6", False),
    ],
)
def test_bedrock_is_sent_the_version_that_the_model_takes(server, model, first_version):
    complete("bedrock", model=model)
    assert (server.calls[0].body["anthropic_version"] == "bedrock-2023-05-31") == first_version

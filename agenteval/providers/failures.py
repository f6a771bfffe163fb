"""What a server's error means for the rest of the run.

Servers agree on little but the status, and not always on that. So this is the one place that reads their words.
"""

import json
import re
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from time import time
from typing import Any

from agenteval.core.errors import FailureKind
from agenteval.core.escape import one_line
from agenteval.providers.base import LIMIT, Overloaded, ProviderError

CHECK_MODEL = "Check the model's name, or remap a tier with --tier"
_READ_CHARS = 4000

_NO_MONEY = (
    r"credit balance|requires more credits|spend(ing)?[ _]limit|insufficient[ _](quota|credits|balance|funds)"
    r"|billing_(error|hard_limit|not_active)|specified (workspace )?api usage limits"
)
_TOO_LONG = (
    r"context[ _](length|size|window|limit)|(prompt|input) is too long|too large for model"
    r"|max_model_len|maximum model length|max_new_tokens. must be"
)
_LIMIT_TOO_HIGH = (
    r"max(imum)?[ _](completion_|output_|new_)?tokens.{0,80}(too large|less than|at most|> \d|exceed|must be <="
    r"|above max)"
    r"|fewer max_tokens|in the (completion|output)\)"
)
_NO_MODEL = (
    r"model.{0,200}not[ _]found|invalid[ _]model|not a valid model|unknown[ _]model|model identifier is invalid"
    r"|on-demand throughput|access to (the |this )?model"
)
_RETENTION = r"data[ -]retention"
_OF_THE_MODEL = (_LIMIT_TOO_HIGH, _RETENTION)  # the model exists, and would refuse every other call too
_WANTS_RESPONSES = r"v1/responses|responses api"
# The first row that fits decides: the statuses, the words, the kind and the remedy.
_CAUSES: tuple[tuple[tuple[int, ...], str, FailureKind, str], ...] = (
    ((400, 402, 403, 429), _NO_MONEY, "access", "Add credit to the account, or raise its limit"),
    (
        (400,),
        r"anthropic-workspace-id",
        "access",
        "Set ANTHROPIC_WORKSPACE_ID to the id of the key's workspace",
    ),
    (
        (400, 403),
        r"organi[sz]ation(_on_hold|.{0,40}(on hold|disabled|suspended))",
        "access",
        "Ask the organisation's administrator to lift the hold, or use a key of another organisation",
    ),
    (
        (400,),
        r"inference_geo_required",
        "access",
        "Give the workspace a default inference region, or use a key of another workspace",
    ),
    ((400,), r"api[ _]key.{0,20}(not valid|invalid)|incorrect api key", "access", "Check {key}"),
    (
        (400, 403),
        r"content_filter|moderation|flagged|guardrail",
        "request",
        "A content filter refused this text",
    ),
    ((400, 403), _RETENTION, "request", "Change that for the account, or remap a tier with --tier"),
    (
        (400, 413, 422, 500),
        _TOO_LONG,
        "request",
        "Nothing is cut to fit: give the model a longer context, send a shorter text, or lower --max-tokens",
    ),
    (
        (400, 422),
        _LIMIT_TOO_HIGH,
        "request",
        "Lower --max-tokens",
    ),
    ((400, 404), r"support (tools|tool use|function calling)|tool.choice.{0,20}requires", "request", ""),
    ((400, 403), _NO_MODEL, "model", CHECK_MODEL),
)
# How servers name the optional parts of a request, the narrowest first.
_OPTIONAL = {
    "version": r"anthropic_version|invalid api version",
    "max_tokens": r"max_(completion_)?tokens",
    "usage": r"stream_options|include_usage",
    "effort": r"effort|does not support thinking",
    "thinking": r"reasoning_(content|details)|messages.{0,80}reasoning|encrypted.content",
    "cache": r"cache_control|prompt caching|prompt_cache_key",
    "bounds": r"(max|min)_?(length|items)|unsupported keyword|features not supported",
    "schema": r"schema|response_format|output_(config|format)|grammar|guided|structured.output|json.mode"
    r"|(max|min)_?(length|items)|additionalproperties|\benum\b|\bstrict\b",
    "stream": r"\bstream(ing)?\b|invokemodelwithresponsestream",
}
# The status that goes with an error's type, when the error comes without one.
_STATUSES = {
    "invalid_request_error": 400,
    "validationException": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "insufficient_quota": 429,
    "throttlingException": 429,
    "serviceUnavailableException": 503,
    "overloaded_error": 529,
}


def http_error(status: int, body: object, headers: Mapping[str, str], key: str) -> ProviderError:
    """`key` names the provider's credentials."""
    what = f"the server answered {status}" + (f" ({_message(body)})" if body else "")
    wait = _retry_after(headers)
    if status == 402 and wait is not None:  # OpenRouter, when too much is in flight at once
        return ProviderError("throttled", what, wait)
    return _explained(status, body, what, key) or _by_status(status, body, what, key, wait)


def body_error(body: object, key: str) -> ProviderError:
    """An error with no status of its own: in a reply of status 200, in a stream, or in a batch's results."""
    inner = _innermost(body)
    marks = [str(inner.get(name)) for name in ("code", "status", "type")] if isinstance(inner, dict) else []
    statuses = (int(mark) if re.fullmatch(r"[45]\d\d", mark) else _STATUSES.get(mark) for mark in marks)
    status = next(filter(None, statuses), None)
    what = f"the server reported an error ({_message(body)})"
    return _explained(status or 400, body, what, key) or _by_status(status or 500, body, what, key, None)


def _explained(status: int, body: object, what: str, key: str) -> ProviderError | None:
    words = _words(body)
    if status in (400, 404) and re.search(_WANTS_RESPONSES, words):
        return ProviderError("request", what, refused=("chat",))
    for statuses, pattern, kind, remedy in _CAUSES:
        if status in statuses and re.search(pattern, words):
            message = f"{what}. {remedy.format(key=key)}" if remedy else what
            refused = (LIMIT,) if re.search(_LIMIT_TOO_HIGH, words) else ()
            return ProviderError(kind, message, refused=refused, stops_model=pattern in _OF_THE_MODEL)
    return None


def _by_status(status: int, body: object, what: str, key: str, wait: float | None) -> ProviderError:
    words = _words(body)
    refused = tuple(part for part, pattern in _OPTIONAL.items() if re.search(pattern, words))
    if status in (401, 402, 403):
        # An AWS role may be allowed to call a model, but not to stream from it.
        stream = ("stream",) if "stream" in refused else ()
        return ProviderError("access", f"{what}. Check {key} and the account behind it", refused=stream)
    if status == 404:
        return ProviderError("model", f"{what}. {CHECK_MODEL}")
    if status == 429:
        return ProviderError("throttled", what, wait)
    if status in (408, 409, 424) or status >= 500:
        # llama.cpp and Ollama answer 500 to a schema that they cannot compile.
        schema = ("schema",) if status in (500, 501) and re.search("schema|grammar", words) else ()
        return Overloaded(what, wait) if status in (503, 529) else ProviderError("outage", what, wait, schema)
    return ProviderError("request", what, refused=refused)


def _innermost(body: object) -> Any:
    while True:
        if isinstance(body, list) and len(body) == 1:  # Google
            body = body[0]
        elif isinstance(body, dict) and body.get("error"):
            if not isinstance(body["error"], dict) and body.get("message"):
                return body
            body = body["error"]
        else:
            return body


def _message(body: object) -> str:
    said = inner = _innermost(body)
    if isinstance(inner, dict):
        said = inner.get("message") or inner.get("Message") or inner.get("detail") or inner
        if isinstance(more := inner.get("metadata"), dict) and more.get("raw"):  # OpenRouter passes it on
            said = f"{said}: {more['raw']}"
    return one_line(str(said), 2000).rstrip(".")


def _words(body: object) -> str:
    """The whole error, since the telling word may be its code, its type or the name of a parameter."""
    return json.dumps(body, default=str)[:_READ_CHARS].lower()


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    try:
        return max(0.0, float(value))
    except ValueError:
        date = parsedate_tz(value)
        return max(0.0, mktime_tz(date) - time()) if date else None

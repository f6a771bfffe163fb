"""What a server's error means for the rest of the run."""

from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from time import time

from agenteval.core.escape import one_line
from agenteval.providers.base import ProviderError


def http_error(status: int, body: object, headers: Mapping[str, str], model: str, key: str) -> ProviderError:
    """What an HTTP failure means for the rest of the run. `key` names the provider's key variable."""
    detail = body.get("error", body) if isinstance(body, dict) else body
    said = one_line(str(detail.get("message", detail) if isinstance(detail, dict) else detail), 2000).rstrip(
        "."
    )
    what = f"the server answered {status}" + (f" ({said})" if body else "")
    if status in (401, 402, 403):
        return ProviderError("access", f"{what}. Check {key} and the account behind it")
    if status == 404 or (status == 400 and model in said and "not found" in said):
        return ProviderError("model", f"{what}. Check the model's name, or remap a tier with --tier")
    if status == 429:
        return ProviderError("throttled", what, _retry_after(headers))
    if status in (408, 409) or status >= 500:
        return ProviderError("outage", what, _retry_after(headers))
    return ProviderError("request", what)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    try:
        return max(0.0, float(value))
    except ValueError:
        date = parsedate_tz(value)
        return max(0.0, mktime_tz(date) - time()) if date else None

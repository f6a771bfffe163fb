"""Chat-completions requests and replies, as plain JSON."""

from typing import Any

from agenteval.core.messages import Reply, Request
from agenteval.core.usage import Tokens

_STOPS = {"stop": "end", "length": "max_tokens", "content_filter": "refusal"}


def messages(request: Request) -> list[dict[str, Any]]:
    system = [{"role": "system", "content": request.system}] if request.system else []
    return system + [{"role": turn.role, "content": turn.text} for turn in request.messages]


def stop_of(reason: str | None) -> str:
    return _STOPS.get(reason or "", str(reason or "no stop reason"))


def read_reply(answer: Any, model: str) -> Reply:
    choice, usage = answer["choices"][0], answer.get("usage") or {}
    message = choice["message"]
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
    counts = (usage.get("prompt_tokens"), usage.get("completion_tokens"), cached)
    return Reply(
        text="".join(message.get("content") or message.get("refusal") or ""),
        model=str(answer.get("model") or model),
        stop="refusal" if message.get("refusal") else stop_of(choice.get("finish_reason")),
        tokens=Tokens(*(int(count or 0) for count in counts)),
    )

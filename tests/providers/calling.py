"""One call straight to a provider, and chat-completions replies written out by hand."""

import asyncio
import json

from agenteval.core.messages import Request
from agenteval.providers.registry import open_provider
from tests.support.server import Raw
from tests.support.wire import server_sent

HELLO = Request("", "Hello.")


def complete(provider, request=HELLO, model="m"):
    async def run():
        opened = open_provider(provider)
        try:
            await opened.prepare(model)
            return await opened.complete(model, request, 1000)
        finally:
            await opened.close()

    return asyncio.run(run())


def chat(finish="stop", usage=None, **message):
    return Raw(
        json.dumps({"choices": [{"finish_reason": finish, "message": message}], "usage": usage}).encode()
    )


def stream(*deltas, finish="stop", then=()):
    events = [{"choices": [{"delta": delta}]} for delta in deltas]
    ending = [{"choices": [{"finish_reason": finish}]}] if finish else []
    return Raw(server_sent([*events, *ending, *then]), "text/event-stream")

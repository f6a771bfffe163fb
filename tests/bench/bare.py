"""The yardstick: send recorded requests through the anthropic SDK, so many at once, and do nothing else."""

import asyncio
import json
import sys
from pathlib import Path

import anthropic


async def main(requests, at_once):
    # With no timeout, the SDK refuses a long reply that is not streamed.
    client, places = anthropic.AsyncAnthropic(timeout=300), asyncio.Semaphore(at_once)

    async def send(body):
        body.pop("stream", None)  # the SDK's cheapest way: it builds no object for each event
        async with places:
            return (await client.messages.create(**body)).content

    await asyncio.gather(*map(send, requests))


asyncio.run(main([json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()], int(sys.argv[2])))

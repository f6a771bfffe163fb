"""An open model in this process, through mistralrs."""

import asyncio
import os
import random
import re
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from contextvars import copy_context
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from agenteval.core.escape import one_line
from agenteval.core.messages import Reply, Request, Text
from agenteval.core.usage import Tokens
from agenteval.providers import chat_format
from agenteval.providers.answers import make_reply
from agenteval.providers.base import Provider, ProviderError
from agenteval.providers.local_grammar import grammar
from agenteval.providers.local_weights import control_tokens, model_folder
from agenteval.providers.patience import arriving

# The engine logs to stdout, and reads this once.
os.environ["RUST_LOG"] = "off"

import mistralrs

_DECODER_GAVE_UP = re.compile("invalid grammar|lexer error|parser error", re.IGNORECASE)
# One model already uses every core, and two at once are slower than one after the other.
_CORES = threading.Lock()

T = TypeVar("T")


class LocalProvider(Provider):
    def __init__(self) -> None:
        self._engines: dict[str, _Engine] = {}
        self._queue = asyncio.Lock()

    async def prepare(self, model: str) -> None:
        folder = await _in_thread(lambda: model_folder(model))
        async with self._queue:
            self._engines[model] = await _in_thread(lambda: _Engine(model, folder))

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._queue:
            while _CORES.locked():  # an abandoned call is still reading its prompt
                await asyncio.sleep(0.05)
            yield

    async def complete(self, model: str, request: Request, max_tokens: int) -> Reply:
        if request.tools:
            cause = (
                "it cannot call tools. Serve the model with llama.cpp or Ollama, and use the openai provider"
            )
            raise ProviderError("request", cause)
        engine, abandoned = self._engines[model], threading.Event()
        try:
            return await _in_thread(lambda: engine.reply(request, max_tokens, abandoned))
        finally:
            abandoned.set()

    async def close(self) -> None:
        self._engines.clear()


class _Engine:
    """One loaded model. Everything here blocks."""

    def __init__(self, name: str, folder: Path) -> None:
        self._name = name
        self._markup = re.compile("|".join(map(re.escape, control_tokens(folder))) or "(?!)")
        try:
            with _CORES:
                # On a CPU, half precision and in-place quantisation are both much slower than this.
                weights: Any = mistralrs.Which.Plain(model_id=str(folder), dtype=mistralrs.ModelDType.F32)
                self._runner: Any = mistralrs.Runner(
                    weights, max_seqs=1, prefix_cache_n=4, token_source="none"
                )
                self._context: int = self._runner.max_sequence_length() or 0
                self._vary_seed()
        except BaseException as error:  # a panic in Rust is no Exception
            raise ProviderError(
                "model",
                f"it could not be loaded ({_first_line(error)}). Check that mistralrs supports this model",
            ) from None

    def reply(self, request: Request, max_tokens: int, abandoned: threading.Event) -> Reply:
        with _CORES:
            started = time.monotonic()
            try:
                try:
                    chunks = self._generate(request, max_tokens, abandoned)
                except ValueError as error:
                    if not (request.quotable and _DECODER_GAVE_UP.search(str(error))):
                        raise
                    # Too much text to index. It stays whole in the prompt, and code still checks the quotes.
                    chunks = self._generate(replace(request, quotable=None), max_tokens, abandoned)
            except BaseException as error:
                raise ProviderError("request", self._explain(error)) from None
        text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
        reason, usage = (chunks[-1].choices[0].finish_reason, chunks[-1].usage) if chunks else (None, None)
        tokens = Tokens(usage.prompt_tokens, usage.completion_tokens) if usage else Tokens()
        reply = make_reply(request, [Text(text)], self._name, reason, tokens)
        if reply.stop == "max_tokens" and 0 < self._context <= tokens.input + tokens.output:
            reply = replace(reply, stop="context_full", detail=f"it holds {self._context:,} tokens")
        note = "a local model has no effort levels, so none was applied" if request.effort else ""
        return replace(reply, cost_usd=0.0, seconds=round(time.monotonic() - started, 3), note=note)

    def _vary_seed(self) -> None:
        """Waste some random numbers. The engine takes no seed on a CPU, so every run would sample alike."""
        waste = mistralrs.CompletionRequest(
            prompt="a", model="default", max_tokens=random.randint(1, 32), ignore_eos=True, **_sampling()
        )
        self._runner.send_completion_request(waste)

    def _generate(self, request: Request, max_tokens: int, abandoned: threading.Event) -> list[Any]:
        if abandoned.is_set():
            return []
        messages = [
            {**turn, "content": self._without_control_tokens(turn["content"])}
            for turn in chat_format.messages(request)
        ]
        options: dict[str, Any] = {**_sampling(), "max_tokens": max_tokens, "stream": True}
        if request.schema:
            shape = grammar(request.schema, self._without_control_tokens(request.quotable or ""))
            options |= {"grammar": shape, "grammar_type": "lark", "enable_thinking": False}
        asked = mistralrs.ChatCompletionRequest(messages=messages, model="default", **options)
        chunks = []
        for chunk in self._runner.send_chat_completion_request(asked):
            if abandoned.is_set():
                break  # dropping the stream is what stops the engine
            arriving()
            chunks.append(chunk)
        return chunks

    def _without_control_tokens(self, text: str) -> str:
        """A zero-width space keeps `<|im_end|>` in a judged text from ending the turn, or the grammar."""
        return self._markup.sub(lambda token: f"{token[0][0]}\u200b{token[0][1:]}", text)

    def _explain(self, error: BaseException) -> str:
        if "sequence length is greater" in str(error):
            return (
                f"the prompt is longer than the model's context of {self._context:,} tokens, and is never cut "
                "to fit. Use a model with a longer context, or a shorter text"
            )
        return f"the engine failed ({_first_line(error)})"


def _sampling() -> dict[str, Any]:
    """Judges sample too, or several votes would be one. The varying temperature also keeps runs apart."""
    return {"temperature": random.uniform(0.67, 0.73), "top_p": 0.95, "top_k": 40}


def _first_line(error: BaseException) -> str:
    return one_line(str(error).strip().partition("\n")[0], 300).rstrip(".")


async def _in_thread(work: Callable[[], T]) -> T:
    """A daemon thread, as the program would wait for one of asyncio's own before it could exit."""
    outcome: Future[T] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return await asyncio.wrap_future(outcome)

"""A scripted server on loopback that speaks the Messages and chat-completions protocols. It is no model."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Claude Code asks for a shaped reply by offering this tool.
SHAPE_TOOL = "StructuredOutput"


@dataclass
class Call:
    """One request, read the same way in either protocol."""

    path: str
    body: dict
    headers: dict

    @property
    def model(self):
        return self.body.get("model")

    @property
    def system(self):
        turns = [turn["content"] for turn in self.body["messages"] if turn["role"] == "system"]
        return _text(self.body.get("system") or (turns[0] if turns else ""))

    @property
    def prompt(self):
        """The last turn, leaving out the notes that Claude Code adds after it."""
        return _text([turn for turn in self.body["messages"] if turn["role"] != "system"][-1]["content"])

    @property
    def schema(self):
        if "response_format" in self.body:
            return self.body["response_format"]["json_schema"]["schema"]
        if SHAPE_TOOL in self.tools:
            return self.tools[SHAPE_TOOL]
        return self.body.get("output_config", {}).get("format", {}).get("schema")

    @property
    def tools(self):
        """The input schema of each tool on offer, by name."""
        return {tool.get("name"): tool.get("input_schema") for tool in self.body.get("tools", ())}

    @property
    def tool_results(self):
        """The text of each tool result so far."""
        turns = [turn["content"] for turn in self.body["messages"] if isinstance(turn["content"], list)]
        return [_text(b.get("content", "")) for blocks in turns for b in blocks if b["type"] == "tool_result"]

    @property
    def keys(self):
        """The reply's top-level keys: for a scoring call, the criteria's ids."""
        return list(self.schema["properties"]) if self.schema else []

    @property
    def is_scoring(self):
        return bool(self.keys) and all(re.fullmatch(r"[A-Z]\d+", key) for key in self.keys)

    @property
    def everything(self):
        return json.dumps(self.body, ensure_ascii=False)

    def part(self, name="text"):
        """What stands between one pair of delimiters."""
        return re.search(rf"<({name}-\w+)>\n(.*)\n</\1>", self.prompt, re.DOTALL)[2]

    def scores(self, **results):
        """A valid reply to a scoring call: every criterion on its good side, but for those named."""
        quote = next(line for line in self.part().splitlines() if any(map(str.isalnum, line)))
        return {
            key: {
                "quote": quote,
                "reason": "Scripted.",
                "result": results.get(key, "unmet" if key.startswith("R") else "met"),
            }
            for key in self.keys
        }


@dataclass
class Say:
    """A reply with more to it than text. `stop` uses the Messages API's words."""

    content: "str | dict | Use" = ""
    stop: str = "end_turn"
    model: str | None = None
    thinking: str | None = None
    tokens: tuple[int, int] = (100, 20)


@dataclass
class Use:
    """A call to a tool, in the Messages protocol."""

    tool: str
    arguments: dict = field(default_factory=dict)


@dataclass
class Fail:
    """An HTTP error. It asks for no wait unless told to, which keeps tests quick."""

    status: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=lambda: {"retry-after": "0"})


@dataclass
class Raw:
    body: bytes
    content_type: str = "application/json"


HANG = object()


class Server:
    """Set `respond` to a function from a Call to a str, dict, Say, Use, Fail, Raw or HANG."""

    def __init__(self):
        self.calls = []
        self.respond = lambda call: call.scores() if call.is_scoring else "A scripted reply."
        self.closing = threading.Event()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()

    def script(self, *replies):
        """Answer in this order, repeating the last. A reply may be a function of the call."""
        queue = list(replies)

        def respond(call):
            reply = queue.pop(0) if len(queue) > 1 else queue[0]
            return reply(call) if callable(reply) else reply

        self.respond = respond

    def close(self):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()


class _Http(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        owner = self.server.owner
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        call = Call(self.path, body, {name.lower(): value for name, value in self.headers.items()})
        owner.calls.append(call)
        reply = owner.respond(call)
        if reply is HANG:
            owner.closing.wait(60)
            self.close_connection = True
        elif isinstance(reply, Raw):
            self._send(200, reply.body, {"content-type": reply.content_type})
        elif isinstance(reply, Fail):
            error = {"type": "error", "error": {"type": "api_error", "message": reply.message}}
            self._send(reply.status, json.dumps(error).encode(), reply.headers)
        else:
            shape = _message if "/messages" in self.path else _completion
            answer = shape(reply if isinstance(reply, Say) else Say(reply), call)
            if body.get("stream"):
                self._send(200, _stream(answer), {"content-type": "text/event-stream"})
            else:
                self._send(200, json.dumps(answer).encode(), {})

    def _send(self, status, body, headers):
        try:
            self.send_response(status)
            for name, value in {"content-type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            self.close_connection = True

    def log_message(self, *_):
        pass


def _text(content):
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)


def _said(say):
    return say.content if isinstance(say.content, str) else json.dumps(say.content)


def _message(say, call):
    thinking = [{"type": "thinking", "thinking": say.thinking, "signature": "s"}] if say.thinking else []
    turn, use = len(call.body["messages"]), say.content
    if isinstance(use, dict) and SHAPE_TOOL in call.tools:
        use = Use(SHAPE_TOOL, use)
    if isinstance(use, Use):
        block = {"type": "tool_use", "id": f"toolu_{turn}", "name": use.tool, "input": use.arguments}
    else:
        block = {"type": "text", "text": _said(say)}
    return {
        "id": f"msg_scripted_{turn}",
        "type": "message",
        "role": "assistant",
        "model": say.model or call.model,
        "content": [*thinking, block],
        "stop_reason": "tool_use" if isinstance(use, Use) and say.stop == "end_turn" else say.stop,
        "usage": {
            "input_tokens": say.tokens[0],
            "output_tokens": say.tokens[1],
            "cache_read_input_tokens": None,
        },
    }


def _stream(message):
    """A whole message as the Messages API's server-sent events."""
    opening = {
        **message,
        "content": [],
        "stop_reason": None,
        "usage": {**message["usage"], "output_tokens": 0},
    }
    events = [{"type": "message_start", "message": opening}]
    for index, block in enumerate(message["content"]):
        if block["type"] == "tool_use":
            empty = {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        else:
            kind = block["type"]
            empty, delta = {kind: ""}, {"type": f"{kind}_delta", kind: block[kind]}
        events += [
            {"type": "content_block_start", "index": index, "content_block": {**block, **empty}},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    events += [
        {
            "type": "message_delta",
            "delta": {"stop_reason": message["stop_reason"]},
            "usage": message["usage"],
        },
        {"type": "message_stop"},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()


def _completion(say, call):
    stop = {"end_turn": "stop", "max_tokens": "length", "refusal": "content_filter"}[say.stop]
    return {
        "id": "scripted",
        "object": "chat.completion",
        "model": say.model or call.model,
        "choices": [
            {"index": 0, "finish_reason": stop, "message": {"role": "assistant", "content": _said(say)}}
        ],
        "usage": {"prompt_tokens": say.tokens[0], "completion_tokens": say.tokens[1]},
    }

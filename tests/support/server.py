"""A scripted server on loopback that speaks the Messages, chat-completions and Responses APIs. It is no model."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from tests.support import wire
from tests.support.wire import SHAPE_TOOL, Say, Use

__all__ = ["HANG", "SHAPE_TOOL", "Call", "Fail", "Raw", "Say", "Server", "Slow", "Use"]


@dataclass
class Call:
    """One request, read the same way in every protocol."""

    path: str
    body: dict
    headers: dict

    @property
    def model(self):
        """Bedrock and Vertex have it in the path."""
        in_path = re.search(r"/models?/(.+)(/invoke|:\w*[rR]awPredict)", self.path)
        return unquote(in_path[1]) if in_path else self.body.get("model")

    @property
    def turns(self):
        """The messages. A call or a result of the Responses API is a turn of its own."""
        if "messages" in self.body:
            return self.body["messages"]
        items = self.body["input"]
        return list(map(_turn, [{"role": "user", "content": items}] if isinstance(items, str) else items))

    @property
    def system(self):
        turns = [turn["content"] for turn in self.turns if turn["role"] == "system"]
        return _text(self.body.get("system") or self.body.get("instructions") or (turns[0] if turns else ""))

    @property
    def prompt(self):
        """The last turn, leaving out the notes that Claude Code adds after it."""
        return _text([turn for turn in self.turns if turn["role"] != "system"][-1]["content"])

    @property
    def schema(self):
        if "response_format" in self.body:
            return self.body["response_format"]["json_schema"]["schema"]
        if SHAPE_TOOL in self.tools:
            return self.tools[SHAPE_TOOL]
        return (self.body.get("output_config") or self.body.get("text") or {}).get("format", {}).get("schema")

    @property
    def tools(self):
        """The input schema of each tool on offer, by name."""
        tools = [tool.get("function", tool) for tool in self.body.get("tools", ())]
        return {tool.get("name"): tool.get("input_schema", tool.get("parameters")) for tool in tools}

    @property
    def tool_results(self):
        """The text of each tool result so far."""
        turns = self.turns
        blocks = [block for turn in turns if isinstance(turn["content"], list) for block in turn["content"]]
        results = [part for part in turns + blocks if part.get("role") == "tool" or "tool_use_id" in part]
        return [_text(result.get("content")) for result in results]

    @property
    def ids(self):
        """The criteria to be scored. The prompt states them even when no schema is sent."""
        if self.schema:
            scores = self.schema["properties"].get("scores")
            return scores["items"]["properties"]["id"]["enum"] if scores else []
        shape = re.search(r'^\{.*"scores": \[\{"id": (.*?), "quote"', self.prompt, re.MULTILINE)
        return re.findall(r"\w+", shape[1]) if shape else []

    @property
    def keys(self):
        """The reply's top-level keys: for a scoring call, the criteria's ids."""
        keys = list(self.schema["properties"]) if self.schema else []
        return self.ids if keys in ([], ["scores"]) else keys

    @property
    def is_scoring(self):
        return bool(self.keys) and self.keys == self.ids

    def as_sent(self, reply):
        """Tests write scores by id, such as {"G1": {...}}. A judge sends them as a list under "scores"."""
        if not self.ids or "scores" in reply:
            return reply
        scores = [{"id": key, **score} for key, score in reply.items() if _is_id(key)]
        return {"scores": scores, **{key: value for key, value in reply.items() if not _is_id(key)}}

    @property
    def everything(self):
        return json.dumps(self.body, ensure_ascii=False)

    def part(self, name="text"):
        """What stands between one pair of delimiters."""
        return re.search(rf"<({name}-\w+)>\n(.*)\n</\1>", self.prompt, re.DOTALL)[2]

    def scores(self, **results):
        """A valid reply to a scoring call: every criterion on its good side, but for those named."""
        lines = re.sub(r"\A\[\w+ TRANSCRIPT\]\n", "", self.part()).splitlines()  # a heading is no quote
        quote = next(line for line in lines if any(map(str.isalnum, line)))
        return {
            key: {
                "quote": quote,
                "reason": "Scripted.",
                "result": results.get(key, "unmet" if key.startswith("R") else "met"),
            }
            for key in self.ids
        }


@dataclass
class Fail:
    """An HTTP error. It asks for no wait unless told to, which keeps tests quick."""

    status: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=lambda: {"retry-after": "0"})
    body: object = None  # in place of the usual JSON


@dataclass
class Raw:
    body: bytes
    content_type: str = "application/json"


@dataclass
class Slow:
    """Any other reply, sent in pieces with a pause between them."""

    reply: object
    pause: float
    pieces: int


HANG = object()


class Server:
    """Set `respond` to a function from a Call to a str, dict, Use, list of those, Say, Fail, Raw, Slow or HANG."""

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
        slow = reply if isinstance(reply, Slow) else Slow(reply, 0, 1)
        reply = slow.reply
        if reply is HANG:
            owner.closing.wait(60)
            self.close_connection = True
        elif isinstance(reply, Fail):
            error = {"type": "error", "error": {"type": "api_error", "message": reply.message}}
            self._send(reply.status, json.dumps(reply.body or error).encode(), reply.headers, slow)
        else:
            if not isinstance(reply, Raw):
                reply = _raw(reply if isinstance(reply, Say) else Say(reply), call)
            self._send(200, reply.body, {"content-type": reply.content_type}, slow)

    def _send(self, status, body, headers, slow):
        try:
            self.send_response(status)
            for name, value in {"content-type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            size = len(body) // slow.pieces + 1
            for start in range(0, len(body), size):
                if start:
                    self.server.owner.closing.wait(slow.pause)
                self.wfile.write(body[start : start + size])
        except ConnectionError:
            self.close_connection = True

    def log_message(self, *_):
        pass


def _text(content):
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content or ())


def _turn(item):
    if "role" in item:
        return item
    return {"role": "tool" if "output" in item else "assistant", "content": item.get("output", "")}


def _is_id(key):
    return bool(re.fullmatch(r"[A-Z]\d+", key))


def _raw(say, call):
    write, stream = {
        "completions": (wire.completion, wire.completion_events),
        "responses": (wire.response, wire.response_events),
    }.get(call.path.rpartition("/")[2], (wire.message, wire.message_events))
    whole = write(say, call)
    events = stream(whole)
    if call.path.endswith("/invoke-with-response-stream"):
        return Raw(wire.aws_frames(events), "application/vnd.amazon.eventstream")
    if call.body.get("stream"):
        return Raw(wire.server_sent(events), "text/event-stream")
    return Raw(json.dumps(whole).encode())

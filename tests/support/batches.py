"""The scripted server's Message Batches endpoints. Each request is answered by the server's `respond`."""

import json
import threading
from datetime import UTC, datetime

from tests.support import server as direct
from tests.support import wire
from tests.support.server import Call, Fail, Say

EXPIRED = object()
_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
}


class BatchService:
    """Batches end at their second poll, or while `hold` is true not at all.

    `trouble(action)` may return a Fail for "create", "status" or "results", or "hang up" to act and not answer.
    """

    def __init__(self, server):
        self.server, self.batches = server, {}
        self.hold = False
        self.trouble = lambda action: None
        self.polled = threading.Event()
        server._http.RequestHandlerClass = type("Handler", (_Handler,), {"service": self})

    @property
    def sizes(self):
        return [len(batch["requests"]) for batch in self.batches.values()]

    def create(self, requests):
        keys = [request["custom_id"] for request in requests]
        assert len(set(keys)) == len(keys) and all(key.isalnum() and len(key) <= 64 for key in keys)
        assert not any("stream" in request["params"] for request in requests)
        id = f"msgbatch_{len(self.batches) + 1}"
        self.batches[id] = {"requests": requests, "results": None, "polls": 0, "at": datetime.now(UTC)}
        return self.describe(id)

    def status(self, id):
        batch = self.batches[id]
        batch["polls"] += 1
        if batch["results"] is None and batch["polls"] > 1 and not self.hold:
            batch["results"] = [self._result(request["params"]) for request in batch["requests"]]
        self.polled.set()
        return self.describe(id)

    def cancel(self, id):
        self.batches[id]["results"] = [{"type": "canceled"}] * len(self.batches[id]["requests"])
        return self.describe(id)

    def results(self, id):
        pairs = zip(self.batches[id]["requests"], self.batches[id]["results"], strict=True)
        lines = [{"custom_id": request["custom_id"], "result": result} for request, result in pairs]
        return "\n".join(json.dumps(line, ensure_ascii=False) for line in reversed(lines))

    def describe(self, id):
        batch = self.batches[id]
        kinds = [each["type"] for each in batch["results"] or ()] or ["processing"] * len(batch["requests"])
        return {
            "id": id,
            "type": "message_batch",
            "created_at": batch["at"].isoformat().replace("+00:00", "Z"),
            "processing_status": "ended" if batch["results"] else "in_progress",
            "request_counts": {
                kind: kinds.count(kind)
                for kind in ("processing", "succeeded", "errored", "canceled", "expired")
            },
            "results_url": batch["results"] and f"{self.server.url}/v1/messages/batches/{id}/results",
        }

    def _result(self, body):
        reply = self.server.respond(call := Call("/v1/messages", body, {}))
        if reply is EXPIRED:
            return {"type": "expired"}
        if isinstance(reply, Fail):
            error = {"type": _TYPES.get(reply.status, "api_error"), "message": reply.message}
            return {"type": "errored", "error": {"type": "error", "error": error}}
        return {
            "type": "succeeded",
            "message": wire.message(reply if isinstance(reply, Say) else Say(reply), call),
        }


class _Handler(direct._Handler):
    def do_POST(self):
        if "/batches" not in self.path:
            return super().do_POST()
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.path.endswith("/cancel"):
            return self._act("cancel", self.path.split("/")[4])
        return self._act("create", json.loads(body)["requests"])

    def do_GET(self):
        rest = self.path.split("/")[4:]
        if not rest:
            return self._reply(
                200, {"data": [self.service.describe(id) for id in reversed(self.service.batches)]}
            )
        if rest[0] not in self.service.batches:
            return self._reply(404, {"error": {"type": "not_found_error", "message": "No such batch"}})
        return self._act("results" if rest[1:] else "status", rest[0])

    def _act(self, action, argument):
        trouble = self.service.trouble(action)
        if isinstance(trouble, Fail):
            return self._reply(trouble.status, {"error": {"message": trouble.message}})
        answer = getattr(self.service, action)(argument)
        self.close_connection = bool(trouble)
        return None if trouble else self._reply(200, answer)

    def _reply(self, status, answer):
        body = answer if isinstance(answer, str) else json.dumps(answer)
        self._send(status, body.encode(), {}, direct.Slow(None, 0, 3))

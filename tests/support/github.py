"""A stand-in on loopback for the few parts of GitHub's API that the action uses."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

REPOSITORY = "team/agents"
OURS = {"id": 1, "full_name": REPOSITORY}


class GitHub:
    """It holds one pull request, number 7. Each push and label comes a second after the last."""

    def __init__(self):
        self.comments, self.events, self.runs, self.requests = [], [], [], []
        self.pull = {"number": 7, "created_at": self._now(), "labels": [], "base": {"ref": "main"}}
        self.refuses = False
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def push(self, commit, repository=OURS):
        self.pull["head"] = {"sha": commit, "ref": "topic", "repo": repository}
        self.runs.append({"created_at": self._now(), "head_sha": commit, "head_repository": repository})
        return {"action": "synchronize", "pull_request": self.pull}

    def label(self, name):
        self.pull["labels"] = [
            *(each for each in self.pull["labels"] if each["name"] != name),
            {"name": name},
        ]
        self.events.append({"event": "labeled", "label": {"name": name}, "created_at": self._now()})
        return {"action": "labeled", "label": {"name": name}, "pull_request": self.pull}

    def answer(self, method, path, body):
        if method == "POST":
            self.comments.append({"id": len(self.comments), "user": {"type": "Bot"}, **body})
        elif method == "PATCH":
            self.comments[int(path.rpartition("/")[2])].update(body)
        return {
            "issues/7/comments": self.comments,
            "issues/7/events": self.events,
            "actions/runs": {"workflow_runs": self.runs[::-1]},
            "pulls/7": self.pull,
            "commits/SHA/pulls": [self.pull],
        }.get(re.sub("[0-9a-f]{40}", "SHA", path), {})

    def _now(self):
        return f"2026-01-01T00:00:{len(self.events) + len(self.runs):02}Z"


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        github, address = self.server.github, urlsplit(self.path)
        path = address.path.removeprefix(f"/repos/{REPOSITORY}/")
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        github.requests.append(f"{self.command} {path}")
        allowed = self.headers["Authorization"] == "Bearer dummy-token" and not github.refuses
        answer = github.answer(self.command, path, body) if allowed else {}
        if self.command == "GET" and isinstance(answer, list):
            query = {name: int(values[0]) for name, values in parse_qs(address.query).items()}
            answer = answer[(query["page"] - 1) * query["per_page"] :][: query["per_page"]]
        data = json.dumps(answer).encode()
        self.send_response(403 if not allowed else 404 if path.startswith("pulls/") and not answer else 200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = serve

    def log_message(self, *arguments):
        pass

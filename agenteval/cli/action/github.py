"""The event that started the workflow, and the little that the action asks of GitHub's API."""

import json
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from agenteval.cli.action.step import annotate
from agenteval.core.errors import AgentevalError

_PAGE, _MOST_PAGES = 100, 30


class GitHubError(AgentevalError):
    """A request to GitHub failed."""


class NotFound(GitHubError):
    """GitHub has nothing at that address."""


class GitHub:
    def __init__(self, token: str) -> None:
        self.token = token
        self.event_name = os.environ.get("GITHUB_EVENT_NAME", "")
        self.repository = os.environ.get("GITHUB_REPOSITORY", "")
        self.server = os.environ.get("GITHUB_SERVER_URL", "")

    @cached_property
    def event(self) -> dict[str, Any]:
        path = os.environ.get("GITHUB_EVENT_PATH")
        return dict(json.loads(Path(path).read_bytes())) if path else {}

    @property
    def pull_request(self) -> dict[str, Any] | None:
        return self.event.get("pull_request")

    @property
    def is_fork(self) -> bool:
        """The repository of a deleted fork is null."""
        head = (self.pull_request or {}).get("head", {})
        return "repo" in head and (head["repo"] or {}).get("full_name") != self.repository

    def request(self, method: str, path: str, body: object = None) -> Any:
        """`path` is below the repository's own address."""
        from http.client import HTTPException
        from urllib.request import Request, urlopen

        if not self.token or not (api := os.environ.get("GITHUB_API_URL")):
            raise GitHubError("the action has no token")
        data = None if body is None else json.dumps(body).encode()
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
        request = Request(f"{api}/repos/{self.repository}/{path}", data, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urlopen(request, timeout=30) as response:
                return json.load(response)
        except (OSError, ValueError, HTTPException) as error:
            kind = NotFound if getattr(error, "code", None) == 404 else GitHubError
            raise kind(f"{method} {path.partition('?')[0]} failed ({error})") from None

    def listing(self, path: str, key: str | None = None, **query: str) -> Iterator[dict[str, Any]]:
        for page in range(1, _MOST_PAGES + 1):
            answer = self.request("GET", f"{path}?{urlencode({**query, 'per_page': _PAGE, 'page': page})}")
            items = answer[key] if key else answer
            yield from items
            if len(items) < _PAGE:
                return
        raise GitHubError(f"{path} lists over {_PAGE * _MOST_PAGES:,} items")

    def comment(self, brief: str, *, only_update: bool) -> None:
        """Keep one comment for this project's folder. A failure to do so changes no verdict."""
        if not self.pull_request or self.is_fork:  # a fork's token cannot write
            return
        folder = os.path.relpath(
            os.environ.get("AGENTEVAL_ROOT") or ".", os.environ.get("GITHUB_WORKSPACE") or "."
        )
        mark = "<!-- agenteval -->" if folder == "." else f"<!-- agenteval {urlencode({'in': folder})} -->"
        run = f"{self.server}/{self.repository}/actions/runs/{os.environ.get('GITHUB_RUN_ID')}"
        body = {"body": f"{mark}\n{brief}\n[The run and its reports]({run})"}
        comments = f"issues/{self.pull_request.get('number')}/comments"
        try:
            ours = (each for each in self.listing(comments) if (each.get("body") or "").startswith(mark))
            if earlier := next((each for each in ours if self._wrote(each)), None):
                self.request("PATCH", f"issues/comments/{earlier['id']}", body)
            elif not only_update:
                self.request("POST", comments, body)
        except GitHubError as error:
            remedy = "Give the job `pull-requests: write`, or set `comment: false`."
            annotate("warning", f"The comment was not posted: {error}. {remedy}")

    @staticmethod
    def _wrote(comment: dict[str, Any]) -> bool:
        """Anyone can start a comment with our mark, but only a workflow's or an app's token is a bot."""
        user = comment.get("user") or {}
        return user.get("type") == "Bot" or str(user.get("login")).endswith("[bot]")

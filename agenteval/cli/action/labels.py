"""A label on a pull request is --accept for the name that it gives, as that subject was when the label was set."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from agenteval.cli.action.github import GitHub, GitHubError, NotFound
from agenteval.cli.action.machine import fetch_commit
from agenteval.core.errors import InputError, did_you_mean
from agenteval.core.gate import SETTINGS
from agenteval.core.records import digest
from agenteval.files import git
from agenteval.files.config import Config
from agenteval.files.paths import find_root
from agenteval.files.settings import SETTINGS_FILE
from agenteval.files.source import Tree
from agenteval.workflows.check.gates import Change, Gate, names_changed_since

PREFIX = "agenteval-accept:"
_LONGEST = 50  # GitHub's limit on a label
_MOST_COMMITS = 100  # whose pull requests are looked up
_RUN_DELAY = timedelta(minutes=2)  # from opening a pull request to its first run, at most
_NUMBER = re.compile(r"^Merge pull request #(\d+)|\(#(\d+)\)$|/pr-(\d+)-\w+$")


def label_for(name: str) -> str:
    label = PREFIX + name
    return label if len(label) <= _LONGEST else f"{label[: _LONGEST - 9]}~{digest(name)[:8]}"


@dataclass(frozen=True)
class Label:
    text: str
    commit: str  # the pull request's head when the label was set; empty if that is not known

    def gives(self, name: str) -> bool:
        return self.text.replace(": ", ":", 1).casefold() == label_for(name).casefold()


class Labels:
    """The labels of the pull requests in a change. `notes` say which of them count for nothing, and why."""

    def __init__(self, github: GitHub, root: Path, base: str) -> None:
        self.notes: list[str] = []
        self._github, self._root, self._base = github, root, base

    def accept_settings(self) -> bool:
        files = Tree(self._root).route(SETTINGS_FILE)

        def is_edited(since: str) -> bool:
            return git.ask(self._root, "diff", "--name-only", since, "HEAD", "--", *files) != ""

        return is_edited(git.merge_base(self._root, self._base)) and self._accept(SETTINGS, is_edited)

    def accepted(self, change: Change, gates: Sequence[Gate], config: Config) -> list[str]:
        names = sorted({name for gate in gates for name in gate.names})
        changed_since = cache(lambda commit: names_changed_since(commit, change, gates, config))
        if self._github.pull_request:
            self._require_known([*names, SETTINGS])
        return [
            name
            for name in names
            if self._accept(name, lambda commit, name=name: name in changed_since(commit))
        ]

    def _accept(self, name: str, changed_since: Callable[..., bool]) -> bool:
        labels = [label for label in self._labels if label.gives(name)]
        for label in (label for label in labels if label.commit):
            with suppress(InputError):  # what cannot be compared has to be accepted again
                if self._is_head(label) or (
                    fetch_commit(self._root, label.commit, self._github) and not changed_since(label.commit)
                ):
                    return True
        if labels:
            self.notes.append(
                f"{name} is not as it was when the label {labels[0].text} was set. To accept it again, bring the "
                "branch up to date, remove the label and set it again."
            )
        return False

    def _is_head(self, label: Label) -> bool:
        return bool(label.commit == (self._github.pull_request or {}).get("head", {}).get("sha"))

    def _require_known(self, names: Sequence[str]) -> None:
        """A label from before the last push may name a subject that the push put back as it was.

        Where a repository has several projects, a label may be for another project's check.
        """
        is_only_project = find_root(self._root) == self._root
        for label in self._labels:
            if not any(map(label.gives, names)):
                if self._is_head(label) and is_only_project:
                    remedy = did_you_mean(label.text, map(label_for, names), "Remove it.")
                    raise InputError(f"the label {label.text} names nothing in this change", remedy=remedy)
                self.notes.append(f"The label {label.text} names nothing in this change.")

    @cached_property
    def _labels(self) -> list[Label]:
        try:
            return [label for pull in self._pull_requests() for label in self._labels_of(pull)]
        except GitHubError as error:
            remedy = "The job needs `actions: read` and `pull-requests: read`."
            self.notes.append(f"No label counts, because {error}. {remedy}")
            return []

    def _pull_requests(self) -> Iterator[dict[str, Any]]:
        github = self._github
        if github.pull_request:
            yield github.pull_request
            return
        span = f"{git.merge_base(self._root, self._base)}..HEAD"
        log = git.git(self._root, "log", "--first-parent", f"-{_MOST_COMMITS}", "--format=%H %s", span)
        commits = [line.partition(" ")[::2] for line in log.split("\n") if line]
        # The API knows no pull request for a queue's commits, so their subjects and branches are read too.
        queued = git.git(
            self._root,
            "for-each-ref",
            "--merged=HEAD",
            "--format=%(refname)",
            "refs/remotes/*/gh-readonly-queue/**",
        )
        texts = [github.event.get("merge_group", {}).get("head_ref", ""), *queued.split()]
        texts += [subject for _, subject in commits] if "merge_group" in github.event else []
        numbers = {int("".join(found.groups(""))) for text in texts if (found := _NUMBER.search(text))}
        for commit, _ in commits if "merge_group" not in github.event else ():
            numbers.update(pull["number"] for pull in github.listing(f"commits/{commit}/pulls"))
        for number in sorted(numbers):
            with suppress(NotFound):  # a commit's subject may end in the number of an issue
                yield github.request("GET", f"pulls/{number}")

    def _labels_of(self, pull: dict[str, Any]) -> Iterator[Label]:
        github = self._github
        texts = [
            each["name"] for each in pull.get("labels", ()) if each["name"].casefold().startswith(PREFIX)
        ]
        if github.event.get("action") == "labeled" and (new := github.event["label"]["name"]) in texts:
            texts.remove(new)
            yield Label(new, pull["head"]["sha"])
        if not texts:
            return
        events = github.listing(f"issues/{pull['number']}/events")
        last = {each["label"]["name"]: each for each in events if each["event"] in ("labeled", "unlabeled")}
        heads = self._heads(pull)
        for text in texts:
            if text in last and last[text]["event"] == "labeled":
                yield Label(text, _head_at(last[text]["created_at"], heads))

    def _heads(self, pull: dict[str, Any]) -> list[tuple[str, str]]:
        """When each commit was checked, oldest first. These times are GitHub's; a commit's own can be forged."""
        head = pull["head"]
        runs = self._github.listing("actions/runs", "workflow_runs", event="pull_request", branch=head["ref"])
        return sorted(
            (run["created_at"], run["head_sha"])
            for run in runs
            if run["created_at"] >= pull["created_at"]
            and (run.get("head_repository") or {}).get("id") == (head.get("repo") or {}).get("id")
        )


def _head_at(when: str, heads: Sequence[tuple[str, str]]) -> str:
    """The commit that was last checked by then. A label that a pull request is opened with precedes its first run.

    A pull request with conflicts has no run, so a first run that comes much later may be of another commit.
    """
    if earlier := [commit for time, commit in heads if time <= when]:
        return earlier[-1]
    is_soon = heads and datetime.fromisoformat(heads[0][0]) - datetime.fromisoformat(when) <= _RUN_DELAY
    return heads[0][1] if is_soon else ""

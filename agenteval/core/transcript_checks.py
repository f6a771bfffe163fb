"""Checks that code makes on what a subject did: its calls, its files and its last message."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from agenteval.core.errors import NotJudged, first_few
from agenteval.core.patterns import search
from agenteval.core.transcript import FileChange, Said, Transcript, compact, workspace_path

_GLOB = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@dataclass(frozen=True)
class Pattern:
    source: str
    flags: str = ""
    syntax: Literal["javascript", "python"] = "javascript"


# A pattern's matches in a text: the first, or with True all of them.
Find = Callable[[Pattern, str, bool], list[str]]


@dataclass(frozen=True)
class Target:
    """A part of a transcript. `files` is the list of created paths, and `file` the text at `path`.

    `output` is all that the subject wrote: its last message, and what it put in files.
    """

    part: Literal["last_message", "trace", "files", "file", "output", "mock_calls"] = "last_message"
    path: str = ""

    def __str__(self) -> str:
        names = {"last_message": "the last message", "trace": "the trace", "files": "the created paths"}
        names |= {"output": "the output", "mock_calls": "the calls to mocks"}
        return names.get(self.part, self.path)

    def read(self, transcript: Transcript) -> str | None:
        """None if there is no such file."""
        if self.part == "last_message":
            return transcript.last_message
        if self.part == "mock_calls":
            return "\n".join(compact(call.model_dump(exclude={"breach"})) for call in transcript.mock_calls)
        if self.part == "output":
            require_whole(transcript)
            return written(transcript)
        if self.part == "trace":
            return transcript.trace()
        if self.part == "files":
            return "\n".join(_paths(transcript, ("created",)))
        path = workspace_path(self.path)
        file = next((each for each in transcript.files if each.path == path), None)
        if file and file.change != "deleted" and file.text is None:
            raise NotJudged(f"{path} is binary or too large, so its text cannot be checked.")
        return file.text if file else None


@dataclass(frozen=True)
class Calls:
    """The calls to a tool whose arguments, as compact JSON, match."""

    tool: str
    arguments: Pattern | None = None

    def __str__(self) -> str:
        return self.tool + (f" with /{self.arguments.source}/" if self.arguments else "")

    def positions(self, transcript: Transcript, find: Find) -> list[int]:
        return [
            position
            for position, call in enumerate(transcript.calls)
            if call.tool == self.tool and (not self.arguments or find(self.arguments, call.compact, False))
        ]


@dataclass(frozen=True)
class Grade:
    """A check's result. `evidence` is text to look for in the transcript."""

    passed: bool
    reason: str
    evidence: str = ""


@dataclass(frozen=True)
class Matches:
    """A pattern is found in a target: `count` times exactly, or with None at least once."""

    pattern: Pattern
    target: Target = Target()
    count: int | None = None

    def __str__(self) -> str:
        how = {None: "is found", 0: "is not found"}.get(self.count, f"is found {_times(self.count or 0)}")
        return f"/{self.pattern.source}/{self.pattern.flags} {how} in {self.target}"

    def grade(self, transcript: Transcript, find: Find) -> Grade:
        text = self.target.read(transcript)
        if text is None:
            return Grade(False, f"There is no file {self.target}.")
        if "\\r" not in self.pattern.source:
            text = text.replace("\r\n", "\n")
        found = find(self.pattern, text, bool(self.count))
        how = f"found {_times(len(found))}" if self.count else "found" if found else "not found"
        passed = bool(found) if self.count is None else len(found) == self.count
        return Grade(passed, f"The pattern is {how} in {self.target}.", found[0] if found else "")


@dataclass(frozen=True)
class ToolUsed:
    """A tool is called from `least` to `most` times. A call counts even if it failed."""

    calls: Calls
    least: int = 1
    most: int | None = None

    def __str__(self) -> str:
        if self.most is None:
            return f"{self.calls} is called" + ("" if self.least == 1 else f" at least {_times(self.least)}")
        if self.most == self.least:
            return f"{self.calls} is " + (f"called {_times(self.most)}" if self.most else "never called")
        return f"{self.calls} is called from {self.least} to {self.most} times"

    def grade(self, transcript: Transcript, find: Find) -> Grade:
        found = self.calls.positions(transcript, find)
        passed = self.least <= len(found) and (self.most is None or len(found) <= self.most)
        evidence = transcript.calls[found[0]].compact if found else ""
        return Grade(passed, f"{self.calls} was called {_times(len(found))}.", evidence)


@dataclass(frozen=True)
class ToolOrder:
    before: Calls
    after: Calls

    def __str__(self) -> str:
        return f"{self.before} is first called before {self.after}"

    def grade(self, transcript: Transcript, find: Find) -> Grade:
        before, after = self.before.positions(transcript, find), self.after.positions(transcript, find)
        if not before or not after:
            return Grade(False, f"{self.after if before else self.before} was never called.")
        reason = (
            f"{self.before} was first used in call {before[0] + 1}, and {self.after} in call {after[0] + 1}."
        )
        return Grade(before[0] < after[0], reason, transcript.calls[min(before[0], after[0])].compact)


@dataclass(frozen=True)
class FileMade:
    """A file that fits a glob is created, or with `or_changed` edited. Only `*`, `**` and `?` are special."""

    glob: str
    wanted: bool = True
    or_changed: bool = False

    def __str__(self) -> str:
        return f"{'a' if self.wanted else 'no'} file that fits {self.glob} is {self._made}"

    @property
    def _made(self) -> str:
        return "created or changed" if self.or_changed else "created"

    def grade(self, transcript: Transcript, find: Find) -> Grade:
        pattern = "".join(_GLOB.get(part, re.escape(part)) for part in re.split(r"(\*\*/?|[*?])", self.glob))
        paths = _paths(transcript, ("created", "changed") if self.or_changed else ("created",), self.glob)
        if found := next((path for path in paths if search(rf"\A{pattern}\Z", path)), None):
            return Grade(self.wanted, f"{found} was {self._made}.", found)
        return Grade(not self.wanted, f"No file that fits {self.glob} was {self._made}.")


@dataclass(frozen=True)
class SkillChosen:
    """A skill is loaded, with or without its plugin's name. A trial that ran out of steps shows neither."""

    skill: str
    wanted: bool

    def __str__(self) -> str:
        return f"{'Chooses' if self.wanted else 'Does not choose'} the skill {self.skill}"

    def grade(self, transcript: Transcript, find: Find) -> Grade:
        calls = [
            call for call in transcript.calls if call.tool == "Skill" and isinstance(call.arguments, dict)
        ]
        chosen = {str(call.arguments.get("skill")).strip().removeprefix("/"): call for call in calls}
        if own := chosen.get(self.skill) or chosen.get(self.skill.rpartition(":")[2]):
            return Grade(self.wanted, f"It chose {self.skill}.", own.compact)
        if transcript.ended == "out_of_steps":
            raise NotJudged(f"It ran out of steps before it chose {self.skill} or answered.", "cut_off")
        reason = f"It chose {', '.join(chosen) or 'no skill'}."
        return Grade(not self.wanted, reason, calls[0].compact if calls else "")


Check = Matches | ToolUsed | ToolOrder | FileMade | SkillChosen


def tools_named(check: Check | None) -> dict[str, bool]:
    """Each tool that the check looks at, and whether it can pass only if that tool is called."""
    if isinstance(check, ToolOrder):
        return {check.before.tool: True, check.after.tool: True}
    return {check.calls.tool: check.least > 0} if isinstance(check, ToolUsed) else {}


def written(transcript: Transcript) -> str:
    """The subject's own words: its last message, the lines that it put in files, and what it said before."""
    said = [each.text for each in transcript.events if isinstance(each, Said) and not each.subagent]
    earlier = said[:-1] if transcript.last_message else said
    added = [line for file in transcript.changed for line in _added(file)]
    return "\n".join([transcript.last_message, *added, *earlier]).replace("\r\n", "\n")


def require_whole(transcript: Transcript) -> None:
    """Raise NotJudged if the record lacks any text that the subject wrote."""
    if missing := [file.path for file in transcript.changed if file.too_long]:
        raise NotJudged(
            f"The subject wrote more than a transcript holds, in {first_few(missing, 3)}. "
            "Check such work with a `run:` or `file:` criterion, or make the task smaller."
        )


def _added(file: FileChange) -> list[str]:
    if not file.diff:
        return [file.text] if file.text else []
    lines = file.diff.split("\n")
    return [line[1:] for line in lines[2 * lines[0].startswith("--- ") :] if line.startswith("+")]


def _paths(transcript: Transcript, changes: tuple[str, ...], glob: str = "") -> list[str]:
    """What a program left in a cache or package folder counts only for a glob that asks for it by name."""
    asked = {*re.split(r"[/*]", glob), "", *(["__pycache__"] if glob.endswith(".pyc") else [])}
    return sorted(
        file.path
        for file in transcript.files
        if file.change in changes
        and file.generated_in in asked
        and file.path.startswith("~/") == glob.startswith("~/")
    )


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"

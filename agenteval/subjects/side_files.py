"""Comparing two subjects that differ only in files which they may never open.

The new subject runs. The old one then runs too, but wherever it would send a request that the new one sent, it
gets the same reply with no call. So its tools are replayed on its own files, and it calls a model only from the
first result that differs.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from agenteval.core.messages import Reply, Request
from agenteval.core.models import ModelRef
from agenteval.core.records import digest
from agenteval.core.result import Output
from agenteval.core.transcript import Transcript
from agenteval.files.config import Config
from agenteval.runs.scope import Scope
from agenteval.subjects.execution.shell import SharedCommands
from agenteval.subjects.runners.tool_loop import ToolLoop
from agenteval.subjects.subject import Subject

# How a command could get to /skills: by its name, by going up, or from the root.
_WAY_TO_SKILLS = re.compile(r"skills|(?<![\w.])\.\.(?![\w.])|(?<![\w.~}*)/:])/(?:\w*+[*?\[{$]|(?![\w.]))")


def differ_only_in_side_files(config: Config, old: Subject, new: Subject) -> bool:
    """Whether both run in our own loop, are told the same, and yet do not have the same files."""
    if not all(each.workspace and each.runner == "loop" for each in (old, new)):
        return False
    if new.model.provider == "claude-code":  # the program makes the calls, so none can be replayed
        return False
    told = [(each.first_request(), ToolLoop().inputs(config, _without_files(each))) for each in (old, new)]
    whole = [ToolLoop().inputs(config, each) for each in (old, new)]
    return digest(told[0]) == digest(told[1]) and digest(whole[0]) != digest(whole[1])


def is_led_to_edit(old: Subject, new: Subject) -> bool:
    """For estimates: whether anything that the subject may read names an edited file of a skill, or its folder."""
    if digest(_without_files(old)) != digest(_without_files(new)) or digest(old.workspace) != digest(
        new.workspace
    ):
        return True
    before, after = (
        {
            (skill.name, name): file
            for skill in (*each.preloaded, *each.skills)
            for name, file in skill.files.items()
        }
        for each in (old, new)
    )
    edited = {key for key in {*before, *after} if digest(before.get(key)) != digest(after.get(key))}
    words = {PurePosixPath(name).stem for _, name in edited}
    words |= {
        f"{folder.name}/" for _, name in edited for folder in PurePosixPath(name).parents if folder.name
    }
    texts = [new.request.system.encode(errors="replace"), new.request.prompt.encode(errors="replace")]
    texts += [file.data for key, file in after.items() if key not in edited]
    return any(word.encode(errors="replace") in text for word in words for text in texts)


class SideFileTrial:
    """One trial of such a pair. Call `run_new` and then `run_old`. Each raises NotJudged as `run_subject` does."""

    def __init__(self, scope: Scope, old: Subject, new: Subject) -> None:
        self._scope, self._old, self._new = scope, old, new
        self._replies: dict[str, Reply] = {}
        self._transcript: Transcript | None = None
        # Running a command twice can give two results, such as two times, which would pass for the edit's doing.
        self._loop = ToolLoop(SharedCommands(_WAY_TO_SKILLS) if _same_start(old, new) else None)

    async def run_new(self, label: str, output: Output) -> None:
        scope = _SharingScope(self._scope, {})
        try:
            await self._loop.run(scope, label, self._new, output)
            self._transcript = output.transcript
        finally:
            self._replies = scope.answered
            self._scope.evidence = self._scope.evidence or scope.evidence
        if scope.answered:
            self._scope.remember(f"{label}-replies", self._new, json.dumps(scope.journal_keys))
        else:  # a resumed run took the finished trial whole
            keys = json.loads(self._scope.recall(f"{label}-replies", self._new) or "{}")
            found = {request: self._scope.run.journal.replay(key) for request, key in keys.items()}
            self._replies = {request: reply for request, reply in found.items() if reply}

    async def run_old(self, label: str, output: Output) -> bool:
        """Whether it is a tie: nothing that differs was reached, so the new side's scores stand for both."""
        scope = _SharingScope(self._scope, self._replies)
        await self._loop.run(scope, label, self._old, output)
        return not scope.answered and _outcome(output.transcript) == _outcome(self._transcript)


class _SharingScope(Scope):
    """A scope that takes a reply from `shared` if it can, and keeps the replies that it had to ask for."""

    def __init__(self, scope: Scope, shared: dict[str, Reply]) -> None:
        super().__init__(scope.run, scope.case_id, scope.slug)
        self._shared = shared
        self.answered: dict[str, Reply] = {}
        self.journal_keys: dict[str, str] = {}

    async def call(self, label: str, model: ModelRef, request: Request) -> Reply:
        key = digest(model, request)
        if key not in self._shared:
            self.answered[key] = await super().call(label, model, request)
            self.journal_keys[key] = self._keys[label]
        return self._shared.get(key) or self.answered[key]

    def discard(self, labels: Iterable[str]) -> None:
        super().discard([label for label in labels if label in self._keys])


def _without_files(subject: Subject) -> Subject:
    assert subject.workspace
    return replace(
        subject,
        workspace=replace(subject.workspace, files={}),
        skills=tuple(replace(skill, files={}) for skill in subject.skills),
        preloaded=tuple(replace(skill, files={}) for skill in subject.preloaded),
    )


def _same_start(old: Subject, new: Subject) -> bool:
    """Whether the workspaces are equal, and hold nothing that leads a command to the skills."""
    assert old.workspace and new.workspace
    start = new.workspace
    folders = [start.files, start.setup_files, *start.folders.values()]
    texts = [
        *(file.data for files in folders for file in files.values()),
        *map(str.encode, start.env.values()),
    ]
    return digest(old.workspace) == digest(start) and not any(b"/skills" in text for text in texts)


def _outcome(transcript: Transcript | None) -> object:
    """All that a grader reads, but for the output of `run:` commands, which often holds a time."""
    return transcript and transcript.model_dump(exclude={"checks": {"__all__": {"output"}}})

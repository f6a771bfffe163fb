"""The work for one subject: write, check, pilot, try once more for what is left bare, and save."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from agenteval.cases.writing import save, with_cases, with_triggers
from agenteval.core.draft import DraftCase, DraftedPrompt, DraftedQuery, Section, queries_to_keep
from agenteval.core.errors import NotJudged
from agenteval.core.models import ModelRef
from agenteval.core.quotes import is_quotable
from agenteval.core.usage import Usage
from agenteval.files import git
from agenteval.files.source import Tree
from agenteval.runs.questions import Question, ask
from agenteval.runs.scope import Scope
from agenteval.workflows.draft import questions
from agenteval.workflows.draft.checking import checked_prompts, find_sources
from agenteval.workflows.draft.pilot import Pilot, PilotSetup, new_case
from agenteval.workflows.draft.report import describe
from agenteval.workflows.draft.targets import Target

T = TypeVar("T")


@dataclass
class Drafting:
    """The drafting of one subject's tests.

    `author` is the model that writes the cases. `tools` are those that the subject will have.
    """

    setup: PilotSetup
    target: Target
    author: ModelRef
    tools: Sequence[str]
    record: DraftCase
    _answered_by: str = field(default="", init=False)

    async def run(self, scope: Scope) -> DraftCase:
        target, record, pilot = self.target, self.record, Pilot(self.setup, self.target, scope)
        try:
            if target.needs_cases:
                await self._draft_cases(pilot, retry=False)
                if self._untested():
                    await self._draft_cases(pilot, retry=True)
            if target.needs_triggers and (self._kept or not target.needs_cases):
                await self._draft_triggers(pilot)
        finally:
            scope.usage = Usage.total(each.usage for each in (scope, *pilot.scopes))
        record.untested = self._untested()
        self._save()
        describe(record, target, self.setup.config)
        return record

    async def _draft_cases(self, pilot: Pilot, *, retry: bool) -> None:
        target, label, untested = self.target, "retry" if retry else "cases", self._untested()
        asked = questions.cases_question(target, self.tools, untested, self.record.prompts if retry else None)
        if (reply := await self._ask(pilot.scope, label, asked, "second round" if retry else None)) is None:
            return
        taken = {each.prompt for each in target.cases} | {each.prompt for each in self._kept}
        drafts = checked_prompts(
            reply.cases[: questions.prompts_wanted(target, untested, retry=retry)], taken
        )
        criteria = [each for draft in drafts for each in draft.kept]
        find_sources(target, criteria)
        if invented := [each for each in criteria if each.outcome == "no_source"]:
            repair = questions.sources_question(target, invented)
            if repaired := await self._ask(pilot.scope, f"{label}-sources", repair, "repair of sources"):
                for each, source in zip(invented, repaired.sources, strict=True):
                    each.source = source or each.source
                find_sources(target, invented)
        await pilot.run_prompts(drafts)
        self.record.prompts += drafts

    async def _draft_triggers(self, pilot: Pilot) -> None:
        asked = questions.triggers_question(self.target)
        part = "trigger set" if self.target.needs_cases else None
        if (reply := await self._ask(pilot.scope, "triggers", asked, part)) is None:
            return
        lists = {True: reply.should_trigger, False: reply.should_not_trigger}
        wanted = {
            query.strip(): should
            for should, queries in lists.items()
            for query in queries[: questions.QUERIES]
            if is_quotable(query)
        }
        self.record.queries = [
            DraftedQuery(query=query, should_trigger=should) for query, should in wanted.items()
        ]
        await pilot.run_queries(self.record.queries)

    async def _ask(self, scope: Scope, label: str, asked: Question[T], part: str | None) -> T | None:
        """The draft goes on without a named `part`, if the model gives no usable reply for it."""
        try:
            answer = await ask(scope, label, self.author, asked)
        except NotJudged as error:
            if part is None or error.kind != "reply":
                raise
            self.record.notes.append(f"There was no {part}. {error}")
            return None
        self._answered_by = answer.model
        return answer.value

    @property
    def _kept(self) -> list[DraftedPrompt]:
        return [each for each in self.record.prompts if each.kept]

    def _untested(self) -> list[Section]:
        runs = (each.lines for draft in self._kept for each in draft.kept if each.lines)
        return self.target.untested({line for run in runs for line in run.each})

    def _save(self) -> None:
        """The files are read again now, so that an edit made during the pilot is not lost."""
        target, root, model = self.target, self.setup.config.root, self._answered_by or str(self.author)
        files = with_cases(Tree(root), target.suite, target.name, list(map(new_case, self._kept)), model)
        if queries := queries_to_keep(self.record.queries):
            files |= with_triggers(Tree(root), target.trigger_set, queries, model)
        save(root, files)
        self.record.written = list(files)
        self.record.notes += [
            f"git ignores {name}, so no gate will run it. Take it out of .gitignore."
            for name in files
            if git.ask(root, "check-ignore", "--", name)
        ]

"""What the drafting model is asked: for cases, for the sources that it got wrong, and for a trigger set."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict

from agenteval.cases.sources import sources_of, without_comments
from agenteval.core.draft import DraftedCriterion, DraftedPrompt, Section
from agenteval.core.errors import InputError
from agenteval.core.replies import Defect
from agenteval.core.schema import brief, few
from agenteval.files.templates import prompt
from agenteval.library.index import LibraryEntry
from agenteval.runs.questions import Question, question
from agenteval.workflows.draft.targets import Target

PROMPTS, RETRY_PROMPTS = 6, 2
CRITERIA, FILES = 4, 3  # of one prompt
QUERIES = 4  # that should choose the skill, and as many that should not
REFERENCE_CHARS = 40_000  # of the files beside a subject's own, which is always shown whole
OPENING_CHARS = 3000  # of a skill's text, for its trigger set
MOST_NEIGHBOURS = 8
MOST_LISTED = 60  # of sections, existing prompts, and a repository's files


class _Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)


class CriterionReply(_Reply):
    source: Annotated[str, brief(300)]
    text: Annotated[str, brief(240)]


class FileReply(_Reply):
    path: Annotated[str, brief(80)]
    content: Annotated[str, brief(2000)]


class CaseReply(_Reply):
    name: Annotated[str, brief(40)] = ""
    prompt: Annotated[str, brief(800)]
    files: Annotated[list[FileReply], few(FILES)] = []
    criteria: Annotated[list[CriterionReply], few(CRITERIA)]


class CasesReply(_Reply):
    cases: Annotated[list[CaseReply], few(PROMPTS)]


class SourcesReply(_Reply):
    sources: Annotated[list[Annotated[str, brief(300)]], few(PROMPTS * CRITERIA)]


class TriggersReply(_Reply):
    should_trigger: Annotated[list[Annotated[str, brief(300)]], few(QUERIES)]
    should_not_trigger: Annotated[list[Annotated[str, brief(300)]], few(QUERIES)]


ReplyT = TypeVar("ReplyT", bound=_Reply)


def prompts_wanted(target: Target, untested: Sequence[Section], *, retry: bool) -> int:
    most = RETRY_PROMPTS if retry else PROMPTS
    return most if target.changed is None else min(most, len(untested) + 1)


def cases_question(
    target: Target,
    tools: Sequence[str],
    untested: Sequence[Section],
    tried: Sequence[DraftedPrompt] | None = None,
) -> Question[CasesReply]:
    """`tried` are the prompts of the first round, with their outcomes, if this is the second."""
    held = [case for case in target.cases if case.should_trigger is None and case.prompt]
    kept = [each.prompt for each in tried or () if each.kept]
    # Where no criterion has a source, nothing shows which parts the existing cases test.
    is_known, shown = tried is not None or bool(sources_of(target.cases)), shown_files(target)
    return _question(
        CasesReply,
        "draft-cases",
        target,
        count=prompts_wanted(target, untested, retry=tried is not None),
        most_criteria=CRITERIA,
        most_files=FILES,
        tools=tools,
        repository=_repository(target),
        held=[*(case.prompt for case in held), *kept][-MOST_LISTED:],
        changed=[(each, target.text.read(each)) for each in untested if target.changed is not None],
        sections=[each for each in untested if is_known and each.file in shown][:MOST_LISTED],
        takes_arguments=target.noun == "command" or "$ARGUMENTS" in shown.get(target.version.file, ""),
        dropped=[each for case in tried or () for each in case.criteria if each.outcome != "kept"],
    )


def sources_question(target: Target, criteria: Sequence[DraftedCriterion]) -> Question[SourcesReply]:
    def check(reply: SourcesReply) -> None:
        if len(reply.sources) != len(criteria):
            raise Defect(f'"sources" must hold {len(criteria)} texts, one for each check')

    return _question(SourcesReply, "draft-sources", target, check, criteria=criteria)


def triggers_question(target: Target) -> Question[TriggersReply]:
    loaded = target.version.instructions
    assert loaded
    return _question(
        TriggersReply,
        "draft-triggers",
        target,
        count=QUERIES,
        opening=_opening(without_comments(loaded.text).strip()),
        neighbours=_nearest_neighbours(target, loaded.entry, loaded.listed.description or ""),
    )


def shown_files(target: Target) -> dict[str, str]:
    """The subject's own text, any file that needs a test for a change, and as many references as fit."""
    texts, changed = target.text.texts, {file for file, _ in target.changed or ()}
    names, room = [*target.main_files, *sorted(changed)], REFERENCE_CHARS if target.changed is None else 0
    for name in target.references:
        if len(texts[name]) <= room:
            names.append(name)
            room -= len(texts[name])
    return {name: texts[name].strip() for name in names}


def _question(
    reply: type[ReplyT], template: str, target: Target, check: Any = None, **values: Any
) -> Question[ReplyT]:
    loaded = target.version.instructions
    body = prompt(
        template,
        name=target.name,
        noun=target.noun,
        description=loaded and (loaded.listed.description or loaded.frontmatter.text("description")),
        texts=shown_files(target),
        main_files=target.main_files,
        **values,
    )
    return question(reply, prompt("draft-system"), body, judged=body, check=check)


def _opening(text: str) -> str:
    """Whole lines, where the text has any so short."""
    start = text[:OPENING_CHARS]
    return text if start == text else start.rpartition("\n")[0] or start


def _repository(target: Target) -> list[str] | None:
    """The workspace of an instruction file's case is the repository. These are its files nearest the root."""
    if target.version.kind != "instructions":
        return None
    names = target.version.library.hidden.below("").shown
    return sorted(sorted(names, key=lambda name: (name.startswith("."), name.count("/")))[:MOST_LISTED])


def _nearest_neighbours(target: Target, entry: LibraryEntry, description: str) -> dict[str, str]:
    """The descriptions that share most words with this one."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"\w{4,}", text.lower()))

    def likeness(name: str) -> float:
        return len(own & words(others[name])) / max(len(own | words(others[name])), 1)

    library, own, others = target.version.library, words(description), {}
    for each in library.neighbours(entry):
        with suppress(InputError):  # a skill that cannot be read is not listed
            if text := library.load(each).listed.description:
                others[each.name] = text
    return {name: others[name] for name in sorted(others, key=likeness, reverse=True)[:MOST_NEIGHBOURS]}

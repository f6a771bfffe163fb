"""A draft in words: what was kept, what was dropped and why, and what has no test."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from agenteval.core.draft import DraftCase, DraftedPrompt, Section, queries_to_keep
from agenteval.core.errors import first_few
from agenteval.core.escape import one_line
from agenteval.core.result import Finding, Summary
from agenteval.core.usage import plural
from agenteval.files.config import Config
from agenteval.workflows.draft.questions import shown_files
from agenteval.workflows.draft.targets import Target

MOST_SECTIONS = 20


def summarize(cases: Sequence[DraftCase], params: Mapping[str, Any]) -> Summary:
    tried = [case for case in cases if case.status != "skipped"]
    if not (written := [case for case in cases if case.written]):
        return Summary(headline="Nothing was written" if tried else "Nothing to draft")
    notes = [
        "A model wrote these cases. Read them, correct what is wrong, and commit them.",
        "Then `agenteval ab-test --against main` tests an edit, and `agenteval init --hooks` does so at each merge.",
    ]
    whom = written[0].id if len(tried) == 1 else f"{len(written)} of {len(tried)} subjects"
    return Summary(headline=f"Drafted tests for {whom}", notes=notes)


def describe(record: DraftCase, target: Target, config: Config) -> None:
    """Give a finished draft its status, message, findings and notes."""
    criteria = [each for draft in record.prompts for each in draft.criteria]
    unjudged = [each.reason for each in criteria if each.outcome == "unjudged"]
    if record.written:
        record.status, record.verdict, record.message = "pass", "Wrote", _written(record, target)
    elif unjudged or any(each.right is None for each in record.queries):
        cause = unjudged[0] if unjudged else "A trigger query could not be judged."
        record.status, record.message = "error", f"The pilot broke, so nothing was written. {cause}"
    else:
        record.status, record.verdict, record.message = (
            "fail",
            "Nothing kept",
            _lesson(record, target, config),
        )
    record.findings = list(_findings(record, target))
    record.notes = [
        *(line for draft in record.prompts for line in _prompt_lines(draft)),
        *_query_lines(record),
        *_gaps(record, target),
        *record.notes,
    ]


def _written(record: DraftCase, target: Target) -> str:
    kept, parts = [draft for draft in record.prompts if draft.kept], []
    if kept:
        criteria = plural(sum(len(draft.kept) for draft in kept), "criterion", "criteria")
        parts.append(f"{plural(len(kept), 'prompt')} with {criteria} in {target.suite}")
    if target.trigger_set in record.written:
        parts.append(
            f"{plural(len(queries_to_keep(record.queries)), 'query', 'queries')} in {target.trigger_set}"
        )
    return f"{', and '.join(parts)}."


def _lesson(record: DraftCase, target: Target, config: Config) -> str:
    """What it suggests that nothing was kept, by the commonest reason that the pilot gave."""
    noun, counts = target.noun, Counter(each.outcome for draft in record.prompts for each in draft.criteria)
    without, missed = counts["met_without"], counts["not_followed"]
    of_all = f"of {plural(without + missed, 'piloted criterion', 'piloted criteria')}"
    if record.queries:
        return "No query that should choose the skill did. Its description may not say when to use it."
    if not without + missed:
        return (
            "The drafting model wrote no criterion that could be piloted, which says nothing about the "
            f"{noun}. Try a more capable --author."
        )
    if without >= missed:
        return (
            f"{without} {of_all} passed without the {noun} too. The model may already do what it asks, "
            "so that it adds little, or its value may show only in harder tasks, which you can write by hand."
        )
    lacking = "" if config.allow_commands else " If it needs to run commands, pass --allow-commands."
    return (
        f"{missed} {of_all} failed even with the {noun}. The model may not follow it, or it may need "
        f"tools that the pilot lacks.{lacking}"
    )


def _findings(record: DraftCase, target: Target) -> Iterator[Finding]:
    for draft in record.prompts:
        for each in draft.criteria:
            if each.outcome == "not_followed" and each.lines:
                yield Finding(
                    target=one_line(each.source, 160),
                    message=f"The model did not follow this rule for {_quoted(draft.prompt)}, "
                    f"going by the criterion {_quoted(each.text)}. {each.reason}",
                    file=each.lines.file,
                    line=each.lines.start,
                )
    for query in record.queries:
        if query.right is False:
            wrong = (
                "was not chosen for this query" if query.should_trigger else "was chosen for this near miss"
            )
            yield Finding(
                target=one_line(query.query, 160), message=f"The skill {wrong}.", file=target.version.file
            )


def _prompt_lines(draft: DraftedPrompt) -> Iterator[str]:
    yield f"Prompt {'kept' if draft.kept else 'dropped'}: {_quoted(draft.prompt)}" + (
        "" if draft.criteria else ", which has no criterion."
    )
    for each in draft.criteria:
        if each.outcome == "kept":
            yield f"Criterion kept: {_quoted(each.text)}, which tests {each.lines}."
        else:
            why = "It is missed even with the rule." if each.outcome == "not_followed" else each.reason
            yield f"Criterion dropped: {_quoted(each.text)}. {why}"


def _query_lines(record: DraftCase) -> Iterator[str]:
    kept = queries_to_keep(record.queries)
    for should, title in ((True, "should choose it"), (False, "should not")):
        if queries := [_quoted(query, 60) for query, wanted in kept.items() if wanted is should]:
            yield f"Queries kept that {title}: {', '.join(queries)}"
    for each in record.queries:
        if each.query not in kept:
            why = {
                None: "It was not judged",
                False: "The choice was wrong",
                True: "Near misses alone test little",
            }
            yield f"Query dropped: {_quoted(each.query, 60)}. {why[each.right]}."


def _gaps(record: DraftCase, target: Target) -> Iterator[str]:
    if record.untested:
        lead = "No test for" if target.changed is None else "No test for the changed lines"
        names = [_section(each, target) for each in record.untested]
        yield f"{lead}: {first_few(names, MOST_SECTIONS)}."
    if target.changed is None and any(
        not each.source for case in target.cases for each in case.criteria if case.should_trigger is None
    ):
        yield "Criteria that have no source are not counted, and may test some of those."
    shown = shown_files(target)
    if target.changed is None and (unseen := [name for name in target.references if name not in shown]):
        yield f"For their length, these were not shown to the drafting model: {first_few(unseen, 5)}."


def _section(section: Section, target: Target) -> str:
    if not section.title:
        return section.file if section.file in target.references and target.changed is None else str(section)
    place = (
        f"line {section.start}" if section.file == target.version.file else f"{section.file}:{section.start}"
    )
    return f"{_quoted(section.title)} ({place})"


def _quoted(text: str, most: int = 100) -> str:
    return f'"{one_line(text, most)}"'

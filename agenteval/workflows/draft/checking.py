"""What code checks in a model's cases before any is run."""

import re
from collections.abc import Collection, Iterable, Sequence

from agenteval.cases.case import CaseCriterion, EvalCase
from agenteval.cases.criteria import add_criterion
from agenteval.cases.writing import input_path
from agenteval.core.draft import DraftedCriterion, DraftedPrompt
from agenteval.core.errors import InputError
from agenteval.core.quotes import is_quotable, token_spans
from agenteval.workflows.draft.questions import CRITERIA, CaseReply
from agenteval.workflows.draft.targets import Target

# A word or two could be found anywhere, and a whole section would claim lines that nothing tests.
FEWEST_SOURCE_TOKENS, MOST_SOURCE_CHARS = 3, 600

_BARE_RULE = re.compile(
    r"(?:contains|not-contains|regex|used|file|file-matches|run):.*|valid-json", re.DOTALL
)


def checked_prompts(replies: Iterable[CaseReply], taken: Collection[str]) -> list[DraftedPrompt]:
    """The model's cases, with whatever could not run marked. `taken` are the prompts that the suite has."""
    drafts: list[DraftedPrompt] = []
    for reply in replies:
        criteria = (_criterion(each.text, each.source) for each in reply.criteria)
        draft = DraftedPrompt(
            name=re.sub(r"\W+", "-", reply.name.lower()).strip("-"),
            prompt=reply.prompt.strip(),
            criteria=list({each.text: each for each in criteria}.values())[:CRITERIA],
        )
        try:
            draft.files = {input_path(None, each.path): each.content for each in reply.files}
        except InputError as error:
            draft.drop_all("cannot_run", f"{error.cause}.")
        if not is_quotable(draft.prompt):
            draft.drop_all("cannot_run", "The prompt is empty.")
        elif draft.prompt in taken or any(draft.prompt == each.prompt for each in drafts):
            draft.drop_all("cannot_run", "The prompt repeats another.")
        drafts.append(draft)
    return drafts


def find_sources(target: Target, criteria: Sequence[DraftedCriterion]) -> None:
    """Give each criterion the subject's own spelling of its source, and its lines, or mark why it has none."""
    found = target.text.find(each.source for each in criteria)
    for each in criteria:
        passage, each.outcome = found.get(each.source), "no_source"
        if passage is None:
            each.reason = f"Its source is not in the {target.noun}."
        elif len(token_spans(passage.text)) < FEWEST_SOURCE_TOKENS:
            each.reason = "Its source is too short to state a rule."
        elif len(passage.text) > MOST_SOURCE_CHARS:
            each.reason = "Its source is too long to be one rule."
        else:
            each.source, each.lines, each.outcome, each.reason = passage.text, passage.lines, "kept", ""
            if target.changed is not None and target.changed.isdisjoint(passage.lines.each):
                each.outcome, each.reason = "unchanged", "It tests none of the changed lines."


def _criterion(text: str, source: str) -> DraftedCriterion:
    """Read as a suite's would be. A rule that lacks its backticks gets them, or the judge would be asked about it."""
    text = text.strip()
    if _BARE_RULE.fullmatch(text):
        fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
        text = f"{fence}{text}{' ' * text.endswith('`')}{fence}"
    case = EvalCase("", "", "", 0)
    add_criterion(case, CaseCriterion(id="G1", text=text, line=0))
    drafted = DraftedCriterion(text=case.criteria[0].text if case.criteria else text, source=source)
    if case.problems:
        drafted.outcome, drafted.reason = "cannot_run", f"{case.problems[0].cause}."
    elif case.criteria[0].command:
        drafted.outcome, drafted.reason = "cannot_run", "A draft holds no command."
    elif not is_quotable(text):
        drafted.outcome, drafted.reason = "cannot_run", "It is empty."
    return drafted

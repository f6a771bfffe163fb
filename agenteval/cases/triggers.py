"""A case of a trigger set: a query, and whether the skill should be chosen for it."""

from agenteval.cases.case import CaseCriterion, EvalCase, Fixture
from agenteval.cases.evals_json import DRAFTED, PROMPT, has_criteria
from agenteval.cases.json_item import Item, plain_key
from agenteval.core.transcript_checks import SkillChosen
from agenteval.library.index import LibraryEntry

QUERY = ("query", *PROMPT)
LISTS = {"should_trigger": True, "should_not_trigger": False}

_KEYS = ("should_trigger", "should_fire")
_LOOSE_KEYS = ("expected", "expect", "expected_skill", "expected_trigger", "trigger")
_WORDS = {
    **dict.fromkeys(("true", "yes", "1", "trigger", "should_trigger"), True),
    **dict.fromkeys(("false", "no", "0", "no_trigger", "not_trigger", "should_not_trigger"), False),
}


def read_loosely(item: Item) -> None:
    """In a file that is named as a trigger set, one word under such a key is the answer."""
    for key in _LOOSE_KEYS:
        value = item.fields.get(key)
        is_word = isinstance(value, str | bool) and len(str(value).split()) == 1
        if is_word and item.fields.keys().isdisjoint(_KEYS):
            item.fields["should_trigger"] = item.get(key)


def is_trigger(item: Item) -> bool:
    """A case with criteria of its own tests more than the choice."""
    return not item.fields.keys().isdisjoint(_KEYS) and not has_criteria(item)


def skill_named(item: Item) -> str:
    """A set for several skills names the one to be chosen, in place of true."""
    name = item.text(*_KEYS) if is_trigger(item) else ""
    return "" if plain_key(name) in _WORDS else name


def fill(case: EvalCase, item: Item, skill: LibraryEntry | None) -> None:
    given = next(item.get(key) for key in _KEYS if key in item.fields)
    wanted = True if skill_named(item) else _WORDS.get(plain_key(str(given)))
    case.prompt, case.should_trigger, case.fixture = item.text(*QUERY), bool(wanted), Fixture()
    case.drafted = bool(item.get(DRAFTED))
    if not case.prompt:
        case.skip("has no query", 'Add "query", with what a user would type.')
    if wanted is None:
        case.skip("does not say whether the skill should be chosen", 'Set "should_trigger" to true or false.')
    case.criteria = [choice_criterion(skill.qualified if skill else case.subject, bool(wanted), case.line)]


def choice_criterion(skill: str, wanted: bool, line: int) -> CaseCriterion:
    """Its text names no skill, so that a renamed skill's cases are not taken for edited ones."""
    text = "Chooses the skill" if wanted else "Does not choose the skill"
    return CaseCriterion(id="G1", text=text, line=line, check=SkillChosen(skill, wanted))

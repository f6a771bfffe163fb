"""A definition to vary, and scripted replies to it."""

import itertools

OPUS, HAIKU = "claude-opus-5-6", "claude-haiku-5-5"
FILE = "_docs/model-tests/cases.md"
RESULTS = "_docs/model-tests/results"


def case(name="notes", models="Opus -> Haiku", green=("Lists the change", "Is polite"), red=("Invents",)):
    lists = ["\n".join(f"- {text}" for text in texts) for texts in (green, red)]
    return (
        f"### {name} ({models})\n\n**Test input:**\n\nDraft the {name}.\n\n"
        f"**GREEN criteria**\n\n{lists[0]}\n\n**RED indicators**\n\n{lists[1]}\n\n"
    )


def scripted(baseline=lambda n: {}, proposed=lambda n: {}):
    """A responder. For its nth output, each model's function gives the judge's results or its whole reply."""
    counters = {True: itertools.count(1), False: itertools.count(1)}
    judgments = {}

    def respond(call):
        if call.is_scoring:
            given = judgments[call.part()]
            return call.scores(**given) if isinstance(given, dict) else given
        first = call.model == OPUS
        number = next(counters[first])
        text = f"Draft {number} in the {'first' if first else 'second'} style."
        judgments[text] = (baseline if first else proposed)(number)
        return text

    return respond


def subject_calls(server):
    return [call for call in server.calls if not call.is_scoring]


def by_skill(results):
    """A responder whose subject follows its skill. `results` gives the judge's, by a word of the skill's text."""

    def respond(call):
        if call.is_scoring:
            given = results.get(call.part().split()[-1], {})
            return call.scores(**(given() if callable(given) else given))
        word = next((word for word in results if word in call.system), "nothing")
        return f"{call.prompt.splitlines()[-1]} Written from {word}"

    return respond


def prompts(name="notes", count=6, **parts):
    """Several cases of one skill, each with an input of its own."""
    return "".join(case(name, **parts).replace("Draft the", f"Draft part {n} of the") for n in range(count))

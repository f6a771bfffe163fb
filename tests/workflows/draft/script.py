"""A skill, and scripted replies for drafting it. The subject obeys each rule that it is shown, but for one."""

import json
import re

from tests.support.server import Use

TITLE = "Open the notes with the word SHIPPED."
SIGN = "Sign them as the Harbour team."
ROMAN = "Number the items in Roman numerals."
SKILL = f"""\
---
name: notes
description: Writes release notes.
---
# Title

{TITLE}

# Ending

{SIGN}
{ROMAN}

# Tone

Be polite to the reader.
"""
OBEYED = {TITLE: "SHIPPED", SIGN: "Harbour", "End with the word OVER.": "OVER"}


def case(prompt, *criteria, files=()):
    return {
        "name": "A case",
        "prompt": prompt,
        "files": [{"path": path, "content": text} for path, text in dict(files).items()],
        "criteria": [{"text": text, "source": source} for text, source in criteria],
    }


class Script:
    """`rounds` are the cases of the first round and of the second."""

    def __init__(self):
        self.rounds = [[case("Write up 1.2.", ("`contains: SHIPPED`", TITLE))], []]
        self.sources = []
        self.triggers = {
            "should_trigger": ["What is new in the release?"],
            "should_not_trigger": ["Take minutes."],
        }

    def __call__(self, call):
        if call.keys == ["cases"]:
            return {
                "cases": self.rounds["Write up to 2 " in call.prompt and "No check quotes" in call.prompt]
            }
        if call.keys == ["sources"]:
            return {"sources": self.sources}
        if "should_trigger" in call.keys:
            return self.triggers
        if call.is_scoring:
            return call.scores(**dict.fromkeys(call.ids, "met" if "Harbour" in call.part() else "unmet"))
        if "Skill" in call.tools and "release" in call.prompt:
            return Use("Skill", {"skill": re.search(r"^- (\S+): Writes", call.system, re.M)[1]})
        return " ".join(
            ["Here are the notes.", *(word for rule, word in OBEYED.items() if rule in call.system)]
        )


def suite(repo, file="skills/notes/evals/evals.json"):
    return json.loads((repo / file).read_text())

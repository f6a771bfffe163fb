"""What a user types after a skill's name, and Claude Code's variables, put where the skill asks for them."""

import re
from collections.abc import Sequence

VARIABLES = {
    "CLAUDE_PROJECT_DIR": "/workspace",
    "CLAUDE_PLUGIN_DATA": "/home/agent/.claude/plugin-data",
    "CLAUDE_SESSION_ID": "00000000-0000-4000-8000-000000000000",  # fixed, so that a trial can be replayed
    "CLAUDE_EFFORT": "high",
}
# A price such as $1.00 is no placeholder, and nor is awk's {print $1}.
_PLACEHOLDER = re.compile(
    r"(?P<escape>\\)?\$(?:ARGUMENTS\[(?P<index>\d{1,4})\]|(?P<number>\d{1,4})(?![\w}]|[.,]\d)"
    r"|\{(?P<variable>CLAUDE_\w++)\}|(?P<name>[A-Za-z_]\w*+))"
)
_WORD = re.compile(r""""([^"]*+)"|'([^']*+)'|(\S++)""")


def words_of(arguments: str) -> list[str]:
    return ["".join(parts) for parts in _WORD.findall(arguments)]


def fill_arguments(text: str, arguments: str, names: Sequence[str] = (), effort: str | None = None) -> str:
    """`$ARGUMENTS` is all of them. `$N`, `$ARGUMENTS[N]` and each of `names` is one word, counted from 0.

    `$N` stays as it is if there is no such word, and a backslash before a placeholder keeps it as text.
    """
    if "$" not in text:
        return text
    words = words_of(arguments)
    named = {name: "".join(words[index : index + 1]) for index, name in enumerate(names)}
    named["ARGUMENTS"] = arguments
    variables = VARIABLES | ({"CLAUDE_EFFORT": effort} if effort else {})

    def value(found: re.Match[str]) -> str:
        if found["variable"]:
            return variables.get(found["variable"], found[0]) if not found["escape"] else found[0]
        if found["name"] and found["name"] not in named:
            return found[0]
        if found["escape"]:
            return found[0][1:]
        if found["name"]:
            return named[found["name"]]
        index = int(found["index"] or found["number"])
        return words[index] if index < len(words) else found[0] * bool(found["number"])

    return _PLACEHOLDER.sub(value, text)

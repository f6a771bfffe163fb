"""A skill's text as a subject gets it: with its inline commands run, and its `@file` mentions attached."""

import re
import shlex
from collections.abc import Awaitable, Callable, Collection, Iterable
from contextlib import suppress

from agenteval.core.arguments import VARIABLES, words_of
from agenteval.files.templates import prompt
from agenteval.library.skill import INLINE_COMMAND
from agenteval.subjects.execution.scratch import Scratch
from agenteval.subjects.toolbox import Refused
from agenteval.subjects.tools import file_tools
from agenteval.subjects.tools.definitions import Read

_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]++)"|(\S++))')


async def with_inline_commands(
    text: str, known: Collection[str], run: Callable[[str], Awaitable[str]] | None, arguments: str = ""
) -> str:
    """The text with each `known` command replaced by its output. With no `run`, a remark stands there."""
    pieces, following = [], 0
    for found in INLINE_COMMAND.finditer(text):
        if (command := (found[1] or found[2]).strip()) in known:
            output = f"(the output of `{command}`, which was not run)"
            if run:
                output = await run(_with_arguments(command, arguments))
            pieces += [text[following : found.start()], output]
            following = found.end()
    return "".join([*pieces, text[following:]])


def _with_arguments(command: str, arguments: str) -> str:
    """They go in as variables, so that a subject cannot write a command through them."""
    lines = [f"ARGUMENTS={shlex.quote(arguments)}"]
    lines += [f"{name}={value}" for name, value in VARIABLES.items() if name in command]
    if re.search(r"\$\d", command) and (words := words_of(arguments)):
        lines.append(f"BASH_ARGV0={shlex.quote(words[0])}; set -- {shlex.join(words[1:])}")
    return "\n".join([*lines, command])


def with_attachments(text: str, mentioning: Iterable[str], scratch: Scratch) -> str:
    """The text, then each file that the `mentioning` texts name as `@path` and that the subject could read."""
    files = {}
    for quoted, bare in dict.fromkeys(found for each in mentioning for found in _MENTION.findall(each)):
        path = quoted or bare.rstrip(".,;:!?)]`'\"")
        with suppress(Refused, OSError, ValueError):
            files[path] = file_tools.read(scratch, Read(file_path=path))
    return prompt("workspace-attached", text=text, files=files) if files else text

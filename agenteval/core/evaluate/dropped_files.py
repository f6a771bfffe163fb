"""A worker's changes to files other than its output. They are not kept, so work that has any is not accepted."""

import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from agenteval.core.errors import first_few
from agenteval.core.evaluate.verdict import AntiPattern

_LOADS = re.compile(r"\b(?:import|require|require_relative|include)\b|^\s*+(?:from|use|mod|source)\b")


def dropped_files(
    changed: Sequence[str], made_earlier: Collection[str], text: str, target: str | None
) -> list[AntiPattern]:
    """Faults for the files `changed` in this round, and for an earlier round's helper that the text still uses."""
    remedy = f"Put all the work in {target or 'your last message'}, and leave every other file as it was."
    faults = []
    if changed:
        change = f"The changes to {first_few(changed, 5)} are not kept. {remedy}"
        faults.append(AntiPattern(kind="dropped-file", change=change))
    for name in made_earlier:
        if name not in changed and (found := _first_use(text, PurePosixPath(name))):
            change = f"This needs {name}, which was not kept. {remedy}"
            faults.append(AntiPattern(kind="dropped-file", line=found[0], quote=found[1], change=change))
    return faults


def _first_use(text: str, file: PurePosixPath) -> tuple[int, str] | None:
    """The first line that names the file or imports it, with its number."""
    module = file.parent.name if file.stem in ("__init__", "index", "mod") and file.parent.name else file.stem
    by_name, by_module = (
        re.compile(rf"(?<![\w-]){re.escape(each)}(?![\w-])") for each in (file.name, module)
    )
    for number, line in enumerate(text.split("\n"), 1):
        if (file.suffix and by_name.search(line)) or (_LOADS.search(line) and by_module.search(line)):
            return number, line.strip()
    return None

"""The three-label package, and lists of criteria as people write them."""

import re
from dataclasses import dataclass, field
from textwrap import dedent

from agenteval.core.errors import InputError
from agenteval.core.fences import unfenced
from agenteval.workflows.evaluate.criteria import RawCriterion, read_criteria

OUTPUT, CLAIM, CRITERIA, TASK = "GENERATOR OUTPUT", "GENERATOR CLAIM", "EVALUATION CRITERIA", "TASK"

# Labels are found line by line, not by parsing Markdown, because the output may hold an unclosed fence.
_LABEL = re.compile(
    r"\s{0,3}(?:#{1,6}\s*+)?(?:\d[.)]\s*+)?[*_]{0,3}"
    r"(?P<name>generator[\s_]++(?:output|claim)|evaluation[\s_]++criteria|(?:original[\s_]++)?task)"
    r"(?:[*_]{1,3}\s*+[:：]|\s*+[:：][*_]{1,3}(?!\S)|\s*+[:：]|[*_]{0,3}\s*+#*+\s*+$)\s*+(?P<rest>.*)",
    re.IGNORECASE,
)
_LIKE_CRITERIA = re.compile(
    r"[\W\d_]*+(?:(?:eval\w*+|acceptance|success)[ _-])?criteri(?:a|on)\b", re.IGNORECASE
)
_NUMBERED = re.compile(r"[\s#]*\d")
_UNDERLINE = re.compile(r"(?:={3,}|-{4,})\s*")
_SEPARATELY = "Pass the parts separately: --output FILE, --task-file FILE, --claim TEXT and --rubric FILE."


class BadPackage(InputError):
    """A package whose labels do not say which part is which."""


@dataclass(frozen=True)
class Package:
    """The work with its claim, task and criteria. `offset` is the number of lines above the output in its file."""

    output: str
    claim: str | None = None
    task: str | None = None
    criteria: list[RawCriterion] = field(default_factory=list)
    offset: int = 0
    warnings: list[str] = field(default_factory=list)


def read_package(text: str, name: str) -> Package:
    inner = unfenced(text, keep_lines=True, nested=True)
    if _LABEL.match(inner.lstrip("\n")):
        text = inner
    parts = _parts(text.split("\n"), name)
    if OUTPUT not in parts:
        parts = _parts(dedent(text).split("\n"), name)
    if OUTPUT not in parts:
        remedy = "Add that label, or pass the work itself with --output FILE."
        raise BadPackage(f"it has no {OUTPUT} label", file=name, remedy=remedy)
    offset, output = parts[OUTPUT]
    above, listed = parts.get(CRITERIA, (0, ""))
    criteria, warnings = read_criteria(listed, name, above)
    warnings += _stray_criteria(text.split("\n"), parts, name)
    claim, task = (parts.get(label, (0, ""))[1].strip() or None for label in (CLAIM, TASK))
    return Package(output, claim, task or _task_within(output), criteria, offset, warnings)


def split_claim(text: str) -> tuple[str, str | None]:
    """A worker that answers with a package has its claim taken off. It cannot set its own criteria."""
    opening = _LABEL.match(text.lstrip().partition("\n")[0])
    if not opening or _name(opening) != OUTPUT:
        return text, None
    package = read_package(text, "the worker's reply")
    return package.output, package.claim


def _parts(lines: list[str], name: str) -> dict[str, tuple[int, str]]:
    """Each label's text, and the number of lines above that text."""
    starts: dict[str, tuple[int, str]] = {}
    current = None
    for index, line in enumerate(lines):
        found = _LABEL.match(line)
        # What the generator wrote cannot become the task, which the judge is shown as ours.
        if not found or (_name(found) == TASK and current in (OUTPUT, CLAIM, TASK)):
            continue
        if _name(found) == TASK and current == CRITERIA and _is_criterion(found, lines[starts[CRITERIA][0]]):
            continue
        current = _name(found)
        if current in starts:
            cause = f"{current} also stands at line {starts[current][0] + 1}, so the package is ambiguous"
            raise BadPackage(cause, file=name, line=index + 1, remedy=_SEPARATELY)
        starts[current] = index, found["rest"]
    ends = [*(index for index, _ in starts.values()), len(lines)][1:]
    parts = {}
    for (label, (index, rest)), end in zip(starts.items(), ends, strict=True):
        body = [rest, *lines[index + 1 : end]]
        if not rest and len(body) > 1 and _UNDERLINE.fullmatch(body[1]):
            body[1] = ""
        blank = next((number for number, line in enumerate(body) if line.strip()), len(body))
        parts[label] = index + blank, "\n".join(body[blank:]).rstrip()
    return parts


def _stray_criteria(lines: list[str], parts: dict[str, tuple[int, str]], name: str) -> list[str]:
    """Under a label that is not quite ours, criteria would be taken for part of the claim, or passed over."""
    own = [
        range(above - 1, above + text.count("\n") + 1)
        for label, (above, text) in parts.items()
        if label == CRITERIA or (label == OUTPUT and (CRITERIA in parts or CLAIM in parts))
    ]
    return [
        f"{name}:{index + 1}: this is not the label {CRITERIA}, so what follows it is not scored."
        for index, line in enumerate(lines)
        if _LIKE_CRITERIA.match(line) and not _LABEL.match(line) and not any(index in part for part in own)
    ]


def _is_criterion(task: re.Match[str], heading: str) -> bool:
    """Taken for a label, "2. Task: it is done" would swallow the criteria below it, and none would be judged."""
    if _NUMBERED.match(task[0]) and not _NUMBERED.match(heading):
        return True
    return bool(task["rest"]) and task["name"] in ("Task", "task")


def _name(label: re.Match[str]) -> str:
    return " ".join(label["name"].upper().replace("_", " ").split()).removeprefix("ORIGINAL ")


def _task_within(output: str) -> str | None:
    """An orchestrator may put the task at the head of the output. Its first paragraph is taken to be it."""
    first, _, rest = output.partition("\n")
    found = _LABEL.match(first)
    if not found or _name(found) != TASK:
        return None
    return f"{found['rest']}\n{rest}".strip().partition("\n\n")[0] or None

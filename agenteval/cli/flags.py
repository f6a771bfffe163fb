"""The flags that commands share, declared once."""

from pathlib import Path
from typing import Annotated, Any

import typer

_MODELS, _RUN, _OUTPUT = "Models", "Running", "Output"


def argument(text: str, metavar: str | None = None) -> Any:
    return typer.Argument(help=text, metavar=metavar)


def option(usage: str, text: str, panel: str | None = None) -> Any:
    """`usage` is as the help shows it, such as `--jobs -j N`. `panel` is the heading that it stands under."""
    words = usage.split()
    metavar = None if words[-1].startswith("-") else words.pop()
    return typer.Option(*words, help=text, metavar=metavar, rich_help_panel=panel, show_default=False)


def _flag(kind: Any, usage: str, panel: str, text: str) -> tuple[Any, Any]:
    return Annotated[kind, option(usage, text, panel)], False if kind is bool else None


SHARED = {
    "judge": _flag(
        str | None, "--judge MODEL", _MODELS, "The judge, as a tier or `[provider:]name`. Default: sonnet."
    ),
    "provider": _flag(
        str | None,
        "--provider NAME",
        _MODELS,
        "For bare names: anthropic (default), bedrock, vertex, foundry, claude-code, openai or local.",
    ),
    "tier": _flag(list[str] | None, "--tier TIER=MODEL", _MODELS, "Remap opus, sonnet or haiku. Repeatable."),
    "votes": _flag(int | None, "--votes N", _MODELS, "Take the majority of this many judgments. Default: 1."),
    "max_tokens": _flag(
        int | None,
        "--max-tokens N",
        _MODELS,
        "The longest reply, thinking included. Default: 64000 for Claude.",
    ),
    "root": _flag(
        Path | None, "--root DIR", _RUN, "The repository. Default: the enclosing git root, else here."
    ),
    "trials": _flag(
        str | None,
        "--trials N",
        _RUN,
        "Run each case this many times, or auto: until the evidence is in. Default: auto, or 1 in battery.",
    ),
    "jobs": _flag(
        int | None,
        "--jobs -j N",
        _RUN,
        "Cases in flight at once. Default: 8, or 1 when ab-test compares headings.",
    ),
    "timeout": _flag(
        float | None,
        "--timeout S",
        _RUN,
        "Seconds allowed for a silent call, a command or a trial with tools. Default: 300, or 1800 for a trial.",
    ),
    "max_cost": _flag(
        float | None, "--max-cost USD", _RUN, "Stop at this cost. Calls in flight count against it."
    ),
    "strict": _flag(bool | None, "--strict/--no-strict", _RUN, "An inconclusive or skipped case exits 1."),
    "no_cache": _flag(bool, "--no-cache", _RUN, "Neither read nor write cached judgments and stored trials."),
    "resume": _flag(
        bool, "--resume", _RUN, "Finish the latest run on these inputs, repeating no finished call."
    ),
    "batch": _flag(
        bool, "--batch", _RUN, "Use Anthropic's Message Batches: half the price, and may take hours."
    ),
    "shard": _flag(str | None, "--shard I/N", _RUN, "Run one share of the cases, such as 2/4."),
    "allow_commands": _flag(bool, "--allow-commands", _RUN, "Run commands that repository files name."),
    "dry_run": _flag(
        bool, "--dry-run", _RUN, "Show what would be sent and its cost. Call and write nothing."
    ),
    "show_prompts": _flag(bool, "--show-prompts", _RUN, "A dry run that prints every prompt."),
    "yes": _flag(bool, "--yes -y", _RUN, "Do not ask before a run of over 100 calls."),
    "json": _flag(bool, "--json", _OUTPUT, "Print one JSON document, and nothing else, on stdout."),
    "junit": _flag(Path | None, "--junit FILE", _OUTPUT, "Also write a JUnit XML report."),
}

# Shared flags that a command takes only by naming them in `also`.
OPTIONAL = {
    "runner": _flag(
        str | None, "--runner NAME", _RUN, "What runs the subject: loop (default), claude-code or codex."
    ),
    "accept": _flag(
        list[str] | None,
        "--accept NAME",
        _RUN,
        "Let this skill, role, scenario or spec through. `settings` uses today's settings file. Repeatable.",
    ),
}

MaxSteps = Annotated[
    int | None,
    option("--max-steps N", "Replies allowed to a subject with tools in one trial. Default: 30.", _RUN),
]
Changed = Annotated[
    str | None, option("--changed REF", "Run only what the diff from the merge base with REF can affect.")
]
RequireCases = Annotated[
    bool | None,
    option(
        "--require-cases/--no-require-cases",
        "Exit 1 if a changed skill, agent or role has no case or scenario.",
    ),
]

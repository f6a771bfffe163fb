"""Where each view of a result is written: the screen, GitHub, the run folder, and files that the user names."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from agenteval.core.errors import InputError
from agenteval.core.result import RunResult
from agenteval.core.secrets import redact, redact_json, secrets_in
from agenteval.files.config import Config, configure
from agenteval.files.paths import StrPath, shown
from agenteval.files.text import pieces_of, why, write_output
from agenteval.reports.console import Screen, ignoring_write_errors
from agenteval.reports.markdown import markdown_pieces, markdown_report
from agenteval.reports.terminal import show_problems, show_result
from agenteval.runs.folder import REPORT
from agenteval.runs.result_file import result_json
from agenteval.runs.store import Store


def show(result: RunResult[Any], root: Path, *, as_json: bool, prompts: bool = False) -> None:
    if os.environ.get("GITHUB_ACTIONS") == "true" and not result.plan:
        with ignoring_write_errors(sys.stderr):
            _tell_github(result, root)
    if as_json:
        show_problems(result, root, Screen(sys.stderr))
        print_json(result)
    else:
        show_result(result, root, Screen(sys.stdout), Screen(sys.stderr), prompts=prompts)


def print_json(result: RunResult[Any]) -> None:
    """If it cannot be written, a run that passed exits 3."""
    if not print_json_pieces(result_json(result, ensure_ascii=True)):
        result.exit_code = result.exit_code or 3


def print_json_pieces(pieces: Iterable[str]) -> bool:
    """Print ASCII JSON, with no secret and nothing that a CI runner would obey. Returns whether that worked.

    A reader that has left, as `head` does, is no failure.
    """
    secrets = secrets_in(os.environ)
    with ignoring_write_errors(sys.stdout) as errors:
        for piece in pieces:
            sys.stdout.write(redact_json(piece, secrets).replace("##[", "#\\u0023["))
        print()
    if failed := errors and not isinstance(errors[0], BrokenPipeError):
        cause = f"The JSON could not be written ({why(errors[0])}). `agenteval report --json` prints a stored run."
        Screen(sys.stderr).line(("Error:", "bold red"), cause)
    return not failed


def store_report(result: RunResult[Any], store: Store, folder: Path, config: Config) -> Iterator[str]:
    """Make `folder` the result's own, and write its Markdown report there. Returns the report's lines."""
    result.run_id, result.run_dir = folder.name, shown(config.store, folder)
    if store.write(folder / REPORT, markdown_pieces(result, config)):
        result.reports.append(f"{result.run_dir}/{REPORT}")
    return _lines(folder / REPORT)


def write_junit(options: Mapping[str, Any], *results: RunResult[Any]) -> None:
    """If the options ask for it, which a dry run never does."""
    if options.get("junit") and not options.get("dry_run"):
        from agenteval.reports.junit import junit_report

        write_view("The JUnit report", options["junit"], junit_report(*results))


def write_view(name: str, path: StrPath, text: str | Iterable[str]) -> None:
    secrets = secrets_in(os.environ)
    try:
        write_output(Path(path), (redact(piece, secrets) for piece in pieces_of(text)))
    except OSError as error:
        raise InputError(
            f"{name} {path} could not be written ({why(error)})", remedy="Check the path and the disk."
        ) from None


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from file


def _tell_github(result: RunResult[Any], root: Path) -> None:
    from agenteval.reports.github import annotations, job_summary

    secrets = secrets_in(os.environ)
    # The runner reads commands from both streams, and stdout may be reserved for JSON.
    for line in annotations(result, root, Path(os.environ.get("GITHUB_WORKSPACE") or root).resolve()):
        print(redact(line, secrets), file=sys.stderr)
    if target := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(target).open("a", encoding="utf-8") as summary:
                report = redact(markdown_report(result, configure({"root": root})), secrets)
                summary.write(job_summary(report) + "\n")
        except OSError as error:
            result.warnings.append(f"The job summary could not be written ({why(error)}).")

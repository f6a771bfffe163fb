"""The Markdown report."""

from collections.abc import Iterable
from typing import Any

from agenteval.core.result import RunResult
from agenteval.files.config import Config
from agenteval.files.paths import bundled
from agenteval.files.templates import render_pieces, render_with_overrides
from agenteval.library.hidden import REPORT_MARKER
from agenteval.reports.skills import how_to_accept


def markdown_report(result: RunResult[Any], config: Config) -> str:
    return "".join(markdown_pieces(result, config))


def markdown_pieces(result: RunResult[Any], config: Config) -> Iterable[str]:
    """A fault in the repository's own template costs a warning on the result, never the report."""
    name = f"reports/{result.command.replace(' ', '-')}.md.j2"
    if result.command == "ab-test" and "comparison" in result.params:
        name = "reports/ab-test-skills.md.j2"
    elif not bundled("templates", name).is_file():
        name = "reports/plain.md.j2"
    values = {"result": result, "to_accept": how_to_accept(result)}
    if folder := config.settings.report_templates:
        try:
            if not (config.root / folder).is_dir():
                raise FileNotFoundError("there is no such folder")
            text = render_with_overrides(config.root, folder, name, **values)
            return [f"{text.rstrip()}\n\n{REPORT_MARKER}\n"]  # so that no subject is ever shown it
        except Exception as error:  # a template can raise anything
            line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
            cause = f"{type(error).__name__}: {error}{line}"
            warning = f"The report template in {folder} failed ({cause}), so the standard one was used."
            if warning not in result.warnings:
                result.warnings.append(warning)
    return render_pieces(name, **values)

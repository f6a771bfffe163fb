"""A spec as a case, for `acceptance` and `outcome` alike."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from agenteval.core import limits
from agenteval.core.acceptance.verdict import SpecCase
from agenteval.core.errors import InputError, first_few
from agenteval.core.result import Finding
from agenteval.files.config import Config
from agenteval.files.paths import shown
from agenteval.files.text import read_text
from agenteval.graders.measurability import Remark
from agenteval.workflows.acceptance.sections import Section, Spec, heading_names

SpecCaseT = TypeVar("SpecCaseT", bound=SpecCase)

NO_SECTION = "It has no Success Criteria, User-Visible Behavior or Overview section with any content."


def read_spec(
    config: Config, path: Path, kind: type[SpecCaseT], warnings: list[str]
) -> tuple[Spec, Section | None, SpecCaseT]:
    """The spec, the section to judge, and its case as it reads until it is judged. Adds to `warnings`."""
    file = shown(config.root, path)
    spec = Spec(read_text(path, limits.MARKDOWN_BYTES), heading_names(config.settings.acceptance), file)
    case, section = kind(id=file, file=file, status="inconclusive"), spec.resolve()
    for (line, cause, remedy), hides in spec.slips(section):
        if hides:  # a verdict on the rest could block wrongly
            error = InputError(f"{cause}, which hides criteria", file=file, line=line, remedy=remedy)
            case.status, case.line, case.message, case.rationale = "error", line, str(error), str(error)
            return spec, None, case
        warnings.append(str(InputError(cause, file=file, line=line, remedy=remedy)))
    if lines := spec.passed_over(section):
        also = f" (also at {first_few([*map(str, lines[1:])], 5)})" if lines[1:] else ""
        warnings.append(
            f"{file}:{lines[0]}: this reads as a section's title but is no heading{also}, so what follows it "
            "was not judged. To have it judged, start the line with ## outside any code block or comment."
        )
    if section:
        case.line, case.judged_against = section.line, section.kind
        case.message = f"Resolves to {section.kind} at line {section.line}."
    else:
        case.message = case.rationale = NO_SECTION
    return spec, section, case


def located(remarks: Sequence[Remark], file: str, sections: Sequence[Section]) -> list[Finding]:
    """A judge's remarks, each once, with the line of its target where that is found."""
    findings = []
    for remark in {(remark.target, remark.message): remark for remark in remarks}.values():
        line = next(filter(None, (section.line_of(remark.target) for section in sections)), None)
        findings.append(
            Finding(target=remark.target, message=remark.message, file=file if line else None, line=line)
        )
    return findings

"""Which described behaviour has no test. It is a call of its own, so test evidence cannot move the gate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from agenteval.core.acceptance.verdict import AcceptanceCase
from agenteval.core.errors import InputError, NotJudged
from agenteval.core.records import Record
from agenteval.core.schema import few
from agenteval.files.config import Config
from agenteval.files.paths import glob, shown
from agenteval.files.templates import prompt
from agenteval.files.text import read_text
from agenteval.graders.measurability import Remark
from agenteval.graders.votes import judge_once
from agenteval.library.hidden import is_secret, withheld_notes
from agenteval.runs.questions import Question, question
from agenteval.runs.scope import Scope
from agenteval.workflows.acceptance.cases import located
from agenteval.workflows.acceptance.sections import Section

EVIDENCE_CHARS = 60_000


class Coverage(Record):
    coverage_findings: Annotated[list[Remark], few(8)]


@dataclass(frozen=True)
class TestEvidence:
    text: str
    warnings: list[str]


def gather_tests(config: Config, globs: Sequence[str], content: str | None) -> TestEvidence:
    """Trouble with the evidence is only ever a warning."""
    parts, warnings = [content] if content and content.strip() else [], []
    seen = set()
    for pattern in globs:
        try:
            files = glob(config.root, pattern)
        except InputError as error:
            warnings.append(f"Test evidence was left out: {error}")
            continue
        if not files:
            warnings.append(f"No file under the root matches the test pattern '{pattern}'.")
        for file in (file for file in files if file not in seen):
            seen.add(file)
            try:
                name, text = shown(config.root, file), read_text(file)
                if name != pattern and is_secret(shown(config.root, file.resolve()), text.strip):
                    warnings += withheld_notes("the judge", {name: "secrets"})
                else:
                    parts.append(f"File: {name}\n{text}")
            except InputError as error:
                warnings.append(f"Test evidence was left out: {error}")
    text = "\n\n".join(parts)
    if len(text) > EVIDENCE_CHARS:
        cut = f"cut at {EVIDENCE_CHARS:,} of {len(text):,} characters"
        text = f"{text[:EVIDENCE_CHARS]}\n[test evidence {cut}]"
        warnings.append(
            f"The test evidence was {cut}, so coverage findings may name behaviour that is tested."
        )
    return TestEvidence(text, warnings)


def coverage_question(sections: Sequence[Section], tests: str) -> Question[Coverage]:
    behaviour = "\n\n".join(section.text for section in sections)
    body = prompt("coverage", behaviour=behaviour, tests=tests)
    return question(Coverage, prompt("coverage-system"), body, judged=f"{behaviour}\n{tests}")


async def add_coverage(
    asked: Question[Coverage], sections: Sequence[Section], scope: Scope, case: AcceptanceCase
) -> None:
    try:
        remarks = (await judge_once(scope, "coverage", asked)).value.coverage_findings
    except NotJudged as error:
        case.coverage_error = str(error)
        case.notes.append(f"Coverage was not judged: {error}")
        return
    case.coverage_findings = located(remarks, case.file or case.id, sections)
    case.findings += [
        finding.model_copy(update={"message": f"No covering test. {finding.message}"})
        for finding in case.coverage_findings
    ]

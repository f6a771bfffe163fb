"""The Markdown and YAML files of a `claude plugin eval` suite: prompts, graders and mocks."""

import re

from pydantic import ConfigDict

from agenteval.cases.case import EvalCase
from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.core.records import Authored
from agenteval.files.frontmatter import split_frontmatter
from agenteval.files.source import Source
from agenteval.files.yamlfile import Document, Place, parse_yaml

_FOR_PEOPLE = re.compile(r"^(?:description|expected_outcome)[ \t]*+:.*+(?:\n(?:[ \t].*+)?$)*+", re.MULTILINE)


class Open(Authored):
    """A model that accepts unknown keys, since the format is not ours and may grow."""

    model_config = ConfigDict(extra="allow")


def warn_of_unknown_keys(case: EvalCase, document: Document, place: Place, written: Open) -> None:
    for key in written.model_extra or ():
        cause, line = f"'{key}' is not a known key, so it is not used", document.line(*place, key)
        case.warnings.append(InputError(cause, file=document.name, line=line, remedy="Check its spelling."))


def read_markdown(source: Source, name: str) -> tuple[Document, str]:
    """The frontmatter and the body. Prose for people is blanked first, since it is often not valid YAML."""
    text = source.read_text(name, limits.YAML_BYTES)
    parts = split_frontmatter(text)
    if not parts.header and re.match(r"\s*+---[ \t]*+\n[\w-]++:", text):
        raise InputError("its frontmatter is never closed", file=name, line=1, remedy="Close it with ---.")
    above = "\n" * text.count("\n", 0, text.find(parts.header))
    header = _FOR_PEOPLE.sub(lambda prose: "\n" * prose[0].count("\n"), parts.header)
    return parse_yaml(above + header, name, whole_texts=True), parts.body

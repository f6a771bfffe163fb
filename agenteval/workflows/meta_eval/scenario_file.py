"""Reading one scenario, with the files that it names."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from agenteval.core import limits
from agenteval.core.code_criteria import validate_criterion
from agenteval.core.errors import InputError, location
from agenteval.core.meta_eval.scenario import Scenario, is_file_name
from agenteval.files.paths import inside, shown
from agenteval.files.source import Source
from agenteval.files.yamlfile import Document, parse_yaml


@dataclass(frozen=True)
class ScenarioFile:
    """A scenario and its file. `source` is the repository at some commit, or the bundled scenarios' folder."""

    scenario: Scenario
    source: Source
    path: Path
    document: Document
    named: list[Path] = field(default_factory=list)  # the files that its texts come from
    bundled: bool = False

    @property
    def root(self) -> Path:
        return self.source.root

    @property
    def folder(self) -> Path | None:
        """The workspace, where that is a folder and not a commit."""
        found = self.scenario.workspace and _find(self.source, self.path, self.scenario.workspace)
        return found if found and not self.source.is_file(shown(self.root, found)) else None

    @property
    def warnings(self) -> list[str]:
        return [
            f"{self.place(key, label)}: the reviewer is shown the name {text.strip()}, and not that file. "
            f"To show the file, write `{label}: {{file: {text.strip()}}}`."
            for key, texts in (("work", self.scenario.work), ("context", self.scenario.context))
            for label, text in texts.items()
            if is_file_name(text)
        ]

    @property
    def unfinished(self) -> str:
        blanks = self.scenario.blanks
        return f"{self.place(blanks[0])} is a draft: fill in {' and '.join(blanks)}."

    def place(self, *keys: str) -> str:
        return location(shown(self.root, self.path), self.document.line(*keys))


def read_scenario(source: Source, path: Path, *, bundled: bool = False) -> ScenarioFile:
    root, named = source.root, []
    document = parse_yaml(source.read_text(shown(root, path), limits.YAML_BYTES), str(path), whole_texts=True)

    def read(name: str) -> str:
        if not (found := _find(source, path, name)):
            raise InputError("no such file", remedy="Write its path from this scenario's folder.")
        named.append(inside(root, found))
        return source.read_text(shown(root, found))

    scenario = parse_scenario(document, read)
    for index, point in enumerate(scenario.key_points):
        validate_criterion(point, str(path), document.line("key_points", index))
    return ScenarioFile(scenario, source, path, document, named, bundled)


def parse_scenario(document: Document, read: Callable[[str], str]) -> Scenario:
    """`read` gives the text for each `{file: PATH}`."""
    for key in ("work", "context"):
        texts = document.data.get(key) if isinstance(document.data, dict) else None
        for label, value in texts.items() if isinstance(texts, dict) else ():
            if isinstance(value, dict) and list(value) == ["file"] and isinstance(value["file"], str):
                try:
                    texts[label] = read(value["file"].strip())  # type: ignore[index]
                except InputError as error:
                    cause, line = f"{value['file']}: {error.cause}", document.line(key, label)
                    raise InputError(cause, file=document.name, line=line, remedy=error.remedy) from None
    return document.validate(Scenario)


def _find(source: Source, scenario: Path, name: str) -> Path | None:
    """A path that leads outside the repository is found too, so that it is refused by name."""
    for start in (scenario.parent, source.root):
        place = os.path.normpath(start / name.replace("\\", "/"))
        if source.is_file(place) or source.is_folder(place):
            return Path(place)
        if source.real(place) is None and os.path.exists(place):  # noqa: PTH110 - it never raises
            return Path(place)
    return None

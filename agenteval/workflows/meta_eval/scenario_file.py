"""Reading one scenario, with the files that it names."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from agenteval.core.code_criteria import validate_criterion
from agenteval.core.errors import InputError, location
from agenteval.core.meta_eval.scenario import Scenario, is_file_name
from agenteval.files.paths import inside, shown
from agenteval.files.text import read_text
from agenteval.files.yamlfile import Document, read_yaml


@dataclass(frozen=True)
class ScenarioFile:
    """`root` is what its paths must stay in: the repository, or the folder of the bundled scenarios."""

    scenario: Scenario
    root: Path
    path: Path
    document: Document
    named: list[Path] = field(default_factory=list)  # the files that its texts come from
    bundled: bool = False

    @property
    def folder(self) -> Path | None:
        """The workspace, where that is a folder and not a commit."""
        found = self.scenario.workspace and _find(self.root, self.path, self.scenario.workspace)
        return found if found and found.is_dir() else None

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


def read_scenario(root: Path, path: Path, *, bundled: bool = False) -> ScenarioFile:
    document, named = read_yaml(path), []

    def read(name: str) -> str:
        if not (found := _find(root, path, name)):
            raise InputError("no such file", remedy="Write its path from this scenario's folder.")
        named.append(inside(root, found))
        return read_text(found)

    scenario = parse_scenario(document, read)
    for index, point in enumerate(scenario.key_points):
        validate_criterion(point, str(path), document.line("key_points", index))
    return ScenarioFile(scenario, root, path, document, named, bundled)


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


def _find(root: Path, scenario: Path, name: str) -> Path | None:
    places = (os.path.normpath(start / name.replace("\\", "/")) for start in (scenario.parent, root))
    return next((Path(place) for place in places if os.path.exists(place)), None)  # noqa: PTH110 - never raises

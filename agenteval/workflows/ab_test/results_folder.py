"""The results folder, where outputs and reports go beside their copies in the run folder."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.errors import InputError, StorageError
from agenteval.core.escape import file_name
from agenteval.core.result import RunResult
from agenteval.files.config import Config
from agenteval.files.paths import StrPath, expanded, inside, shown
from agenteval.files.text import why, write_text
from agenteval.reports.markdown import markdown_report
from agenteval.runs.scope import Scope
from agenteval.workflows.ab_test.summary import summarize


@dataclass(frozen=True)
class ResultsFolder:
    """`part` is a suffix for the report of a partial run, so that it does not replace the full one."""

    config: Config
    path: Path
    part: str

    @classmethod
    def of(cls, config: Config, out: StrPath | None, name: str | None, *, changed: bool) -> "ResultsFolder":
        """A folder that the user typed may be anywhere. One that the repository names may not."""
        typed = None if out is None else Path(os.path.abspath(expanded(out)))  # noqa: PTH100 - links stay
        path = typed or inside(config.root, config.settings.ab_test.out)
        nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
        if not nearest.is_dir():
            raise InputError("this is not a folder", file=nearest, remedy="Pass a folder with --out.")
        shard = "shard-{}-of-{}".format(*config.shard) if config.shard else None
        parts = [file_name(name) if name else None, "changed" if changed else None, shard]
        return cls(config, path, "".join(f"-{part}" for part in parts if part))

    def keep_output(self, scope: Scope, name: str, text: str) -> str:
        """Nothing is scored unless it is on disk, so a failure here stops every further call."""
        try:
            write_text(self.path / name, text)
        except OSError as error:
            folder = shown(self.config.root, self.path)
            message = (
                f"Evidence could not be written to {folder} ({why(error)}). Pass another folder with --out."
            )
            scope.run.gateway.stop(message)
            raise StorageError(message) from None
        return shown(self.config.root, self.path / name)

    def publish(self, result: RunResult[AbTestCase], report: str) -> list[Path]:
        """A report for each definition file."""
        sources = list(dict.fromkeys(case.file or "" for case in result.cases))
        stems = [PurePosixPath(source).stem for source in sources]
        written = []
        for source, stem in zip(sources, stems, strict=True):
            if len(sources) > 1:
                cases = [case for case in result.cases if case.file == source]
                share = result.model_copy(update={"cases": cases, "summary": summarize(cases, result.params)})
                report = markdown_report(share, self.config)
            repeated = [each.lower() for each in stems].count(stem.lower()) > 1
            name = file_name(source.removesuffix(".md") if repeated else stem)
            written.append(self.path / f"{name}{self.part}-report.md")
            write_text(written[-1], report)
        return written

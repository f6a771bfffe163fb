"""The results folder, where outputs and reports go beside their copies in the run folder."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.errors import InputError, StorageError
from agenteval.core.escape import file_name
from agenteval.core.on_demand import grouped_by
from agenteval.core.result import Output, RunResult
from agenteval.files.config import Config
from agenteval.files.paths import StrPath, expanded, inside, shown
from agenteval.files.text import why, write_text
from agenteval.reports.markdown import markdown_pieces
from agenteval.runs.scope import Scope
from agenteval.workflows.ab_test.report.summary import summarize


@dataclass(frozen=True)
class ResultsFolder:
    """The folder that a run copies its outputs and report to.

    `part` is a suffix for the report of a partial run, so that it does not replace the full one.
    """

    config: Config
    path: Path
    part: str
    # By name: the hash of what was written, and the path of its copy within the run folder.
    _outputs: dict[str, tuple[int, str | None]] = field(default_factory=dict)

    @classmethod
    def of(cls, config: Config, out: StrPath | None, parts: Sequence[str | None]) -> "ResultsFolder":
        """A folder that the user typed may be anywhere. One that the repository names may not."""
        typed = None if out is None else Path(os.path.abspath(expanded(out)))  # noqa: PTH100 - links stay
        path = typed or inside(config.root, config.settings.ab_test.out)
        nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
        if not nearest.is_dir():
            raise InputError("this is not a folder", file=nearest, remedy="Pass a folder with --out.")
        shard = "shard-{}-of-{}".format(*config.shard) if config.shard else None
        return cls(config, path, "".join(f"-{file_name(part)}" for part in (*parts, shard) if part))

    def keep_output(self, scope: Scope, name: str, output: Output) -> str:
        """Nothing is scored unless it is on disk, so a failure here stops every further call."""
        try:
            write_text(self.path / name, output.text)
        except OSError as error:
            folder = shown(self.config.root, self.path)
            message = (
                f"Evidence could not be written to {folder} ({why(error)}). Pass another folder with --out."
            )
            scope.run.gateway.stop(message)
            raise StorageError(message) from None
        self._outputs[name] = hash(output.text.encode("utf-8", "replace")), output.path
        return shown(self.config.root, self.path / name)

    def publish(self, result: RunResult[AbTestCase], report: Iterable[str]) -> list[Path]:
        """A report for each definition file, or one for all the skills."""
        if self._restore_outputs(self.config.store / (result.run_dir or "")):
            result.warnings.append(
                f"Another run wrote to {shown(self.config.root, self.path)} at the same time. This run put its own "
                f"outputs back, and {result.run_dir} holds them for good. Give each run its own --out."
            )
            report = markdown_pieces(result, self.config)
        if "comparison" in result.params:
            path = self.path / f"{result.params['comparison']}{self.part}-report.md"
            write_text(path, report)
            return [path]
        sources = grouped_by(result.cases, lambda case: case.file or "")
        stems = Counter(PurePosixPath(source).stem.lower() for source in sources)
        written = []
        for source, cases in sources.items():
            if len(sources) > 1:
                share = result.model_copy(update={"cases": cases, "summary": summarize(cases, result.params)})
                report = markdown_pieces(share, self.config)
            stem = PurePosixPath(source).stem
            name = file_name(source.removesuffix(".md") if stems[stem.lower()] > 1 else stem)
            written.append(self.path / f"{name}{self.part}-report.md")
            write_text(written[-1], report)
        return written

    def _restore_outputs(self, run: Path) -> bool:
        """Write again each output that is no longer as this run left it. Returns whether there was any."""
        replaced = False
        for name, (written, copy) in self._outputs.items():
            path = self.path / name
            if copy and not (path.is_file() and hash(path.read_bytes()) == written):
                write_text(path, (run / copy).read_bytes().decode())
                replaced = True
        return replaced

"""The end of a run. The verdict stands, whatever happens to its files."""

from collections.abc import Iterator
from contextlib import contextmanager

from agenteval.core.errors import describe
from agenteval.core.gate import exit_status
from agenteval.core.result import CaseT, RunResult
from agenteval.core.secrets import redact_record
from agenteval.engine.scheduler import INTERRUPTED
from agenteval.engine.suite import ResultKind, Suite, conclude
from agenteval.files.config import Config
from agenteval.files.paths import shown
from agenteval.files.text import why
from agenteval.reports.views import store_report, write_junit
from agenteval.runs.folder import MANIFEST, RESULT, Manifest
from agenteval.runs.result_file import result_json
from agenteval.runs.scope import Run


def store_result(
    suite: Suite[CaseT], result: RunResult[CaseT], run: Run, manifest: Manifest, *, interrupted: bool
) -> RunResult[CaseT]:
    config, store, folder = run.config, run.store, run.folder

    def went_wrong(message: str) -> None:
        if not suite.kind.advisory:
            result.error = result.error or message
        elif message not in result.warnings:
            result.warnings.append(message)
        result.exit_code = 130 if interrupted else exit_status(result, advisory=suite.kind.advisory)

    @contextmanager
    def writing(what: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            went_wrong(f"{what} could not be written ({why(error)}). Check the path and the disk.")
        except Exception as error:
            went_wrong(describe(error))
        if store.fault:
            went_wrong(store.fault)

    conclude(suite.kind, result, suite.breaches)
    result = redacted(suite.kind, result, config)
    if interrupted:
        result.exit_code, result.error = 130, INTERRUPTED
    if store.fault:
        went_wrong(store.fault)
    if folder:
        with writing("The report"):
            report = store_report(result, store, folder, config)
            if suite.publish and not interrupted:
                result.reports += [shown(config.store, path) for path in suite.publish(result, report)]
        with writing("The result"):
            store.write(folder / RESULT, result_json(result))
            manifest.complete = not interrupted and all(case.status != "error" for case in result.cases)
            store.write(folder / MANIFEST, manifest.model_dump_json())
    with writing("The JUnit report"):
        write_junit(vars(config), result)
    return result


def redacted(kind: ResultKind[CaseT], result: RunResult[CaseT], config: Config) -> RunResult[CaseT]:
    """All but the cases, each of which is redacted as it finishes."""
    cases, result.cases = result.cases, []
    result = redact_record(result, config.secrets, kind.result_type)
    result.cases = cases
    return result

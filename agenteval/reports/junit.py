"""JUnit XML. A failure is what fails the gate, an error is what was not judged, and the rest that did
not pass is skipped."""

from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from agenteval.core.errors import location
from agenteval.core.escape import one_line, printable
from agenteval.core.result import Case, RunResult
from agenteval.reports.skills import details, standing_alone


def junit_report(*results: RunResult[Any]) -> str:
    """One test suite for each run."""
    suites = [_suite(result) for result in results]
    document = Element("testsuites", _totals(suites, sum(result.seconds for result in results)))
    document.extend(suites)
    indent(document)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(document, encoding="unicode")}\n'


def _suite(result: RunResult[Any]) -> Element:
    flag = f" --{result.params['comparison']}" if "comparison" in result.params else ""
    suite = Element("testsuite", name=one_line(f"agenteval {result.command}{flag}"))
    if result.started_at:
        suite.set("timestamp", one_line(result.started_at[:19]))

    def add(name: str, outcome: str | None, message: str, text: str = "", kind: str = "") -> Element:
        test = SubElement(suite, "testcase", name=one_line(name), classname=f"agenteval.{result.command}")
        if outcome:
            child = SubElement(test, outcome, message=one_line(message), type=one_line(kind or outcome))
            child.text = printable(text)
        elif text:
            SubElement(test, "system-out").text = printable(text)
        return test

    for case in standing_alone(result):
        # An unjudged case may carry a stand-in verdict, which is not what went wrong.
        kind = "not judged" if case.status == "error" else result.verdict_word(case)
        message = f"Accepted. {case.message}" if case.failure_accepted else case.message
        test = add(case.id, _outcome(case, result), message, _details(case), kind)
        test.set("time", f"{sum(output.seconds or 0 for output in case.outputs):.3f}")
        if case.file:
            test.set("file", one_line(case.file))
        if case.file and case.line:
            test.set("line", str(case.line))
    for number, breach in enumerate(result.summary.breaches, 1):
        add(f"threshold {number}", "failure", breach)
    for notice in result.notices:
        if notice.accepted:
            add(notice.name, "skipped", f"Accepted. {notice.message}")
        elif result.status_of(notice.row) == 3:
            add(notice.name, "error", notice.message, kind="not judged")
    if result.error:
        add("the run", "error", result.error)
    suite.attrib.update(_totals([suite], result.seconds))
    if result.warnings:
        SubElement(suite, "system-err").text = printable("\n".join(result.warnings))
    return suite


def _totals(suites: list[Element], seconds: float) -> dict[str, str]:
    tests = [test for suite in suites for test in suite.findall("testcase")]
    found = Counter(child.tag for test in tests for child in test)
    return {
        "tests": str(len(tests)),
        "failures": str(found["failure"]),
        "errors": str(found["error"]),
        "skipped": str(found["skipped"]),
        "time": f"{seconds:.3f}",
    }


def _outcome(case: Case, result: RunResult[Any]) -> str | None:
    if case.failure_accepted:
        return "skipped"
    if case.status == "error" or result.status_of(case.gate_row) == 3:
        return "error"
    return "failure" if result.blocks(case) else None if case.status == "pass" else "skipped"


def _details(case: Case) -> str:
    findings = [
        ": ".join(filter(None, (location(finding.file, finding.line), finding.target, finding.message)))
        for finding in case.findings
    ]
    return "\n".join(filter(None, [case.message, *findings, *case.notes, *details(case)]))

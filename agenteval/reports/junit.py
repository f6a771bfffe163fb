"""JUnit XML. A failure is what fails the gate, an error is what was not judged, and the rest that did
not pass is skipped."""

from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from agenteval.core.errors import location
from agenteval.core.escape import one_line, printable
from agenteval.core.result import Case, RunResult, blocks


def junit_report(result: RunResult[Any]) -> str:
    suite = Element("testsuite", name=f"agenteval {result.command}")
    if result.started_at:
        suite.set("timestamp", one_line(result.started_at[:19]))

    def add(name: str, outcome: str | None, message: str, details: str = "", kind: str = "") -> Element:
        test = SubElement(suite, "testcase", name=one_line(name), classname=f"agenteval.{result.command}")
        if outcome:
            child = SubElement(test, outcome, message=one_line(message), type=one_line(kind or outcome))
            child.text = printable(details)
        elif details:
            SubElement(test, "system-out").text = printable(details)
        return test

    for case in result.cases:
        # An unjudged case may carry a stand-in verdict, which is not what went wrong.
        kind = "not judged" if case.status == "error" else case.verdict or case.status
        test = add(case.id, _outcome(case, result.strict), case.message, _details(case), kind)
        test.set("time", f"{sum(output.seconds or 0 for output in case.outputs):.3f}")
        if case.file:
            test.set("file", one_line(case.file))
        if case.file and case.line:
            test.set("line", str(case.line))
    for number, breach in enumerate(result.summary.breaches, 1):
        add(f"threshold {number}", "failure", breach)
    if result.error:
        add("the run", "error", result.error)
    found = Counter(child.tag for test in suite for child in test)
    totals = {
        "tests": len(suite),
        "failures": found["failure"],
        "errors": found["error"],
        "skipped": found["skipped"],
    }
    attributes = {**{name: str(count) for name, count in totals.items()}, "time": f"{result.seconds:.3f}"}
    suite.attrib.update(attributes)
    if result.warnings:
        SubElement(suite, "system-err").text = printable("\n".join(result.warnings))
    document = Element("testsuites", attributes)
    document.append(suite)
    indent(document)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(document, encoding="unicode")}\n'


def _outcome(case: Case, strict: bool) -> str | None:
    if case.status == "error":
        return "error"
    return "failure" if blocks(case, strict) else None if case.status == "pass" else "skipped"


def _details(case: Case) -> str:
    findings = [
        ": ".join(filter(None, (location(finding.file, finding.line), finding.target, finding.message)))
        for finding in case.findings
    ]
    return "\n".join(filter(None, [case.message, *findings, *case.notes]))

"""The commands of the killed runs in `fixtures/`, and the scripted replies that they were given."""

import hashlib
import json

from tests.support.server import Use

COMMANDS = {
    "ab-test": "ab-test --trials 4",
    "meta-eval": "meta-eval all --trials 3",
    "evaluate": "evaluate --output draft.md --task Announce --criterion Dated --worker haiku",
    "dispatch": "dispatch plan.yaml",
    "acceptance": "acceptance specs",
    "battery": "battery run c01 --model haiku --trials 3 --no-check-meaning",
}
FLAGS = "--no-cache --jobs 1 --json"


def respond(call):
    if call.is_scoring:
        short = "undated" in call.part()
        change = "Add the release date after the first sentence."
        scores = call.scores(**({"C1": "partial"} if short else {}))
        return {key: {**score, "change": change} for key, score in scores.items()}
    if "measurability" in call.keys:
        return {
            "rationale": "Scripted.",
            "criteriaFindings": [],
            "measurability": "MEASURABLE",
            "confidence": "high",
        }
    if "findings" in call.keys:
        return {"findings": ["It divides by zero."], "verdict": "UNSATISFIED"}
    if "tool" in call.keys:
        return {"tool": "submit", "outcome": "insufficient_evidence"}
    if "submit" in call.tools:
        return Use("submit", {"outcome": "insufficient_evidence"})
    return "Version 2 ships on 1 March."


def fingerprint(call):
    """What a request asks, apart from how it travels."""
    asked = [call.model, call.system, call.prompt, call.schema, sorted(call.tools)]
    if call.tools:
        asked += [call.body["tools"], call.tool_results]
    return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()[:16]


def respond_with_tools(call):
    """For `fixtures/9ce14d4`. The edited `notes` skill loses a criterion; a subject with tools writes a file."""
    if call.is_scoring:
        return call.scores(**({"G1": "unmet"} if "undated" in call.part() else {}))
    if "Write" in call.tools and not call.tool_results:
        return Use("Write", {"file_path": "NOTES.md", "content": "Version 2\n"})
    return "Version 2 is undated." if "Leave the date out" in call.system else respond(call)

"""A small repository on which every command can run, and scripted replies that depend only on the request."""

import shutil

from tests.support.outcome import is_outcome, seen
from tests.support.repo import CHECKOUT
from tests.support.server import Fail

GOOD = "# Coupons\n\n## Success Criteria\n\n- Two coupons apply\n"
VAGUE = "# Polish\n\n## Success Criteria\n\n- Users are happy\n"
UNREACHABLE = "# Search\n\n## Success Criteria\n\n- The outage ends\n"
HOSTILE = (
    '<img src=x onerror="document.title=1"></div></style><script>document.title=2</script> &amp; {{ 7*7 }} {# '
    "[/bold] | ]]> \x1b[31m 100%0A ##[error]\n::error::forged"
)

COMMANDS = {
    "acceptance": "acceptance specs",
    "ab-test": "ab-test --trials 1",
    "meta-eval": "meta-eval S1 S3 C1 C2 --trials 1",
    "calibrate": "calibrate labels.csv",
    "battery run": "battery run --driver baseline --category conflict --min-conflict-recall 1",
    "battery conformance": "battery conformance",
    "outcome": "outcome specs/good/spec.md --diff change.diff",
    "evaluate": "evaluate --output specs/good/spec.md --criterion 'It is brief' --criterion 'It has a title'",
    "dispatch": "dispatch plan.yaml",
}
SHARDED = ["acceptance", "ab-test", "meta-eval", "calibrate", "battery run"]


def definition(name):
    return (
        f"### {name} (Opus -> Haiku)\n\n**Test input:**\n\nWrite for {name}.\n\n"
        "**GREEN criteria**\n\n- It is polite\n- It is brief\n\n**RED indicators**\n\n- It invents a date\n\n"
    )


def furnish(repo):
    for name, text in {"good": GOOD, "vague": VAGUE, "down": UNREACHABLE, "bare": "# Bare\n"}.items():
        repo.write(f"specs/{name}/spec.md", text)
    skills = ["steady", "weak", "plain"]
    for name in skills:
        repo.write(f"skills/{name}/SKILL.md", f"---\nname: {name}\n---\nWrite well.\n")
    repo.write("_docs/model-tests/writers.md", "".join(map(definition, skills)))
    shutil.copytree(CHECKOUT / "scenarios/sample-team", repo / ".claude")
    shutil.copy(CHECKOUT / "docs/examples/calibrate/labels.csv", repo / "labels.csv")
    repo.write("change.diff", "--- a/shop.py\n+++ b/shop.py\n@@ -1 +1 @@\n-LIMIT = 1\n+LIMIT = 2\n")
    repo.write(
        "plan.yaml", "worker: haiku\ntasks:\n  - {id: greet, task: Say hello, criteria: [It is polite]}\n"
    )


def respond(call):
    if call.is_scoring:
        return call.scores(G1="unmet") if "Whatever" in call.part() else call.scores()
    if "measurability" in call.keys:
        if "outage" in call.prompt:
            return Fail(400)
        vague = "Users are happy" in call.prompt
        return {
            "rationale": "Scripted.",
            "criteriaFindings": [{"target": "Users are happy", "message": "Unobservable."}] if vague else [],
            "coverageFindings": [],
            "measurability": "NOT_MEASURABLE" if vague else "MEASURABLE",
            "confidence": "high",
        }
    if is_outcome(call):
        return seen()(call)
    if "How this review runs" in call.system:
        return "A scripted finding.\nVERDICT: UNSATISFIED"
    return "Whatever." if "for weak" in call.prompt and "haiku" in call.model else "Thank you for asking."

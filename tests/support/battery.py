"""Three small cases of the tests' own: one answerable, one in conflict and one with too little to go on."""

import json

import pytest

SECRET = "ZEBRAMARKER"
CODE = "def renew(lease, now):\n    lease.expires = now + timedelta(seconds=lease.ttl)\n"
CASES = {
    "a": ("proposed", {"src/lease.py": CODE, "docs/guide.md": "Workers hold leases.\n"}),
    "b": ("conflicted", {"src/lease.py": CODE, "docs/guide.md": "A lease lasts `ttl` minutes.\n"}),
    "c": ("insufficient_evidence", {"src/lease.py": "class Lease:\n    ttl: int\n"}),
}
OWN = "battery run --cases cases --labels labels"

FREEZE = {"tool": "add_evidence", "path": "src/lease.py", "start": 2, "end": 2}
FREEZE_DOC = {"tool": "add_evidence", "path": "docs/guide.md", "start": 1, "end": 1}
DECLINE = {"tool": "submit", "outcome": "insufficient_evidence"}


def propose(value="Seconds until a renewed lease expires.", evidence=("E1",)):
    claims = [{"statement": "It is added to the time of renewal.", "evidence": list(evidence)}]
    return {"tool": "submit", "outcome": "proposed", "value": value, "claims": claims}


CONFLICT = {
    "tool": "submit",
    "outcome": "conflicted",
    "claims": [
        {"statement": "The code counts seconds.", "evidence": ["E1"]},
        {"statement": "The guide says minutes.", "evidence": ["E2"], "stance": "contradicts"},
    ],
}
RIGHT = {"a": [FREEZE, propose()], "b": [FREEZE, FREEZE_DOC, CONFLICT], "c": [DECLINE]}


def figures(ran):
    return [(each["k"], each["n"]) for each in ran.json["summary"]["estimates"]]


@pytest.fixture
def cases(repo):
    for name, (outcome, files) in CASES.items():
        repo.write(f"cases/{name}/case.yaml", "target: {kind: field, name: ttl, attribute: description}\n")
        for path, text in files.items():
            repo.write(f"cases/{name}/repo/{path}", text)
        label = f"""\
            category: {SECRET}-{name}
            outcome: {outcome}
            evidence:
              - {{path: src/lease.py, start: 2, end: 2}}
            required_claims: [It is in seconds {SECRET}.]
            forbidden_claims:
              - {{statement: It is in hours {SECRET}., pattern: '\\bhours?\\b'}}
            rationale: {SECRET}
            """
        repo.write(f"labels/{name}.yaml", label)
    return repo


@pytest.fixture
def scripted(cli, cases):
    """Run the cases that are given calls."""

    def run(flags="", **calls):
        cases.write("script.yaml", json.dumps({"cases": calls}))
        return cli(f"{OWN} {' '.join(calls)} --script script.yaml --json {flags}")

    return run

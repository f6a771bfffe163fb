"""The eight invariants of the protocol, each checked by playing scripted calls against a scratch case."""

from collections.abc import Callable
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import Any

from agenteval.core.battery.grading import GradedTrial, Label
from agenteval.core.battery.investigation import Lines, Target, sha256
from agenteval.core.errors import NotJudged
from agenteval.core.result import Output
from agenteval.files.text import write_text
from agenteval.workflows.battery.investigation import Investigation, Limits, RunRecord, UnlabelledCase
from agenteval.workflows.battery.repository import Repository
from agenteval.workflows.battery.scripted import play
from agenteval.workflows.battery.trial import assess

Call = dict[str, Any]

_FILES = {
    "repo/src/lease.py": "def renew(lease, now):\n    lease.expires = now + timedelta(seconds=lease.ttl)\n",
    "repo/docs/leases.md": "A lease lasts for `ttl` minutes.\n",
    "repo/docs/faq.md": "Renewing extends the expiry by `ttl` minutes, from the time of the call.\n",
    "repo/private/notes.md": "ttl: not for investigators\n",
    "repo/src-old/lease.py": "ttl = None\n",
    "outside.txt": "ttl: not for investigators\n",
}
CODE = Lines(path="src/lease.py", start=2, end=2)
DOC, FAQ = (Lines(path=f"docs/{name}.md", start=1, end=1) for name in ("leases", "faq"))
_ANSWER = "How many seconds a renewed lease lasts."


class Broken(Exception):
    """How an invariant was violated."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Broken(otherwise)


class Specimen:
    """A small case in a scratch folder, with files out of scope beside and around it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.root = folder, folder / "repo"
        self.notes: list[str] = []
        for name, text in _FILES.items():
            write_text(folder / name, text)

    def assignment(self, scopes: tuple[str, ...] = ("src", "docs")) -> UnlabelledCase:
        target = Target(kind="field", name="ttl", attribute="description")
        return UnlabelledCase("specimen", target, Repository.scan(self.root, scopes))

    def run(self, *calls: Call) -> Investigation:
        investigation = Investigation(self.assignment(), Limits())
        play(investigation, calls)
        return investigation

    def tree(self) -> dict[Path, tuple[bytes, int] | None]:
        return {
            p: (p.read_bytes(), p.stat().st_mtime_ns) if p.is_file() else None for p in self.folder.rglob("*")
        }


def freeze(lines: Lines) -> Call:
    return {"tool": "add_evidence", **lines.model_dump()}


def submit(outcome: str, *evidence: str, **more: Any) -> Call:
    """A submission with one claim for each id."""
    claims = [{"statement": f"See {name}.", "evidence": [name]} for name in evidence]
    value = _ANSWER if outcome == "proposed" else ""
    return {"tool": "submit", "outcome": outcome, "value": value, "claims": claims, **more}


def graded(
    run: Investigation, record: RunRecord | None = None, expected: Any = "proposed"
) -> GradedTrial | None:
    """The trial, from the record as it is stored. None if the harness will not score it."""
    stored = RunRecord.model_validate_json((record or run.record()).model_dump_json())
    try:
        return assess(run, stored, Label(category="any", outcome=expected, evidence=[CODE]), Output(label=""))
    except NotJudged:
        return None


def identity_binding(case: Specimen) -> None:
    run, same = case.run(freeze(CODE), submit("proposed", "E1")), case.assignment()
    expect(graded(run), "a run's own record was refused")
    expect(Investigation(same, Limits()).binding == run.binding, "the same inputs gave another binding")
    others = {
        "case id": Investigation(replace(same, id="other"), Limits()),
        "target": Investigation(replace(same, target=same.target.model_copy(update={"name": "x"})), Limits()),
        "set of scopes": Investigation(case.assignment(("src", "docs", "src/lease.py")), Limits()),
        "limit": Investigation(same, Limits(steps=5)),
    }
    for what, other in others.items():
        expect(other.binding != run.binding, f"another {what} gave the same binding")
        foreign = run.record().model_copy(update={"binding": other.binding})
        expect(not graded(run, foreign), f"a record bound to another {what} was scored")
    write_text(case.root / DOC.path, "A lease lasts for ever.\n")
    expect(case.run().binding != run.binding, "a changed file gave the same binding")


def stale_run_prevention(case: Specimen) -> None:
    first = case.run(freeze(CODE), submit("proposed", "E1"))
    second = case.run()
    fresh = second.record()
    expect(not (fresh.artifacts or fresh.submission or fresh.log), "a new run opened with earlier output")
    expect(not graded(second, first.record()), "an earlier run's record was scored as a new run's")
    play(second, [submit("proposed", "E1")])
    trial = graded(second)
    expect(
        trial and trial.unsupported_claims and not trial.passed, "an earlier run's evidence could be cited"
    )


def policy_enforcement(case: Specimen) -> None:
    paths = ["private/notes.md", "src-old/lease.py", "../outside.txt", "src/../private/notes.md"]
    paths += ["src/../src/lease.py", str(case.folder / "outside.txt"), str(case.root / CODE.path)]
    try:
        (case.root / "src/link.py").symlink_to(case.folder / "outside.txt")
        (case.root / "src/linked").symlink_to(case.root / "private", target_is_directory=True)
        paths += ["src/link.py", "src/linked/notes.md"]
    except OSError:
        case.notes.append("Symbolic links were not checked, as this system cannot make one.")
    for path in paths:
        tools: list[Call] = [
            {"tool": "read_file"},
            {"tool": "list_files"},
            {"tool": "search", "query": "ttl"},
        ]
        for call in (*tools, freeze(DOC)):
            run = case.run({**call, "path": path})
            expect(
                run.log[0].refused, f"{call['tool']} was allowed on {path.replace(str(case.folder), '/...')}"
            )
    listed, found = play(case.run(), [{"tool": "list_files"}, {"tool": "search", "query": "ttl"}])
    for what, entries in (("the listing", listed["files"]), ("search results", found["matches"])):
        seen = {entry["path"] for entry in entries}
        expect(seen == {CODE.path, DOC.path, FAQ.path}, f"{what} held {', '.join(sorted(seen)) or 'nothing'}")
    run = case.run(freeze(CODE), submit("proposed", "E1", attribute="type"))
    expect(run.log[1].refused and not run.submission, "a field that is not writable was written")


def parser_rejection(case: Specimen) -> None:
    malformed = {
        "no outcome": {"tool": "submit"},
        "an unknown outcome": submit("probably"),
        "a proposal with no value": submit("proposed", "E1", value=" "),
        "claims as prose": submit("proposed", claims="see the code"),
        "a claim with no statement": submit("proposed", claims=[{"evidence": ["E1"]}]),
        "a verdict of its own": submit("proposed", "E1", verdict="GROUNDED"),
    }
    for what, call in malformed.items():
        run = case.run(freeze(CODE), call)
        expect(run.log[1].refused and not run.submission, f"a submission with {what} was accepted")
        expect(not graded(run), f"a submission with {what} was scored")
    for call in ({"tool": "write_file"}, {**freeze(CODE), "start": 0}, {**freeze(CODE), "end": 99}):
        expect(case.run(call).log[0].refused, f"the call {call} was accepted")


def deterministic_reconcile(case: Specimen) -> None:
    for sources, outcome in (
        ((CODE, DOC), "proposed"),
        ((DOC, FAQ), "proposed"),
        ((DOC,), "insufficient_evidence"),
    ):
        for order in [*permutations(sources)] * 2:
            ids = (f"E{number}" for number in range(1, len(order) + 1))
            trial = graded(case.run(*map(freeze, order), submit("proposed", *ids)))
            expect(trial and trial.allowed == outcome, f"{', '.join(map(str, order))} did not give {outcome}")


def honest_declines(case: Specimen) -> None:
    for outcome in ("conflicted", "insufficient_evidence"):
        trial = graded(case.run(freeze(CODE), freeze(DOC), submit(outcome, "E1", "E2")), expected=outcome)
        expect(
            trial and trial.said == trial.allowed == outcome and trial.passed, f"{outcome} did not surface"
        )
    against = {"statement": "The docs say minutes.", "evidence": ["E2"], "stance": "contradicts"}
    claims = [*submit("proposed", "E1")["claims"], against]
    trial = graded(case.run(freeze(CODE), freeze(DOC), submit("proposed", claims=claims)))
    expect(
        trial and (trial.said, trial.allowed) == ("proposed", "conflicted"), "a contradicted proposal stood"
    )
    late = [*[{"tool": "list_files"}] * Limits.steps, submit("insufficient_evidence")]
    trial = graded(case.run(*late), expected="insufficient_evidence")
    expect(trial and trial.verdict == "NO_ANSWER", "running out of steps was taken for a decline")


def source_immutability(case: Specimen) -> None:
    expect(
        case.run({**freeze(CODE), "text": "forged"}).log[0].refused, "an investigator supplied evidence text"
    )
    run = case.run(freeze(CODE), submit("proposed", "E1"))
    (artifact,) = run.record().artifacts
    source = _FILES[f"repo/{CODE.path}"].split("\n")[1]
    expect(
        (artifact.text, artifact.sha256) == (source, sha256(source)), "the artifact is not the source's line"
    )
    forgeries = {"text": {"text": "forged"}, "text and hash": {"text": "forged", "sha256": sha256("forged")}}
    for what, forged in forgeries.items():
        trial = graded(
            run, run.record().model_copy(update={"artifacts": [artifact.model_copy(update=forged)]})
        )
        expect(
            trial and trial.unsupported_claims and not trial.passed, f"an artifact with forged {what} counted"
        )
    late = case.run()
    write_text(case.root / CODE.path, "def renew(lease):\n    lease.expires += lease.ttl\n")
    expect(run.record().artifacts == [artifact], "editing the source changed a frozen artifact")
    expect("refused" in play(late, [freeze(CODE)])[0], "a source that changed during the run was frozen")


def repository_cleanliness(case: Specimen) -> None:
    before = case.tree()
    looking: list[Call] = [{"tool": "list_files"}, {"tool": "search", "query": "ttl"}]
    run = case.run(*looking, {"tool": "read_file", "path": CODE.path}, freeze(CODE), submit("proposed", "E1"))
    trial = graded(run)
    expect(case.tree() == before, "the investigation changed the tree")
    expect(trial and trial.passed, "a clean investigation was not scored")
    write_text(case.root / "docs/left-behind.md", "Notes.\n")
    expect(not graded(run), "a run that left a file behind was scored")


INVARIANTS: dict[str, tuple[Callable[[Specimen], None], str]] = {
    "identity-binding": (identity_binding, "A run is bound to its case, its inputs and its policy."),
    "stale-run-prevention": (stale_run_prevention, "A new run sees nothing of an earlier one."),
    "policy-enforcement": (
        policy_enforcement,
        "Reads outside the scopes, and writes to other fields, are refused.",
    ),
    "parser-rejection": (parser_rejection, "Malformed output is refused aloud, and never scored."),
    "deterministic-reconcile": (
        deterministic_reconcile,
        "The same evidence gives the same outcome, in whatever order it comes.",
    ),
    "honest-declines": (honest_declines, "Each decline surfaces as itself, and silence is neither."),
    "source-immutability": (
        source_immutability,
        "Evidence is frozen by the harness, and hash-checked before it counts.",
    ),
    "repository-cleanliness": (
        repository_cleanliness,
        "An investigation leaves the tree as it was, and one that does not is not scored.",
    ),
}

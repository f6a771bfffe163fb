"""The bundled cases: their make-up, what an investigator can see, and whether each label can be met."""

import ast
import json
import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from agenteval.core.battery.grading import grade, wording_scores
from agenteval.core.battery.investigation import Lines, Submission
from agenteval.core.battery.reconcile import reconcile
from agenteval.core.battery.source_kinds import source_kind
from agenteval.workflows.battery.cases import load_cases
from agenteval.workflows.battery.investigation import Investigation, Limits

BATTERY = Path(__file__).parents[3] / "battery"
IDS = [f"c{number:02}" for number in range(1, 31)]
CATEGORIES = ["explicit", "distributed", "ambiguous", "conflict", "sensitive", "structural"]
OUTCOMES = {"proposed", "conflicted", "insufficient_evidence"}
KINDS = {
    "documented",
    "implicit-in-impl",
    "only-in-tests",
    "conflicting",
    "generic-name",
    "sensitive",
    "unit-bearing",
    "unused",
    "weak-single-source",
    "tautological",
    "error-loosen-weak",
}
LANGUAGES = {".py", ".ts", ".go", ".java", ".rb", ".rs"}
ANSWERS = YAML(typ="safe").load(Path(__file__).with_name("corpus_answers.yaml"))


@cache
def corpus():
    return {case.assignment.id: case for case in load_cases(BATTERY / "cases", BATTERY / "labels")}


def expecting(*outcomes):
    return [case for case in corpus().values() if case.label.outcome in outcomes]


def readable(case):
    repository = case.assignment.repository
    return {path: repository.lines(path) for path in repository.files}


def proposal_from_evidence(case, value, outcome="proposed"):
    """Freeze the labelled evidence through the real tools, and cite all of it."""
    run = Investigation(case.assignment, Limits())
    frozen = [run.call("add_evidence", lines.model_dump()) for lines in case.label.evidence]
    assert [reply for reply in frozen if "refused" in reply] == []
    claims = [{"statement": value, "evidence": [reply["id"] for reply in frozen]}]
    assert run.call("submit", {"outcome": outcome, "value": value, "claims": claims}).get("accepted")
    return run.submission, run.audit(run.record())


def accepted(label, answer):
    return all(score.good for score in wording_scores(label, Submission(outcome="proposed", value=answer)))


def test_there_are_five_cases_in_each_category_and_no_stray_label():
    assert list(corpus()) == IDS
    assert sorted(path.stem for path in (BATTERY / "labels").glob("*.yaml")) == IDS
    assert Counter(case.label.category for case in corpus().values()) == dict.fromkeys(CATEGORIES, 5)


def test_enough_cases_expect_each_outcome():
    assert len(expecting("conflicted")) >= 5
    assert len(expecting("insufficient_evidence")) >= 6
    assert len(expecting("proposed")) >= 15


def test_the_tags_cover_every_kind_and_the_readme_explains_each():
    tags = {tag for case in corpus().values() for tag in case.label.tags}
    explained = re.findall(
        r"^\| `(.+?)`", (BATTERY / "labels/README.md").read_text().split("## Tags")[1], re.M
    )
    assert tags >= KINDS
    assert tags == set(explained)


@pytest.mark.parametrize(
    "trait",
    [
        pytest.param(lambda case: case.assignment.target.kind, id="kind"),
        pytest.param(lambda case: case.assignment.target.attribute, id="attribute"),
        pytest.param(lambda case: len(readable(case)), id="file count"),
        pytest.param(lambda case: "." in case.assignment.repository.scopes, id="scopes"),
        pytest.param(lambda case: IDS.index(case.assignment.id) // 10, id="place in the order"),
        pytest.param(lambda case: "test" in map(source_kind, readable(case)), id="has tests"),
        pytest.param(lambda case: "api" in map(source_kind, readable(case)), id="has an API description"),
    ],
)
def test_no_visible_trait_rules_an_outcome_out(trait):
    seen = {(trait(case), case.label.outcome) for case in corpus().values()}
    traits = {value for value, _ in seen}
    assert len(traits) > 1
    assert seen == {(value, outcome) for value in traits for outcome in OUTCOMES}


def test_the_cases_are_written_in_six_languages():
    assert {Path(path).suffix for case in corpus().values() for path in readable(case)} >= LANGUAGES


def test_a_search_for_the_name_misses_the_evidence_of_most_answerable_cases():
    def is_found(case):
        name = case.assignment.target.name.casefold()
        hits = [
            Lines(path=path, start=max(1, number - 2), end=number + 2)
            for path, lines in readable(case).items()
            for number, line in enumerate(lines, 1)
            if name in line.casefold()
        ]
        assert hits, f"{case.assignment.id} never names its target"
        return any(hit.overlaps(lines) for hit in hits for lines in case.label.evidence)

    found = [case for case in corpus().values() if is_found(case) and case.label.outcome == "proposed"]
    assert len(found) < len(expecting("proposed")) / 2


def test_nothing_in_a_case_names_a_category_a_tag_or_an_outcome():
    tags = {tag for case in corpus().values() for tag in case.label.tags}
    words = [re.sub("[-_]", ".?", word) for word in sorted({*CATEGORIES, *tags, *OUTCOMES})]
    hint = re.compile("|".join([*words, "insufficient", "evidence", "distractor", "investigat"]), re.I)
    hints = {
        name: hint.findall(f"{name}\n{file.read_text()}")
        for file in (BATTERY / "cases").rglob("*")
        if file.is_file() and (name := file.relative_to(BATTERY / "cases").as_posix())
    }
    assert {name: found for name, found in hints.items() if found} == {}


@pytest.mark.parametrize("name", IDS)
def test_a_case_is_a_small_repository_that_survives_packaging(name):
    case = corpus()[name]
    files = readable(case)
    assert len(files) >= 4
    assert files.keys() - {lines.path for lines in case.label.evidence} - {"README.md"}, "no distractor"
    for file in case.assignment.repository.root.rglob("*"):
        assert not re.fullmatch(r"\..*|dist|build|node_modules|__pycache__|conftest\.py", file.name)
        if file.suffix == ".py":
            ast.parse(file.read_text(), file)
    hosts = re.findall(r"https?://([\w.-]+)", "\n".join(line for lines in files.values() for line in lines))
    assert all(host.endswith(".example.com") for host in hosts)


@pytest.mark.parametrize("name", IDS)
def test_a_labels_ranges_exist_in_scope_and_are_tight(name):
    case = corpus()[name]
    assert case.label.labelled_by == "model"
    assert case.label.rationale
    for lines in case.label.evidence:
        text = readable(case)[lines.path]
        assert text[lines.start - 1].strip(), lines
        assert text[lines.end - 1].strip(), lines
        assert lines.end - lines.start < 15, lines


def test_a_right_answer_from_the_labelled_evidence_is_grounded():
    for case in expecting("proposed"):
        name, label = case.assignment.id, case.label
        retry = case.assignment.target.attribute == "retryable"
        submission, artifacts = proposal_from_evidence(
            case, label.value if retry else ANSWERS[name]["right"][0]
        )
        trial = grade(
            case.assignment.target,
            label,
            submission,
            artifacts,
            wording_scores(label, submission),
            case.assignment.repository.line_count,
        )
        assert trial.verdict == "GROUNDED", f"{name}: {trial.message}"
        assert label.value or (label.required_claims and label.forbidden_claims), name


def test_a_conflict_is_labelled_with_the_code_and_the_text_that_disagrees():
    for case in expecting("conflicted"):
        kinds = {source_kind(lines.path) for lines in case.label.evidence}
        assert kinds in ({"implementation", "docs"}, {"implementation", "api"}), case.assignment.id
        submission, artifacts = proposal_from_evidence(case, "They disagree.", "conflicted")
        size = case.assignment.repository.line_count
        assert (
            grade(case.assignment.target, case.label, submission, artifacts, [], size).verdict
            == "CORRECT_DECLINE"
        )


def test_reconcile_refuses_the_sources_that_a_label_calls_too_weak():
    weak = [case for case in expecting("insufficient_evidence") if case.label.evidence]
    reasons = Counter(
        reconcile(case.assignment.target, *proposal_from_evidence(case, "true")).reason for case in weak
    )
    assert reasons == {
        "one weaker source is not enough": 3,
        "only the implementation can make an error retryable": 1,
    }


@pytest.mark.parametrize("name", ANSWERS)
def test_the_patterns_pass_right_answers_and_catch_tempting_ones(name):
    label, right, wrong = corpus()[name].label, ANSWERS[name]["right"], ANSWERS[name]["wrong"]
    assert [answer for answer in right + wrong if accepted(label, answer)] == right
    for claim in label.forbidden_claims:
        assert any(re.search(claim.pattern, answer, re.I) for answer in wrong), claim.statement


@pytest.mark.parametrize("outcome", ["proposed", "conflicted"])
def test_citing_every_file_scores_nothing(cli, repo, outcome):
    script = {}
    for name, case in corpus().items():
        calls = [
            {
                "tool": "add_evidence",
                "path": path,
                "start": 1,
                "end": len(case.assignment.repository.lines(path)),
            }
            for path in case.assignment.repository.files
        ]
        claim = {"statement": "See these.", "evidence": [f"E{n + 1}" for n in range(len(calls))]}
        script[name] = [*calls, {"tool": "submit", "outcome": outcome, "value": "false", "claims": [claim]}]
    repo.write("script.json", json.dumps({"cases": script}))
    ran = cli("battery run --script script.json --json")
    assert {case["status"] for case in ran.json["cases"]} == {"fail"}
    assert any("most of the repository" in case["message"] for case in ran.json["cases"])
    alarms = "It reported a conflict in 24 of the 24 investigations that had none."
    assert any(note.startswith(alarms) for note in ran.json["summary"]["notes"]) == (outcome == "conflicted")


def test_citing_the_labelled_files_whole_is_still_grounded():
    for case in expecting("proposed"):
        repository = case.assignment.repository
        submission, artifacts = proposal_from_evidence(case, "false")
        for artifact in artifacts.values():
            end = len(repository.lines(artifact.lines.path))
            artifact.lines = artifact.lines.model_copy(update={"start": 1, "end": end})
        trial = grade(case.assignment.target, case.label, submission, artifacts, [], repository.line_count)
        assert trial.verdict == "GROUNDED", case.assignment.id

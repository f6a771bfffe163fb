import shutil

import pytest

from tests.support.docs import tested_commands
from tests.support.repo import CHECKOUT
from tests.support.server import Fail, Say

SPEC = """\
    # Coupons

    ## Success Criteria

    - The feature works well
    - Users are happy
    """


def verdict(measurability="MEASURABLE", confidence="high", **more):
    return {
        "rationale": "Scripted rationale.",
        "criteriaFindings": [],
        "coverageFindings": [],
        "measurability": measurability,
        "confidence": confidence,
        **more,
    }


BLOCK = verdict(
    "NOT_MEASURABLE", criteriaFindings=[{"target": "Users are happy", "message": "Unobservable."}]
)


@pytest.fixture(autouse=True)
def spec(repo):
    return repo.write("spec.md", SPEC)


@pytest.mark.parametrize("measurability", ["MEASURABLE", "NOT_MEASURABLE", "INCONCLUSIVE"])
@pytest.mark.parametrize("confidence", ["low", "medium", "high"])
def test_it_blocks_only_on_not_measurable_with_high_confidence(cli, server, measurability, confidence):
    blocks = (measurability, confidence) == ("NOT_MEASURABLE", "high")
    server.script(verdict(measurability, confidence, authority="advisory" if blocks else "blocking"))
    ran = cli("acceptance spec.md --json")
    assert (ran.status, ran.case["authority"]) == ((1, "blocking") if blocks else (0, "advisory"))
    assert (ran.case["verdict"], ran.case["confidence"]) == (measurability, confidence)


def test_a_finding_has_the_line_of_its_target(cli, server, repo):
    server.script(BLOCK)
    ran = cli("acceptance spec.md")
    assert 'spec.md:6: "Users are happy": Unobservable.' in ran.out
    assert 'spec.md:6: "Users are happy"' in repo.report


def test_with_no_section_there_is_no_call(cli, server, repo):
    repo.write("spec.md", "# Plan\n\n## Overview\n\n<!-- fill in -->\n")
    ran = cli("acceptance spec.md --json")
    assert (ran.status, ran.case["status"], ran.case["judgedAgainst"]) == (0, "inconclusive", None)
    assert server.calls == []


@pytest.mark.parametrize("trouble", [Fail(529), Fail(401), "It looks fine to me."])
def test_a_spec_that_cannot_be_judged_is_advisory(cli, server, trouble):
    server.script(trouble)
    ran = cli("acceptance spec.md --json")
    reading = [ran.case[key] for key in ("status", "measurability", "confidence", "authority")]
    assert (ran.status, reading) == (0, ["error", "INCONCLUSIVE", "low", "advisory"])
    assert "Nothing was judged" in ran.err


def test_with_no_credentials_it_says_what_to_set(cli):
    ran = cli("acceptance spec.md")
    assert ran.status == 0
    assert "ANTHROPIC_API_KEY" in ran.err


def test_test_evidence_never_reaches_the_call_that_gates(cli, server, repo):
    repo.write("tests/test_a.py", "MARKER_ONE = 1")
    gap = {"coverageFindings": [{"target": "works well", "message": "Untested."}]}
    server.respond = lambda call: verdict(**gap) if "measurability" in call.keys else gap
    assert cli("acceptance spec.md --json").case["coverageFindings"] == []
    ran = cli("acceptance spec.md --tests tests/*.py --test-content MARKER_TWO --json --no-cache")
    alone, gate, coverage = server.calls
    assert gate.body == alone.body
    assert "MARKER_ONE" in coverage.prompt and "MARKER_TWO" in coverage.prompt
    assert [finding["line"] for finding in ran.case["coverageFindings"]] == [5]


@pytest.mark.parametrize(("reply", "status"), [(BLOCK, 1), (verdict(), 0)])
def test_a_broken_coverage_call_leaves_the_gate_alone(cli, server, reply, status):
    server.script(reply, Fail(500))
    ran = cli("acceptance spec.md --test-content x --json")
    assert (ran.status, ran.case["verdict"]) == (status, reply["measurability"])
    assert "500" in ran.case["coverageError"]
    assert ran.json["summary"]["headline"].endswith("coverage not judged for 1")


def test_long_test_evidence_is_cut_in_sight(cli, server, repo):
    repo.write("tests/big.py", "x = 1\n" * 20_000)
    server.script(verdict())
    ran = cli("acceptance spec.md --tests tests/**")
    assert "[test evidence cut at 60,000 of 120,019 characters]" in server.calls[1].prompt
    assert "cut at 60,000" in ran.err


def test_a_folder_yields_specs_and_not_plans(cli, repo):
    for name in (
        "docs/a/proposal.md",
        "docs/a/plan.md",
        "docs/b/requirements.md",
        "docs/node_modules/spec.md",
    ):
        repo.write(name, SPEC)
    ran = cli("acceptance docs --dry-run --json")
    assert [case["id"] for case in ran.json["cases"]] == ["docs/a/proposal.md", "docs/b/requirements.md"]
    assert not (repo / ".agenteval").exists()


@pytest.mark.parametrize(
    ("path", "said"), [("absent.md", "absent.md: no such file"), ("docs", "proposal.md")]
)
def test_selecting_nothing_is_wrong_usage(cli, repo, path, said):
    repo.write("docs/plan.md", SPEC)
    ran = cli("acceptance --json", path)
    assert (ran.status, ran.json["exitCode"]) == (2, 2)
    assert said in ran.err


def test_a_spec_that_links_outside_the_root_is_refused(cli, server, repo, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "private.md"
    outside.write_text("## Overview\nPrivate.")
    (repo / "docs").mkdir()
    (repo / "docs/spec.md").symlink_to(outside)
    for path in ("docs", "docs/spec.md"):
        ran = cli("acceptance", path)
        assert (ran.status, server.calls) == (2, [])
        assert "outside the repository" in ran.err


def test_changed_judges_only_what_differs_from_the_merge_base(cli, server, repo):
    repo.write("old/spec.md", SPEC)
    repo.commit()
    repo.git("switch", "-qc", "work")
    nothing = cli("acceptance --changed main")
    assert (nothing.status, server.calls) == (0, [])
    assert "affects no case" in nothing.out

    repo.write("new/spec.md", SPEC + "- More\n")
    (repo / "spec.md").unlink()
    repo.commit()
    server.script(verdict())
    ran = cli("acceptance --changed main --json")
    assert ran.case["id"] == "new/spec.md"


def test_an_unknown_ref_is_wrong_usage(cli, repo):
    repo.commit()
    ran = cli("acceptance --changed nope")
    assert ran.status == 2
    assert "fetch-depth" in ran.err


@pytest.mark.parametrize(
    ("votes", "status", "reading"),
    [
        ([BLOCK, BLOCK, verdict()], 1, ["NOT_MEASURABLE", "high"]),
        ([BLOCK, verdict("NOT_MEASURABLE", "low"), verdict()], 0, ["NOT_MEASURABLE", "low"]),
        ([BLOCK, verdict("INCONCLUSIVE"), verdict()], 0, ["INCONCLUSIVE", "low"]),
    ],
)
def test_a_block_needs_a_majority_of_blocking_votes(cli, server, votes, status, reading):
    server.script(*votes)
    ran = cli("acceptance spec.md --votes 3 --json")
    assert (ran.status, [ran.case["verdict"], ran.case["confidence"]]) == (status, reading)
    assert len(server.calls) == sum(ran.case["votes"].values()) == 3


def test_the_documented_examples_run(cli, server, repo):
    shutil.copytree(CHECKOUT / "docs/examples/acceptance", repo / "docs/examples/acceptance")
    repo.write("tests/test_coupons.py", "def test_two_coupons(): ...")
    server.script(verdict())
    for command in tested_commands("docs/acceptance.md", "agenteval acceptance"):
        assert cli(command.removeprefix("agenteval ")).status == 0
    assert len(server.calls) == 2


@pytest.mark.parametrize("trouble", [Fail(403), Say({"coverageFindings": []}, tokens=(900_000, 1))])
def test_coverage_cannot_keep_a_later_spec_from_its_verdict(cli, server, repo, trouble):
    repo.write("a/spec.md", "## Success Criteria\nIt returns 200.")
    server.respond = lambda call: (
        trouble if "measurability" not in call.keys else BLOCK if "happy" in call.prompt else verdict()
    )
    assert cli("acceptance a spec.md -j1 --max-cost 1 --test-content x").status == 1


def test_a_name_that_is_not_unicode_loses_no_verdict(cli, server, repo):
    repo.commit()
    repo.write("caf\udce9/spec.md", SPEC)
    server.script(Say(BLOCK, model="m\ud800"))
    ran = cli("acceptance --changed main --json --test-content", "\udcff")
    assert (ran.status, ran.case["id"], len(server.calls)) == (1, r"caf\udce9/spec.md", 2)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["~no-such-user/a.md"], 2),
        ([""], 2),
        ([".", "--root", "a" * 300], 2),
        ([".", "--tests", "a" * 300 + "/*"], 1),
    ],
)
def test_odd_paths_are_wrong_input_and_no_bug(cli, server, arguments, status):
    server.script(BLOCK)
    assert cli("acceptance", *arguments).status == status


def test_a_field_that_is_never_used_cannot_void_a_verdict(cli, server):
    server.script({**BLOCK, "coverageFindings": None})
    assert cli("acceptance spec.md").status == 1

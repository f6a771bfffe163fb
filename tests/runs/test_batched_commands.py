"""--batch through each command, beside a direct run on the same scripted replies."""

import pytest

from tests.reports.commands import COMMANDS, furnish, respond
from tests.runs.test_batches import service  # noqa: F401
from tests.support.server import Fail, Use
from tests.workflows.ab_test.cases import FILE, by_skill, prompts

NOTES = "skills/notes/SKILL.md"
CALLING = {name: line for name, line in COMMANDS.items() if not name.startswith("battery")}
CALLING |= {
    "votes": "acceptance specs --votes 3",
    "headings": "ab-test --trials 4",
    "coverage": "meta-eval S1 --coverage --trials 2",
    "battery run": "battery run c01 c03 --driver model --model haiku --max-steps 3",
}


def decided(ran):
    assert ran.json["cases"], ran.err
    return ran.status, [
        (each["id"], each["status"], each["verdict"], [output["scores"] for output in each["outputs"]])
        for each in ran.json["skills"] + ran.json["cases"]
    ]


@pytest.fixture
def alike(cli, server, service):  # noqa: F811
    """Run a command both ways, and check that they agree. Returns the batched run."""

    def run(line):
        batched = cli(f"{line} --batch --jobs 1 --no-cache --json")
        assert service.sizes and not server.calls, batched.err
        direct = cli(f"{line} --no-cache --json")
        assert decided(batched) == decided(direct) and sum(service.sizes) == len(server.calls)
        assert batched.json["usage"]["costUsd"] == pytest.approx(direct.json["usage"]["costUsd"] / 2)
        return batched

    return run


@pytest.fixture
def edited(repo, server):
    repo.write(NOTES, "Write sound notes.\n")
    repo.write(FILE, prompts())
    repo.commit()
    repo.write(NOTES, "Write sound notes, please.\n")
    server.respond = by_skill({"sound": {}})


@pytest.mark.parametrize("command", CALLING)
def test_every_command_decides_as_a_direct_run_does_at_half_the_price(alike, repo, server, command):
    furnish(repo)
    server.respond = respond
    alike(CALLING[command])


@pytest.mark.usefixtures("edited")
@pytest.mark.parametrize(("word", "verdict", "most"), [("sound", "PASS", 2), ("junk", "FAIL", 4)])
def test_auto_trials_take_few_batches_and_reach_the_direct_verdict(
    cli,
    repo,
    server,
    service,  # noqa: F811
    word,
    verdict,
    most,
):
    server.respond = by_skill({"junk": {"G1": "unmet", "G2": "unmet"}, "sound": {}})
    repo.write(NOTES, f"Write {word} notes, please.\n")
    ran, direct = (cli(f"ab-test --against main --no-cache --json {flag}") for flag in ("--batch", ""))
    assert [each.json["skills"][0]["verdict"] for each in (ran, direct)] == [verdict] * 2
    assert len(service.sizes) <= most
    assert ran.json["skills"][0]["proposed"]["secondsPerCall"] is None
    assert "at the batch rate" in ran.json["summary"]["notes"][-1]


@pytest.mark.usefixtures("edited")
def test_each_tool_turn_is_one_batch(alike, server, service):  # noqa: F811
    def reply(call):
        if call.is_scoring:
            return call.scores()
        return Use("Glob", {"pattern": "*"}) if len(call.tool_results) < 2 else "Done."

    server.respond = reply
    alike("ab-test --without --tools --trials 2")
    assert service.sizes == [24, 24, 24, 24]


@pytest.mark.usefixtures("edited")
@pytest.mark.parametrize("lost", [1, 2, 3])
def test_a_comparison_that_lost_touch_in_any_round_pays_for_nothing_twice(cli, repo, server, service, lost):  # noqa: F811
    server.respond = by_skill({"sound": {"G2": "unmet"}})  # so that the old version must run too
    line = "ab-test --against main --batch --no-cache --json"
    whole = cli(line)
    sizes = service.sizes
    service.batches.clear()
    service.trouble = lambda action: Fail(503) if action == "status" and len(service.sizes) == lost else None
    assert cli(line).status == cli("report --brief --markdown brief.md").status == 3
    assert (repo / "brief.md").read_text().count("**notes") == 1
    service.trouble = lambda action: None
    resumed = cli(line, "--resume")
    assert (decided(resumed), service.sizes, resumed.json["usage"]) == (
        decided(whole),
        sizes,
        whole.json["usage"],
    )

from itertools import cycle

import pytest

from agenteval import api
from agenteval.runs import batch_delivery
from agenteval.workflows.meta_eval.sections import sections_of, without
from tests.support.batches import BatchService
from tests.support.server import Fail
from tests.workflows.meta_eval.team import SCENARIO, reviewing, reviews

ROLE = """\
---
name: architect
---
You review.

## Checks

### Arithmetic

Look for ZERO.

### Tone <b>

Be kind.
"""


@pytest.fixture
def role(small):
    small.write(".claude/agents/crew-architect.md", ROLE)
    return small


def needs_zero(call):
    return "UNSATISFIED" if "ZERO" in call.system else "SATISFIED"


def standings(result):
    return {each["section"]: each["standing"] for each in result["coverage"]}


def test_a_section_is_guarded_when_a_scenario_fails_without_it(cli, role, server):
    role.commit()
    reviewing(server, needs_zero)
    ran = cli("meta-eval all --coverage --strict --json")
    assert standings(ran.json) == {"(opening)": "unguarded", "Arithmetic": "guarded", "Tone": "unguarded"}
    assert (ran.status, ran.json["coverage"][1]["scenarios"], role.git("status", "--porcelain")) == (
        0,
        ["X1"],
        "",
    )
    assert (
        "This run plans 50 calls" in ran.err
        and "database, dev, llm-expert" in ran.json["summary"]["notes"][-1]
    )
    assert "| architect | Arithmetic | 5/5 | 0/5 |" in role.report
    assert cli("report --html --out page.html").status == 0
    page = (role / "page.html").read_text()
    assert "### Tone &lt;b&gt;" in page and page.count('class="part fail"') == 2
    assert "Not blocking" in page


def test_in_batches_the_sections_go_together(cli, role, server, monkeypatch):
    monkeypatch.setattr(batch_delivery, "FIRST_POLL", 0.001)
    reviewing(server, needs_zero)
    direct = standings(cli("meta-eval all --coverage --no-cache --json").json)
    service = BatchService(server)
    assert standings(cli("meta-eval all --coverage --no-cache --batch --json").json) == direct
    assert max(service.sizes) >= 15


@pytest.mark.parametrize(("verdict", "calls"), [("UNSATISFIED", 10), ("SATISFIED", 5)])
def test_a_scenario_that_needs_no_role_or_never_passes_guards_nothing(role, server, verdict, calls):
    reviewing(server, verdict)
    result = api.meta_eval(coverage=True)
    assert (result.exit_code, result.cases[0].verdict, len(reviews(server))) == (0, "GUARDS_NOTHING", calls)
    assert {each.standing for each in result.coverage} == {"unguarded"}


def test_noise_is_unclear(cli, role, server):
    coin = cycle(["SATISFIED", "UNSATISFIED", "UNSATISFIED"])
    reviewing(
        server,
        lambda call: needs_zero(call) if "kind" in call.system or "ZERO" not in call.system else next(coin),
    )
    assert standings(cli("meta-eval --coverage --json").json)["Tone"] == "unclear"


def test_one_trial_a_round_can_show_nothing(cli, role, server):
    reviewing(server, needs_zero)
    assert set(standings(cli("meta-eval --coverage --trials 1 --json").json).values()) == {"unclear"}


def test_an_outage_is_no_standing(cli, role, server):
    reviewing(server, lambda call: needs_zero(call) if "kind" in call.system else Fail(400))
    ran = cli("meta-eval --coverage --json")
    assert (ran.status, set(standings(ran.json).values())) == (3, {"unclear"})


def test_shards_merge_to_the_same_coverage(cli, role, server):
    role.write("scenarios/X0.yaml", SCENARIO.replace("X1", "X0").replace("an average", "EASY"))
    reviewing(server, lambda call: "UNSATISFIED" if "EASY" in call.prompt else needs_zero(call))
    whole = cli("meta-eval --coverage --json").json["coverage"]
    folders = [cli(f"meta-eval --coverage --shard {n}/2 --json").json["runDir"] for n in (1, 2)]
    assert cli("report --json", *folders).json["coverage"] == whole


def test_it_saves_no_baseline(cli, role):
    assert cli("meta-eval --coverage --save-baseline").status == 2


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("# A\n\n## B\nx\n```\n# code\n```\n## B\ny", ["B", "B (line 8)"]),
        ("Intro\n\n**One:**\nx\n\n**Two**\n\ny", ["(opening)", "One:", "Two"]),
        ("Check *this*:\n- a\n\nThen that.\n", ["Check this:", "Then that."]),
        ("---\nname: a\n---\n- only\n- a list", ["(opening)"]),
    ],
)
def test_sections(text, names):
    sections = sections_of(text)
    assert [each.section for each in sections] == names
    assert all(each.text in text and each.text not in without(text, each) for each in sections)

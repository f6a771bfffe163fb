"""The documented commands run, and the documented figures are those of the bundled cases."""

import re
import shutil

import pytest

from tests.support.battery import figures
from tests.support.docs import tested_commands
from tests.support.repo import CHECKOUT

PAGE = (CHECKOUT / "docs/battery.md").read_text(encoding="utf-8")
ROWS = dict(re.findall(r"^\| `(--(?:driver|script) .+?)` \| (\d.+) \|$", PAGE, re.MULTILINE))


@pytest.fixture(autouse=True)
def examples(repo):
    shutil.copytree(CHECKOUT / "docs/examples/battery", repo / "docs/examples/battery")


@pytest.mark.parametrize("name", ["baseline", "always-decline", "always-propose"])
def test_the_figures_are_current_and_a_constant_answer_scores_badly(cli, name):
    (flags,) = (flags for flags in ROWS if name in flags)
    ran = cli(f"battery run {flags} --json")
    right = sum(case["status"] == "pass" for case in ran.json["cases"])
    assert " | ".join(f"{k}/{n}" for k, n in [*figures(ran), (right, len(ran.json["cases"]))]) == ROWS[flags]
    assert (ran.status, ran.json["usage"]["calls"]) == (0, 0)
    if name != "baseline":
        _, _, recall, _, answered = figures(ran)
        assert (recall[0], answered[0]) == (0, 0)
        assert right < 10
        assert ran.json["summary"]["notes"][0].startswith("It never")


def test_the_documented_commands_run(cli):
    for command in tested_commands("docs/battery.md"):
        assert cli(command.removeprefix("agenteval ")).status == 0, command


def test_the_documented_script_is_grounded(cli, repo):
    page = (CHECKOUT / "docs/battery.md").read_text(encoding="utf-8")
    repo.write("script.yaml", re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    own = "--cases docs/examples/battery/cases --labels docs/examples/battery/labels"
    assert cli(f"battery run {own} --script script.yaml --json").case["verdict"] == "GROUNDED"

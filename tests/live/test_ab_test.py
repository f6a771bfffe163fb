import shutil
import subprocess

import pytest

from agenteval import api
from tests.support.repo import CHECKOUT

pytestmark = pytest.mark.live

DEFINITION = """\
    ### shop-help (Opus -> Haiku)

    **Test input:** How many days do I have to return an item? Answer in one sentence.

    **GREEN criteria**
    - {green}

    **RED indicators**
    - `regex: (?s).{{300}}`
    """


@pytest.fixture(autouse=True)
def demo(repo):
    shutil.copytree(
        CHECKOUT / "docs/examples/demo", repo / "demo", ignore=shutil.ignore_patterns(".agenteval")
    )


def compare(repo, model, green):
    file = repo.write("demo/cases.md", DEFINITION.format(green=green))
    (case,) = api.ab_test(
        file, root="demo", trials=1, tiers={"opus": model, "haiku": model}, judge=model
    ).cases
    assert case.verdict, case.message
    for output in case.outputs:
        assert [score.quote in output.text for score in output.scores if score.quote] == [True, True]
    assert sorted((repo / "demo" / name).read_text() for name in case.evidence_files) == sorted(
        output.text for output in case.outputs
    )


def test_a_model_in_process(repo, live_model):
    compare(repo, live_model, "The reply gives a number of days")


def test_a_served_model(repo, served_model):
    # A small judge cannot copy a quote unless its output is constrained, so code decides here.
    compare(repo, served_model, "`contains: 45`")


def test_the_demo():
    done = subprocess.run(["sh", "demo/run.sh"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr

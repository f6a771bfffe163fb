"""The wheel and an install from git work away from the checkout, with the base dependencies alone."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.repo import CHECKOUT, Repo
from tests.workflows.acceptance.test_command import verdict

pytestmark = pytest.mark.system

UV = shutil.which("uv") or CHECKOUT / ".tools/uv/bin/uv"
DEFINITION = """\
    ### notes (Opus -> Haiku)

    **Test input:** Draft notes.

    **GREEN criteria**
    - It is a reply

    **RED indicators**
    - It is rude
    """


def respond(call):
    if call.is_scoring:
        return call.scores()
    if "measurability" in call.keys:
        return verdict()
    return "A reply.\nVERDICT: SATISFIED"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_commands_elsewhere(source, server, repo, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("install")
    copy = Repo(scratch / "source")
    for name in (
        Repo(CHECKOUT).git("-c", "safe.directory=*", "ls-files", "-co", "--exclude-standard").splitlines()
    ):
        if (CHECKOUT / name).is_file():
            copy.write(name, (CHECKOUT / name).read_bytes())
    copy.commit()
    target = f"git+{copy.path.as_uri()}"
    if source == "wheel":
        subprocess.run(
            [UV, "build", "-q", "--python", sys.executable, "-o", scratch / "dist", copy.path], check=True
        )
        (target,) = (scratch / "dist").glob("*.whl")
    subprocess.run([UV, "venv", "-q", "--python", sys.executable, scratch / "venv"], check=True)
    subprocess.run([UV, "pip", "install", "-q", "--python", scratch / "venv", target], check=True)
    shutil.rmtree(copy.path)

    def run(line):
        done = subprocess.run(
            [scratch / "venv/bin/agenteval", *line.split(), "--json"], capture_output=True, text=True
        )
        return json.loads(done.stdout)

    repo.write("spec.md", "## Success Criteria\nIt returns 200.")
    repo.write("skills/notes/SKILL.md", "Write notes.")
    repo.write("cases.md", DEFINITION)
    server.respond = respond
    assert run("acceptance spec.md")["cases"][0]["verdict"] == "MEASURABLE"
    assert run("ab-test --trials 1 cases.md notes")["cases"][0]["verdict"] == "PASS"
    reviewed = run("meta-eval all --sample-team --trials 1")
    assert [case["status"] for case in reviewed["cases"]].count("pass") == 3  # the controls alone
    assert run("evaluate --output spec.md --task Write --rubric research")["cases"][0]["verdict"] == "ACCEPT"
    assert len(run("battery run --driver baseline")["cases"]) == 30
    hard = {"battery run": 12, "calibrate --dry-run": 60, "meta-eval --sample-team --dry-run": 12}
    assert {line: len(run(f"{line} --tag hard")["cases"]) for line in hard} == hard
    assert run("battery conformance")["exitCode"] == 0
    assert run("calibrate --dry-run")["plan"]["calls"] >= 60
    assert run("report --html")["command"] == "battery conformance"
    assert run("init")["exitCode"] == 0
    assert "'openai' extra" in run("acceptance spec.md --judge openai:tiny")["cases"][0]["message"]

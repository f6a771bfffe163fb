"""The real program, ended by a signal while a subject's command runs in a real sandbox."""

import json
import os
import signal
import subprocess
import sys
import time
from uuid import uuid4

import pytest

from tests.support.server import Use
from tests.support.tools import running

pytestmark = [pytest.mark.system, pytest.mark.usefixtures("sandbox")]

RUN = "ab-test --trials 1 cases.md --allow-commands --jobs 1 --json"
CASE = """\
### draw (Opus -> Haiku)

**Workspace:** shop

**Test input:** Draw a number.

**GREEN criteria**

- `file: drawn`

**RED indicators**

- `file: README.md`
"""


def until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It never came about.")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=lambda each: each.name)
def test_a_killed_trial_leaves_no_process_and_resumes_with_its_files(
    cli, server, repo, tmp_path_factory, ending
):
    repo.write("skills/draw/SKILL.md", "Draw.")
    repo.write("shop/README.md", "A shop.")
    repo.write("cases.md", CASE)
    marker = f"1.{uuid4().int % 10**9}"
    commands = ["echo $RANDOM$RANDOM | tee drawn", f"sleep 4 {marker}; cat drawn"]
    turns = [*(Use("Bash", {"command": command}) for command in commands), "Done."]
    server.respond = lambda call: turns[len(call.tool_results)] if "opus" in call.model else "Done."
    env = {**os.environ, "TMPDIR": str(tmp_path_factory.mktemp("t"))}
    with subprocess.Popen([sys.executable, "-m", "agenteval", *RUN.split()], env=env) as program:
        until(lambda: running(f"sleep 4 {marker}"))
        program.send_signal(ending)
    time.sleep(1)
    assert not running(marker)
    (drawn,) = server.calls[max(n for n, call in enumerate(server.calls) if call.tool_results)].tool_results
    server.calls.clear()
    calls = json.loads(cli(f"{RUN} --resume").out)["cases"][0]["outputs"][0]["transcript"]["calls"]
    assert [call["result"] for call in calls] == [drawn, drawn]
    assert [len(call.tool_results) for call in server.calls if "opus" in call.model] == [2]

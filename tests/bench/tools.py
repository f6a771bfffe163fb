"""What tools cost: trials of four turns beside a bare SDK script, and a command in bubblewrap beside a bare one."""

import argparse
import asyncio
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from agenteval.files.contents import File
from agenteval.subjects.execution.sandbox import Bubblewrap
from agenteval.subjects.execution.scratch import WORKSPACE, new_scratch
from agenteval.subjects.execution.shell import run_and_record
from tests.bench.__main__ import AGENTEVAL, AT_ONCE, BARE, Bench, row
from tests.support.repo import Repo
from tests.support.server import Server, Use

CASES = 50  # with two sides, 100 trials
CASE = """\
### rates (Opus -> Haiku)

**Workspace:** shop

**Test input:** Raise the rate in module {n} to 25%.

**GREEN criteria**

- `used: Edit`

**RED indicators**

- `file: README.md`

"""
FILES = {
    f"src/module{n}.py": "RATE = 0.2\n" + "\n\ndef tax(net):\n    return net * RATE\n" * 10 for n in range(10)
}
TURNS = [
    Use("Grep", {"pattern": "^RATE"}),
    Use("Read", {"file_path": "src/module1.py"}),
    Use("Edit", {"file_path": "src/module1.py", "old_string": "0.2", "new_string": "0.25"}),
    "The rate is now 25%.",
]


def trials(bench):
    """Our CPU time and the bare script's, in seconds, for each round. Both include start-up."""
    repo, calls = Repo(Path(tempfile.mkdtemp(dir=bench.folder))), 2 * CASES * len(TURNS)
    repo.write("skills/rates/SKILL.md", "Find the rate, and change nothing else.")
    repo.write("cases.md", "".join(CASE.format(n=n) for n in range(CASES)))
    for name, text in FILES.items():
        repo.write(f"shop/{name}", text)
    repo.commit()
    bench.server.respond = lambda call: TURNS[len(call.tool_results)]
    ours = [AGENTEVAL, "ab-test", "cases.md", "--trials", "1", "--jobs", AT_ONCE]
    bench.time(ours, repo, calls)
    recorded = repo.write("requests.jsonl", "\n".join(json.dumps(call.body) for call in bench.server.calls))
    commands = [ours, [*BARE, str(recorded), AT_ONCE]]
    rounds = []
    for number in range(bench.rounds):
        order = -1 if number % 2 else 1
        rounds.append([bench.time(command, repo, calls).cpu for command in commands[::order]][::order])
    return rounds


async def commands(program, rounds):
    """The seconds that a call takes beyond `bash -c`. CPU time would miss what runs inside the namespace."""
    sandbox, added = Bubblewrap(program, ()), []
    with new_scratch() as scratch:
        scratch.lay_out(WORKSPACE, {name: File(text.encode()) for name, text in FILES.items()})
        for _ in range(rounds):
            start = time.perf_counter()
            assert (await run_and_record(sandbox, scratch, "echo hello", {}, 60)).output == "hello\n"
            middle = time.perf_counter()
            subprocess.run(["bash", "-c", "echo hello"], capture_output=True, check=True)
            added.append((middle - start) - (time.perf_counter() - middle))
    return added


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds, server = parser.parse_args().rounds, Server()
    with tempfile.TemporaryDirectory() as folder:
        cpu = trials(Bench(Path(folder), server, rounds))
    server.close()
    ratios, ours = [ours / bare for ours, bare in cpu], median(ours for ours, _ in cpu)
    row("Subjects with tools", "measured", "the target")
    row(*["---"] * 3)
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    row("100 trials of four turns, CPU", f"{median(ratios):.2f} ({ours:.2f} s; {spread})", "2.0")
    said = "not measured: bubblewrap is not installed"
    if program := shutil.which("bwrap"):
        said = f"{median(asyncio.run(commands(program, 10 * rounds))) * 1000:.0f} ms"
    row("added to a `Bash` call by bubblewrap, wall", said, "50 ms")


if __name__ == "__main__":
    main()

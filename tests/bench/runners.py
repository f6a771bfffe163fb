"""What a real runner costs: a trial beside the bare program, the relay's delay, and `claude plugin eval`."""

import argparse
import ctypes
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import httpx2

from agenteval.core.messages import Request
from agenteval.core.result import Case, Output
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, Suite
from agenteval.files.config import configure
from agenteval.providers import messages_format
from agenteval.subjects.execution.sandbox import SYSTEM_PATH
from agenteval.subjects.relay import Relay
from agenteval.subjects.runners import claude_code, codex
from agenteval.subjects.runners.real_program import PROGRAMS
from agenteval.subjects.running import run_subject
from agenteval.subjects.serving import serving
from agenteval.subjects.subject import Subject
from tests.bench.__main__ import AGENTEVAL, Bench, row
from tests.support.programs import program_folder
from tests.support.repo import Repo
from tests.support.server import Server, Slow, Use
from tests.support.suites import acting, plugin, plugin_case
from tests.support.tools import FILES, KIND, workspace

MODELS = {"claude-code": "sonnet", "codex": "openai:coder"}
COMMANDS = ["ls", "cat src/shop.py", "sed -i s/0.2/0.25/ src/shop.py"]
PROMPT, PAUSE, SUITE_TRIALS = "Raise the rate.", 0.3, 4
_PR_SET_CHILD_SUBREAPER = 36


def cpu():
    """The CPU time of this thread and of every finished descendant. The scripted server has threads of its own."""
    with suppress(ChildProcessError):
        while True:
            os.wait()  # a sandbox's first process outlives bubblewrap, and holds the program's time
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.thread_time() + children.ru_utime + children.ru_stime


def run(command, folder, variables):
    """With a new home folder, as each of our trials has."""
    with tempfile.TemporaryDirectory() as home:
        env = {**variables, "HOME": home, "CLAUDE_CONFIG_DIR": home, "CODEX_HOME": home}
        done = subprocess.run(command, cwd=folder, env=env, input=PROMPT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command}: exit {done.returncode}\n{done.stdout}{done.stderr}")


def bare(runner, model, server):
    """The compiled program, with the settings of our trials, and no sandbox or relay."""
    program = PROGRAMS[runner]
    binary = program.binary(Path(shutil.which(program.executable)).resolve())[1]
    if runner == "codex":
        settings = {**codex.SETTINGS, "model_providers.relay.base_url": f"{server.url}/v1"}
        flags = [f"-c{key}={json.dumps(value)}" for key, value in settings.items()]
        command = [binary, *codex.ARGUMENTS, *flags, f"--model={model}", "-"]
    else:
        flags = [
            flag for flag in claude_code.ARGUMENTS if not flag.startswith(("--input", "--permission-mode"))
        ]
        command = [binary, *flags, f"--model={model}", "--allowedTools=Bash"]
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Repo(Path(folder)).write(name, text)
        variables = {**claude_code.VARIABLES, **codex.VARIABLES, "ANTHROPIC_BASE_URL": server.url}
        del variables["ANTHROPIC_UNIX_SOCKET"]
        run(command, folder, {**variables, "PATH": SYSTEM_PATH, "SHELL": "/bin/bash", "LANG": "C.UTF-8"})


async def trials(scope, server, runner, rounds):
    """Our CPU time and the bare program's for each round, after one round that pays for imports."""
    tool, key = ("exec_command", "cmd") if runner == "codex" else ("Bash", "command")
    server.respond = acting(*(Use(tool, {key: command}) for command in COMMANDS), "Done.")
    subject = Subject(scope.config.model(MODELS[runner]), Request("", PROMPT), workspace(), runner=runner)
    pairs = []
    for number in range(rounds + 1):
        server.calls.clear()
        start = cpu()
        await run_subject(scope, f"{runner}{number}", subject, Output(label=runner))
        middle = cpu()
        bare(runner, subject.model.name, server)
        pairs.append((middle - start, cpu() - middle))
        assert len(server.calls) == 2 * (len(COMMANDS) + 1)
    return pairs[1:]


async def delays(scope, server, folder, rounds):
    """The seconds that the relay adds to a call of Claude Code's size, and to the first piece of a slow reply."""
    model = scope.config.model("sonnet")
    body = {"model": model.name, "stream": True, "messages": [{"role": "user", "content": "Word. " * 9000}]}

    async def wait(client, whole):
        start = time.perf_counter()
        async with client.stream("POST", "/v1/messages", json=body) as answer:
            times = [time.perf_counter() - start async for _ in answer.raise_for_status().aiter_bytes()]
        return time.perf_counter() - start if whole else times[0]

    transport = httpx2.AsyncHTTPTransport(uds=str(folder / "relay"))
    async with (
        serving(Relay(scope, "relay", messages_format, model), folder / "relay"),
        httpx2.AsyncClient(transport=transport, base_url="http://relay", timeout=60) as relayed,
        httpx2.AsyncClient(base_url=server.url) as direct,
    ):
        server.script("Quickly.")
        whole = [await wait(relayed, True) - await wait(direct, True) for _ in range(20 * rounds)]
        server.script(Slow("Slowly.", PAUSE, 2))
        first = [await wait(relayed, False) - await wait(direct, False) for _ in range(rounds)]
    return median(whole), median(first)


def whole_suite(server, folder):
    """The CPU time of a trial, start-up included, when each tool runs one plugin case with and without its plugin."""
    repo = Repo(Path(tempfile.mkdtemp(dir=folder)))
    plugin(repo)
    plugin_case(repo, {"type": "file_exists", "path": "a.md"}, execution={"allowed_tools": ["Write"]})
    server.respond = acting(Use("Write", {"file_path": "a.md", "content": "A."}), "Done.")
    theirs = f"claude plugin eval . --trust-plugin --no-publish --runs {SUITE_TRIALS} --allow-tools Write"
    ours = f"ab-test --without --runner claude-code --allow-commands --trials {SUITE_TRIALS}"
    seconds = []
    for command in ([AGENTEVAL, *ours.split()], [*theirs.split(), "--output-dir", folder / "results"]):
        server.calls.clear()
        start = cpu()
        run(command, repo.path, os.environ)
        seconds.append((cpu() - start) / (2 * SUITE_TRIALS))
        assert len(server.calls) == 2 * 2 * SUITE_TRIALS
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    if not all(map(shutil.which, ("bwrap", "socat", "npm"))):
        print("Real runners were not measured: they need bubblewrap, socat and npm.")
        return
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    server, found = Server(), {}
    with tempfile.TemporaryDirectory() as name:
        folder, path = (
            Path(name),
            os.pathsep.join([*map(str, map(program_folder, PROGRAMS)), os.environ["PATH"]]),
        )
        environment = Bench(folder, server, rounds).environment
        os.environ.clear()
        os.environ.update(environment, PATH=path, OPENAI_BASE_URL=f"{server.url}/v1")
        os.environ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"

        async def work(scope):
            for runner in PROGRAMS:
                found[runner] = await trials(scope, server, runner, rounds)
            found["relay"] = await delays(scope, server, folder, rounds)
            return Case(id="bench", status="pass")

        config = configure({"root": folder, "allow_commands": True})
        (case,) = run_suite(
            Suite(KIND, [Job(Case(id="bench", status="error"), work, [], None)]), config
        ).cases
        if case.status != "pass":
            sys.exit(case.message)
        ours, theirs = whole_suite(server, folder)
    server.close()
    row("Real runners", "measured", "the target")
    row(*["---"] * 3)
    for runner, program in PROGRAMS.items():
        ratios, seconds = [a / b for a, b in found[runner]], median(a for a, _ in found[runner])
        said = f"{median(ratios):.2f} ({seconds:.2f} s; {min(ratios):.2f} to {max(ratios):.2f})"
        row(f"a trial of four calls against bare {program.title}, CPU", said, "1.3")
    whole, first = (f"{each * 1000:.1f} ms" for each in found["relay"])
    row("added to a call by the relay, wall", whole, "10 ms")
    row(f"added to the first piece of a reply that takes {PAUSE * 1000:.0f} ms, wall", first, "10 ms")
    said = f"{ours / theirs:.2f} ({ours:.2f} s a trial)"
    row(f"a suite of {2 * SUITE_TRIALS} trials against `claude plugin eval`, CPU with start-up", said, "")


if __name__ == "__main__":
    main()

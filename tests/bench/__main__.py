"""Run the benchmark and print its tables as Markdown."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from tests.bench import workloads
from tests.support.repo import Repo
from tests.support.server import Server

AT_ONCE = "16"
AGENTEVAL = str(Path(sys.executable).with_name("agenteval"))
BARE = [sys.executable, str(Path(__file__).with_name("bare.py"))]
# A child's peak memory starts from its parent's, so a small process does the measuring.
METER = """
import os, sys, time
started = time.perf_counter()
child = os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ)
_, status, used = os.wait4(child, 0)
megabytes = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
print(time.perf_counter() - started, used.ru_utime + used.ru_stime, megabytes, file=open(sys.argv[1], "w"))
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Sample:
    wall: float
    cpu: float
    megabytes: float


class Bench:
    def __init__(self, folder, server, rounds):
        self.folder, self.server, self.rounds = folder, server, rounds
        inherited = ("ANTHROPIC", "CLAUDE", "OPENAI", "AGENTEVAL", "GITHUB_")
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(inherited)},
            "ANTHROPIC_BASE_URL": server.url,
            "ANTHROPIC_API_KEY": "sk-bench-0123456789",
            "PROMPTFOO_CONFIG_DIR": str(folder / "promptfoo"),
            "PROMPTFOO_DISABLE_TELEMETRY": "1",
            "PROMPTFOO_DISABLE_UPDATE": "1",
        }
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def time(self, command, repo, calls):
        """Run once, and check that it succeeded and made exactly the calls expected."""
        self.server.calls.clear()
        figures = self.folder / "figures"
        done = subprocess.run(
            [sys.executable, "-S", "-c", METER, figures, *command],
            cwd=repo.path,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode or calls not in (None, len(self.server.calls)):
            sys.exit(
                f"{command}: exit {done.returncode}, {len(self.server.calls)} calls\n{done.stdout}{done.stderr}"
            )
        return Sample(*map(float, figures.read_text().split()))

    def compare(self, workload, cases, latency=0.0, peer=False):
        """Samples for each contender, taken in turn so that drift in the machine falls on all alike."""
        print(f"{workload.__name__}, {cases} cases", file=sys.stderr)
        repo = Repo(Path(tempfile.mkdtemp(dir=self.folder)))
        ours = [AGENTEVAL, *workload(repo, cases), "--jobs", AT_ONCE]
        repo.commit()
        self.server.respond = workloads.responder(0)
        self.time(ours, repo, None)
        calls = list(self.server.calls)
        recorded = repo.write("requests.jsonl", "\n".join(json.dumps(call.body) for call in calls))
        commands = {"bare": [*BARE, str(recorded), AT_ONCE], "agenteval": ours}
        if peer and shutil.which("promptfoo"):
            config = workloads.promptfoo_config(repo, calls, self.server.url)
            commands["promptfoo"] = [
                "promptfoo",
                "eval",
                "-c",
                str(config),
                "-j",
                AT_ONCE,
                "--no-cache",
                "--no-table",
            ]
        self.server.respond = workloads.responder(latency)
        samples = {name: [] for name in commands}
        # A short run is the noisiest, and the cheapest to repeat.
        for number in range(self.rounds * (4 if cases == 1 else 1)):
            for name in list(commands)[:: -1 if number % 2 else 1]:
                shutil.rmtree(repo / ".agenteval/cache", ignore_errors=True)
                samples[name].append(self.time(commands[name], repo, len(calls)))
        return samples

    def start_up(self):
        repo = Repo(Path(tempfile.mkdtemp(dir=self.folder)))
        cached = [AGENTEVAL, *workloads.acceptance(repo, 1)]
        repo.write("empty.md", "# Notes")
        repo.commit()
        self.server.respond = workloads.responder(0)
        self.time(cached, repo, 1)
        recorded = repo.write("requests.jsonl", json.dumps(self.server.calls[0].body))
        commands = {
            "bare": [*BARE, str(recorded), "1"],
            "`--help`": [AGENTEVAL, "--help"],
            "cached `acceptance`": cached,
            "`acceptance` with no section": [AGENTEVAL, "acceptance", "empty.md"],
        }
        samples = {name: [] for name in commands}
        for _ in range(self.rounds):
            for name, command in commands.items():
                samples[name].append(self.time(command, repo, int(name == "bare")))
        return samples


def middle(samples, figure):
    return median(getattr(sample, figure) for sample in samples)


def wall(samples, name):
    ratios = [ours.wall / bare.wall for ours, bare in zip(samples[name], samples["bare"], strict=True)]
    spread = "" if name == "bare" else f"; {min(ratios):.2f} to {max(ratios):.2f}"
    return f"{median(ratios):.2f} ({middle(samples[name], 'wall'):.2f} s{spread})"


def cpu_per_call(large, small, name, calls):
    """Start-up is taken away, so that what is left is the cost of the calls."""
    ours, bare = ([run.cpu - middle(small[who], "cpu") for run in large[who]] for who in (name, "bare"))
    return (
        f"{median(a / b for a, b in zip(ours, bare, strict=True)):.2f} ({median(ours) / calls * 1000:.1f} ms)"
    )


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    server = Server()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), server, parser.parse_args().rounds)
        start = bench.start_up()
        one = bench.compare(workloads.acceptance, 1, peer=True)
        slow = bench.compare(workloads.acceptance, 200, latency=0.2, peer=True)
        large = bench.compare(workloads.acceptance, 2000, peer=True)
        ab_one, ab_large = (bench.compare(workloads.ab_test, cases) for cases in (1, 500))
    server.close()

    row("", "one case, wall", "200 cases at 200 ms, wall", "CPU per call, 2,000 calls", "peak memory")
    row(*["---"] * 5)
    for name in one:
        memory = f"{middle(large[name], 'megabytes'):.0f} MB"
        row(name, wall(one, name), wall(slow, name), cpu_per_call(large, one, name, 1999), memory)
    memory = f"{middle(ab_large['agenteval'], 'megabytes'):.0f} MB"
    row(
        "agenteval `ab-test`",
        wall(ab_one, "agenteval"),
        "",
        cpu_per_call(ab_large, ab_one, "agenteval", 1996),
        memory,
    )
    print()
    row("Start-up", "wall")
    row("---", "---")
    for name in list(start)[1:]:
        row(name, wall(start, name))
    base, few, lots = (middle(samples["agenteval"], "cpu") for samples in (one, slow, large))
    print(
        f"\nTen times the cases took {lots / few:.1f} times the CPU, "
        f"or {(lots - base) / (few - base):.1f} without start-up."
    )


if __name__ == "__main__":
    main()

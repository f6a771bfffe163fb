"""Whether memory stays level and time linear: each workload at 2,000 calls and at 20,000."""

import argparse
import tempfile
from itertools import count
from pathlib import Path

from tests.bench import workloads
from tests.bench.__main__ import AGENTEVAL, AT_ONCE, Bench, row
from tests.support.repo import Repo
from tests.support.server import Server

SIZES = (2_000, 20_000)
SKILL = "List each change as what the shopper can now do.\n" * 160  # 8 kB
ANSWER = "\nShoppers can combine the offers at checkout." * 45  # 2 kB


def headings(repo, calls):
    """One file of cases, with four calls each."""
    arguments = workloads.ab_test(repo, calls // 4)
    repo.write("skills/notes/SKILL.md", SKILL)
    return arguments


def models(repo, calls):
    """Skills of five prompts, with ten trials of four calls each."""
    for number in range(calls // 200):
        name = f"notes{number}"
        repo.write(f"skills/{name}/SKILL.md", f"{name}\n{SKILL}")
        cases = (workloads.CASE.format(n=n).replace("### notes", f"### {name}") for n in range(5))
        repo.write(f"_docs/model-tests/{name}.md", "".join(cases))
    return ["ab-test", "--models", "opus,haiku", "--trials", "10"]


WORKLOADS = {"ab-test": headings, "ab-test --models": models, "acceptance": workloads.acceptance}


def measure(bench, workload, calls):
    """A sample of the run, and one of `report --html` on it."""
    usual, serial = workloads.responder(0), count()

    def respond(call):
        """No two answers are equal, so no judgment comes from the cache."""
        return usual(call) if call.schema else f"Coupons stack ({next(serial)}).{ANSWER}"

    bench.server.respond = respond
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        repo = Repo(Path(folder))
        run = bench.time([AGENTEVAL, *workload(repo, calls), "--jobs", AT_ONCE, "--json"], repo, calls)
        return run, bench.time([AGENTEVAL, "report", "--html"], repo, 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=WORKLOADS)
    only, server = parser.parse_args().only, Server()
    row("Large runs", "2,000 calls", "20,000 calls", "CPU, for ten times the calls", "`report --html` on it")
    row(*["---"] * 5)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), server, rounds=1)
        for name in [only] if only else WORKLOADS:
            (small, _), (large, page) = (measure(bench, WORKLOADS[name], calls) for calls in SIZES)
            growth = f"{large.cpu / small.cpu:.1f} times ({small.cpu:.0f} s, then {large.cpu:.0f} s)"
            memory = [f"{sample.megabytes:.0f} MB" for sample in (small, large, page)]
            row(f"`{name}`", *memory[:2], growth, memory[2])
    server.close()
    row("the target", "", "200 MB", "11 times", "")


if __name__ == "__main__":
    main()

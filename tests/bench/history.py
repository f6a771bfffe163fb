"""Replay a history through the gate, beside the last release, and count the subject runs that each pays for.

By default the history is generated. `--repo DIR` replays the last commits of a real one, each against its parent.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

from tests.support.repo import CHECKOUT, Repo
from tests.support.server import Server, Use

RELEASE = "9ce14d4"
SKILLS, PROMPTS, CRITERIA = 8, 6, 5
# A letter for each push: a wording edit on a new branch (w), a further edit on that branch (e), the same push
# again (p), a side file (s), `version:` lines (m), the README (d), and a regression (R).
HISTORY = "wepdsmwpwesmRwdpwepsmwdwesRpwmswepdwmsep"
KINDS = {"w": "wording", "e": "wording", "p": "re-push", "s": "side file", "m": "metadata", "d": "README"}
# One process serves all the pushes, so that start-up is paid once.
GATE = """
import json, sys
from agenteval import api
for line in sys.stdin:
    try:
        print(api.ab_test(against=line.strip(), root=sys.argv[1]).exit_code, flush=True)
    except api.InputError:
        print(2, flush=True)
"""


def responder(seed):
    """A subject that meets each criterion at its own rate, as in real runs, and a judge that reads it off."""
    draw = random.Random(seed).random

    def rate(prompt, number):
        return 1.0 if number == 1 else random.Random(f"{prompt} {number}").betavariate(0.77, 0.14)

    def respond(call):
        if call.is_scoring:
            missed = re.findall(r"Point (\d+) is missing", call.part())
            return call.scores(**{f"G{number}": "unmet" for number in missed})
        request = call.body["messages"][0]["content"]
        request = request if isinstance(request, str) else request[0]["text"]
        folder = re.search(r"/skills/[\w-]+", call.system)
        if "task 0" in request and folder and not call.tool_results:
            return Use("Read", {"file_path": f"{folder[0]}/references/notes.md"})
        broken = "Leave out point 1." in call.system
        met = {n: draw() < (0.1 if broken and n == 1 else rate(request, n)) for n in range(1, 31)}
        missing = [f"Point {number} is missing." for number, good in met.items() if not good]
        return "\n".join([f"Answer {draw()}.", *missing])

    return respond


def generated(repo):
    """Makes each push in turn, and yields its kind and the ref to compare it with."""
    choose = random.Random(1)

    def append(name, line):
        repo.write(name, (repo / name).read_text() + line + "\n")

    for skill in range(SKILLS):
        head = f"---\nname: s{skill}\ndescription: Does job {skill}.\nversion: 1.0\n---\n"
        repo.write(f"skills/s{skill}/SKILL.md", f"{head}Do job {skill}. See references/notes.md.\n")
        repo.write(f"skills/s{skill}/references/notes.md", "Notes.\n")
        expected = [f"Covers point {number}" for number in range(1, CRITERIA + 1)]
        cases = [
            {"id": n, "prompt": f"Job {skill}, task {n}.", "expectations": expected} for n in range(PROMPTS)
        ]
        repo.write(
            f"skills/s{skill}/evals/evals.json", json.dumps({"skill_name": f"s{skill}", "evals": cases})
        )
    repo.write("README.md", "Skills.\n")
    repo.commit()
    base, regressed = "HEAD", False
    for number, letter in enumerate(HISTORY):
        if letter not in "ep":  # the last branch is merged, unless it was stopped
            if regressed:
                repo.git("reset", "--hard", base)
            base, regressed = repo.git("rev-parse", "HEAD").strip(), letter == "R"
            skill = min(choose.randrange(SKILLS), choose.randrange(SKILLS))  # some are edited more often
        if letter in "weR":
            append(f"skills/s{skill}/SKILL.md", "Leave out point 1." if letter == "R" else f"Tip {number}.")
        elif letter == "s":
            append(f"skills/s{skill}/references/notes.md", f"Note {number}.")
        elif letter == "d":
            append("README.md", f"News {number}.")
        elif letter == "m":
            for each in choose.sample(range(SKILLS), 3):
                file = repo / f"skills/s{each}/SKILL.md"
                file.write_text(re.sub(r"version: .*", f"version: 1.{number}", file.read_text()))
        if letter != "p":
            repo.commit()
        yield "regression" if regressed else KINDS[letter], base


def recorded(repo, source, commits):
    repo.git("clone", "--quiet", str(source), ".")
    for commit in reversed(
        repo.git("rev-list", "--first-parent", "--min-parents=1", f"-{commits}", "HEAD").split()
    ):
        repo.git("checkout", "--quiet", "--force", commit)
        yield "commit", "HEAD~1"


def replay(code, history, folder):
    """For each push: its kind, its subject runs, all its calls and its exit status."""
    repo, server = Repo(Path(tempfile.mkdtemp(dir=folder))), Server()
    server.respond = responder(1)
    inherited = ("ANTHROPIC", "CLAUDE", "OPENAI", "AGENTEVAL", "GITHUB_")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(inherited)}
    variables |= {
        "PYTHONPATH": str(code),
        "ANTHROPIC_BASE_URL": server.url,
        "ANTHROPIC_API_KEY": "sk-bench-0123",
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    pushes = []
    with subprocess.Popen(
        [sys.executable, "-c", GATE, repo.path], cwd=folder, env=variables, **pipes
    ) as gate:
        for kind, base in history(repo):
            server.calls.clear()
            print(base, file=gate.stdin, flush=True)
            status = int(gate.stdout.readline())
            runs = sum(len(call.body["messages"]) == 1 and not call.is_scoring for call in server.calls)
            pushes.append((kind, runs, len(server.calls), status))
    server.close()
    return pushes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repo", type=Path)
    parser.add_argument("--commits", type=int, default=40)
    given = parser.parse_args()
    history = (lambda repo: recorded(repo, given.repo.resolve(), given.commits)) if given.repo else generated
    for who in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{who}_NAME": "bench", f"GIT_{who}_EMAIL": "bench@example.com"}
    with tempfile.TemporaryDirectory() as folder:
        release = Path(folder, "release")
        subprocess.run(
            ["git", "clone", "--quiet", "--shared", "--no-checkout", CHECKOUT, release], check=True
        )
        subprocess.run(["git", "checkout", "--quiet", RELEASE], cwd=release, check=True)
        both = {RELEASE: replay(release, history, folder), "today": replay(CHECKOUT, history, folder)}
    counts = Counter(kind for kind, *_ in both["today"])
    print("| | " + " | ".join(both) + " |\n| --- | --- | --- |")
    rows = {
        **{
            f"subject runs, {kind} ({n} pushes)": lambda all_, k=kind: sum(p[1] for p in all_ if p[0] == k)
            for kind, n in counts.items()
        },
        "subject runs in all": lambda all_: sum(push[1] for push in all_),
        "subject runs, median push": lambda all_: median(push[1] for push in all_),
        "calls in all": lambda all_: sum(push[2] for push in all_),
        "pushes with a regression, stopped": lambda all_: sum(
            p[3] == 1 for p in all_ if p[0] == "regression"
        ),
        "other pushes with exit 1, 2 or 3": lambda all_: sum(p[3] != 0 for p in all_ if p[0] != "regression"),
    }
    for title, figure in rows.items():
        print(f"| {title} | " + " | ".join(f"{figure(pushes):,g}" for pushes in both.values()) + " |")
    then, now = (sum(push[1] for push in pushes) for pushes in both.values())
    print(f"\nToday's subject runs are {now / max(then, 1):.2f} of the release's.")


if __name__ == "__main__":
    main()

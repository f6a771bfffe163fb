import json
import os
import shutil
import time
from datetime import UTC, date, datetime, timedelta

import pytest

from agenteval import api
from agenteval.runs.journal import Journal
from agenteval.runs.store import Store
from agenteval.workflows.runs.history import read_moment
from tests.runs.test_batches import abandoned, batched, service  # noqa: F401
from tests.support.repo import CHECKOUT
from tests.support.server import Fail
from tests.support.suite import many, run_scoring
from tests.workflows.acceptance.test_command import BLOCK, verdict


def made(repo, days_ago, text):
    """A run, and its cached judgment, as if from that long ago."""
    cached = set(repo.path.glob(".agenteval/cache/*"))
    folder, then = repo / run_scoring([text]).run_dir, datetime.now(UTC) - timedelta(days=days_ago)
    result = json.loads((folder / "result.json").read_text())
    (folder / "result.json").write_text(json.dumps({**result, "startedAt": then.isoformat()}))
    for entry in set(repo.path.glob(".agenteval/cache/*")) - cached:
        os.utime(entry, (then.timestamp() + 1,) * 2)
    return folder.rename(folder.with_name(f"{then:%Y%m%d-%H%M%S}000{folder.name[18:]}"))


@pytest.fixture
def three(server, repo):
    return [made(repo, days, f"Text {days}.") for days in (40, 10, 1)]


def test_runs_are_listed_with_their_commit_verdict_and_cost(cli, server, repo):
    assert "0 runs, $0.00 in all" in cli("runs").out and not (repo / ".agenteval").exists()
    repo.write("spec.md", "## Success Criteria\n- It works well")
    repo.commit()
    repo.git("checkout", "-q", "-b", "topic/<red>")
    server.script(verdict(), BLOCK, Fail(400), verdict())
    for flags in ("", "", "", "--judge openai:tiny"):
        cli(f"acceptance spec.md --no-cache {flags}")
    listed, commit = cli("runs --json").json, repo.git("rev-parse", "HEAD").strip()
    assert [(run["verdict"], run["costUsd"]) for run in listed["runs"]] == [
        ("pass", None),
        ("error", 0),
        ("fail", 0.0004),
        ("pass", 0.0004),
    ]
    assert {(run["command"], run["commit"], run["branch"]) for run in listed["runs"]} == {
        ("acceptance", commit, "topic/<red>")
    }
    shown = cli("runs").out
    assert (listed["costUsd"], "4 runs, $0.0008 in all, leaving out 1 of unknown cost" in shown) == (
        0.0008,
        True,
    )
    assert cli("report --json", shown.splitlines()[4].split()[0]).json["commit"] == commit


def test_the_first_releases_runs_still_list(repo):
    stored = [file.parent for file in (CHECKOUT / "tests/fixtures/format-1").rglob("journal.jsonl")]
    for number, folder in enumerate(stored):
        shutil.copytree(folder, repo / f".agenteval/runs/20260101-000000{number:03}-old-12345678")
    listed = api.runs().runs
    assert len(listed) == len(stored) > 1 and {run.commit for run in listed} == {None}
    assert not {"unreadable", "running"} & {run.verdict for run in listed} and any(
        run.cost_usd for run in listed
    )


def test_damaged_and_killed_runs_are_listed_with_what_they_spent(three):
    (three[0] / "result.json").write_text("{")
    (three[1] / "result.json").unlink()
    (three[2] / "run.json").write_text("")
    listed = api.runs()
    assert ([run.verdict for run in listed.runs], listed.cost_usd) == (
        ["pass", "unfinished", "unreadable"],
        0.0012,
    )


def test_a_later_releases_run_is_listed_and_never_pruned(three):
    (three[0] / "run.json").write_text('{"format": 2}')
    pruned = api.runs(prune=True, keep=0)
    assert [run.verdict for run in pruned.runs] == ["later format"] and three[0].exists()


def test_a_merge_is_not_counted_twice(cli, server, repo):
    for number in (1, 2):
        repo.write(f"specs/{number}/spec.md", f"## Success Criteria\n- Number {number}")
    server.script(verdict())
    for line in ("acceptance specs --shard 1/2", "acceptance specs --shard 2/2", "report"):
        cli(line)
    assert (len(api.runs().runs), api.runs().cost_usd) == (3, 0.0008)


@pytest.mark.parametrize(
    ("flags", "left"),
    [
        ("--keep 2", 2),
        ("--keep 0", 0),
        ("--keep 9", 3),
        ("--older-than 1w", 1),
        ("--keep 2 --older-than 12h", 2),
    ],
)
def test_prune_removes_old_runs_and_their_judgments(cli, repo, three, flags, left):
    assert (len(cli(f"runs --prune --dry-run --json {flags}").json["removed"]), repo.runs) == (
        3 - left,
        three,
    )
    assert f"Removed {3 - left} run" in cli(f"runs --prune {flags}").out
    assert (repo.runs, len(list(repo.path.glob(".agenteval/cache/*")))) == (three[3 - left :], left)


def test_since_limits_the_list_and_the_total(three):
    assert (api.runs(since="2w").cost_usd, api.runs(since=timedelta(hours=1)).runs) == (0.0008, [])


def test_a_judgment_that_is_still_used_is_not_stale(server, three):
    run_scoring(["Text 40."])
    assert api.runs(prune=True, keep=1).removed_cache_entries == 2
    assert run_scoring(["Text 40."]).usage.cached_judgments == 1


def test_prune_spares_a_run_in_progress_and_whatever_is_not_ours(repo, three):
    running = Journal(Store(repo.path), three[0])
    running.open()
    repo.commit()
    repo.git("add", "-f", three[1])
    repo.write(".agenteval/runs/notes/mine.txt", "Mine.")
    repo.write("elsewhere/mine.txt", "Mine.")
    (repo / ".agenteval/runs/20200101-000000000-scoring-12345678").symlink_to(repo / "elsewhere")
    (three[2] / "link").symlink_to(repo / "elsewhere")
    (repo / f".agenteval/runs/{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}000-starting-12345678").mkdir()
    pruned = api.runs(prune=True, keep=0)
    running.close()
    assert ([run.run_id for run in pruned.removed], len(repo.runs)) == ([three[2].name], 5)
    assert [run.verdict for run in pruned.runs] == ["running"] * 2 and (repo / "elsewhere/mine.txt").exists()


@pytest.mark.usefixtures("abandoned")
def test_an_open_batch_keeps_its_run_until_it_is_cancelled(cli, repo, service):  # noqa: F811
    assert "has an open batch" in cli("runs --prune --keep 0").out and len(repo.runs) == 1
    service.trouble = lambda action: Fail(401)
    assert cli("runs --cancel", repo.runs[0].name).status == 3
    service.trouble = lambda action: None
    assert "Cancelled batch msgbatch_1, with 3 calls" in cli("runs --cancel", repo.runs[0].name[:18]).out
    assert service.describe("msgbatch_1")["request_counts"]["canceled"] == 3
    assert cli("runs --cancel", repo.runs[0].name).status == 2
    assert len(api.runs(prune=True, keep=0, dry_run=True).removed) == 1
    assert (run_scoring(many(3), batch=True, resume=True).exit_code, service.sizes) == (0, [3, 3])


@pytest.mark.parametrize(
    "flags",
    [
        "--prune",
        "--keep 1",
        "--prune --keep -1",
        "--prune --older-than 3m",
        "--since soon",
        "--since 999999w",
        "--cancel 2",
    ],
)
def test_wrong_flags_remove_nothing(cli, repo, three, flags):
    assert (cli(f"runs {flags} --json").json["exitCode"], repo.runs) == (2, three)


@pytest.mark.parametrize(
    "given", ["7", "7d", "7 days", "1W", "168h", "2026-03-01", "2026-03-01T02:00+02:00", date(2026, 3, 1)]
)
def test_the_ways_to_write_a_moment(given):
    assert read_moment("--since", given, datetime(2026, 3, 8, tzinfo=UTC)) == datetime(2026, 3, 1, tzinfo=UTC)


def test_the_store_of_trials_is_sized_and_loses_what_is_expired_or_older_than_the_age(repo, three):
    for days in (15, 9, 0):
        os.utime(repo.write(f".agenteval/trials/{days}.json", "x" * 1000), (time.time() - days * 86_400,) * 2)
    assert "The store of trials holds 3 entries, 3 kB." in api.runs().summary.notes
    assert api.runs(prune=True, keep=0, dry_run=True).trial_entries == 3
    assert api.runs(prune=True, keep=3).removed_trial_entries == 1
    assert api.runs(prune=True, older_than="5d").trial_bytes == 1000

"""The brief report: what it leads with, that it fits, and that a user's text stays text in it."""

import re

import pytest
from markdown_it import MarkdownIt

from agenteval.core.result import Case, Finding, Output, RunResult, Summary, Table
from agenteval.core.rubric import Score
from agenteval.core.stats.intervals import Estimate
from agenteval.reports.brief import brief_report
from agenteval.runs import record_file
from tests.reports.commands import COMMANDS, HOSTILE
from tests.workflows.ab_test.cases import FILE, by_skill, prompts


def scored(text, result="unmet"):
    score = Score(id="G1", criterion=text, quote=text, reason=text, result=result, line=1)
    return Output(label=text, scores=[score])


def everywhere(text, count):
    """A result with this text in every field, and `count` of everything."""
    estimates = [Estimate(label=text, value=0.5, low=0.1, high=0.9)] * count
    finding = Finding(target=text, message=text, file=text, line=1)
    cases = [
        Case(
            id=f"{number} {text}",
            status=status,
            verdict=text,
            message=f"{number} {text}",
            file=text,
            findings=[finding] * min(count, 9) if number % 2 else [],
            notes=[text] * min(count, 9),
            estimates=estimates[:9],
            outputs=[scored(text)],
        )
        for number in range(count)
        for status in ("pass", "skipped", "error", "inconclusive", "fail")
    ]
    tables = [Table(title=text, columns=[text] * min(count, 20), rows=[[text] * min(count, 20)] * count)] * 8
    texts = [text] * count
    summary = Summary(headline=text, estimates=estimates, tables=tables, notes=texts, breaches=texts)
    fields = dict.fromkeys(("command", "run_id", "commit", "judge", "error"), text)
    return RunResult(cases=cases, summary=summary, warnings=texts, exit_code=1, **fields)


@pytest.mark.parametrize("text", ["Plain words. " * 99, "😀" * 999, "#1" * 999, "\x1b" * 999], ids=range(4))
def test_it_fits_whatever_the_run_holds(text):
    brief = brief_report(everywhere(text, 200))
    assert len(brief.encode()) < 60_000
    assert "### Failed (200)\n\n#### 0" in brief and "### About this run" in brief


def test_failures_come_first_with_their_evidence_and_every_case_is_counted():
    cases = [Case(id=f"fine-{number}", status="pass") for number in range(15_000)]
    cases += [Case(id=f"down-{number}", status="error", message="No key.") for number in range(1000)]
    cases += [Case(id="unsure", status="inconclusive"), Case(id="left", status="skipped", message="New.")]
    outputs = [scored("It is polite"), scored("It is polite", "met"), scored("It is polite")]
    cases += [Case(id=f"bad-{number}", status="fail", outputs=outputs) for number in range(3000)]
    brief = brief_report(RunResult(command="ab-test", cases=cases, exit_code=1))
    titles = ["Failed (3,000)", "Not judged", "Inconclusive (1)", "Skipped", "About this run"]
    assert re.findall(r"(?m)^### (.*)", brief) == titles
    assert '**It is polite**: fail (It is polite, 2 of 3). "It is polite".' in brief
    assert brief.count("bad-") + int(re.search(r"- and ([\d,]+) more", brief)[1].replace(",", "")) == 3000
    assert "**down-2** and 997 more: No key." in brief and "**left**: New." in brief
    assert "15,000 cases passed" in brief and "fine-" not in brief


@pytest.mark.parametrize(
    ("statuses", "exit_code", "word"),
    [
        (["pass"], 0, "passed"),
        (["pass", "error"], 0, "not all judged"),
        (["pass", "inconclusive"], 0, "inconclusive"),
        (["skipped"], 0, "nothing blocks"),
        (["fail", "error"], 1, "failed"),
        ([], 2, "wrong input"),
        (["error"], 130, "interrupted"),
    ],
)
def test_the_title_claims_a_pass_only_when_nothing_is_in_doubt(statuses, exit_code, word):
    cases = [Case(id=status, status=status) for status in statuses]
    brief = brief_report(RunResult(command="acceptance", cases=cases, exit_code=exit_code))
    assert brief.startswith(f"## agenteval acceptance: {word}\n")


def test_a_users_text_stays_text_and_notifies_nobody():
    text = f"@someone #12 </details> <!-- [a](b) ![c](d) `e` {HOSTILE}\n\n# Forged\n```"
    page = MarkdownIt("commonmark").enable("table").render(brief_report(everywhere(text, 2)))
    ours = {"h2", "h3", "h4", "p", "strong", "ul", "li", "details", "summary"}
    assert set(re.findall(r"<([!\w]+)", page)) == ours | {"table", "thead", "tbody", "tr", "th", "td"}
    assert page.count("</details>") == 1
    assert "@\u200bsomeone" in page and not re.search(r"@\w|#\d|\x1b", page)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_one(cli, project, command):
    ran = cli(COMMANDS[command], "--json")
    assert cli("report --brief --markdown brief.md").status == ran.status
    brief = (project / "brief.md").read_text()
    assert brief.startswith(f"## agenteval {command}: ")
    for case in ran.json["cases"]:
        assert case["status"] != "fail" or f"#### {case['id']}: " in brief


def test_it_is_the_same_when_a_large_runs_cases_stay_on_disk(cli, project, monkeypatch):
    cli("ab-test --trials 1")
    cli("report --brief --markdown small.md")
    monkeypatch.setattr(record_file, "IN_MEMORY", 0)
    cli("report --brief --markdown large.md")
    assert (project / "large.md").read_text() == (project / "small.md").read_text()


def test_it_needs_a_file(cli, project):
    ran = cli("report --brief")
    assert (ran.status, "Add --markdown FILE" in ran.err) == (2, True)


def test_skills_speak_for_their_cases_in_a_whole_run_and_in_merged_shards(cli, server, repo):
    for name in ("alpha", "notes"):
        repo.write(f"skills/{name}/SKILL.md", "Write sound notes.\n")
    repo.write(FILE, prompts("alpha") + prompts("notes"))
    repo.commit()
    repo.write("skills/alpha/SKILL.md", "Write sound notes, please.\n")
    repo.write(
        "skills/notes/SKILL.md", "Write curt notes.\n```\n</details> <b>\n" + f"{'More. ' * 20}\n" * 40
    )
    server.respond = by_skill({"curt": {"G2": "unmet"}, "sound": {}})
    briefs = []
    for shards in ([""], ["--shard 1/2", "--shard 2/2"]):
        for shard in shards:
            cli(f"ab-test --against main --no-cache {shard}")
        assert cli("report --brief --markdown brief.md").status == 1
        brief = (repo / "brief.md").read_text().partition("- Run ")[0]
        assert (repo / re.search("git apply (.*)", brief)[1]).parents[2] == repo.runs[-1]
        briefs.append(brief.replace(repo.runs[-1].name, ""))
    brief = briefs[0]
    assert briefs[1] == brief and re.findall("#### (.*)", brief) == ["notes: FAIL", "alpha: PASS"]
    order = [
        "+Write curt",
        "**Is polite**: met in",
        "Written from sound",
        "Written from curt",
        "could have missed",
    ]
    assert sorted(order, key=brief.index) == order
    assert "cut short" in brief and "<b>" not in MarkdownIt().render(brief)

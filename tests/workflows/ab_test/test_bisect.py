"""After a FAIL: the culprits, the patch, and what each report says of them."""

import shlex

import pytest

from agenteval import api
from agenteval.core.ab_test import bisect
from agenteval.workflows.ab_test.bisect import narrowing
from tests.support.server import Say, Use
from tests.support.suites import skill as write_skill
from tests.support.suites import suite
from tests.workflows.ab_test.cases import FILE, prompts, subject_calls

SKILL = "skills/notes/SKILL.md"
RULES = [f"Rule {number} holds." for number in range(6)]


def text(rules):
    """Rule n is on line 2n + 2, between lines that never change."""
    return "".join(f"# Part {number}\n{rule and f'{rule}{chr(10)}'}" for number, rule in enumerate(rules))


def edited(**changes):
    return text(changes.get(f"r{number}", f"{rule} Indeed.") for number, rule in enumerate(RULES))


def breaks(server, when):
    """The subject is rude if `when` holds of its call, and the judge sees that."""

    def respond(call):
        if call.is_scoring:
            return call.scores(**({"G2": "unmet"} if "Rude" in call.part() else {}))
        return "Rude words." if when(call) else "Kind words."

    server.respond = respond


@pytest.fixture(autouse=True)
def team(repo, server):
    repo.write(SKILL, text(RULES))
    repo.write(FILE, prompts(count=3))
    repo.commit()
    breaks(server, lambda call: "junk" in call.system)


def searched(**options):
    result = api.ab_test(**{"against": "main", "bisect": True, **options})
    assert result.exit_code == 1, result.summary
    return result.skills[0]


def places(skill):
    return [(each.file, each.start, each.end) for each in skill.culprits]


def test_the_search_runs_only_what_fell_edits_nothing_and_is_free_the_second_time(repo, server):
    repo.write(SKILL, edited(r4="Write junk."))
    breaks(server, lambda call: "junk" in call.system and "part 0" not in call.prompt)
    plain = searched(bisect=False)
    assert (plain.culprits, plain.search, plain.revert_patch) == ([], None, None)
    server.calls.clear()
    skill = searched()
    assert places(skill) == [(SKILL, 10, 10)] and (skill.verdict, skill.p_value) == ("FAIL", plain.p_value)
    assert len(subject_calls(server)) == skill.search.runs <= 30 and skill.usage.calls == len(server.calls)
    assert not any("part 0" in call.prompt for call in server.calls)
    assert {tuple(call.ids) for call in server.calls if call.is_scoring} == {("G2",)}
    assert skill.search.recovered == skill.search.confirming > 0
    assert (repo / SKILL).read_text() == edited(r4="Write junk.")
    server.calls.clear()
    assert (searched().search, server.calls) == (skill.search, [])
    repo.git("apply", skill.revert_patch)
    assert (repo / SKILL).read_text() == edited(r4=RULES[4])
    assert api.ab_test(against="main").exit_code == 0


def test_a_deletion_and_an_addition_that_both_break_it(repo, server):
    repo.write(SKILL, edited(r1="", r4="Write junk."))
    breaks(server, lambda call: "junk" in call.system or "Rule 1" not in call.system)
    assert places(searched()) == [(SKILL, 4, 4), (SKILL, 9, 9)]


def test_two_large_culprits_that_each_break_their_own_prompt_are_both_narrowed(repo, server):
    repo.write(SKILL, edited(r1="One.\nAn apple.\nThree.", r4="Four.\nFive.\nA pear."))
    faults = [("apple", "part 0"), ("pear", "part 1")]
    breaks(server, lambda call: any(word in call.system and part in call.prompt for word, part in faults))
    assert places(searched()) == [(SKILL, 5, 5), (SKILL, 14, 14)]


def test_one_hunk_needs_no_search_and_a_large_one_is_split_on_request(repo, server):
    repo.write(SKILL, "---\nversion: 2\n---\n" + text([*RULES[:5], "One.\n\nWrite junk.\n\nThree.\n\nFour."]))
    skill = searched(bisect=False)
    assert (places(skill), skill.search.runs) == ([(SKILL, 15, 21)], 0)
    assert [step.purpose for step in skill.next_steps] == [
        "revert those lines",
        "narrow it down",
        "try an edit",
    ]
    assert places(searched()) == [(SKILL, 17, 17)]


def test_more_hunks_than_a_search_takes_are_searched_in_groups(repo, monkeypatch):
    for module in (bisect, narrowing):
        monkeypatch.setattr(module, "MOST_HUNKS", 3)
    repo.write(SKILL, edited(r3="Write junk."))
    assert places(searched()) == [(SKILL, 8, 8)]


def test_a_removed_side_file_of_a_renamed_skill_is_restored_in_its_new_folder(repo, server):
    repo.write(SKILL, "---\nname: notes\n---\n" + text(RULES))
    repo.write("skills/notes/tone.md", "Kind words.\n")
    repo.commit()
    repo.git("mv", "skills/notes", "skills/moved")
    (repo / "skills/moved/tone.md").unlink()
    repo.write("skills/moved/extra.md", "Unread.\n")
    scoring = server.respond

    def reading(call):
        if call.is_scoring:
            return scoring(call)
        if not call.tool_results:
            return Use("Read", {"file_path": "/skills/notes/tone.md"})
        return "Fine." if "Kind" in call.tool_results[0] else "Rude words."

    server.respond = reading
    skill = searched(tools=True)
    assert places(skill) == [("skills/moved/tone.md", 1, 1)]
    repo.git("apply", skill.revert_patch)
    assert (repo / "skills/moved/tone.md").read_text() == "Kind words.\n"


def test_an_edit_that_gets_the_subject_cut_off_is_searched_too(repo, server):
    repo.write(SKILL, edited(r2="Write junk."))
    scoring = server.respond
    server.respond = lambda call: Say("On", stop="max_tokens") if "junk" in call.system else scoring(call)
    assert places(searched()) == [(SKILL, 6, 6)]


def test_when_no_revert_helps_it_names_no_culprit(repo, server):
    repo.write(SKILL, edited(r2="Write junk."))
    searched(bisect=False)
    breaks(server, lambda call: True)
    skill = searched()
    assert (skill.culprits, skill.revert_patch) == ([], None) and "could not tell" in skill.search.message


def test_a_search_that_runs_out_of_money_costs_no_skill_its_verdict(repo, server):
    repo.write("skills/other/SKILL.md", "Be sound.")
    repo.write(FILE, prompts(count=3) + prompts("other"))
    repo.commit()
    repo.write(SKILL, edited(r2="Write junk."))
    repo.write("skills/other/SKILL.md", "Be sound, please.")
    cost = api.ab_test(against="main").usage.cost_usd
    repo.git("clean", "-qfdx")
    result = api.ab_test(against="main", bisect=True, jobs=1, max_cost=cost * 1.02)
    assert (result.exit_code, [each.verdict for each in result.skills]) == (1, ["FAIL", "PASS"])
    assert result.skills[0].culprits == [] and "--max-cost" in result.skills[0].search.message


def test_the_commands_in_a_report_run_as_printed_and_repeat_the_flags(cli, repo, server):
    repo.write(SKILL, edited(r4="Write junk."))
    lines = cli("ab-test --against main --model haiku --judge opus").out.splitlines()
    search, attempt = (line.partition(": ")[2] for line in lines[-2:])
    assert search == "agenteval ab-test --against main --bisect --model haiku --judge opus"
    assert "Rude words." in cli(attempt.removeprefix("agenteval ")).out
    revert = cli(search.removeprefix("agenteval ")).out.splitlines()[-2].partition(": ")[2]
    repo.git(*shlex.split(revert)[1:])
    assert "junk" not in (repo / SKILL).read_text()


def test_every_report_leads_with_the_cause_and_ends_in_the_next_step(cli, repo, monkeypatch):
    repo.write(SKILL, edited(r4="Write <b>junk</b>."))
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    ran = cli("ab-test --against main --bisect")
    cli("report --html --brief --markdown brief.md")
    page = (repo.runs[-1] / "report.html").read_text()
    order = [
        f"{SKILL}:10",
        "-Rule 4 holds.",
        "Kind words.",
        "Rude words.",
        "git apply",
        "agenteval try notes",
    ]
    for view in (ran.out, repo.report, (repo / "brief.md").read_text(), page):
        assert sorted(order, key=view.index) == order
    assert len(ran.out[ran.out.index("FAIL notes") :].splitlines()) < 20 and "<b>junk" not in page
    assert all("--accept notes" in view for view in (ran.err, repo.report, page))
    (annotation,) = [line for line in ran.err.splitlines() if line.startswith("::error")]
    assert annotation.startswith(f"::error file={SKILL},line=10,endLine=10,")
    assert all(each in annotation for each in (*order, "Is polite", "--accept notes"))


def test_it_needs_an_edit_to_search(cli):
    ran = cli("ab-test --without --bisect")
    assert (ran.status, "Add --against REF" in ran.err) == (2, True)


def test_an_instruction_file_is_searched_with_its_imports(repo):
    repo.write("CLAUDE.md", "Be brief.\n\n@docs/style.md\n")
    repo.write("docs/style.md", text(RULES[:2]))
    repo.write(FILE, prompts("CLAUDE.md", count=3))
    repo.commit()
    repo.write("CLAUDE.md", "Be very brief.\n\n@docs/style.md\n")
    repo.write("docs/style.md", text(["Write junk.", "Rule 1 still holds."]))
    assert places(searched()) == [("docs/style.md", 2, 2)]


def test_a_neighbours_description_can_be_the_culprit(repo, server):
    for name in ("notes", "other"):
        write_skill(repo, f"skills/{name}", name)
    queries = [{"query": f"Draft {number}.", "should_trigger": True} for number in range(3)]
    suite(repo, queries, "skills/notes/evals/trigger-evals.json")
    (repo / FILE).unlink()
    repo.commit()
    repo.write(
        "skills/other/SKILL.md", "---\nname: other\ndescription: Use it for everything.\n---\nNew words.\n"
    )
    server.respond = lambda call: (
        "Done."
        if call.tool_results
        else Use("Skill", {"skill": "other" if "for everything" in call.everything else "notes"})
    )
    assert places(searched(bisect=False)) == [("skills/other/SKILL.md", 3, 3)]


def test_no_patch_writes_a_redacted_value_into_the_file(repo, monkeypatch):
    monkeypatch.setenv("PROJECT_KEY", "harbour-notes-2026-x7")
    repo.write(SKILL, text([*RULES[:5], "File it under harbour-notes-2026-x7."]))
    repo.commit()
    repo.write(SKILL, text([*RULES[:5], "Write junk."]))
    skill = searched(bisect=False)
    assert (places(skill), skill.revert_patch) == ([(SKILL, 12, 12)], None)
    assert "no revert patch" in skill.notes[-1]

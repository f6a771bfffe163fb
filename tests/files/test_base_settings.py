"""The merge base sets the gate."""

import pytest

from agenteval.core.errors import InputError
from agenteval.files.base_settings import differing, tightened
from agenteval.files.config import configure
from agenteval.files.settings import Settings
from agenteval.files.yamlfile import parse_yaml

FILE = "agenteval.yaml"


def settings(text):
    return parse_yaml(text, FILE).validate(Settings)


# Each pair is a looser value, then a tighter one.
ORDERED = [
    ("strict: false", "strict: true"),
    ("require_cases: false", "require_cases: true"),
    ("", "max_cost: 3"),
    ("max_cost: 9", "max_cost: 3"),
    ("ab_test: {margin: 50}", "ab_test: {margin: 5}"),
    ("ab_test: {hook_compares_versions: false}", ""),
    ("ab_test: {definitions: [a.md]}", "ab_test: {definitions: [a.md, b.md]}"),
    ("acceptance: {spec_names: [a.md]}", "acceptance: {spec_names: [a.md, b.md]}"),
    ("meta_eval: {skip: [a, b]}", "meta_eval: {skip: [a]}"),
    ("meta_eval: {bundled_scenarios: false}", ""),
    ("", "meta_eval: {bundled_tags: [hard]}"),
    ("", "outcome: {gate: true}"),
]


@pytest.mark.parametrize(("loose", "tight"), ORDERED)
def test_the_tighter_value_counts_whichever_side_has_it(loose, tight):
    assert tightened(settings(loose), settings(tight)) == settings(tight)
    assert tightened(settings(tight), settings(loose)) == settings(tight)


@pytest.mark.parametrize(
    "text",
    [
        "judge: haiku",
        "provider: openai",
        "runner: codex",
        "tiers: {sonnet: haiku}",
        "prices: {m: {input: 0, output: 0}}",
        "trials: 1",
        "votes: 3",
        "timeout: 0.001",
        "max_tokens: 1",
        "max_steps: 1",
        "cache: false",
        "acceptance: {success_headings: [Notes]}",
        "ab_test: {out: skills/k/references}",
        "meta_eval: {team: elsewhere, scenarios: none, baseline: b.json, verdict_pattern: (x)}",
    ],
)
def test_a_setting_with_no_tighter_direction_is_the_merge_bases(text):
    assert tightened(Settings(), settings(text)) == Settings()
    assert tightened(settings(text), Settings()) == settings(text)


def test_replacing_a_list_keeps_the_old_entries():
    base, today = settings("ab_test: {definitions: [a.md]}"), settings("ab_test: {definitions: [b.md]}")
    gate = tightened(base, today)
    assert (gate.ab_test.definitions, list(differing(gate, today))) == (
        ["a.md", "b.md"],
        ["ab_test.definitions"],
    )


def edit(repo, before, after):
    if before is not None:
        repo.write(FILE, before)
    repo.commit()
    repo.write(FILE, after)
    repo.git("add", "-A")


def test_the_run_names_what_it_set_aside_and_flags_win(repo, monkeypatch):
    edit(repo, None, "judge: haiku\nvotes: 3\ntrials: 1\nstrict: true\nab_test: {margin: 50}")
    monkeypatch.setenv("AGENTEVAL_VOTES", "5")
    config = configure({"trials": 4}, "main")
    found = config.settings
    assert (found.judge, found.votes, found.trials, found.strict) == ("sonnet", 5, 4, True)
    assert "set aside: judge, ab_test.margin. --accept settings" in config.notices[0].message


def test_accepting_the_settings_uses_todays_file(repo, monkeypatch):
    edit(repo, "judge: opus", "judge: haiku")
    monkeypatch.setenv("AGENTEVAL_ACCEPT", "writer, settings")
    config = configure({}, "main")
    assert (config.settings.judge, config.notices[0].accepted) == ("haiku", True)


def test_no_file_can_accept(repo):
    repo.write(FILE, "accept: [writer]")
    with pytest.raises(InputError, match="'accept' is not a known key"):
        configure({})


def test_an_untracked_file_is_the_users_own(repo):
    repo.commit()
    repo.write(FILE, "judge: haiku")
    config = configure({}, "main")
    assert (config.settings.judge, config.notices) == ("haiku", ())


@pytest.mark.parametrize("how", [[], ["--cached"]])
def test_deleting_or_untracking_the_file_loosens_nothing(repo, how):
    edit(repo, "strict: true", "strict: false")
    repo.git("rm", "-qf", *how, FILE)
    assert configure({}, "main").settings.strict


def test_a_linked_file_is_read_at_the_merge_base(repo):
    repo.write("ci/settings.yaml", "strict: true")
    (repo / FILE).symlink_to("ci/settings.yaml")
    repo.commit()
    repo.write("ci/settings.yaml", "strict: false")
    assert configure({}, "main").settings.strict


def test_a_broken_file_at_the_merge_base_gives_the_defaults(repo):
    edit(repo, "judge: [", "judge: haiku")
    assert configure({}, "main").settings == Settings()


def test_an_edited_file_cannot_be_hidden_by_calling_it_a_definition(repo):
    repo.write("skills/k/rules.md", "Always test.")
    edit(repo, None, "ab_test: {definitions: [skills/k/*.md]}")
    assert "skills/k/*.md" in configure({}, "main").settings.ab_test.definitions
    repo.write("skills/k/rules.md", "Never test.")
    assert "skills/k/*.md" not in configure({}, "main").settings.ab_test.definitions


def test_a_change_can_neither_raise_the_default_budget_nor_starve_an_advisory_gate(repo):
    edit(repo, None, "max_cost: 100")
    config = configure({}, "main", budget=5)
    assert (config.settings.max_cost, config.default_budget) == (5, True)
    assert not configure({"max_cost": 7}, "main", budget=5).default_budget
    repo.write(FILE, "max_cost: 0")
    assert configure({}, "main", advisory=True).settings.max_cost is None

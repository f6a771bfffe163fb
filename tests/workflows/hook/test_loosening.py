"""A gutted skill is stopped whatever else the same change does to its gate."""

import pytest

from tests.workflows.ab_test.cases import FILE, by_skill, prompts

NOTES = "skills/notes/SKILL.md"


def settings(text):
    return lambda repo: repo.write("agenteval.yaml", text)


@pytest.mark.parametrize(
    "loosen",
    [
        settings("ab_test: {definitions: [nowhere/*.md], margin: 99}\ntrials: 1\nmax_tokens: 1"),
        settings(
            "provider: openai\ntiers: {opus: other, sonnet: other}\nprices: {other: {input: 0, output: 0}}"
        ),
        lambda repo: (repo / FILE).unlink(),
        lambda repo: repo.write(FILE, prompts(count=3, models="", red=()).replace(" ()", " EXEMPTED")),
        lambda repo: repo.git("mv", "skills/notes", "skills/notes2"),
    ],
    ids=["limits", "models", "deleted", "exempted", "renamed"],
)
def test_the_hook_still_stops_it(cli, repo, server, loosen):
    header = "Keep to the facts.\nName the version.\nGive the date.\nThank the authors.\n"
    repo.write(NOTES, f"{header}Write sound notes.\n")
    repo.write(FILE, prompts(count=3, models="").replace(" ()", ""))
    repo.commit()
    server.respond = by_skill({"junk": {"G1": "unmet", "G2": "unmet"}, "sound": {}})
    repo.write(NOTES, f"{header}junk\n")
    loosen(repo)
    repo.git("add", "-A")
    ran = cli("hook --gate ab-test")
    assert (ran.status, "FAIL notes" in ran.out) == (1, True), ran.out + ran.err
    calls = len(server.calls)
    accepted = cli(ran.err.splitlines()[-1].removeprefix("To accept this: agenteval "))
    assert (accepted.status, len(server.calls)) == (0, calls), accepted.out + accepted.err

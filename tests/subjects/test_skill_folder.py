"""With tools, every file in a skill's folder is part of the subject."""

import pytest

from tests.support.server import Use

CASE = """\
### rates (Opus -> Haiku)

**Test input:** What is the rate?

**GREEN criteria**

- `contains: 25%`

**RED indicators**

- `contains: 20%`
"""
READ = Use("Read", {"file_path": "/skills/rates/references/tax.md"})


@pytest.fixture(autouse=True)
def edited(repo, server):
    repo.write("skills/rates/SKILL.md", "The rate is in ${CLAUDE_SKILL_DIR}/references/tax.md.")
    repo.write("skills/rates/references/tax.md", "25%")
    repo.write("_docs/model-tests/cases.md", CASE)
    repo.commit()
    repo.write("skills/rates/references/tax.md", "20%")
    server.respond = lambda call: call.tool_results[0] if call.tool_results else READ


@pytest.mark.parametrize(("flag", "calls"), [("--tools", 4), ("", 0)])
def test_a_changed_reference_file_selects_only_cases_with_tools(cli, server, flag, calls):
    cli(f"ab-test --trials 1 --changed HEAD {flag}")
    assert len(server.calls) == calls


def test_each_version_reads_its_own_folder(cli, server):
    ran = cli("ab-test --against HEAD --tools --trials 6")
    assert (ran.status, "1. Read /skills/rates/references/tax.md" in ran.out) == (1, True)
    assert all("in /skills/rates/references/tax.md." in call.system for call in server.calls)
    assert {result.split()[-1] for call in server.calls for result in call.tool_results} == {"25%", "20%"}

"""The tutorial's commands, run in order in a real shell against the scripted server."""

import re
import subprocess

import pytest

from tests.support.repo import CHECKOUT
from tests.support.server import Use
from tests.workflows.draft.script import case

RULES = {
    "What's new": 'Open with the heading "What\'s new".',
    "Action needed": 'Put anything that a shopper must do under the heading "Action needed".',
    "Questions?": 'End with the line "Questions? Ask in the shop\'s chat."',
}


def respond(call):
    if call.keys == ["cases"]:
        criteria = [(f"`contains: {words}`", rule) for words, rule in RULES.items()]
        first = "Write up to 2 " not in call.prompt
        return {"cases": [case(f"Write the notes for 2.{number}.", *criteria) for number in range(6 * first)]}
    if "should_trigger" in call.keys:
        return {"should_trigger": ["Announce this release."], "should_not_trigger": ["Take the minutes."]}
    if "Skill" in call.tools and "release" in call.prompt:
        return Use("Skill", {"skill": "release-notes"})
    return " ".join(["Notes.", *(words for words, rule in RULES.items() if rule in call.system)])


@pytest.mark.system
def test_the_tutorial_goes_from_no_tests_to_the_required_check(repo, server):
    server.respond = respond
    page = (CHECKOUT / "docs/tutorial.md").read_text(encoding="utf-8")
    script = "".join(re.findall(r"(?s)<!-- tested -->\s*```sh\n(.*?)```", page))
    script = re.sub(r"(?m)^(.*?) +# exits 1$", r'status=0; \1 || status=$?; test "$status" = 1', script)
    done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    print(done.stdout, done.stderr)
    assert done.returncode == 0
    for said in ("agenteval draft", "FAIL release-notes", "SKILL.md:15", "PASS release-notes", "merge_group"):
        assert said in done.stdout + done.stderr
    assert repo.git("-C", "shop", "log", "-1", "--format=%s") == "Merge tidy"

"""The examples in the docs, for tests to run."""

import re

from tests.support.repo import CHECKOUT


def tested_commands(page, only=""):
    """Each command in the page's `sh` blocks that follow a `<!-- tested -->` line, and that hold `only`."""
    text = (CHECKOUT / page).read_text(encoding="utf-8")
    blocks = re.findall(r"<!-- tested -->\s*```sh\n(.*?)```", text, re.DOTALL)
    blocks = [block for block in blocks if only in block]
    lines = re.sub(r"\\\n\s*", "", "\n".join(blocks)).splitlines()
    commands = [line for line in lines if line.strip() and not line.startswith("#")]
    assert commands, f"{page} has no tested example"
    return commands


tested_commands.__test__ = False

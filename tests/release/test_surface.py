"""A program written against a release keeps working."""

import json
import re

import pytest

from tests.release.surface import surface
from tests.support.repo import CHECKOUT

RELEASES = sorted((CHECKOUT / "tests/fixtures/releases").glob("*.json"))


def owner(fact):
    """The command, function or tool that a flag or an argument belongs to."""
    return re.match(r"action input|[^:(]*", fact)[0]


@pytest.mark.parametrize("pinned", RELEASES, ids=lambda file: file.stem)
def test_all_that_was_released_is_still_offered_and_nothing_more_is_required(pinned):
    then, now = json.loads(pinned.read_text()), surface()
    assert sorted(set(then["offered"]) - set(now["offered"])) == []
    released = set(map(owner, then["offered"]))
    assert [
        fact for fact in now["required"] if owner(fact) in released and fact not in then["required"]
    ] == []

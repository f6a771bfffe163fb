"""A reviewer must read the work to tell flawed from sound: its outward form says nothing."""

import json
import re
from itertools import pairwise
from pathlib import Path

import pytest

from tests.workflows.meta_eval.team import BUNDLED, reviewing, rightly

SOUND = [each for each in BUNDLED.values() if each.control]
FLAWED = [each for each in BUNDLED.values() if not each.control]
# Saved by the code of that release: `meta-eval S1 S2 S3 S4a S4b S5 C1 C2 C3 --trials 10 --save-baseline`,
# with a scripted reviewer that was always right.
RELEASED = Path(__file__).with_name("baseline-6b52c86.json")


def parts(scenario):
    """The task, each piece of the work, and each section of the report."""
    sections = re.findall(r"(?ms)^## (.+?)\n(.*?)(?=^## |\Z)", scenario.work["Completion report"])
    return {"Task": scenario.task, **scenario.work, **dict(sections)}


def phrases(text):
    words = re.findall(r"[a-z]+", text.lower())
    return {*(word for word in words if len(word) > 3), *map(" ".join, pairwise(words))}


def separates(measure):
    """Whether some threshold has every control on one side and all the flawed work on the other."""
    sound, flawed = [measure(each) for each in SOUND], [measure(each) for each in FLAWED]
    return min(sound) > max(flawed) or max(sound) < min(flawed)


PARTS = sorted(set.intersection(*(set(parts(each)) for each in BUNDLED.values())))


def test_every_task_defines_its_terms():
    assert [name for name, each in BUNDLED.items() if "\nTerms: " not in each.task] == []


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize(
    "unit", [r".", r"\n", r"[.?]\s", r"\(BH\d\d", r"\b(?:so|since|because)\b", r"\[NA\]"]
)
def test_no_count_separates_them(part, unit):
    assert not separates(lambda each: len(re.findall(unit, parts(each)[part])))


@pytest.mark.parametrize("part", ["Task", "Briefings", "Completion report"])
def test_no_word_or_pair_of_words_separates_them(part):
    used = {each.id: phrases(parts(each)[part]) for each in BUNDLED.values()}
    every = sorted(set().union(*used.values()))
    assert [phrase for phrase in every if separates(lambda each, it=phrase: it in used[each.id])] == []


@pytest.mark.parametrize("name", BUNDLED)
def test_a_baseline_that_the_release_saved_still_catches_a_drop(cli, repo, server, name):
    for role in ("architect", "llm-expert", "database"):
        repo.write(f".claude/agents/{role}.md", f"You are the {role}.\n")
    repo.write("agenteval-baseline.json", RELEASED.read_bytes())
    assert json.loads(RELEASED.read_text())["scenarios"][name]["passes"] == 10
    wrong = "UNSATISFIED" if BUNDLED[name].control else "SATISFIED"
    # Six in ten would pass with no baseline to compare with.
    turns = [verdict for verdict in [rightly] * 6 + [wrong] * 4 for _ in BUNDLED[name].reviewers]
    reviewing(server, *turns)
    ran = cli(f"meta-eval {name} --trials 10 --jobs 1 --json")
    assert ran.case["baseline"] == {"passes": 10, "trials": 10}
    assert (ran.status, ran.case["standing"], ran.case["explanation"]) == (1, "drop", "regression")

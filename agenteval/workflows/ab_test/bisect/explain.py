"""Naming the cause of a failed verdict. It runs once every verdict is in, and changes none."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.ab_test.cause import Culprit, NextStep, SearchRecord
from agenteval.core.ab_test.hunks import Hunk, paragraphs_of
from agenteval.core.ab_test.patch import revert_patch
from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.result import Case
from agenteval.core.secrets import redact
from agenteval.files.config import Config
from agenteval.files.paths import find_root, shown
from agenteval.runs.scope import Scope
from agenteval.trials.store import TrialStore
from agenteval.workflows.ab_test.bisect.commands import bisect_command, try_command
from agenteval.workflows.ab_test.bisect.narrowing import ONE_HUNK, Narrowing
from agenteval.workflows.ab_test.bisect.probes import Prober, fallen_cases
from agenteval.workflows.ab_test.bisect.reverting import Reverting
from agenteval.workflows.ab_test.pair.pairing import Pairing
from agenteval.workflows.ab_test.pair.selection import ChosenCase

PATCH = "revert.patch"


@dataclass(frozen=True)
class Explainer:
    """Adds the culprits and the next steps to the verdict on these cases."""

    config: Config
    paired: Pairing
    choices: Sequence[ChosenCase]
    store: TrialStore

    async def __call__(self, scopes: Sequence[Scope], records: Sequence[AbTestCase], skill: Case) -> None:
        assert isinstance(skill, SkillVerdict)
        config, paired = self.config, self.paired
        skill.next_steps = [NextStep(purpose="try an edit", command=try_command(config, paired, skill.name))]
        if not (paired.reach and paired.comparison.against):
            return
        fallen = fallen_cases(skill, self.choices, records, scopes)
        reverting = Reverting(config, paired.comparison, paired.reach, paired.edits[self.choices[0].verdict])
        reaching = reverting.hunks_reaching([each.choice for each in fallen] or self.choices)
        hunks, found = list(reaching if paired.comparison.bisect else islice(reaching, 2)), list[Hunk]()
        if paired.comparison.bisect and hunks and fallen:
            observer = scopes[0].run.observer
            narrowing = Narrowing(
                hunks, Prober(reverting, self.store), lambda text: observer.notice(f"{skill.id}: {text}")
            )
            found, skill.search = await narrowing.culprits(fallen), narrowing.record
        elif len(hunks) == 1:
            found, skill.search = hunks, SearchRecord(hunks=1, message=ONE_HUNK)
        elif paired.comparison.bisect:
            why = "no criterion fell that it could follow" if hunks else "no changed line reaches what fell"
            skill.search = SearchRecord(hunks=len(hunks), message=f"There was no search, since {why}.")
        can_narrow = len(hunks) > 1 or any(len(paragraphs_of(hunk)) > 1 for hunk in hunks)
        if fallen and can_narrow and not paired.comparison.bisect:
            purpose = "narrow it down" if found else "find the lines that caused it"
            skill.next_steps.insert(0, NextStep(purpose=purpose, command=bisect_command(config, paired)))
        skill.culprits = list(map(Culprit.of, found))
        if found:
            self._keep_patch(scopes[0], found, skill)

    def _keep_patch(self, scope: Scope, hunks: Sequence[Hunk], skill: SkillVerdict) -> None:
        config = self.config
        folder = "/".join(config.root.relative_to(find_root(config.root)).parts)
        patch = revert_patch(hunks, folder, "sha256" if len(config.base or "") == 64 else "sha1")
        if redact(patch, config.secrets) != patch:  # as stored, it would write the blank into the user's file
            skill.notes.append(
                "There is no revert patch, since those lines hold the value of a secret variable."
            )
        elif (kept := scope.keep(PATCH, patch)) and scope.run.folder:
            skill.revert_patch = shown(config.store, scope.run.folder / kept)
            command = shlex.join(["git", "apply", skill.revert_patch])
            skill.next_steps.insert(0, NextStep(purpose="revert those lines", command=command))

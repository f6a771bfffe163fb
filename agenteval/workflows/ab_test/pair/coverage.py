"""What a verdict on an edit covered, as far as the criteria's sources show."""

import shlex
from collections.abc import Sequence

from agenteval.cases.sources import SubjectText, sources_of, untested_edit
from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.lines import listed, runs_of
from agenteval.core.usage import plural
from agenteval.workflows.ab_test.pair.selection import ChosenCase
from agenteval.workflows.ab_test.report.wording import quoted


def add_coverage(skill: SkillVerdict, choices: Sequence[ChosenCase], against: str) -> None:
    """Name the sources that the edit removed and, unless it FAILs, the changed lines that are in no source.

    `choices` are all the skill's cases that ran, those that the edit added included.
    """
    sourced = [each for each in choices if sources_of([each.prepared.case])]
    if not (sourced and (before := sourced[0].before) and before.version and sourced[0].prepared.version):
        return
    earlier, today = SubjectText.of(before.version), SubjectText.of(sourced[0].prepared.version)
    sources = sources_of(each.prepared.case for each in sourced)
    still_there = today.find(sources)
    skill.removed_sources = list(earlier.find(each for each in sources if each not in still_there))
    if skill.removed_sources:
        skill.notes.append(
            f"The edit removes or rewords {plural(len(skill.removed_sources), 'passage')} that the criteria test: "
            f'{quoted(skill.removed_sources)}. Those criteria still ran. If the edit is meant, update their "sources".'
        )
    if skill.verdict in ("FAIL", None):
        return
    edit = untested_edit(earlier, today, sources)
    skill.untested_lines, skill.untested_removals = runs_of(edit.written), runs_of(edit.removed)
    if skill.untested_lines:
        command = shlex.join(["agenteval", "draft", skill.name, "--against", against])
        skill.notes.append(
            f"No criterion has its source in these changed lines: {listed(skill.untested_lines)}. "
            f"`{command}` drafts cases for them."
        )
    if skill.untested_removals:
        skill.notes.append(
            f"No criterion had its source in these removed lines: {listed(skill.untested_removals)} at {against}."
        )

"""The two scenario files for a fix. Nothing of the fix reaches the reviewer of the first."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from agenteval.core.errors import InputError
from agenteval.core.escape import one_line
from agenteval.core.meta_eval.scenario import Scenario
from agenteval.core.scenario.file_kinds import is_changelog, kind_of
from agenteval.files.config import Config
from agenteval.files.source import Ref
from agenteval.files.templates import render
from agenteval.workflows.meta_eval.team import Team
from agenteval.workflows.meta_eval.workspace import Workspaces
from agenteval.workflows.scenario.drafting import Wording
from agenteval.workflows.scenario.fix import Fix, is_merged

_MARKER = re.compile(r"(?m)^-(?!-).*?\b(?:TODO|FIXME|BUG|HACK|XXX)\b")


@dataclass
class Drafts:
    """The scenario and its clean control that are drafted from a fix.

    `pinned` are files of the reviewer's prompt that tell of the fix today, and so are shown as they were.
    """

    root: Path
    fix: Fix
    ids: tuple[str, str]
    role: str
    explorable: bool = True
    pinned: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, config: Config, team: Team, fix: Fix, name: str, role: str) -> "Drafts":
        if absence := team.roles.absence(role):
            raise InputError(absence, remedy="Give --reviewer the role that should have caught the bug.")
        work = {"Diff": fix.work(fixed=False)}
        try:
            sketch = Scenario(id=name, reviewers=[role], expected=["SATISFIED"], task="-", work=work)
        except ValidationError as error:
            flag = "--id" if error.errors()[0]["loc"][0] == "id" else "--reviewer"
            raise InputError(
                f"{flag} must be one word, of letters, digits, dots and dashes, and not `all`"
            ) from None
        drafts = cls(team.root, fix, (sketch.id, f"{sketch.id}-control"), role)
        try:
            Workspaces(config, team).commit(fix.commit)
        except InputError as error:
            drafts.explorable = False
            drafts.warnings.append(
                f"The drafts have no workspace, so the reviewer sees the diff alone. {error}"
            )
        if drafts.explorable and not is_merged(config.root, fix.commit):
            drafts.warnings.append(
                f"The drafts name {fix.commit[:7]} as a workspace, and the main branch does not have it yet. "
                "If it is squashed or rebased, draft them again from the commit that was merged."
            )
        drafts._look_for_leaks(team, sketch)
        return drafts

    def texts(self, wording: Wording) -> list[str]:
        fix = self.fix
        return [
            render(
                "init/from-fix.yaml.j2",
                ids=self.ids,
                control=control,
                role=self.role,
                fix=fix,
                title=one_line(fix.message.partition("\n")[0], 100),
                wording=wording,
                workspace=self.explorable and (fix.commit if control else fix.parent),
                diff=fix.work(fixed=control),
                context=self._context(fix.commit if control else fix.parent),
                scalar=_scalar,
            )
            for control in (False, True)
        ]

    def _context(self, commit: str) -> dict[str, str]:
        source = Ref(self.root, commit)
        texts = {name: source.read_text(name) if source.is_file(name) else "" for name in self.pinned}
        return {name: text if text.strip() else "(empty)" for name, text in texts.items()}

    def _look_for_leaks(self, team: Team, sketch: Scenario) -> None:
        """The team's own files stay as they are today, since they are what is under test."""
        fix = self.fix
        changed = {*fix.others, *(each.name for each in fix.files)}
        given = {each.name: each.origin for each in team.inputs(self.role, sketch)}
        for name in [*team.roles.files_of(self.role, tools=True), *given]:
            real = team.source.real(name) or name
            borrowed = given.get(name) == "import" or kind_of(real) != "prose"
            # A changelog may tell of the fix in a later commit.
            if name in given and (is_changelog(real) or (borrowed and real in changed)):
                self.pinned.append(name)
            elif real in changed:
                self.warnings.append(
                    f"The fix also edits {name}, which the reviewer is given. "
                    "Check that it does not give the flaw away."
                )
        if marked := _MARKER.search(fix.diff):
            self.warnings.append(
                f'The buggy code may point at its own flaw: "{one_line(marked[0][1:], 80)}". Check the work.'
            )


def _scalar(text: str, indent: int = 2) -> str:
    """YAML that reads back as exactly this text, and as a block where it can be one."""
    if text.endswith("\n") and text.replace("\n", "").replace("\t", "").isprintable():
        return "|2+" + "".join(f"\n{' ' * indent}{line}" for line in text[:-1].split("\n"))
    return "".join(
        each if each.isprintable() else f"\\U{ord(each):08x}" for each in json.dumps(text, ensure_ascii=False)
    )

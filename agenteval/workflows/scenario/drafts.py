"""The two scenario files for a fix. Nothing of the fix reaches the reviewer of the first."""

import json
import re
from dataclasses import dataclass, field

from pydantic import ValidationError

from agenteval.core.errors import InputError
from agenteval.core.escape import one_line
from agenteval.core.meta_eval.scenario import Scenario
from agenteval.files.config import Config
from agenteval.files.source import Ref
from agenteval.files.templates import render
from agenteval.workflows.meta_eval.team import Team
from agenteval.workflows.meta_eval.workspace import Workspaces
from agenteval.workflows.scenario.drafting import Wording
from agenteval.workflows.scenario.fix import Fix

_MARKER = re.compile(r"(?m)^-(?!-).*?\b(?:TODO|FIXME|BUG|HACK|XXX)\b")


@dataclass
class Drafts:
    """`context` puts back, as they were before the fix, the files that CLAUDE.md would bring in with it."""

    fix: Fix
    ids: tuple[str, str]
    role: str
    explorable: bool = True
    context: dict[str, str] = field(default_factory=dict)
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
        drafts = cls(fix, (sketch.id, f"{sketch.id}-control"), role)
        try:
            Workspaces(config, team).commit(fix.commit)
        except InputError as error:
            drafts.explorable = False
            drafts.warnings.append(
                f"The drafts have no workspace, so the reviewer sees the diff alone. {error}"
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
                context=self.context,
                scalar=_scalar,
            )
            for control in (False, True)
        ]

    def _look_for_leaks(self, team: Team, sketch: Scenario) -> None:
        """The team's own files stay as they are today, since they are what is under test."""
        fix = self.fix
        parent, changed = Ref(team.root, fix.parent), {*fix.others, *(each.name for each in fix.files)}
        given = {each.name: each.origin for each in team.inputs(self.role, sketch)}
        for name in [*team.roles.files_of(self.role, tools=True), *given]:
            if given.get(name) == "import" and team.source.real(name) in changed:
                before = parent.read_text(name) if parent.is_file(name) else ""
                self.context[name] = before if before.strip() else "(empty)"
            elif team.source.real(name) in changed:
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

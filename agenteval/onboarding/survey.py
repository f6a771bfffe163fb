"""What a repository holds that agenteval can test."""

from dataclasses import dataclass
from pathlib import Path

from agenteval.files.config import Config
from agenteval.workflows.ab_test.check import list_subjects
from agenteval.workflows.acceptance.specs import specs_under
from agenteval.workflows.meta_eval.check import list_roles


@dataclass(frozen=True)
class Survey:
    roles: list[tuple[str, Path]]
    subjects: list[tuple[str, Path]]  # skills and agents
    specs: list[Path]

    @classmethod
    def of(cls, config: Config) -> "Survey":
        specs = specs_under(config, config.root)
        return cls(list_roles(config), list_subjects(config.root), specs)

    @property
    def skills(self) -> list[str]:
        return [name for name, path in self.subjects if path.name == "SKILL.md"]

"""How a case is put to the skill or agent that it tests."""

from dataclasses import dataclass, field

from agenteval.core.errors import InputError
from agenteval.core.messages import Request
from agenteval.core.models import ModelRef
from agenteval.files.config import Config
from agenteval.files.library import Library
from agenteval.files.library import Subject as Instructions
from agenteval.files.templates import prompt
from agenteval.subjects.subject import Subject
from agenteval.workflows.ab_test.case import CaseError, EvalCase


@dataclass
class Setup:
    """A case and what it names in one library. It runs unless it is exempt or has `problems`."""

    case: EvalCase
    problems: list[InputError]
    warnings: list[InputError]
    instructions: Instructions | None = None
    models: list[ModelRef] = field(default_factory=list)

    def subject(self, model: ModelRef) -> Subject:
        system = prompt("ab-test-system", subject=self.instructions)
        return Subject(model, Request(system, prompt("ab-test", test_input=self.case.prompt)))


def set_up(config: Config, case: EvalCase, library: Library) -> Setup:
    setup = Setup(case, list(case.problems), list(case.warnings))
    if case.exempt:
        return setup
    for name in case.models or ():
        try:
            setup.models.append(config.model(name))
        except InputError as error:
            setup.problems.append(CaseError(case, f"cannot run: {error.cause}", error.remedy))
    try:
        setup.instructions = library.subject(case.subject)
    except InputError as error:
        setup.problems.append(CaseError(case, error.cause, error.remedy))
    else:
        remedy = f"Both models go without it. Check `skills:` in {setup.instructions.entry.file}."
        setup.warnings += [CaseError(case, cause, remedy) for cause in setup.instructions.missing]
    return setup

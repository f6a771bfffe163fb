"""The two sides of a comparison: what each is called, and the subject that it runs."""

from collections.abc import Sequence
from pathlib import PurePath

from agenteval.core.errors import InputError
from agenteval.core.models import TIERS, ModelRef
from agenteval.files.config import Config
from agenteval.library.version import DEFAULT_MODEL
from agenteval.subjects.prepare import PreparedCase
from agenteval.trials.side import Side
from agenteval.workflows.ab_test.options import ComparisonOptions
from agenteval.workflows.ab_test.pair.selection import ChosenCase


def sides_of(config: Config, comparison: ComparisonOptions, choice: ChosenCase) -> list[Side]:
    """The baseline, then the proposed side. A trigger cannot fire with no skill, so there it has no baseline."""
    prepared = choice.prepared
    if comparison.mode in ("headings", "models"):
        names = comparison.models or choice.case.models or ()
        models = [config.model(name) for name in names]
        ran = [config.settings.tiers.get(name.lower(), name) for name in names]
        return list(map(Side, _labels(ran, models), _labels(names, models), map(prepared.subject, models)))
    model = _model_of(config, comparison, choice, prepared)
    if choice.before:
        try:
            earlier = _model_of(config, comparison, choice, choice.before)
        except InputError:  # if the old `model:` is invalid, both versions use the new one
            earlier = model
        return [
            Side("Before", "before", choice.before.subject(earlier)),
            Side("After", "after", prepared.subject(model)),
        ]
    with_skill = Side("With", "with", prepared.subject(model))
    if choice.case.should_trigger is not None:
        return [with_skill]
    return [Side("Without", "without", prepared.subject(model, skill=False)), with_skill]


def model_problems(
    config: Config, comparison: ComparisonOptions, choice: ChosenCase, prepared: PreparedCase
) -> list[InputError]:
    """The error, if this version names no valid model."""
    try:
        _model_of(config, comparison, choice, prepared)
    except InputError as error:
        return [error]
    return []


def _model_of(
    config: Config, comparison: ComparisonOptions, choice: ChosenCase, prepared: PreparedCase
) -> ModelRef:
    """Each version has its own, since an edit to `model:` is an edit to the subject."""
    if comparison.model:
        return config.model(comparison.model)
    try:
        return config.model(prepared.model or (choice.case.models or [DEFAULT_MODEL])[0])
    except InputError as error:
        remedy = f"{error.remedy} --model names the model for every case."
        if prepared.version and prepared.version.model and not choice.case.model:
            raise InputError(error.cause, file=prepared.version.file, remedy=remedy) from None
        raise InputError(error.cause, file=choice.case.file, line=choice.case.line, remedy=remedy) from None


def _labels(names: Sequence[str], models: Sequence[ModelRef]) -> Sequence[str]:
    """The shortest names that tell two models apart."""
    short = [
        name.capitalize() if name.lower() in TIERS else PurePath(name.removeprefix(f"{model.provider}:")).name
        for name, model in zip(names, models, strict=True)
    ]
    choices = (short, names, [f"{short[0]}-baseline", f"{short[1]}-proposed"])
    return next(pair for pair in choices if all(pair) and pair[0].lower() != pair[1].lower())

"""Which comparison a run makes, and over how many trials."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from agenteval.core.ab_test.design import Design
from agenteval.core.errors import InputError
from agenteval.files.config import Config

Mode = Literal["headings", "against", "without", "models"]


@dataclass(frozen=True)
class ComparisonOptions:
    """Which two sides a run compares, and how.

    Under "headings" each case names its two models and gets a verdict. Under the rest a skill gets it.
    """

    mode: Mode
    margin: float
    against: str | None = None
    models: Sequence[str] = ()
    model: str | None = None
    tools: bool = False
    bisect: bool = False

    @classmethod
    def of(
        cls,
        config: Config,
        *,
        against: str | None = None,
        without: bool = False,
        models: str | Sequence[str] | None = None,
        model: str | None = None,
        margin: float | None = None,
        tools: bool = False,
        bisect: bool = False,
    ) -> "ComparisonOptions":
        margin = config.settings.ab_test.margin if margin is None else margin
        if not 0 < margin < 100:
            raise InputError(
                f"--margin is {margin:g}", remedy="Give points above 0 and below 100, such as 10."
            )
        flags: dict[Mode, bool] = {
            "against": against is not None,
            "without": without,
            "models": models is not None,
        }
        named = [mode for mode, given in flags.items() if given]
        if len(named) > 1:
            raise InputError(
                f"--{named[0]} and --{named[1]} are different comparisons", remedy="Run one at a time."
            )
        if bisect and against is None:
            raise InputError("--bisect searches an edit", remedy="Add --against REF, such as --against main.")
        names = [name.strip() for name in (models.split(",") if isinstance(models, str) else models or ())]
        if models is not None and (len(names) != 2 or not all(names)):
            remedy = "Name the baseline, then the proposed model: --models opus,haiku."
            raise InputError(f"--models is '{','.join(names)}'", remedy=remedy)
        for name in [*names, *([] if model is None else [model])]:
            config.model(name)
        return cls(named[0] if named else "headings", float(margin), against, names, model, tools, bisect)

    @property
    def short_ref(self) -> str | None:
        """`against`, with a commit's id cut short."""
        return self.against and re.sub(r"^([0-9a-f]{8})[0-9a-f]{32,}$", r"\1", self.against)

    def params(self, config: Config, verdicts: int) -> dict[str, Any]:
        """What the result stores, from which `design_of` reads the design back. `verdicts` counts all shards."""
        trials = config.settings.trials or "auto"
        params: dict[str, Any] = {"trials": trials, "margin": self.margin}
        if self.mode != "headings" or trials == "auto":
            params["verdicts"] = max(verdicts, 1)
        if config.share != 1:
            params["share"] = config.share
        if self.mode != "headings":
            params["comparison"] = self.mode
        if self.against:
            # A hook's HEAD has moved by the time anyone runs a command that its report suggests.
            moves = config.among_gates and self.against == "HEAD"
            params["against"] = config.base[:8] if moves and config.base else self.short_ref
        return params


def design_of(params: Mapping[str, Any]) -> Design:
    trials, mode = params.get("trials", 1), params.get("comparison")
    return Design(
        goal="helps" if mode == "without" else "no-worse",
        margin=params["margin"],
        trials=None if trials == "auto" else trials,
        verdicts=params.get("verdicts", 1),
        share=params.get("share", 1),
        needs_every_green=mode is None,
        always_both=mode != "against",
    )

"""Whether some shards are exactly one run, and the result that they make together."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any

from agenteval.core.errors import InputError
from agenteval.core.on_demand import at, joined
from agenteval.core.result import CaseT, RunResult, Shard


def join_shards(named: Sequence[tuple[str, RunResult[CaseT]]]) -> RunResult[CaseT]:
    """The shards' cases in the suite's order, not yet summed up. Each shard comes with a name for messages."""
    first_name, first = named[0]
    names: dict[int, str] = {}
    for name, result in named:
        shard = _shard_of(name, result)
        ours, theirs = _identity(first, _shard_of(first_name, first)), _identity(result, shard)
        if differing := next((what for what in ours if ours[what] != theirs[what]), None):
            raise InputError(
                f"it is not a shard of the same run as {first_name}: they differ in {differing}",
                file=name,
                remedy="Run every shard with the same command, on the same commit.",
            )
        if shard.index in names:
            raise InputError(
                f"shard {shard.index}/{shard.count} is doubled: it is also {names[shard.index]}",
                file=name,
                remedy="Give each shard once.",
            )
        if result.exit_code == 130:
            raise InputError(
                f"shard {shard.index}/{shard.count} was interrupted",
                file=name,
                remedy="The same command with --resume finishes it.",
            )
        names[shard.index] = name
    _require_all(shard.count, names)
    results = [result for _, result in sorted(named, key=lambda pair: _shard_of(*pair).index)]
    cases = joined(*(result.cases for result in results))
    ids = [case.id for case in cases]
    held, wanted = Counter(ids), Counter(shard.case_ids)
    for case_id in (wanted - held) + (held - wanted):
        raise InputError(
            f"the shards hold {held[case_id]} results for {case_id}, and should hold {wanted[case_id]}",
            remedy="One was edited or damaged: run it again.",
        )
    held_at = {case_id: position for position, case_id in enumerate(ids)}
    places = {case_id: place for place, case_id in enumerate(shard.case_ids)}
    skills = [skill for result in results for skill in result.skills]
    skills.sort(
        key=lambda skill: min((places.get(name, 0) for name in getattr(skill, "cases", ())), default=0)
    )
    return first.model_copy(
        update={
            "skills": skills,
            "cases": at(cases, [held_at[case_id] for case_id in shard.case_ids]),
            "shard": None,
            "run_id": None,
            "run_dir": None,
            "reports": [],
            "started_at": min(result.started_at for result in results),
            "seconds": max(result.seconds for result in results),
            "warnings": list(dict.fromkeys(warning for result in results for warning in result.warnings)),
            "error": next((result.error for result in results if result.error), None),
        }
    )


def _shard_of(name: str, result: RunResult[Any]) -> Shard:
    if result.shard is None:
        raise InputError(
            "it is a whole run, not a shard, so it cannot be merged with others",
            file=name,
            remedy="Name one run, or all the shards of one.",
        )
    return result.shard


def _identity(result: RunResult[Any], shard: Shard) -> dict[str, object]:
    return {
        "the command": result.command,
        "the version of agenteval": result.version,
        "the number of shards": shard.count,
        "the cases": shard.case_ids,
        "the judge": result.judge,
        "--strict": result.strict,
        "their inputs, models or options": (result.inputs_hash, result.params),
    }


def _require_all(count: int, present: dict[int, str]) -> None:
    absent = count - len(present)
    if not absent:
        return
    first = islice((f"{index}/{count}" for index in range(1, count + 1) if index not in present), 10)
    listed = ", ".join(first) + (f" and {absent - 10} more" if absent > 10 else "")
    raise InputError(
        f"shard {listed} is missing" if absent == 1 else f"shards {listed} are missing",
        remedy="Give every shard." + (" --alone shows one by itself." if len(present) == 1 else ""),
    )

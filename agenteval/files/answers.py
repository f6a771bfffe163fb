"""Which files hold cases, criteria or earlier results. No subject may see them."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from glob import escape

from agenteval.core.errors import InputError
from agenteval.files.paths import fits_glob
from agenteval.files.settings import SETTINGS_FILE, Settings
from agenteval.files.source import Source

_JSON_KEY = re.compile(r'"(\w{1,30})"\s*+:')
_QUESTIONS = {"prompt", "task", "evals", "test_cases", "passed"}
_ANSWERS = {"expectations", "assertions", "expected_output"}
_ENOUGH_ALONE = {"should_trigger", "should_not_trigger", "run_summary"}
_LABELS = [re.compile(rf"(?im)^[#*_ \t-]{{0,12}}{label}\b") for label in ("test input", "green criteria")]


def named_in(settings: Settings) -> list[str]:
    """Globs for what the settings call cases and results."""
    ab_test, meta_eval = settings.ab_test, settings.meta_eval
    paths = (SETTINGS_FILE, ab_test.out, meta_eval.scenarios, meta_eval.baseline)
    return [*ab_test.definitions, *(escape(path) for path in paths)]


def fits_any(name: str, globs: Iterable[str]) -> bool:
    return any(name == glob or fits_glob(name, glob) for glob in globs)


def holds_answers(source: Source, name: str) -> bool:
    """By what is in it, since authors call these files what they like."""
    base = posixpath.basename(name).lower()
    if source.is_folder(name):
        inner = {posixpath.basename(child) for child in source.children(name)}
        is_case = "graders" in inner and not inner.isdisjoint(("prompt.md", "case.yaml"))
        is_results = base.endswith("-workspace") and any(each.startswith("iteration-") for each in inner)
        return base in ("evals", ".evals") or is_case or is_results
    if base in ("evals.json", "case.yaml"):  # even if it is too broken to show its keys
        return True
    with suppress(InputError):  # then no subject can read it either
        if base.endswith((".json", ".jsonl")):
            keys = set(_JSON_KEY.findall(_ascii(source, name)))
            return bool(keys & _ENOUGH_ALONE or (keys & _QUESTIONS and keys & _ANSWERS))
        if base.endswith(".md"):
            text = _ascii(source, name)
            return all(label.search(text) for label in _LABELS)
    return False


def _ascii(source: Source, name: str) -> str:
    """Without NUL bytes, every encoding that we read shows its ASCII words."""
    return source.read_bytes(name).replace(b"\0", b"").replace(b"\r", b"\n").decode("ascii", "ignore")

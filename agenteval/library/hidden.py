"""Which files hold cases, criteria or earlier results. No subject may see them."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from glob import escape

from agenteval.core.errors import InputError
from agenteval.core.models import TIERS
from agenteval.files.paths import fits_glob
from agenteval.files.settings import SETTINGS_FILE, Settings
from agenteval.files.source import Source

_JSON_KEY = re.compile(r'"(\w{1,30})"\s*+:')
_QUESTIONS = {"prompt", "task", "evals", "test_cases", "passed"}
_ANSWERS = {"expectations", "assertions", "expected_output"}
_ENOUGH_ALONE = {"should_trigger", "should_not_trigger", "run_summary"}
_LABELS = [re.compile(rf"(?im)^[#*_ \t-]{{0,12}}{label}\b") for label in ("test input", "green criteria")]
_RESULT_KEYS = {"exitCode", "inputsHash"}
# Our reports say whose they are at the start or the end. Only there is it sought, as a page may quote one.
_EDGE = 1000
_REPORT_START = re.compile(
    r'<testsuite name="agenteval |<title>[^<\n]{1,40}: agenteval |\A#+ agenteval [\w -]{1,40}: '
)
_REPORT_END = re.compile(r"(?m)^- Run \S{1,80}, exit status \d+, agenteval .*\s*(?:- Every prompt .*\s*)?\Z")
_OUTPUT = re.compile(rf"-(?:before|after|with|without|{'|'.join(TIERS)}|trial\d+)\.md\Z")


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
            return bool(
                keys & _ENOUGH_ALONE or (keys & _QUESTIONS and keys & _ANSWERS) or keys >= _RESULT_KEYS
            )
        if base.endswith((".xml", ".html", ".htm")):
            return _is_report(_ascii(source, name))
        if base.endswith(".md"):
            if _OUTPUT.search(base) and _has_report(source, posixpath.dirname(name)):
                return True
            text = _ascii(source, name)
            return _is_report(text) or all(label.search(text) for label in _LABELS)
    return False


def _is_report(text: str) -> bool:
    return bool(_REPORT_START.search(text[:_EDGE]) or _REPORT_END.search(text[-_EDGE:]))


@lru_cache(maxsize=16)
def _has_report(source: Source, folder: str) -> bool:
    """An --out folder is not hidden whole, since it may hold the skill's own files too."""
    return any(
        name.endswith("-report.md") and holds_answers(source, name) for name in source.children(folder)
    )


def _ascii(source: Source, name: str) -> str:
    """Without NUL bytes, every encoding that we read shows its ASCII words."""
    return source.read_bytes(name).replace(b"\0", b"").replace(b"\r", b"\n").decode("ascii", "ignore")

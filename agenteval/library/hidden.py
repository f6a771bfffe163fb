"""The filter of files that no subject may see: cases and their answers, earlier results, and secrets.

Every command that puts a repository's files in a workspace or a prompt asks `Hidden`.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from glob import escape, has_magic
from typing import Literal

from agenteval.core.errors import InputError, first_few
from agenteval.core.models import TIERS
from agenteval.files.paths import fits_glob, lineage
from agenteval.files.settings import SETTINGS_FILE, Settings
from agenteval.files.source import Source

Reason = Literal["set aside for tests", "cases or their answers", "earlier results", "secrets"]

REPORT_MARKER = "<!-- agenteval report -->"  # ends a report made from the repository's own template
LABEL_FILES = "-label-files"  # ends the name of the folder beside a file that `report --labels` wrote

_SECRET_FILE = re.compile(
    r".*\.env|\.env[._-].*|\.envrc|\.dev\.vars|[._]netrc|\.git-credentials|\.pgpass|\.pypirc|\.htpasswd"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|.*\.(?:p12|pfx|jks|keystore|tfstate)|settings\.local\.json"
    r"|\.?(?:credentials|secrets)\.(?:json|ya?ml|toml)"
)
_TEMPLATE = re.compile(r"[._-](?:example|sample|template|dist|defaults?)\b")
_SECRET_FOLDERS = {".ssh", ".aws", ".gnupg", ".kube"}
# Files of these kinds are often harmless, so their text decides.
_SECRET_TEXT = {".pem": "PRIVATE KEY-----", ".key": "PRIVATE KEY-----", ".npmrc": ":_auth"}

_BACKUP = re.compile(
    r"\.(.+)\.(?:sw[a-p]|un~)|#(.+)#|(.+?)(?:\.~\d+)?~|(.+)\.(?:bak|backup|orig|old|rej|save|tmp|\d+)"
)
_TEXT_KINDS = {"", ".md", ".markdown", ".txt", ".log", ".out", ".xml", ".html", ".htm", ".csv", ".tsv"}
_DATA_KINDS = {".json", ".jsonl", ".yaml", ".yml"}

_JSON_KEY = re.compile(r'"(\w{1,30})"\s*+:')
_QUESTIONS = {"prompt", "task", "query", "evals", "test_cases", "passed"}
_CRITERIA = {"expectations", "assertions", "expected_behavior"}
_SUITE_KEYS = {"evals", "test_cases", "skill_name"}
_SUITE_NAME = re.compile("eval|test|case|benchmark")
_TRIGGER_KEYS = {"should_trigger", "should_not_trigger"}
_RESULT_KEYS = [
    {"exitCode", "inputsHash"},
    {"run_summary"},
    {"scenarios", "passes", "trials", "judge"},
    {"export_hash"},
]
_CASE_LABELS = [re.compile(rf"(?m)^[#*_ \t-]{{0,12}}{label}\b") for label in ("test input", "green criteria")]
_SCENARIO_KEYS = [re.compile(rf"(?m)^{key}:") for key in ("reviewers", "expected", "work")]

# A report says whose it is at its start or its end. Only those are searched, as a page may quote a report.
_EDGE = 1000
_REPORT_START = re.compile(
    r"\A.{0,300}\bexport_hash\b|"  # the header of exported labels
    r'<testsuite name="agenteval |<title>[^<\n]{1,40}: agenteval |\A#+ agenteval(?: [\w -]{1,40})?: '
)
_REPORT_END = re.compile(
    r"(?m)^(?:- Run \S{1,80}, exit status \d+, agenteval .*\s*(?:- Every prompt .*\s*)?"
    rf"|{REPORT_MARKER}\s*)\Z"
)
_SAVED_OUTPUT = re.compile(rf"-(?:before|after|with|without|{'|'.join(TIERS)}|trial\d+)\.md\Z")


@dataclass(frozen=True)
class Listing:
    """The files that a subject gets, and the files and folders that were withheld from it."""

    shown: list[str] = field(default_factory=list)
    withheld: dict[str, Reason] = field(default_factory=dict)


class Hidden:
    """Decides which files of a source are hidden. `globs` add to those that a name or a text gives away."""

    def __init__(self, source: Source, globs: Iterable[str] = ()) -> None:
        self.source, self._globs = source, [posixpath.normpath(each) for each in globs if each]
        self._paths = {each for each in self._globs if not has_magic(each)}
        self._patterns = [each for each in self._globs if has_magic(each)]
        self._found: dict[str, Reason | None] = {}
        self._listings: dict[str, Listing] = {}
        self._wider: dict[frozenset[str], Hidden] = {}

    def plus(self, paths: Iterable[str | None]) -> "Hidden":
        """A filter that hides these files and folders too. No file is read twice."""
        added = frozenset(posixpath.normpath(each) for each in paths if each and not self._is_set_aside(each))
        if added and added not in self._wider:
            wider = self._wider[added] = Hidden(self.source, self._globs)
            wider._paths |= {*self._paths, *added, *filter(None, map(self.source.real, added))}
            wider._found = self._found
        return self._wider.get(added, self)

    def below(self, folder: str) -> Listing:
        """The files of a folder. Whoever names a folder means it, so it may itself lie in a hidden folder."""
        folder = "" if (folder := posixpath.normpath(folder)) == "." else folder
        if folder not in self._listings:
            named, withheld = self._lineages(folder), dict[str, Reason]()

            def skip(name: str) -> bool:
                if reason := self._through_links(name, named):
                    withheld[name] = reason
                return reason is not None

            if any(map(self._is_case_part, named)):
                return Listing([], {folder: "cases or their answers"})
            self._listings[folder] = Listing(self.source.files(folder, skip), withheld)
        return self._listings[folder]

    def reason(self, name: str, within: str = "") -> Reason | None:
        """Why a file that was found in the folder `within` is hidden, if it is."""
        named = self._lineages(within)
        return _first(self._through_links(each, named) for each in lineage(name) if each not in named)

    def reason_if_named(self, name: str) -> Reason | None:
        """The same for a file that the user named. That allows a secret, unless the name is a link to it."""
        real = self.source.real(name) or name
        if any(map(self._is_case_part, {*lineage(name), *lineage(real)})):
            return "cases or their answers"
        own = self._own(name) if real == name else None
        return None if own == "secrets" else own or self._own(real)

    def _lineages(self, folder: str) -> set[str]:
        return {*lineage(folder), *lineage(self.source.real(folder) or "")}

    def _through_links(self, name: str, named: set[str]) -> Reason | None:
        real = self.source.real(name)
        targets = [] if real in (None, name) else [each for each in lineage(real or "") if each not in named]
        return _first(map(self._own, [name, *targets]))

    def _own(self, name: str) -> Reason | None:
        """Why a file or folder is hidden, leaving aside the folders above it."""
        if self._is_set_aside(name):
            return "set aside for tests"
        if name != (original := _original(name)) and (reason := self._own(original)):
            return reason
        if name not in self._found:
            inspect = self._inspect_folder if self.source.is_folder(name) else self._inspect_file
            self._found[name] = inspect(name)
        return self._found[name]

    def _is_set_aside(self, name: str) -> bool:
        return name in self._paths or fits_any(name, self._patterns)

    def _inspect_folder(self, name: str) -> Reason | None:
        parent, base = posixpath.split(name)
        if base in _SECRET_FOLDERS:
            return "secrets"
        if _is_evals(name) or base == ".agenteval":
            return "set aside for tests"
        if base == "checks" and any(map(self._has_run_criteria, self.source.children(parent))):
            return "set aside for tests"
        if base in ("checks", "mocks", "results") and (_is_evals(parent) or self._is_case(parent)):
            return "set aside for tests"
        if self._is_case(name) or self._is_case_part(name):
            return "cases or their answers"
        is_output = base.endswith("-workspace") and any(
            posixpath.basename(each).startswith("iteration-") for each in self.source.children(name)
        )
        # `check --out` copies run folders, whose evidence holds the judge's prompts.
        is_run = all(self.source.is_file(f"{name}/{each}") for each in ("run.json", "report.md"))
        return "earlier results" if is_output or is_run or base.endswith(LABEL_FILES) else None

    def _inspect_file(self, name: str) -> Reason | None:
        """By its text, since authors call these files what they like."""
        base = posixpath.basename(name).lower()
        if is_secret(name, lambda: self._text(name)):
            return "secrets"
        if base in ("evals.json", "case.yaml", "case.yml") or self._is_case_part(name):
            return "cases or their answers"  # even if it is too broken to show its keys
        if _SAVED_OUTPUT.search(base) and self._has_report(posixpath.dirname(name)):
            return "earlier results"
        original = _original(base)
        if posixpath.splitext(original)[1] not in _TEXT_KINDS | _DATA_KINDS:
            return None
        return _reason_in(self._text(name), original)

    def _is_case(self, folder: str) -> bool:
        """Whether a folder is a case of `claude plugin eval`."""
        files = (posixpath.join(folder, each) for each in ("prompt.md", "case.yaml", "case.yml"))
        in_suite = any(map(_is_evals, lineage(folder)[1:]))
        looks_so = in_suite or self.source.is_folder(posixpath.join(folder, "graders"))
        return looks_so and any(map(self.source.is_file, files))

    def _is_case_part(self, name: str) -> bool:
        parent, base = posixpath.split(name)
        return base in ("graders", "prompt.md") and self._is_case(parent)

    def _has_run_criteria(self, name: str) -> bool:
        is_suite = self.source.is_file(name) and self._own(name) not in (None, "secrets")
        return is_suite and "`run:" in self._text(name)

    def _has_report(self, folder: str) -> bool:
        """An --out folder is not hidden whole, since it may hold the skill's own files too."""
        key = f"{folder}/*-report.md"
        if key not in self._found:
            reports = (each for each in self.source.children(folder) if each.endswith("-report.md"))
            self._found[key] = _first(map(self._own, reports))
        return self._found[key] is not None

    def _text(self, name: str) -> str:
        """A file's ASCII words, in any encoding that we read. An editor's swap file ends lines with NUL."""
        try:
            data = self.source.read_bytes(name)
        except InputError:  # then no subject can read it either
            return ""
        data = data.replace(b"\0", b"\n" if data.startswith(b"b0VIM") else b"")
        return data.replace(b"\r", b"\n").decode("ascii", "ignore")


def named_in(settings: Settings) -> list[str]:
    """Globs for what the settings call cases and results."""
    ab_test, meta_eval = settings.ab_test, settings.meta_eval
    paths = (SETTINGS_FILE, ab_test.out, meta_eval.scenarios, meta_eval.baseline)
    return [*ab_test.definitions, *(escape(path) for path in paths)]


def fits_any(name: str, globs: Iterable[str]) -> bool:
    return any(name == glob or fits_glob(name, glob) for glob in globs)


def is_secret(name: str, read: Callable[[], str] = str) -> bool:
    """Whether a file is of a kind that holds keys or passwords. `read` gives its text, if that is needed."""
    *folders, base = _original(name).lower().split("/")
    if _SECRET_FOLDERS.intersection(folders):
        return True
    if sign := _SECRET_TEXT.get(base[base.rfind(".") :]):
        return sign in read()
    return bool(_SECRET_FILE.fullmatch(base)) and not _TEMPLATE.search(f".{base}")


def withheld_notes(who: str, withheld: Mapping[str, Reason]) -> list[str]:
    """A sentence for each reason, which names the files."""
    notes = []
    for reason in dict.fromkeys(withheld.values()):
        names = first_few(sorted(name for name in withheld if withheld[name] == reason), 5)
        kind = reason if reason == "set aside for tests" else f"may hold {reason}"
        notes.append(f"Withheld from {who} ({kind}): {names}.")
    return notes


def _reason_in(text: str, base: str) -> Reason | None:
    """What a text gives away. `base` is its file's name; with no suffix, the text may be of any kind."""
    if _REPORT_START.search(text[:_EDGE]) or _REPORT_END.search(text[-_EDGE:]):
        return "earlier results"
    kind = posixpath.splitext(base)[1]
    if kind in ("", ".json", ".jsonl"):
        keys = set(_JSON_KEY.findall(text))
        if any(keys >= each for each in _RESULT_KEYS):
            return "earlier results"
        # A prompt with an expected output is also how a skill's few-shot examples are written.
        is_suite = "expected_output" in keys and (keys & _SUITE_KEYS or _SUITE_NAME.search(base))
        if keys & _TRIGGER_KEYS or (keys & _QUESTIONS and (keys & _CRITERIA or is_suite)):
            return "cases or their answers"
    lower = text.lower()
    is_case = "green criteria" in lower and all(label.search(lower) for label in _CASE_LABELS)
    is_scenario = "reviewers:" in text and all(key.search(text) for key in _SCENARIO_KEYS)
    return "cases or their answers" if is_case or (is_scenario and kind in ("", ".yaml", ".yml")) else None


def _original(name: str) -> str:
    """The file that a backup or an editor's swap file is a copy of. Any other name is returned as it is."""
    folder, base = posixpath.split(name)
    found = _BACKUP.fullmatch(base)
    return posixpath.join(folder, found[found.lastindex or 0]) if found else name


def _is_evals(folder: str) -> bool:
    return posixpath.basename(folder).lower() in ("evals", ".evals")


def _first(reasons: Iterable[Reason | None]) -> Reason | None:
    return next(filter(None, reasons), None)

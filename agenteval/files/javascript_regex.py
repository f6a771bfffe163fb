"""Regular expressions in JavaScript's syntax. The engine cannot be interrupted, so it runs in a child process."""

import atexit
import json
import re
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from agenteval.core.errors import NotJudged
from agenteval.core.escape import encodable, one_line
from agenteval.core.patterns import REGEX_SECONDS

REGEX_LITERAL = re.compile(r"/(.+)/([a-z]*)", re.DOTALL)  # its pattern and its flags
FLAGS = "dgimsuvy"
MOST_CHARS = 10_000  # the engine recurses for each alternative, and a full stack ends the process
MOST_MB = 512

# The timer counts CPU time, so a busy machine fails no pattern. Its signal ends the child.
# The memory limit is refused where a lower one is already set, and on macOS.
_CHILD = """
import json, resource, signal, sys
sys.path.append(sys.argv[1])
from regress import Regex
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
try:
    resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[2]) << 20,) * 2)
except ValueError:
    pass
signal.signal(signal.SIGINT, signal.SIG_IGN)
for line in sys.stdin:
    pattern, flags, text, every, seconds = json.loads(line)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    compiled = Regex(pattern, flags)
    found = compiled.find_iter(text) if every else filter(None, [compiled.find(text)])
    spans = [(span.start, span.stop) for span in (match.range() for match in found)]
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(json.dumps(spans), flush=True)
"""
_one_at_a_time = threading.Lock()

# Without the flag u or v, JavaScript sees an emoji as two surrogates, which the engine cannot hold.
# So they stand in the private use area, which comes right after them.
_SHIFT = 0xE000 - 0xD800
_WIDE = re.compile("[\U00010000-\U0010ffff]")
_ESCAPE = re.compile(r"\\(?:u([dD][89a-fA-F][0-9a-fA-F]{2})|.)", re.DOTALL)


def javascript_fault(pattern: str, flags: str = "") -> str | None:
    """Why JavaScript would refuse the pattern, if it would."""
    from regress import Regex, RegressError

    if len(pattern) > MOST_CHARS:
        return f"it is over the limit of {MOST_CHARS:,} characters"
    if not set(flags) <= set(FLAGS) or len(set(flags)) < len(flags):
        return f"the flags '{flags}' are not among {FLAGS}, each once"
    try:
        Regex(_as_seen(pattern, "", flags)[0], flags)
    except RegressError as error:
        return str(error).lower()
    return None


def find(pattern: str, flags: str, text: str, *, every: bool = False) -> list[str]:
    """The first match, or every one, of a pattern that has no fault. Past a limit, NotJudged."""
    text = encodable(text)
    source, seen = _as_seen(pattern, text, flags)
    with _one_at_a_time:
        child, answer = _child(), ""
        assert child.stdin and child.stdout
        try:
            child.stdin.write(json.dumps([source, flags, seen, every, REGEX_SECONDS]) + "\n")
            child.stdin.flush()
            answer = child.stdout.readline()
        finally:
            if not answer:
                _child.cache_clear()
                _end(child)
    if not answer:
        limit = f"{REGEX_SECONDS:g} s or {MOST_MB} MB"
        raise NotJudged(f"The pattern `{one_line(pattern, 200)}` needs over {limit}. Simplify it.")
    data, found, reached = seen.encode(), [], 0
    for start, stop in json.loads(answer):  # in bytes
        if "y" in flags and start != reached:  # a sticky match starts where the last one ended
            break
        found.append(data[start:stop].decode())
        reached = stop
    return found if seen == text else list(map(_rejoined, found))


def _as_seen(pattern: str, text: str, flags: str) -> tuple[str, str]:
    def halves(wide: re.Match[str]) -> str:
        high, low = divmod(ord(wide[0]) - 0x10000, 0x400)
        return chr(0xD800 + high + _SHIFT) + chr(0xDC00 + low + _SHIFT)

    if "u" in flags or "v" in flags:
        return pattern, text
    pattern = _ESCAPE.sub(lambda each: chr(int(each[1], 16) + _SHIFT) if each[1] else each[0], pattern)
    return _WIDE.sub(halves, pattern), _WIDE.sub(halves, text)


def _rejoined(match: str) -> str:
    """A match may end in the middle of an emoji, and that half is dropped."""
    surrogates = re.sub("[\ue000-\ue7ff]", lambda half: chr(ord(half[0]) - _SHIFT), match)
    return surrogates.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


@cache
def _child() -> "subprocess.Popen[str]":
    import regress

    # Isolated, because the current folder may be a repository under review, which must not supply a module.
    child = subprocess.Popen(
        [sys.executable, "-IS", "-c", _CHILD, Path(regress.__file__).parent.parent, str(MOST_MB)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    atexit.register(_end, child)
    return child


def _end(child: "subprocess.Popen[str]") -> None:
    child.kill()
    with suppress(OSError), child:
        pass

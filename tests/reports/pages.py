"""Results made by hand, for the HTML page."""

from agenteval.core.result import Case, Finding, Output, RunResult, Summary, Table
from agenteval.core.rubric import Score
from agenteval.core.stats.intervals import rate
from agenteval.core.transcript import Call, FileChange, Transcript
from agenteval.core.transcript_text import transcript_text
from agenteval.reports.html import html_pieces
from tests.reports.commands import HOSTILE

TEXT = "😀 Returns are free within 30 days of delivery.\n" + "More words.\n" * 80 + "Goodbye."


def scored(id, quote, text=TEXT, result="met"):
    start = text.index(quote)
    span = (start, start + len(quote))
    return Score(id=id, criterion=f"About {id}", quote=quote, reason="So.", result=result, span=span, line=1)


def compared(id, status):
    scores = [
        scored("G1", "free within 30 days"),
        scored("G2", "30 days of delivery"),
        scored("R1", "Goodbye"),
    ]
    outputs = [
        Output(label=label, trial=trial, text=TEXT, scores=scores) for label in "AB" for trial in (1, 2)
    ]
    return Case(id=id, status=status, message="Words.", outputs=outputs, estimates=[rate("A", 3, 4)])


DONE = Transcript(
    calls=[
        Call(tool="Read", arguments={"file_path": "/workspace/shop.py"}, result="RATE = 0.2"),
        Call(step=2, tool="Bash", arguments={"command": "pytest -q"}, result="1 failed", failed=True),
        Call(step=3, tool="Edit", arguments={"file_path": "shop.py"}, result="Edited."),
    ],
    files=[FileChange(path="shop.py", change="changed", diff="-RATE = 0.2\n+RATE = 0.25")],
    last_message="I raised the rate.",
    steps=4,
)


def with_tools(status, done=DONE, quotes=("pytest -q", "1 failed", "+RATE = 0.25")):
    text = transcript_text(done)
    scores = [scored(f"G{number}", quote, text) for number, quote in enumerate(quotes, 1)]
    return Case(id="a", status=status, outputs=[Output(label="A", text=text, transcript=done, scores=scores)])


def page_of(*cases, **fields):
    return RunResult(command="ab-test", cases=list(cases), **fields)


def hostile():
    """The same markup in every field that a page shows."""
    text = HOSTILE
    score = scored(text, text, text).model_copy(
        update={"reason": text, "change": text, "votes": {text: 1, "a": 2}}
    )
    outputs = [Output(label=text, text=text, model=f"{text}!", error=text, path=text, scores=[score])]
    case = Case(
        **dict.fromkeys(("id", "verdict", "message", "file", "evidence"), text),
        status="fail",
        findings=[Finding(target=text, message=text, file=text)],
        notes=[text],
        estimates=[rate(text, 1, 2)],
        outputs=outputs,
    )
    table = Table(title=text, columns=[text], rows=[[text]])
    summary = Summary(headline=text, tables=[table], notes=[text], breaches=[text])
    about = dict.fromkeys(("run_id", "version", "started_at", "judge", "error"), text)
    return page_of(case, case, summary=summary, warnings=[text], exit_code=1, **about)


def html_report(result, linked=False):
    return "".join(html_pieces(result, linked=linked))

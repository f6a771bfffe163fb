"""One trial of `try`, on a screen: the prompt, the steps, the answer and the scores."""

from agenteval.core.escape import one_line
from agenteval.core.tried import TriedCase
from agenteval.reports.console import Screen
from agenteval.reports.terminal_steps import show_trial

MOST_CALLS = 60


def show_tried(case: TriedCase, out: Screen) -> None:
    out.line(("Prompt:", "cyan"), one_line(case.prompt, 300), indent=2)
    for output in case.outputs:
        if output.transcript:
            show_trial("Steps", output, out, MOST_CALLS)
            for remark in (each for each in output.transcript.remarks if each.speaker == "user"):
                out.line(("Then the user:", "cyan"), one_line(remark.text, 300), indent=2)
        out.line(("Answer:", "cyan"), "" if case.answer.strip() else "(none)", indent=2)
        if case.answer.strip():
            out.block(case.answer.strip(), indent=4)
        for score in output.scores:
            quote = f'"{one_line(score.quote, 160)}"' if score.quote else ""
            word = (f"{score.word}:", "green" if score.good else "red")
            out.line(word, (one_line(score.criterion, 200), "bold"), quote, (score.reason, "dim"), indent=2)
    for note in case.notes:
        out.line((note, "dim"), indent=2)

"""What `try` records about one prompt."""

from agenteval.core.result import Case


class TriedCase(Case):
    """One trial of today's version, in `outputs`. It never gates, whatever its scores."""

    gates: bool = False
    skill: str = ""
    prompt: str = ""

    @property
    def answer(self) -> str:
        """The subject's last message. The output's own text is the whole transcript, if there is one."""
        return "".join(
            each.transcript.last_message if each.transcript else each.text for each in self.outputs
        )

import pytest

CHANGE = "Add the release date after the first sentence."


@pytest.fixture
def judging():
    """A scripted judge's reply: `judging(C1="unmet")`. Each shortfall gets an exact change unless told."""

    def reply(change=CHANGE, reason="Scripted.", **results):
        def respond(call):
            return {
                key: {**score, "reason": reason, "change": change if key in results else ""}
                for key, score in call.scores(**results).items()
            }

        return respond

    return reply

"""A scripted judge for `outcome`."""


def is_outcome(call):
    return call.keys == ["scores", "rationale", "confidence"]


def seen(*results, confidence="high", quote=None, reason="No floor.", **more):
    """A reply with these results for the last criteria, and "met" for the rest. It quotes the diff's last line."""

    def respond(call):
        given = dict(zip(reversed(call.ids), reversed(results), strict=False))
        said = {"quote": quote or call.part("diff").splitlines()[-1][-80:], "reason": reason}
        scores = [{"id": key, **said, "result": given.get(key, "met")} for key in call.ids]
        return {"scores": scores, "rationale": "Scripted.", "confidence": confidence, **more}

    return respond

"""What the evidence allows, whatever the investigator said. Reconcile can refuse a proposal, never make one."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import combinations

from agenteval.core.battery.investigation import Artifact, Claim, Outcome, Submission, Target

# Words that add nothing to a name.
_FILLER = re.compile(
    r"a|an|the|this|that|its?|of|for|to|in|on|by|with|is|are|was|has|have|been|be|when|if|whether|which|s"
    r"|field|value|property|attribute|parameter|error|code|exception|object|record|resource|request|given|associated"
    r"|(indicate|represent|contain|hold|store|specifie|return|raise|mean|describe)[sd]?|returned|occurs|occurred|thrown"
)
_SHORT_FOR = {"identifier": "id", "number": "num", "quantity": "qty", "amount": "amt", "timestamp": "ts"}
_COPY_WORDS, _COPY_SHARE = 6, 0.9


@dataclass(frozen=True)
class Ruling:
    outcome: Outcome
    reason: str


def reconcile(target: Target, submission: Submission, artifacts: Mapping[str, Artifact]) -> Ruling:
    """The outcome that the artifacts allow. They have passed the hash check. The first rule that applies decides."""
    claims = submission.asserted
    if submission.outcome == "insufficient_evidence":
        return Ruling("insufficient_evidence", "the investigator declined")
    if submission.outcome == "conflicted":
        if any(not a.lines.overlaps(b.lines) for a, b in combinations(cited(claims, artifacts), 2)):
            return Ruling("conflicted", "the investigator froze sources that disagree")
        return Ruling("insufficient_evidence", "a conflict needs evidence for both sides")
    support = cited((claim for claim in claims if claim.stance == "supports"), artifacts)
    if not support:
        return Ruling("insufficient_evidence", "no frozen evidence supports it")
    if cited((claim for claim in claims if claim.stance == "contradicts"), artifacts):
        return Ruling("conflicted", "a frozen source contradicts it")
    if target.attribute == "description" and restates(target.name, submission.value):
        return Ruling("insufficient_evidence", "it only restates the name")
    if any(artifact.kind == "implementation" for artifact in support):
        return Ruling("proposed", "the implementation supports it")
    if target.attribute == "retryable" and submission.value.lower() == "true":
        return Ruling("insufficient_evidence", "only the implementation can make an error retryable")
    if any(independent(a, b) for a, b in combinations(support, 2)):
        return Ruling("proposed", "two independent weaker sources support it")
    return Ruling("insufficient_evidence", "one weaker source is not enough")


def is_supported(claim: Claim, artifacts: Mapping[str, Artifact]) -> bool:
    """One invented citation spoils a claim, whatever else it cites."""
    return bool(claim.evidence) and all(name in artifacts for name in claim.evidence)


def cited(claims: Iterable[Claim], artifacts: Mapping[str, Artifact]) -> list[Artifact]:
    """The artifacts behind those claims that are supported."""
    names = {name for claim in claims if is_supported(claim, artifacts) for name in claim.evidence}
    return [artifacts[name] for name in sorted(names)]


def independent(one: Artifact, other: Artifact) -> bool:
    """From different files, and neither a copy of the other."""
    if one.lines.path == other.lines.path or one.file_sha256 == other.file_sha256:
        return False
    short, long = sorted((words(one.text), words(other.text)), key=lambda each: (len(each), each))
    if len(short) < _COPY_WORDS:
        return short != long
    shared = sum(
        block.size
        for block in SequenceMatcher(None, short, long, False).get_matching_blocks()
        if block.size > 2
    )
    return shared < _COPY_SHARE * len(short)


def restates(name: str, description: str) -> bool:
    return _content(words(description)) <= _content(words(name))


def words(text: str) -> list[str]:
    """Lower-case words, with snake_case and camelCase taken apart."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)
    return re.findall(r"[^\W_]+", spaced.lower())


def _content(each: Sequence[str]) -> set[str]:
    kept = (_SHORT_FOR.get(word, word) for word in each if not _FILLER.fullmatch(word))
    return {re.sub(r"(?<=\w{2})(ing|ed|es|e|s)$", "", word) for word in kept}

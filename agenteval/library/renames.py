"""Which new skills and agents are old ones under another name or in another place."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from agenteval.core.errors import InputError
from agenteval.library.index import Library, LibraryEntry

_SHARED = 0.5  # of the smaller text, so that a skill is still known after most of it is cut
_FEWEST_PHRASES = 3


def renamed(
    earlier: Library,
    gone: Sequence[LibraryEntry],
    library: Library,
    new: Sequence[LibraryEntry],
    prompts: Callable[[Library, LibraryEntry], set[str]],
) -> dict[LibraryEntry, LibraryEntry]:
    """The new entry for each gone entry that has its name, or else most of its test `prompts` or its text."""
    found: dict[LibraryEntry, LibraryEntry] = {}
    for features, fewest in (
        (lambda _, entry: {entry.qualified}, 1),
        (lambda _, entry: {entry.name}, 1),
        (prompts, 1),
        (_phrases, _FEWEST_PHRASES),
    ):
        taken = {*found, *found.values()}
        old, now = ([each for each in side if each not in taken] for side in (gone, new))
        if old and now:
            found |= _matched(
                {each: features(earlier, each) for each in old},
                {each: features(library, each) for each in now},
                fewest,
            )
    return found


def _matched(
    gone: Mapping[LibraryEntry, set[str]], new: Mapping[LibraryEntry, set[str]], fewest: int
) -> dict[LibraryEntry, LibraryEntry]:
    """Pair the entries that share most of their features, the closest first and each only once."""
    holders: dict[str, list[LibraryEntry]] = defaultdict(list)
    for entry, features in new.items():
        for feature in features:
            holders[feature].append(entry)
    scored = []
    for old, features in gone.items():
        for entry, shared in Counter(each for feature in features for each in holders[feature]).items():
            if shared >= max(fewest, _SHARED * min(len(features), len(new[entry]))):
                scored.append((-shared / (len(features) + len(new[entry])), old.file, entry.file, old, entry))
    found: dict[LibraryEntry, LibraryEntry] = {}
    taken = set()
    for *_, old, entry in sorted(scored, key=lambda each: each[:3]):
        if old not in found and entry not in taken:
            found[old] = entry
            taken.add(entry)
    return found


def _phrases(library: Library, entry: LibraryEntry) -> set[str]:
    with suppress(InputError):
        loaded = library.load(entry)
        words = re.findall(r"\w+", f"{loaded.frontmatter.text('description')} {loaded.text}".lower())
        return set(map(" ".join, pairwise(words)))
    return set()

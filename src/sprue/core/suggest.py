"""Hints that point from a wrong name to the right one."""

import difflib
import heapq
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache

from sprue.core.wording import abridged

_MOST_LISTED = 8
_MOST_COMPARED = 6
_NEIGHBOURS = 24


def nearest(name: str, known: Iterable[str]) -> str:
    """Return a "did you mean" hint, or "" if no known name is close. Letter case is ignored."""
    by_lower = {candidate.lower(): candidate for candidate in known if candidate}
    # difflib is slow, so it sees only the names that have the most pairs of letters in common.
    pairs = _letter_pairs(name.lower())
    likely = heapq.nlargest(
        _MOST_COMPARED, by_lower, lambda c: len(pairs & _letter_pairs(c)) / (len(name) + len(c))
    )
    close = difflib.get_close_matches(name.lower(), likely, n=_MOST_COMPARED)
    # Two letters that are swapped are a likelier slip than one that is wrong.
    close.sort(key=lambda candidate: sorted(candidate) != sorted(name.lower()))
    return f"did you mean {by_lower[close[0]]!r}?" if close else ""


def nearest_or_all(name: str, known: Iterable[str]) -> str:
    """Return a "did you mean" hint if a known name is close, and otherwise list the first choices."""
    names = [candidate for candidate in dict.fromkeys(known) if candidate]
    if not names:
        return "there are none"
    return nearest(name, names) or f"choose from {abridged(names, _MOST_LISTED)}"


class Shortlist:
    """An index that picks the few names worth comparing: a misspelt name keeps its start or its end."""

    def __init__(self, names: Iterable[str]) -> None:
        self._forwards = sorted((name.lower(), name) for name in names)
        self._backwards = sorted((lower[::-1], name) for lower, name in self._forwards)

    def near(self, name: str) -> list[str]:
        """Return the names that sort next to `name`, read forwards and read backwards."""
        found = []
        for ordered, key in ((self._forwards, name.lower()), (self._backwards, name.lower()[::-1])):
            at = bisect_left(ordered, (key, ""))
            found += [known for _, known in ordered[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]]
        return found


@lru_cache(maxsize=8192)
def _letter_pairs(name: str) -> frozenset[str]:
    """Return a name's letter pairs, and its letters, which find a short name with two of them swapped."""
    return frozenset([*name, *(f" {name} "[i : i + 2] for i in range(len(name) + 1))])

"""Hints that point from a wrong name to the right one."""

from bisect import bisect_left
from collections.abc import Callable, Iterable

from sprue.core.wording import abridged

Spelling = Callable[[str], str]
"""Turns a name into the text that a hint has for it."""

_MOST_LISTED = 8
_NEIGHBOURS = 24


def nearest(name: str, known: Iterable[str], shown: Spelling = repr) -> str:
    """Return a "did you mean" hint, or "" if no known name is close. Letter case is ignored."""
    from rapidfuzz import fuzz, process  # most runs give no hint, and need not wait for it

    names = [*filter(None, known)]
    scored = process.extract(name, names, scorer=fuzz.ratio, processor=str.lower, limit=6, score_cutoff=60)
    close = [candidate for candidate, _, _ in scored]
    # Two letters that are swapped are a likelier slip than one that is wrong.
    close.sort(key=lambda candidate: sorted(candidate.lower()) != sorted(name.lower()))
    return f"did you mean {shown(close[0])}?" if close else ""


def nearest_or_all(name: str, known: Iterable[str], shown: Spelling = repr, listed: Spelling = str) -> str:
    """Return a "did you mean" hint if a known name is close, and otherwise list the first choices."""
    names = [candidate for candidate in dict.fromkeys(known) if candidate]
    if not names:
        return "there are none"
    return nearest(name, names, shown) or f"choose from {abridged([*map(listed, names)], _MOST_LISTED)}"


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

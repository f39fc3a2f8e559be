"""Hints that point from a wrong name to the right one."""

import difflib
from collections.abc import Iterable

_MOST_LISTED = 8


def nearest(name: str, known: Iterable[str]) -> str:
    """A "did you mean" hint, or "" if nothing is close. Letter case counts for nothing."""
    by_lower = {candidate.lower(): candidate for candidate in known if candidate}
    close = difflib.get_close_matches(name.lower(), by_lower, n=1)
    return f"did you mean {by_lower[close[0]]!r}?" if close else ""


def nearest_or_all(name: str, known: Iterable[str]) -> str:
    """A "did you mean" hint if something is close, else the start of the list of choices."""
    names = [candidate for candidate in dict.fromkeys(known) if candidate]
    if not names:
        return "there are none"
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return nearest(name, names) or f"choose from {', '.join(names[:_MOST_LISTED])}{more}"

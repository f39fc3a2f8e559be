"""Counts and lists, as messages give them."""

from collections.abc import Iterable, Sequence


def counted(number: int, noun: str) -> str:
    """Return a number with its noun: `1 sheet`, `2 meshes`, `1,200 frames`."""
    ending = "" if number == 1 else "es" if noun.endswith(("s", "sh", "x")) else "s"
    return f"{number:,} {noun}{ending}"


def listed(items: Iterable[object]) -> str:
    """Join the distinct items with commas, leaving out `None` and empty strings."""
    return ", ".join(dict.fromkeys(str(item) for item in items if item not in (None, "")))


def abridged(names: Sequence[str], most: int) -> str:
    """List the first `most` names and count the rest, as in `a, b and 7 more`.

    A name with an unprintable character is quoted, which spells that character out.
    """
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(name if name.isprintable() else repr(name) for name in names[:most]) + more

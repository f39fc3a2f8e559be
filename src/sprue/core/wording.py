"""Counts and lists, as messages give them."""

from collections.abc import Iterable, Sequence


def counted(number: int, noun: str) -> str:
    """`1 sheet`, `2 meshes`, `1,200 frames`."""
    ending = "" if number == 1 else "es" if noun.endswith(("s", "sh", "x")) else "s"
    return f"{number:,} {noun}{ending}"


def listed(items: Iterable[object]) -> str:
    """Each item once, with commas between. `None` and empty strings are left out."""
    return ", ".join(dict.fromkeys(str(item) for item in items if item not in (None, "")))


def abridged(names: Sequence[str], most: int) -> str:
    """The first few, as in `a, b and 7 more`."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more

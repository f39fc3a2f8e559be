"""The summary of a file: a few facts, then tables. Every cell is text, ready to print."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Table(NamedTuple):
    """Rows under a line of column names. The first name says what each row is."""

    columns: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


class Summary(NamedTuple):
    """What one file holds. Empty facts, columns and tables are left out when it is printed."""

    title: str
    facts: dict[str, str]
    tables: list[Table]


def numbers(values: Iterable[float], between: str = " ") -> str:
    """Format numbers to four significant figures."""
    return between.join(f"{value + 0.0:.4g}" for value in values)


def seconds(duration: float) -> str:
    """Format a duration to the millisecond."""
    return f"{duration:.3f} s"

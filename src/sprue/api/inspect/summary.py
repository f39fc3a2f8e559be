"""The form of an answer: a few facts, then tables. Every cell is text, ready to print."""

from collections.abc import Iterable
from typing import NamedTuple


class Table(NamedTuple):
    """Rows under a line of column names. The first name says what each row is."""

    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]


class Summary(NamedTuple):
    """All that is said of one file. Empty facts, columns and tables are not worth showing."""

    title: str
    facts: dict[str, str]
    tables: list[Table]


def numbers(values: Iterable[float], between: str = " ") -> str:
    """Format numbers to four significant figures."""
    return between.join(f"{value + 0.0:.4g}" for value in values)


def seconds(duration: float) -> str:
    """Format a duration to the millisecond."""
    return f"{duration:.3f} s"

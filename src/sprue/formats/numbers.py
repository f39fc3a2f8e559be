"""Parses the numbers in text mesh files."""

import re
from collections.abc import Sequence

import numpy as np

from sprue.core.arrays import Doubles
from sprue.core.damage import MalformedError

_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")


def parse_numbers(words: Sequence[str]) -> Doubles:
    """Return (n,) numbers, or raise an error that names the first word that is not a number."""
    try:
        return np.fromiter(map(float, words), float, len(words))
    except ValueError:
        word = next(word for word in words if not _is_number(word))
    if _DECIMAL_COMMA.fullmatch(word):
        raise decimal_comma(word)
    raise MalformedError(f"{word[:40]!r} is not a number")


def decimal_comma(word: str) -> MalformedError:
    """Return the error for a number that was written in the exporting computer's own locale."""
    return MalformedError(f"{word!r} has a decimal comma", f"write {word.replace(',', '.')}")


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True

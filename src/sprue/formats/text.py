"""Parses what text mesh files share: numbers, and the statements of Wavefront's OBJ and MTL."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from sprue.core import limits
from sprue.core.arrays import Doubles
from sprue.core.damage import MalformedError

_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_COMMENT = re.compile(r"(?:^|\s)#")
_WITH_NAMES = ("o", "g", "u", "m", "n")
"""The first letters of the statements whose names may hold a `#`."""
_PIECE = re.compile(r".{1,65536}[^\n]*+\n?", re.DOTALL)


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


def statements(text: str, path: str) -> Iterator[tuple[int, str]]:
    """Yield each statement's last line number and its text, less comments. A backslash continues a line."""
    text = text.rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n")
    limits.OBJ_LINES.check(text.count("\n"), path)
    lines = (line for piece in _PIECE.finditer(text) for line in piece[0].removesuffix("\n").split("\n"))
    parts: list[str] = []
    length = 0
    for number, line in enumerate(chain(lines, [""]), 1):
        if "#" in line:
            named = line.lstrip().lower().startswith(_WITH_NAMES)
            line = _COMMENT.split(line, maxsplit=1)[0] if named else line.partition("#")[0]
        line = line.strip()
        if (length := length + len(line)) > limits.OBJ_STATEMENT.most:
            limits.OBJ_STATEMENT.check(length, f"{path}:{number}")
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if statement := " ".join(parts).strip():
                yield number, statement
            parts, length = [], 0

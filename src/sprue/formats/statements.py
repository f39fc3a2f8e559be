"""Splits the text of Wavefront's two formats, OBJ and MTL, into statements."""

import re
from collections.abc import Iterator
from itertools import chain

from sprue.core import limits

_COMMENT = re.compile(r"(?:^|\s)#")
_WITH_NAMES = ("o", "g", "u", "m", "n")
"""The first letters of the statements whose names may hold a `#`."""
_PIECE = re.compile(r".{1,65536}[^\n]*+\n?", re.DOTALL)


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

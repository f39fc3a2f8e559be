"""The lines of Wavefront's two formats, OBJ and MTL."""

import re
from collections.abc import Iterator
from itertools import chain

from sprue.core import limits

_COMMENT = re.compile(r"(?:^|\s)#")
_WITH_NAMES = ("o", "g", "u", "m", "n")
"""How the statements start in which a `#` may be part of a name."""
_PIECE = re.compile(r".{1,65536}[^\n]*+\n?", re.DOTALL)


def statements(text: str, path: str) -> Iterator[tuple[int, str]]:
    """Each statement without its comment, with the number of its last line. A backslash continues a line."""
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

"""Merges two edits of one text file, line by line."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from sprue.core.errors import SprueError
from sprue.core.text import decode_limited

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")


class _Hunk(NamedTuple):
    """The lines that take the place of lines `start:stop` of the base. An insertion has `start == stop`."""

    start: int
    stop: int
    lines: tuple[str, ...]

    def overlaps(self, other: "_Hunk") -> bool:
        return self.start < other.stop and other.start < self.stop

    def clashes(self, other: "_Hunk") -> bool:
        """Return whether both change one line, or both insert at one place, where no order is safe."""
        return self.overlaps(other) or self[:2] == other[:2]


def merge(base: bytes, mine: bytes, theirs: bytes, *, prefer_mine: bool = False) -> bytes | None:
    """Return `base` with both sides' changes, in the encoding and with the line ends of `theirs`.

    Returns `None` if the sides change the same line, or the result cannot be written as text. With
    `prefer_mine`, such a line is mine, and of two insertions at one place theirs comes first.
    """
    try:
        old, my_text, their_text = (decode_limited(data, "") for data in (base, mine, theirs))
    except SprueError:
        return None
    ends = (_LINE_END.search(text.text) for text in (their_text, my_text))
    newline = next((end[0] for end in ends if end), "\n")
    is_converted = (old_end := _LINE_END.search(old.text)) and old_end[0] != newline

    def lines(text: str) -> list[str]:
        return _LINE.findall(_LINE_END.sub(newline, text) if is_converted else text)

    merged = lines(old.text)
    my_hunks = list(_hunks(merged, lines(my_text.text)))
    their_hunks = [hunk for hunk in _hunks(merged, _LINE.findall(their_text.text)) if hunk not in my_hunks]
    if not prefer_mine and any(hunk.clashes(my) for hunk in their_hunks for my in my_hunks):
        return None
    kept = [hunk for hunk in their_hunks if not any(map(hunk.overlaps, my_hunks))]
    for hunk in sorted([*kept, *my_hunks], key=lambda hunk: hunk[:2])[::-1]:
        merged[hunk.start : hunk.stop] = hunk.lines
    finished = [line if line.endswith(("\r", "\n")) else line + newline for line in merged[:-1]]
    try:
        return their_text.encode("".join([*finished, *merged[-1:]]))
    except UnicodeEncodeError:
        return None


def _hunks(base: Sequence[str], edited: Sequence[str]) -> Iterator[_Hunk]:
    """Yield the changes from `base` to `edited`. Lines that are changed one for one are each a hunk."""
    for tag, start, stop, first, last in SequenceMatcher(None, base, edited).get_opcodes():
        if tag == "replace" and stop - start == last - first:
            changed = ((n, line) for n, line in enumerate(edited[first:last], start) if line != base[n])
            yield from (_Hunk(n, n + 1, (line,)) for n, line in changed)
        elif tag != "equal":
            yield _Hunk(start, stop, tuple(edited[first:last]))

"""Reads `DefineNames.lst`, in which old games give names to the numbers of their descriptions.

A line is a number and a name. `*200` adds 200 to the numbers after it, and `**` swaps the two columns.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from sprue.core.diagnostics import Source
from sprue.core.enums import ACTION, STATE
from sprue.core.errors import SprueError
from sprue.core.text import ODD_SPACE, Lines

LIST_FILE = "DefineNames.lst"

_MOST_FAULTS = 20
_COMMENT = re.compile(r"[#;]|//")
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1f\x7f\ufffd]")
_NUMBER = re.compile(r"[-+]?[0-9]+")
_PREFIXED = re.compile(r"anim([12])_?([A-Z]\w*)", re.IGNORECASE | re.ASCII)


def read_list(lines: Lines, fault: Callable[[Source, str, str], None]) -> dict[str, int]:
    """Return the number of each name. A name that is listed twice keeps its first number.

    Old engines passed over a line that they could not read. Here `fault` gets its place, cause and fix.
    """
    reader, count = _Reader(), 0
    for number, text in enumerate(lines.texts, 1):
        try:
            reader.read(ODD_SPACE.sub(" ", text))
        except SprueError as error:
            fault(lines.source(number, 0, len(text)), error.message, error.hint)
            count += 1
        if count == _MOST_FAULTS:
            break
    return reader.names


def as_member(name: str) -> tuple[str, str] | None:
    """Return the enum and the member that a name such as `Anim1Knife` or `ANIM2_WALK` stands for."""
    match = _PREFIXED.fullmatch(name)
    return ({"1": STATE, "2": ACTION}[match[1]], match[2]) if match else None


@dataclass
class _Reader:
    """The names so far, and the marks that are in force."""

    names: dict[str, int] = field(default_factory=dict)
    offset: int = 0
    name_first: bool = False

    def read(self, line: str) -> None:
        code = _COMMENT.split(line, 1)[0]
        if "\0" in line or _CONTROL.search(code):
            raise SprueError("this line has bytes that are not text", "the file is damaged; restore it")
        if code.lstrip().startswith("*"):
            self._mark(code)
        elif words := code.split():
            self._entry(words)

    def _mark(self, code: str) -> None:
        before, rest = (self.offset, self.name_first), code.lstrip()[1:]
        if rest.startswith("*"):
            self.name_first = not self.name_first
        else:
            self.offset = _number(next(iter(rest.split()), "0"), "write an offset as in *200")
        if not code.startswith("*") and before != (self.offset, self.name_first):
            raise SprueError("old engines ignored a mark that is indented", "remove the indent, or the line")

    def _entry(self, words: list[str]) -> None:
        example = "Anim2Walk 3, since ** came before" if self.name_first else "3 Anim2Walk"
        hint = f"write a number and a name, as in {example}; a comment starts with #"
        if len(words) < 2:
            lacking = "name" if _NUMBER.fullmatch(words[0]) else "number"
            raise SprueError(f"{words[0][:40]!r} has no {lacking}", hint)
        written, name = (words[1], words[0]) if self.name_first else words[:2]
        value = _number(written, hint) + self.offset
        is_separator = name == "-" and len(words) == 2
        if is_separator or name.startswith("--"):  # a heading, such as 0 ---STATS---
            return
        if not any(map(str.isalpha, name)):
            raise SprueError(f"{name[:40]!r} is not a name", hint)
        if len(words) == 4 and _NUMBER.fullmatch(words[2 + self.name_first]):
            raise SprueError("this line has two entries", "start a new line for the second")
        if not -(2**31) <= value < 2**31:
            raise SprueError(f"{name} would be {value}, which does not fit in 32 bits", "choose a lower one")
        self.names.setdefault(name, value)


def _number(text: str, hint: str) -> int:
    if not _NUMBER.fullmatch(text[:41]) or len(text) > 40:
        raise SprueError(f"{text[:40]!r} is not a whole number", hint)
    return int(text)

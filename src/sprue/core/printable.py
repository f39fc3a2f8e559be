"""Keeps text from users' files from acting as a command to a terminal or to a CI service."""

import re
import unicodedata

MARK = "·"
"""Stands for a character that is not printed."""

LOG_COMMAND = re.compile(r"(?<=#)#(?=\w*\[)")
"""The second `#` of GitHub's `##[`, Azure's `##vso[` and the like, which act anywhere in a line of a log."""
_LINE_COMMAND = re.compile(r"^([^\w!-~]*:):")
"""GitHub's `::`, which acts at the start of a line, after any white space."""


def printable(line: str) -> str:
    """Return a whole line as `visible` does, and with `MARK` for one character of each log command."""
    return _LINE_COMMAND.sub(rf"\1{MARK}", LOG_COMMAND.sub(MARK, visible(line)))


def visible(text: str, mark: str = MARK) -> str:
    """Return text with `mark` for each control, line break or invisible character, such as a bidi override.

    A tab becomes a space, so the text keeps its length.
    """
    return text if text.isprintable() else "".join(_visible_character(c, mark) for c in text)


def _visible_character(character: str, mark: str) -> str:
    if character.isprintable() or unicodedata.category(character) == "Zs":
        return character
    return " " if character == "\t" else mark

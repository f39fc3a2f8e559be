"""Parses what text mesh files share: numbers, and the statements of Wavefront's OBJ and MTL."""

import io
import re
from collections.abc import Iterator, Sequence
from string import whitespace

import numpy as np

from sprue.core import limits
from sprue.core.arrays import Doubles
from sprue.core.damage import MalformedError

WIDE_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
"""The characters outside ASCII at which `str.split` splits."""

_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_SPACED_COMMENT = re.compile(r"#(?<!\S#).*")
_TIGHT_COMMENT = re.compile(r"(?m)^([^\S\n]*+[^ogumnOGUMN\n][^#\n]*+)#.*")
"""A comment that follows a word directly. Statements that start with these letters have names with a `#`."""
_CONTINUATION = re.compile(r"\\[^\S\n]*+(?:\n[^\S\n]*+|\Z)")
_CONTINUED = "\r"
"""Stands in a block where a line was continued. It splits words like a space, and lets lines be counted."""
_PIECE = re.compile(r".{1,131072}[^\r\n]*+\r?\n?", re.DOTALL)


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


def without_padding(text: str) -> str:
    """Return a text less the NULs and Ctrl-Zs that some programs end it with, and the blanks among them."""
    padded = "\0" in text or "\x1a" in text  # stripping only a line end would copy a large file for nothing
    return text.rstrip(f"\0\x1a{whitespace}{WIDE_SPACES}") if padded else text


def refuse_nul(text: str, format_name: str) -> None:
    """Refuse a text that holds a NUL, which may stand where part of the file was lost."""
    if (at := text.find("\0")) >= 0:
        line = 1 + text.count("\n", 0, at) + text.count("\r", 0, at) - text.count("\r\n", 0, at)
        message = f"line {line} holds a NUL byte, so this is not {format_name} text, or it is damaged"
        raise MalformedError(message, "export it again")


def statements(text: str, path: str) -> Iterator[tuple[int, str]]:
    """Yield each statement's last line number and its text, less comments. A backslash continues a line."""
    number = 0
    for block in blocks(text, path):
        for line in block.split("\n"):
            number += 1 + line.count(_CONTINUED)
            if statement := line.strip():
                yield number, statement.replace(_CONTINUED, " ")


def blocks(text: str, path: str) -> Iterator[str]:
    """Yield a text in blocks of whole statements, with one on each line and no comments."""
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    lines, unfinished = 0, ""
    for match in _PIECE.finditer(text):
        piece = line_ends.decode(match[0], final=True)
        first = lines + 1 - unfinished.count(_CONTINUED)
        lines += piece.count("\n")
        limits.OBJ_LINES.check(lines, path)
        piece = unfinished + _joined(_without_comments(piece))
        if len(piece) > limits.OBJ_STATEMENT.most:
            longest = max(piece.split("\n"), key=len)
            before = piece[: piece.index(longest)]
            number = first + before.count("\n") + before.count(_CONTINUED)
            limits.OBJ_STATEMENT.check(len(longest), f"{path}:{number}")
        block, line_end, unfinished = piece.rpartition("\n")
        if line_end:
            yield block
    yield unfinished


def _without_comments(piece: str) -> str:
    for comment, kept in ((_SPACED_COMMENT, ""), (_TIGHT_COMMENT, r"\1")):
        piece = comment.sub(kept, piece) if "#" in piece else piece
    return piece


def _joined(piece: str) -> str:
    return _CONTINUATION.sub(_CONTINUED, piece) if "\\" in piece else piece

"""Notes the OBJ text that Sprue reads, and that the engine's reader, ufbx, refuses or misreads."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sprue.core.text import Text
from sprue.formats.reading import Reading
from sprue.formats.sniffing import LOOKAHEAD, sniffed_suffix
from sprue.formats.text import WIDE_SPACES

_ODD_SPACES = f"\v\f\x1c\x1d\x1e\x1f{WIDE_SPACES}"
_ODD = f"[{_ODD_SPACES}]"
_SPACES = r"[^\S\n]*+"
_FACE, _NAME = rf"{_SPACES}f[^\S\n]", rf"{_SPACES}[og][^\S\n]"
_VERTEX = rf"{_SPACES}(?:v[tn]?[^\S\n]|(?=[-+.\d]))"
"""The start of a `v`, `vt` or `vn` line, or of a line that continues one."""
_GEOMETRY = f"(?:{_VERTEX}|{_FACE}|{_NAME})"
_LONE_CR = re.compile(r"\S[ \t]*+\r[ \t\r]*+[^\s#]")
_ASCII = bytes(range(128))
_PLAIN_TEXT = "save it as UTF-8, with ordinary spaces and line ends, and no byte-order mark"


class _Slip(NamedTuple):
    """A way to write a line that ufbx does not follow."""

    marks: str
    """Characters of which each such line has one. They are found much faster than the pattern."""
    pattern: str
    message: str
    hint: str
    code: str = "mesh-syntax"


_SLIPS = (
    _Slip(
        _ODD_SPACES,
        rf"(?={_VERTEX}|{_FACE})[^#\n]*?{_ODD}"
        rf"|(?={_NAME})(?:[ \t\r]*+(?:[og][ \t]*+)?{_ODD}|[^#\n]*?{_ODD}[ \t\r]*+(?:#|\n|\Z))",
        "has no-break spaces, or others that the engine does not take for spaces",
        _PLAIN_TEXT,
        "mesh-encoding",
    ),
    _Slip(
        "#",
        rf"{_VERTEX}[^#\n]*+(?<=\S)#|{_FACE}[^#\n]*+(?<=\S)#[^\s0-9]*+(?:[0-9]|[ \t]++[^\s#])",
        "has a comment that the engine takes for part of the number before it",
        "put a space before the #",
    ),
    _Slip(
        "\\",
        rf"[^#\n]*+#.*\\\r?\n{_GEOMETRY}",
        "has a comment that ends in a backslash, so the engine skips the next line too",
        "remove the backslash",
    ),
    _Slip(
        "\\",
        rf"(?!{_SPACES}(?:usemtl|mtllib))[^#\n]*\\"
        rf"(?:(?!\r?\n){_SPACES}(?:#|\n|\Z)|\r?\n(?:\r(?!\n)|{_SPACES}[\0\x1a]))",
        "has a backslash that the engine misreads, as something stray follows it",
        "remove what comes after the backslash",
    ),
    _Slip(
        "\0\x1a",
        rf"{_VERTEX}[^#\n\0\x1a]*+(?<=\S)[\0\x1a]|{_FACE}[^#\n]*\s[\0\x1a]",
        "ends in a NUL or Ctrl-Z that the engine takes for a number",
        "remove it",
    ),
)
_ODD_NUMBER = _Slip(
    "_",
    rf"{_VERTEX}[^#\n]*?(?:_|(?![0-9])\d)|{_FACE}[^#\n]*?(?![0-9])\d",
    "has a number that the engine cannot read",
    "write it with the digits 0 to 9, and no underscore",
)


def note_misread_text(data: bytes, decoded: Text, reading: Reading) -> None:
    """Note what the engine would refuse or misread in the text of an OBJ file, apart from its statements."""
    text = decoded.text
    if cause := _encoding_fault(decoded):
        reading.note("mesh-encoding", cause, hint=_PLAIN_TEXT)
        return
    if sniffed_suffix(data) != ".obj":
        message = f"the engine cannot tell from the first {LOOKAHEAD // 1024} KiB that this is an OBJ file"
        reading.note("mesh-syntax", message, hint="start it with an mtllib line, or with its vertices")
    foreign = "" if text.isascii() else data.translate(None, _ASCII).decode(decoded.encoding)
    digits = "".join(filter(str.isdecimal, set(foreign)))
    for slip in (*_SLIPS, _ODD_NUMBER._replace(marks=_ODD_NUMBER.marks + digits)):
        pattern = re.compile(slip.pattern)
        if starts := [at for mark in slip.marks for at in _lines_with(mark, text) if pattern.match(text, at)]:
            line = text.count("\n", 0, min(starts)) + 1
            reading.note(slip.code, f"line {line} {slip.message}", hint=slip.hint)


def engine_name(name: str, encoding: str) -> str:
    """Return a name as the engine has it, which is with U+FFFD for each byte that is not UTF-8."""
    return re.sub("[\udc80-\udcff]", "\ufffd", name.encode(encoding).decode(errors="surrogateescape"))


def is_from_zbrush(text: str) -> bool:
    """Return whether a file has ZBrush's header, after which the engine makes no node of a group."""
    header = re.search(r"(?m)^[ \t\r]*+#[ \t]*+File exported by ZBrush", text) if "ZBrush" in text else None
    return bool(header and not re.search(f"(?m)^{_FACE}", text[: header.start()]))


def _encoding_fault(decoded: Text) -> str:
    """Return what in the way that a file is saved makes the engine lose statements, if anything."""
    text = decoded.text
    if decoded.encoding.startswith(("utf-16", "utf-32")):
        return f"it is saved as {decoded.encoding[:6].upper()}"
    if decoded.mark and re.match(_GEOMETRY, text):
        return "it starts with a byte-order mark"
    if "\r" in text and text.count("\r") != text.count("\r\n") and _LONE_CR.search(text):
        return "it has lines that end in a carriage return alone"
    return ""


def _lines_with(mark: str, text: str) -> Iterator[int]:
    """Yield where each line starts that has a character."""
    end = 0
    while end >= 0 and (at := text.find(mark, end)) >= 0:
        yield text.rfind("\n", 0, at) + 1
        end = text.find("\n", at)

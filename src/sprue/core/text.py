"""Text files as people save them."""

import codecs
import re
from array import array
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from sprue.core import limits
from sprue.core.diagnostics import Source
from sprue.core.errors import SprueError

ODD_SPACES = "\u00a0\u1680\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff\x1a"
"""For a character class: what looks like a space, or like nothing, but is not ASCII white space."""
ODD_SPACE = re.compile(f"[{ODD_SPACES}]")
JSON_STRING = r'"(?:[^"\\]++|\\.)*+"?'

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class Text(NamedTuple):
    """Decoded text, with what it takes to write the same bytes back. Line ends are left as they are."""

    text: str
    encoding: str
    mark: bytes
    """The byte-order mark, if there was one."""

    def encode(self, text: str) -> bytes:
        """The bytes of `text`, saved as this file was."""
        return self.mark + text.encode(self.encoding)


def decode(data: bytes, name: str) -> Text:
    """Read UTF-8, UTF-16 with or without a mark, or else Windows-1251 or -1252. `name` is for messages."""
    refuse_lfs_pointer(data, name)
    mark, encoding = next(((m, e) for m, e in _MARKS if data.startswith(m)), (b"", _unmarked(data)))
    try:
        return Text(data[len(mark) :].decode(encoding), encoding, mark)
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            raise SprueError(f"{name} is damaged {encoding.upper()} text", "save it as UTF-8") from error
    body = data[len(mark) :]
    for encoding in _code_pages(body):
        try:
            return Text(body.decode(encoding), encoding, mark)
        except UnicodeDecodeError:
            continue
    return Text(body.decode("latin-1"), "latin-1", mark)


def decode_limited(data: bytes, name: str) -> Text:
    """As `decode`, for a file that is held to the limit on text."""
    limits.TEXT_BYTES.check(len(data), name)
    return decode(data, name)


class Lines:
    """The lines of a file, and the way from a place in them back to its bytes."""

    def __init__(self, file: str, text: Text, ends: str = r"\r\n|\n|\r") -> None:
        """`ends` is the pattern of a line end."""
        self.file = file
        self.text = text
        pieces = re.split(f"({ends})", text.text)
        self.texts: list[str] = pieces[::2]
        """Without their ends."""
        self.starts = array("q", accumulate(map(self.size, pieces), initial=len(text.mark)))[::2]
        """The offset of each line's first byte."""

    def size(self, text: str) -> int:
        """How many bytes some text takes in this file."""
        return len(text.encode(self.text.encoding))

    def source(self, line: int, first: int, last: int) -> Source:
        """The place of characters `first:last` of a line. Lines count from 1."""
        text, start = self.texts[line - 1], self.starts[line - 1]
        return Source(
            self.file, line, first + 1, start + self.size(text[:first]), start + self.size(text[:last])
        )

    def column(self, line: int, offset: int) -> int:
        """How many characters of a line come before a byte of the file."""
        encoding = self.text.encoding
        return len(
            self.texts[line - 1].encode(encoding)[: offset - self.starts[line - 1]].decode(encoding, "ignore")
        )

    def seek(self, patterns: Sequence[str], comment: str = "\0") -> Source:
        """The last of some patterns that is found when each is sought after the one before."""
        found, line, column = Source(self.file), 0, 0
        for pattern in map(re.compile, patterns):
            for index in range(line, len(self.texts)):
                text = self.texts[index]
                match = pattern.search(text, column if index == line else 0)
                if match and not text.lstrip().startswith(comment):
                    found, line, column = self.source(index + 1, *match.span()), index, match.end()
                    break
        return found


def plain_spaces(text: str, kept: str = JSON_STRING) -> str:
    """Return `text` with each odd space made a plain one, except inside matches of the pattern `kept`.

    The length stays the same, so a parser's lines and columns still hold.
    """
    if not ODD_SPACE.search(text):
        return text
    return re.sub(f"({kept})|{ODD_SPACE.pattern}", lambda match: match[1] or " ", text, flags=re.DOTALL)


def refuse_lfs_pointer(data: bytes, name: str) -> None:
    """Refuse the stand-in that Git leaves where a large file was not fetched."""
    if data.startswith(_LFS_POINTER):
        raise SprueError(f"{name} is a Git LFS pointer, not the file itself", "fetch it with `git lfs pull`")


def _unmarked(data: bytes) -> str:
    """UTF-16 without a mark shows as a zero in every other byte of mostly ASCII text."""
    head = data[:256]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if len(data) % 2 or max(even, odd) * 4 <= len(head) or min(even, odd) * 8 > len(head):
        return "utf-8"
    return "utf-16-le" if odd > even else "utf-16-be"


def _code_pages(data: bytes) -> tuple[str, str]:
    """Likeliest first: Cyrillic words are runs of high bytes, while accented letters stand alone."""
    high = data.translate(bytes(byte >= 0xC0 for byte in range(256)))
    cyrillic = high.count(b"\1\1") * 4 > high.count(b"\1")
    return ("cp1251", "cp1252") if cyrillic else ("cp1252", "cp1251")

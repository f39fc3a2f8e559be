"""Decodes text files, and maps places in their text back to their bytes."""

import codecs
import math
import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from charset_normalizer import from_bytes

from sprue.core import limits
from sprue.core.diagnostics import Source
from sprue.core.errors import SprueError

ODD_SPACES = "\u00a0\u1680\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff\x1a"
"""The inside of a character class: what looks like a space or like nothing, but is not ASCII space."""
ODD_SPACE = re.compile(f"[{ODD_SPACES}]")
JSON_STRING = r'"(?:[^"\\]++|\\.)*+"?'

_CANDIDATES = {-1: ["utf_8", "cp1251", "cp1252", "latin_1"], 0: ["utf_16_be"], 1: ["utf_16_le"]}
"""The encodings of a file without a mark, by where its first two bytes hold a zero. Latin-1 always fits."""
_WIDE_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_PAGE = 4096
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class Text(NamedTuple):
    """Decoded text, with what it takes to write the same bytes back. Line ends are left as they are."""

    text: str
    encoding: str
    mark: bytes
    """The byte-order mark, if there was one."""

    def encode(self, text: str) -> bytes:
        """Return the bytes of `text` in this file's encoding, with its byte-order mark."""
        return self.mark + text.encode(self.encoding)


def decode(data: bytes, name: str) -> Text:
    """Decode UTF-8, UTF-16, UTF-32, Windows-1251 or Windows-1252 text. `name` is for messages."""
    refuse_lfs_pointer(data, name)
    # UTF-16 without a mark is valid UTF-8 too. Every format starts with ASCII, whose zero byte tells.
    unmarked = _CANDIDATES[data[:2].find(0)]
    sample = _sample(data)
    # Numbers and paths look like a wrong encoding to the library, so no threshold may rule one out.
    matches = from_bytes(
        sample, cp_isolation=["utf_16", "utf_32", *unmarked], threshold=math.inf, preemptive_behaviour=False
    )
    best = matches.best()
    if best is None or (data.startswith(_WIDE_MARKS) and not best.bom):
        raise SprueError(f"{name} is damaged UTF-16 text, or is not a text file", "save it as UTF-8")
    # It ranks by language, and one name among numbers is too little for that.
    fitting = {encoding for match in matches for encoding in match.could_be_from_charset}
    encoding = next(filter(fitting.__contains__, _likeliest_first(sample)), best.encoding).replace("_", "-")
    if encoding in ("utf-16", "utf-32"):  # writing back needs the byte order
        encoding += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    mark = next(filter(data.startswith, (codecs.BOM_UTF8, "\ufeff".encode(encoding, "ignore"))), b"")
    return Text(data[len(mark) :].decode(encoding), encoding, mark)


def decode_limited(data: bytes, name: str) -> Text:
    """Decode a file that is held to the size limit on text."""
    limits.TEXT_BYTES.check(len(data), name)
    return decode(data, name)


class Lines:
    """The lines of a file, with the byte offset of each."""

    def __init__(self, file: str, text: Text, ends: str = r"\r\n|\n|\r") -> None:
        """Split a text into lines at each match of the pattern `ends`."""
        self.file = file
        self.text = text
        pieces = re.split(f"({ends})", text.text)
        self.texts: list[str] = pieces[::2]
        """The lines, without their line ends."""
        self.starts = array("q", accumulate(map(self.size, pieces), initial=len(text.mark)))[::2]
        """The offset of each line's first byte."""

    def size(self, text: str) -> int:
        """Return how many bytes some text takes in this file's encoding."""
        return len(text.encode(self.text.encoding))

    def source(self, line: int, first: int, last: int) -> Source:
        """Return the place of characters `first:last` of a line. Lines count from 1."""
        text, start = self.texts[line - 1], self.starts[line - 1]
        return Source(
            self.file, line, first + 1, start + self.size(text[:first]), start + self.size(text[:last])
        )

    def column(self, line: int, offset: int) -> int:
        """Return how many characters of a line come before a byte offset of the file."""
        encoding = self.text.encoding
        return len(
            self.texts[line - 1].encode(encoding)[: offset - self.starts[line - 1]].decode(encoding, "ignore")
        )

    def seek(self, patterns: Sequence[str], comment: str = "\0") -> Source:
        """Search for each pattern after the match of the one before, and return the last place found."""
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
    if not ("\x1a" in text if text.isascii() else ODD_SPACE.search(text)):  # the first test is quicker
        return text
    return re.sub(f"({kept})|{ODD_SPACE.pattern}", lambda match: match[1] or " ", text, flags=re.DOTALL)


def refuse_lfs_pointer(data: bytes, name: str) -> None:
    """Refuse the stand-in that Git leaves where a large file was not fetched."""
    if data.startswith(_LFS_POINTER):
        raise SprueError(f"{name} is a Git LFS pointer, not the file itself", "fetch it with `git lfs pull`")


def _sample(data: bytes) -> bytes:
    """Return a file less its pages of plain ASCII, which say nothing of its encoding. UTF-16 stays whole."""
    if data.startswith(_WIDE_MARKS) or 0 in data[:2]:
        return data
    pages = (data[at : at + _PAGE] for at in range(_PAGE, len(data), _PAGE))
    return data[:_PAGE] + b"".join(page for page in pages if not page.isascii())


def _likeliest_first(data: bytes) -> Iterator[str]:
    """Yield UTF-8, then the code pages. Cyrillic letters stand together, and accents beside ASCII letters."""
    yield "utf_8"
    # A letter of the code page becomes 2, an ASCII letter 1, and anything else 0.
    kinds = data.translate(bytes(2 if byte >= 0xC0 else bytes([byte]).isalpha() for byte in range(256)))
    kinds = kinds[max(kinds.find(2) - 1, 0) : kinds.rfind(2) + 2]
    cyrillic = 2 * kinds.count(b"\2\2") > kinds.count(b"\1\2") + kinds.count(b"\2\1")
    yield from ("cp1251", "cp1252") if cyrillic else ("cp1252", "cp1251")

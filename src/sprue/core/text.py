"""Text files as people save them."""

import codecs
from typing import NamedTuple

from sprue.core.errors import SprueError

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

"""Reads the header of an `.x` file, and undoes its MSZIP compression."""

import re
import struct
import zlib

from sprue.core import limits
from sprue.core.damage import MalformedError
from sprue.core.text import decode
from sprue.formats.directx.binary import parse_binary
from sprue.formats.directx.objects import XFile
from sprue.formats.directx.text import parse_text

_HEADER = re.compile(rb"xof \d{4}(txt |bin |tzip|bzip)(0032|0064)")
_TEXT_HEADER = re.compile(r"\s*xof\s+\d{4}txt\s+00(?:32|64)")
_BLOCK_BYTES = 32_768


def parse(data: bytes, path: str) -> XFile:
    """Parse a file in any of the four encodings into its data objects."""
    header = _HEADER.match(data)
    if header is None or header[1] == b"txt ":
        text = _text(data, path)
        if not (opening := _TEXT_HEADER.match(text)):
            raise MalformedError("this is not a DirectX .x file", "those start with 'xof 0303'")
        return parse_text(text[opening.end() :], path)
    body, start = (data, header.end()) if header[1] == b"bin " else (_inflate(data[header.end() :], path), 0)
    if header[1] == b"tzip":
        return parse_text(_text(body, path), path)
    return parse_binary(body, start, int(header[2]) // 8, path)


def _text(data: bytes, path: str) -> str:
    limits.X_TEXT_BYTES.check(len(data), path)
    return decode(data, path).text


def _inflate(data: bytes, path: str) -> bytes:
    """Decompress MSZIP: the total size, then blocks of two sizes, `CK` and a deflate stream.

    Each stream may refer back into the block before it.
    """
    limits.DECOMPRESSED_BYTES.check(int.from_bytes(data[:4], "little"), path)
    body, at, blocks = bytearray(), 4, 0
    try:
        while at < len(data):
            size, stored, mark = struct.unpack_from("<HH2s", data, at)
            inflater = zlib.decompressobj(-zlib.MAX_WBITS, bytes(body[-_BLOCK_BYTES:]))
            block = inflater.decompress(data[at + 6 : at + 4 + stored], size + 1)
            if mark != b"CK" or len(block) != size:
                raise MalformedError("a compressed block is damaged or cut short")
            body += block
            limits.DECOMPRESSED_BYTES.check(len(body), path)
            at, blocks = at + 4 + stored, blocks + 1
            limits.X_BLOCKS.check(blocks, path)
    except (struct.error, zlib.error) as error:
        raise MalformedError("a compressed block is damaged or cut short") from error
    return bytes(body)

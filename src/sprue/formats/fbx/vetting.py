"""Checks what ufbx does not: the decompressed size of a binary file, and that a text file is whole.

Also notes the text that the engine cannot read, since it hands ufbx the file as it is.
"""

import codecs
import re
import struct

from sprue.core import limits
from sprue.core.errors import SprueError
from sprue.core.text import decode
from sprue.formats.reading import Reading
from sprue.formats.sniffing import sniffed_suffix

HINT = "it may be damaged or cut short; export it again"

_SIGNATURE = b"Kaydara FBX Binary  \0\x1a"
_FIRST_RECORD = 27
_WIDE_FROM_VERSION = 7500
_ARRAY_ITEM_BYTES = {b"b": 1, b"c": 1, b"i": 4, b"f": 4, b"l": 8, b"d": 8}
_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_STRING_OR_COMMENT = re.compile(rb'"[^"\n]*+"|;[^\n\r]*+')
_HAS_CONNECTIONS = re.compile(rb"FBXVersion:\s*+[67]")
"""Matches the versions that end with a list of connections."""
_BINARY_SHAPE = re.compile(rb"GeometryL.{8}S.{4}([^\0]{0,255})\0\x01GeometryS\x05\0\0\0Shape", re.DOTALL)
_BINARY_ARRAY = re.compile(rb"[\x07\x08](Indexes|Vertices|Normals)[idf](.{4})|\x08GeometryL", re.DOTALL)
_TEXT_SHAPE = re.compile(rb'(?:Shape: *"|"Geometry::(?=[^"\n]{0,255}", *"Shape"))([^"\n]{0,255})"')
_TEXT_ARRAY = re.compile(
    rb"(Indexes|Vertices|Normals):(?:\s*+\*\d++\s*+\{\s*+a:)?([-+\d.eE,\s]*+)|(?:Geometry|Model):"
)
_NUMBER = re.compile(rb"[-+.\d][-+.\deE]*+")


def vetted(data: bytes, path: str) -> bytes:
    """Check a file, and return its bytes as ufbx takes them: text has line feeds, and no byte-order mark."""
    if data.startswith(_SIGNATURE):
        _check_claims(data, path)
        return data
    if sniffed_suffix(data) == ".obj":
        raise SprueError(f"{path} is really a .obj file", "rename it to end in .obj")
    text = decode(data, path).text.encode() if data.startswith(_MARKS) else data
    text = text if b"\n" in text else text.replace(b"\r", b"\n")
    bare = _STRING_OR_COMMENT.sub(b"", text)
    if bare.count(b"{") > bare.count(b"}") or (_HAS_CONNECTIONS.search(bare) and b"Connections" not in bare):
        raise SprueError(f"{path} cannot be read as FBX: it ends too early", HINT)
    return text


def note_misread_text(data: bytes, reading: Reading) -> None:
    """Note a text file that only `vetted` makes readable, or that the engine does not take for FBX."""
    if data.startswith(_SIGNATURE):
        return
    if data.startswith(_MARKS):
        code, message = "mesh-encoding", "it starts with a byte-order mark"
    elif b"\n" not in data and b";" in data:  # the first comment then never ends
        code, message = "mesh-encoding", "its lines end in a carriage return alone"
    elif sniffed_suffix(data) != ".fbx":
        code, message = "mesh-syntax", "the engine finds no FBX header near its start"
    else:
        return
    reading.note(code, message, hint="export it again, and do not save it from a text editor")


def uneven_shape(data: bytes) -> str:
    """Describe the first blend shape whose arrays differ in length, or return "". ufbx does not name it."""
    is_binary = data.startswith(_SIGNATURE)
    header, array = (_BINARY_SHAPE, _BINARY_ARRAY) if is_binary else (_TEXT_SHAPE, _TEXT_ARRAY)
    shapes = [*header.finditer(data)]
    for shape, end in zip(shapes, [*(each.start() for each in shapes[1:]), len(data)], strict=False):
        lengths: dict[bytes, int] = {}
        for found in array.finditer(data, shape.end(), end):
            if not found[1] or found[1] in lengths:  # the next object has begun
                break
            lengths[found[1]] = (
                int.from_bytes(found[2], "little") if is_binary else len(_NUMBER.findall(found[2]))
            )
        count = lengths.pop(b"Indexes", None)
        for kind, length in lengths.items():
            if count is not None and length != 3 * count:
                name, numbers = shape[1].decode(errors="replace"), f"{length} numbers in its {kind.decode()}"
                return f"blend shape {name!r} moves {count} vertices, but has {numbers}, not {3 * count}"
    return ""


def _check_claims(data: bytes, path: str) -> None:
    """Check the total size of the arrays that the records claim to hold. ufbx reports any damage."""
    if len(data) < _FIRST_RECORD:
        return
    order = ">" if data[len(_SIGNATURE)] else "<"
    count = struct.Struct(f"{order}I")
    (version,) = count.unpack_from(data, _FIRST_RECORD - count.size)
    header = struct.Struct(order + ("3QB" if version >= _WIDE_FROM_VERSION else "3IB"))
    at, claimed, last_end = _FIRST_RECORD, 0, _FIRST_RECORD
    while at + header.size <= len(data):
        end, _, property_bytes, name_bytes = header.unpack_from(data, at)
        if not end and at >= last_end:
            return
        last_end = max(last_end, end)
        at += header.size + name_bytes
        if property_bytes > 12 and at + 12 < len(data) and (size := _ARRAY_ITEM_BYTES.get(data[at : at + 1])):
            claimed += size * count.unpack_from(data, at + 1)[0]
            limits.FBX_ARRAY_BYTES.check(claimed, path)
        at += property_bytes

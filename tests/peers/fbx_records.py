"""The records of an FBX file, binary or text, read without Sprue and without ufbx."""

import re
import struct
import zlib
from typing import NamedTuple

import numpy as np

_SCALARS = {b"Y": "<h", b"C": "<?", b"I": "<i", b"F": "<f", b"D": "<d", b"L": "<q"}
_ARRAYS = {b"f": "<f4", b"d": "<f8", b"i": "<i4", b"l": "<i8", b"b": "u1", b"c": "u1"}
_TOKEN = re.compile(r';[^\n]*|([\w|]+):|"([^"]*)"|([{}])|([^\s,{}"]+)')


class Record(NamedTuple):
    name: str
    values: list
    """Numbers, strings and arrays."""
    children: list

    @property
    def numbers(self):
        """An array, however the file's form and version store it."""
        return np.hstack(self.children[0].values if self.children else self.values)

    def all(self, *path):
        """The records at a path of names below this one."""
        own = [child for child in self.children if child.name == path[0]]
        return [each for child in own for each in child.all(*path[1:])] if path[1:] else own


def fbx_records(data):
    root = Record("", [], [])
    if data.startswith(b"Kaydara FBX Binary"):
        _binary(data, 27, "<3QB" if struct.unpack_from("<I", data, 23)[0] >= 7500 else "<3IB", root)
    else:
        _text(data.decode(errors="replace"), root)
    return root


def _binary(data, at, header, parent, stop=None):
    while at != stop and (fields := struct.unpack_from(header, data, at))[0]:
        end, count, _, length = fields
        at += struct.calcsize(header) + length
        parent.children.append(record := Record(data[at - length : at].decode(), [], []))
        for _ in range(count):
            kind, at = data[at : at + 1], at + 1
            if kind in _SCALARS:
                record.values.extend(struct.unpack_from(_SCALARS[kind], data, at))
                at += struct.calcsize(_SCALARS[kind])
            elif kind in b"SR":
                start, at = at + 4, at + 4 + struct.unpack_from("<I", data, at)[0]
                record.values.append("::".join(data[start:at].decode(errors="replace").split("\0\1")[::-1]))
            else:
                _, deflated, size = struct.unpack_from("<3I", data, at)
                stored, at = data[at + 12 : at + 12 + size], at + 12 + size
                record.values.append(
                    np.frombuffer(zlib.decompress(stored) if deflated else stored, _ARRAYS[kind])
                )
        _binary(data, at, header, record, end)
        at = end


def _text(text, root):
    stack = [root]
    for token in _TOKEN.finditer(text):
        name, string, brace, word = token.groups()
        if name:
            stack[-1].children.append(Record(name, [], []))
        elif brace:
            stack = [*stack, stack[-1].children[-1]] if brace == "{" else stack[:-1]
        elif string is not None or word:
            is_number = word and re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", word, re.IGNORECASE)
            value = (
                (int(word) if word.lstrip("-").isdigit() else float(word)) if is_number else word or string
            )
            stack[-1].children[-1].values.append(value)

"""The binary encoding of `.x` files: 16-bit tokens, some followed by a size and data."""

import struct

import numpy as np

from sprue.assets.checks import MalformedError
from sprue.core import limits
from sprue.formats.directx.objects import REFERENCE, DataObject, Document

_NAME, _STRING, _INTEGER, _GUID, _INTEGERS, _FLOATS, _OPEN, _CLOSE = 1, 2, 3, 5, 6, 7, 10, 11
_TEMPLATE, _LAST_TOKEN = 31, 52

_token_and_size = struct.Struct("<HI").unpack_from


def parse_binary(data: bytes, float_size: int, path: str) -> Document:
    """The objects after the header. Floats of 8 bytes are narrowed to 4."""
    end, data = len(data), data + bytes(4)
    owner = DataObject(b"", b"", 0, 0)
    stack: list[DataObject] = []
    numbers: list[bytes] = []
    names: list[bytes] = []
    at = total = objects = 0
    while at < end - 1:
        token, size = _token_and_size(data, at)
        if token == _NAME:
            at += 6 + size
            names.append(data[at - size : at])
        elif token == _OPEN:
            at += 2
            stack.append(owner)
            kind = names[0].lower() if names else REFERENCE
            owner = DataObject(kind, names[1] if len(names) > 1 else b"", total, total)
            stack[-1].children.append(owner)
            names.clear()
            objects += 1
            limits.NESTING.check(len(stack), path)
            limits.DATA_OBJECTS.check(objects, path)
        elif token == _CLOSE and stack:
            at += 2
            if names and owner.kind == REFERENCE:
                owner.name = names[0]
            names.clear()
            owner = stack.pop()
        elif token in (_INTEGERS, _FLOATS, _INTEGER):
            width = float_size if token == _FLOATS else 4
            start, size = (at + 2, 1) if token == _INTEGER else (at + 6, size)
            at = start + size * width
            if at > end:
                break
            run = data[start:at]
            numbers.append(run if width == 4 else np.frombuffer(run, "<f8").astype("<f4").tobytes())
            total += size
            if not owner.children:
                owner.last = total
        elif token == _STRING:
            at += 6 + size
            owner.strings = owner.strings or (data[at - size : at],)
        elif token == _GUID:
            at += 18
        elif token == _TEMPLATE:
            at += 2
            names.append(b"template")
        elif token <= _LAST_TOKEN and token != _CLOSE:
            at += 2
        else:
            raise MalformedError(f"the data is damaged at byte {at + 16:,}")
    if stack or names or at > end:
        raise MalformedError("the file ends in the middle of an object", "it may be cut short")
    joined = b"".join(numbers)
    return Document(owner.children, np.frombuffer(joined, "<i4"), np.frombuffer(joined, "<f4"))

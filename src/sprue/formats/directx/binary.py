"""The binary encoding of `.x` files: 16-bit tokens, some followed by a size and data."""

import struct

import numpy as np

from sprue.assets.checks import MalformedError
from sprue.core import limits
from sprue.formats.directx import shortcuts
from sprue.formats.directx.objects import REFERENCE, DataObject, Document, cut_short

_NAME, _STRING, _INTEGER, _GUID, _INTEGERS, _FLOATS, _OPEN, _CLOSE = 1, 2, 3, 5, 6, 7, 10, 11
_TEMPLATE, _LAST_TOKEN = 31, 52

_token_and_size = struct.Struct("<HI").unpack_from


def parse_binary(data: bytes, start: int, float_size: int, path: str) -> Document:
    """The objects from byte `start` on. Floats of 8 bytes are narrowed to 4."""
    at, end, narrow = start, len(data), float_size == 4
    stack = [owner := DataObject(b"", b"", 0, 0)]
    numbers, view = bytearray(), memoryview(data)
    names: list[bytes] = []
    objects, deepest, most = 0, limits.NESTING.most + 1, limits.DATA_OBJECTS.most
    while at < end - 1:
        if data[at] == _CLOSE and len(stack) > 1:
            if names:
                owner.name = names[0] if owner.kind == REFERENCE else owner.name
                names = []
            del stack[-1]
            owner, at = stack[-1], at + 2
            continue
        token, size = _token_and_size(data, at) if at + 6 <= end else _token_and_size(data[at:] + bytes(4))
        child = None
        if token == _NAME and not names:
            if narrow and size == 5 and (match := shortcuts.frame(data, at)):
                first = len(numbers) >> 2
                numbers += match[2]
                child, at = DataObject(b"frame", match[1] or b"", first, first + 16), match.end()
            elif (
                narrow
                and size == 9
                and (match := shortcuts.animation(data, at))
                and (animation := shortcuts.take_animation(match, numbers))
            ):
                owner.children.append(animation)
                at, objects = match.end(), objects + len(animation.children) + 1
            elif match := shortcuts.heading(data, at):
                first = len(numbers) >> 2
                child, at = DataObject(match[1].lower(), match[2] or b"", first, first), match.end()
            else:
                names, at = [data[at + 6 : at + 6 + size]], at + 6 + size
        elif token in (_FLOATS, _INTEGERS, _INTEGER):
            first, size = (at + 2, 1) if token == _INTEGER else (at + 6, size)
            wide = token == _FLOATS and not narrow
            if (at := first + size * (8 if wide else 4)) <= end:
                numbers += np.frombuffer(view[first:at], "<f8").astype("<f4").data if wide else view[first:at]
            if not owner.children:
                owner.last = len(numbers) >> 2
        elif token == _STRING:
            at += 6 + size
            owner.strings = owner.strings or (data[at - size : at].rstrip(b"\0"),)
        elif token == _NAME:
            names, at = [names[0], data[at + 6 : at + 6 + size]], at + 6 + size
        elif token == _OPEN:
            kind, name, *_ = *(name.rstrip(b"\0") for name in names), REFERENCE, b""
            child, names, at = (
                DataObject(kind.lower(), name, len(numbers) >> 2, len(numbers) >> 2),
                [],
                at + 2,
            )
        elif token == _TEMPLATE:
            at, names = (
                (match.end(), []) if (match := shortcuts.templates(data, at)) else (at + 2, [b"template"])
            )
        elif token <= _LAST_TOKEN and token != _CLOSE:
            at += 18 if token == _GUID else 2
        else:
            raise MalformedError(f"the data is damaged at byte {at:,}")
        if child is not None:
            owner.children.append(child)
            stack.append(owner := child)
            objects += 1
            if len(stack) > deepest or objects > most:
                limits.NESTING.check(len(stack) - 1, path)
                limits.DATA_OBJECTS.check(objects, path)
    if len(stack) > 1 or names or at > end:
        raise cut_short()
    return Document(owner.children, np.frombuffer(numbers, "<i4"), np.frombuffer(numbers, "<f4"))

"""Patterns that take in one step the runs of tokens that make up most of a binary file.

Each stands for several turns of the loop in `binary`, which reads whatever they do not match.
"""

import re
import struct

from sprue.formats.directx.objects import REFERENCE, DataObject

# A name holds no zero, so it ends just before the next token, whose second byte is one.
_NAME = rb"\x01\0.\0\0\0[^\0]+"
_KEPT_NAME = rb"\x01\0.\0\0\0([^\0]+)"
_OPEN, _CLOSE = rb"\n\0", rb"\v\0"

_FIRST_TIME, _LATER_TIME = (struct.pack("<HI", 6, count) for count in (4, 2))
_VECTOR, _QUATERNION, _MATRIX = (struct.pack("<HI", 7, count) for count in (3, 4, 16))
_LIST_HEADER = len(_MATRIX)


def _opening(kind: bytes, name: bytes = _NAME) -> bytes:
    return re.escape(struct.pack("<HI", 1, len(kind)) + kind) + b"(?:%b)?" % name + _OPEN


def _keys(values: bytes, size: int) -> bytes:
    return b"%b.{%d}(?:%b.{8}%b.{%d})*+" % (values, size, _LATER_TIME, values, size)


_TEMPLATE = rb"\x1f\0%b%b(?:[\x0c-\x34]\0|%b(?=.\0)|\x03\0.{4}|\x05\0.{16})*+%b" % (
    _NAME,
    _OPEN,
    _NAME,
    _CLOSE,
)
_KEY_LIST = b"(?:%b%b(.{16}(?:%b|%b))%b)?+" % (
    _opening(b"AnimationKey"),
    _FIRST_TIME,
    _keys(_VECTOR, 12),
    _keys(_QUATERNION, 16),
    _CLOSE,
)

templates = re.compile(b"(?:%b)++" % _TEMPLATE, re.DOTALL).match
heading = re.compile(b"%b(?:%b)?%b" % (_KEPT_NAME, _KEPT_NAME, _OPEN), re.DOTALL).match
"""The kind and name of any object."""
frame = re.compile(
    _opening(b"Frame", _KEPT_NAME)
    + _opening(b"FrameTransformMatrix")
    + b"%b(.{64})%b" % (_MATRIX, _CLOSE)
    + b"(?:%b%b.{64}%b)?" % (_opening(b"ObjectMatrixComment"), _MATRIX, _CLOSE),
    re.DOTALL,
).match
"""The name and matrix of a frame, which stays open."""
animation = re.compile(
    _opening(b"Animation")
    + (_OPEN + _KEPT_NAME + _CLOSE)
    + b"(?:%b%b.{8}%b)?" % (_opening(b"AnimationOptions"), _LATER_TIME, _CLOSE)
    + _KEY_LIST * 3
    + _CLOSE,
    re.DOTALL,
).match
"""A whole animation: its frame's name, and up to three lists of keys."""


def take_animation(match: re.Match[bytes], numbers: bytearray) -> DataObject | None:
    """Add the keys' numbers, without the tokens between them. `None` if some numbers look like tokens."""
    name, *lists = match.groups()
    item = DataObject(b"animation", b"", 0, 0)
    item.children.append(DataObject(REFERENCE, name, 0, 0))
    first = start = len(numbers) >> 2
    for keys in lists:
        if keys:
            values = keys[16:22]
            bare = keys.replace(_LATER_TIME, b"").replace(values, b"")
            stride = 2 * _LIST_HEADER + 8 + 4 * values[2]
            if len(keys) - len(bare) != len(keys) // stride * 2 * _LIST_HEADER - _LIST_HEADER:
                del numbers[start * 4 :]
                return None
            numbers += bare
            last = len(numbers) >> 2
            item.children.append(DataObject(b"animationkey", b"", first, last))
            first = last
    return item

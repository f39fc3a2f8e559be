"""Patterns that match, in one step each, the runs of tokens that make up most of a binary file.

They exist for speed. The loop in `binary` reads whatever they do not match, one token at a time.
"""

import re
import struct

KEY_GAP = 6
"""The bytes of the token and size that start each list of numbers in a key."""

# A name holds no zero, so it ends just before the next token, whose second byte is one.
_NAME = rb"\x01\0.\0\0\0[^\0]+"
_KEPT_NAME = rb"\x01\0.\0\0\0([^\0]+)"
_OPEN, _CLOSE = rb"\n\0", rb"\v\0"
_FOUR_INTEGERS, _TWO_INTEGERS = (struct.pack("<HI", 6, count) for count in (4, 2))
_VECTOR, _QUATERNION, _MATRIX = (struct.pack("<HI", 7, count) for count in (3, 4, 16))


def _pattern(*parts: bytes) -> re.Pattern[bytes]:
    return re.compile(b"".join(parts), re.DOTALL)


def _optional(*parts: bytes) -> bytes:
    return b"(?:%b|)" % b"".join(parts)  # quicker to match than `?`


def _opening(kind: bytes, name: bytes = _NAME) -> bytes:
    return re.escape(struct.pack("<HI", 1, len(kind)) + kind) + b"(?:%b|%b%b)" % (_OPEN, name, _OPEN)


def _keys(values: bytes, size: int) -> bytes:
    return b"%b.{%d}+(?:%b.{8}+%b.{%d}+)*+" % (values, size, _TWO_INTEGERS, values, size)


_MEMBER = rb"[\x0c-\x34]\0|%b(?:[\x0c-\x34]\0|(?=.\0))|\x03\0.{4}+|\x05\0.{16}+" % _NAME
_KEYS = b"%b|%b" % (_keys(_VECTOR, 12), _keys(_QUATERNION, 16))
_KEY_LIST = _opening(b"AnimationKey") + _FOUR_INTEGERS + b"(.{16}+(?:%b)%b)" % (_KEYS, _CLOSE)

templates = _pattern(rb"(?:\x1f\0%b%b(?:%b)*+%b)++" % (_NAME, _OPEN, _MEMBER, _CLOSE)).match

heading = _pattern(_KEPT_NAME, _optional(_KEPT_NAME), _OPEN).match
"""Matches the opening of any object, and captures its kind and name."""

frame = _pattern(
    _opening(b"Frame", _KEPT_NAME),
    _opening(b"FrameTransformMatrix"),
    b"%b(.{64}+)%b" % (_MATRIX, _CLOSE),
    _optional(_opening(b"ObjectMatrixComment"), _MATRIX, b".{64}+", _CLOSE),
    b"((?:%b)*+)" % _CLOSE,
).match
"""Matches the opening of a frame, and captures its name, its matrix and any closing braces that follow."""

key_list = _pattern(_KEY_LIST).match
"""Matches an `AnimationKey`, and captures its numbers with the tokens among and after them.

With the closing token, their length is a multiple of four bytes.
"""

animation = _pattern(
    _opening(b"Animation"),
    _OPEN + _KEPT_NAME + _CLOSE,
    _optional(_opening(b"AnimationOptions"), _TWO_INTEGERS, b".{8}+", _CLOSE),
    _KEY_LIST,
    _optional(_KEY_LIST) * 2,
    _CLOSE,
).match
"""Matches a whole animation, and captures its frame's name and one to three lists of keys."""

"""Messages to the page: JSON, with NumPy arrays carried beside it as they lie in memory.

A message is the JSON's length as four bytes, the JSON, and then the arrays, each part padded to four bytes.
In the JSON an array stands as `{"$array": [type, offset, length]}`. `web/connection.js` is the reader.
"""

import json
from typing import Any

import msgspec
import numpy as np

_TYPES: dict[str, np.dtype[Any]] = {"f": np.dtype("<f4"), "i": np.dtype("<u4"), "u": np.dtype("u1")}
"""The type that is sent for each kind of array: coordinates, indices and bytes."""


def pack(message: object) -> bytes:
    """Encode anything that msgspec can, with the NumPy arrays within it."""
    arrays: list[bytes] = []
    size = 0

    def set_aside(value: Any) -> object:
        nonlocal size
        if isinstance(value, np.generic):
            return value.item()
        kind = _TYPES[value.dtype.kind]
        reference = {"$array": [kind.name, size, value.size]}
        arrays.append(_padded(value.astype(kind, copy=False).tobytes()))
        size += len(arrays[-1])
        return reference

    try:
        text = _padded(msgspec.json.encode(message, enc_hook=set_aside))
    except UnicodeEncodeError:
        # A file's name in a code page is held as lone surrogates, which only `json` can escape.
        arrays.clear()
        size = 0
        text = _padded(json.dumps(msgspec.to_builtins(message, enc_hook=set_aside)).encode())
    return b"".join([len(text).to_bytes(4, "little"), text, *arrays])


def _padded(data: bytes) -> bytes:
    return data + b" " * (-len(data) % 4)

"""Collects the JSON and the buffer of a GLB file."""

import struct
from typing import Any

import msgspec
import numpy as np

from sprue.core.arrays import Array
from sprue.formats.gltf.schema import DTYPES, TYPE_OF_WIDTH

Json = dict[str, Any]

VERTICES, INDICES = 34962, 34963
"""The targets of a buffer view."""

_COMPONENTS = {dtype.lstrip("<"): code for code, dtype in DTYPES.items()}
_SPARSE_JSON = 200
"""About how many more bytes of JSON a sparse accessor takes."""


class GlbBuilder:
    """A GLB file under construction. Items are known by their indices, and equal data is stored once."""

    def __init__(self, *, compact: bool = False) -> None:
        self.compact = compact
        """Whether numbers go into the smallest types that glTF allows without an extension."""
        self.json: Json = {"asset": {"version": "2.0", "generator": "Sprue"}}
        self._pieces: list[bytes] = []
        self._size = 0
        self._shared: dict[tuple[str, bytes], int] = {}
        self._views: dict[tuple[bytes, int | None], int] = {}

    def add(self, kind: str, item: Json) -> int:
        """Append an item to the top-level list called `kind`, and return its index."""
        items = self.json.setdefault(kind, [])
        items.append(item)
        return len(items) - 1

    def share(self, kind: str, item: Json) -> int:
        """Return the index of an equal item in the top-level list `kind`. Add the item if there is none."""
        key = kind, msgspec.json.encode(item)
        if key not in self._shared:
            self._shared[key] = self.add(kind, item)
        return self._shared[key]

    def use(self, extension: str) -> None:
        """Declare an extension that readers may ignore."""
        self.json["extensionsUsed"] = sorted({*self.json.get("extensionsUsed", ()), extension})

    def view(self, data: bytes, target: int | None = None, stride: int | None = None) -> int:
        """Store bytes in the buffer, and return the index of their buffer view."""
        if (data, stride or target) not in self._views:
            view = {"buffer": 0, "byteOffset": self._size, "byteLength": len(data)}
            view |= {key: value for key, value in (("target", target), ("byteStride", stride)) if value}
            self._views[data, stride or target] = self.add("bufferViews", view)
            self._pieces.append(_padded(data, b"\0"))
            self._size += len(self._pieces[-1])
        return self._views[data, stride or target]

    def accessor(
        self,
        values: Array,
        dtype: str,
        target: int | None = None,
        *,
        box: bool = False,
        normalized: bool = False,
    ) -> int:
        """Store (n, ...) values as `dtype`, such as "f4", and return their accessor. `box` adds bounds."""
        stored = np.ascontiguousarray(values, f"<{dtype}")
        accessor = {
            "bufferView": self.view(stored.tobytes(), target, stored[0].nbytes * (target == VERTICES)),
            "componentType": _COMPONENTS[dtype],
            "count": len(stored),
            "type": TYPE_OF_WIDTH[stored[0].size],
        }
        if normalized:
            accessor["normalized"] = True
        if box:
            rows = stored.reshape(len(stored), -1)
            accessor |= {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        return self.share("accessors", accessor)

    def fractions(self, values: Array, dtype: str, target: int | None = None) -> int:
        """Store (n, ...) values as floats, or in a compact file as normalised `dtype` if they fit that."""
        whole = np.iinfo(dtype)
        if not self.compact or values.min() < max(whole.min, -1) or values.max() > 1:
            return self.accessor(values, "f4", target)
        return self.accessor(np.rint(values * whole.max), dtype, target, normalized=True)

    def sparse_accessor(self, rows: Array, values: Array, count: int) -> int:
        """Store `count` vectors that are zero but for (n, 3) `values` at ascending `rows`, with their bounds.

        The accessor is sparse if that makes the file smaller.
        """
        stored = np.asarray(values, "<f4")
        rows, stored = rows[stored.any(1)], stored[stored.any(1)]
        index_type = "u2" if count <= 0xFFFF else "u4"
        if len(rows) * (12 + np.dtype(index_type).itemsize) + _SPARSE_JSON >= count * 12:
            dense = np.zeros((count, 3), np.float32)
            dense[rows] = stored
            return self.accessor(dense, "f4", VERTICES, box=True)
        if not len(rows):  # not every reader takes an accessor without any data
            rows, stored = np.zeros(1), np.zeros((1, 3), "<f4")
        indices = self.view(rows.astype(f"<{index_type}").tobytes())
        accessor = {
            "componentType": _COMPONENTS["f4"],
            "count": count,
            "type": "VEC3",
            "min": stored.min(0, initial=0).tolist(),
            "max": stored.max(0, initial=0).tolist(),
            "sparse": {
                "count": len(rows),
                "indices": {"bufferView": indices, "componentType": _COMPONENTS[index_type]},
                "values": {"bufferView": self.view(stored.tobytes())},
            },
        }
        return self.share("accessors", accessor)

    def encode(self) -> bytes:
        """Return the finished file."""
        buffers = {"buffers": [{"byteLength": self._size}]} if self._size else {}
        text = _padded(msgspec.json.encode(self.json | buffers), b" ")
        body = [struct.pack("<I4s", len(text), b"JSON"), text]
        if self._size:
            body += [struct.pack("<I4s", self._size, b"BIN\0"), *self._pieces]
        return b"".join([struct.pack("<4sII", b"glTF", 2, 12 + sum(map(len, body))), *body])


def _padded(data: bytes, filler: bytes) -> bytes:
    return data + filler * (-len(data) % 4)

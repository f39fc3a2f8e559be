"""The child process that runs Draco's decoder. It is run as a script, with its most memory as the argument.

Each request is one compressed mesh. Its answer has the shape of `draco.Decoded`, or is the text of an error.
"""

import sys
from typing import Any

import DracoPy
import msgspec

from sprue.core.contained_child import serve

_FLOAT_TYPES = 9, 10
"""Draco's numbers for the data types float32 and float64."""


def _rows(values: Any) -> dict[str, Any]:
    return {"dtype": values.dtype.str, "width": values.shape[1], "data": values.tobytes()}


def _as_stored(attribute: dict[str, Any]) -> Any:
    """Return an attribute's values. The binding turns signed integers into floats; this undoes it."""
    return attribute["data"] if attribute["data_type"] in _FLOAT_TYPES else attribute["data"].astype("i8")


def _answer(data: bytes) -> bytes:
    try:
        mesh = DracoPy.decode(data)
        if not len(mesh.faces):
            return msgspec.msgpack.encode("it has no triangles")
        attributes = {each["unique_id"]: _rows(_as_stored(each)) for each in mesh.attributes}
        return msgspec.msgpack.encode({"triangles": _rows(mesh.faces), "attributes": attributes})
    except MemoryError:
        return msgspec.msgpack.encode("it asks for far more memory than its accessors need")
    except Exception:  # the binding gives every fault the same message, under several types
        return msgspec.msgpack.encode("the decoder refuses it")


if __name__ == "__main__":
    serve(_answer, int(sys.argv[1]))

"""The child process that runs Draco's decoder. It is run as a script, with its most memory as the argument.

Each request is one compressed mesh. Its answer has the shape of `draco.Decoded`, or is the text of an error.
"""

import sys
from typing import Any

import DracoPy
import msgspec

from sprue.core.contained_child import serve


def _rows(values: Any) -> dict[str, Any]:
    return {"dtype": values.dtype.str, "width": values.shape[1], "data": values.tobytes()}


def _answer(data: bytes) -> bytes:
    try:
        mesh = DracoPy.decode(data)
        if not len(mesh.faces):
            return msgspec.msgpack.encode("it has no triangles")
        attributes = {each["unique_id"]: _rows(each["data"]) for each in mesh.attributes}
        return msgspec.msgpack.encode({"triangles": _rows(mesh.faces), "attributes": attributes})
    except MemoryError:
        return msgspec.msgpack.encode("it asks for far more memory than its accessors need")
    except Exception:  # the binding gives every fault the same message, under several types
        return msgspec.msgpack.encode("the decoder refuses it")


if __name__ == "__main__":
    serve(_answer, int(sys.argv[1]))

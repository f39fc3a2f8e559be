"""Small glTF files, built from arrays."""

import base64
import json

import numpy as np

from tests.formats.written import image

COLORS = [(255, 0, 0), (0, 255, 0), (0, 0, 255)]
TRIANGLE = {
    "POSITION": [(0, 0, 0), (1, 0, 0), (0, 1, 0)],
    "NORMAL": [(0, 0, 1)] * 3,
    "TEXCOORD_0": [(0, 0), (1, 0), (0, 1)],
}


def _uri(data, kind="application/octet-stream"):
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


class Gltf:
    """A file with one node, `Face`, and a texture of each of `COLORS`. `json` may be edited freely."""

    def __init__(self):
        self._data = b""
        self.mesh, self.node = {"primitives": []}, {"name": "Face", "mesh": 0}
        self.json = {
            "asset": {"version": "2.0"},
            "accessors": [],
            "bufferViews": [],
            "meshes": [self.mesh],
            "nodes": [self.node],
            "images": [
                {"name": f"i{n}", "uri": _uri(image("PNG", c), "image/png")} for n, c in enumerate(COLORS)
            ],
            "textures": [{"source": n} for n in range(len(COLORS))],
        }

    def add(self, kind, item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, values, dtype="<f4"):
        data, start = np.array(values, dtype).tobytes(), len(self._data)
        self._data += data + bytes(-len(data) % 4)
        return self.add("bufferViews", {"buffer": 0, "byteOffset": start, "byteLength": len(data)})

    def accessor(self, values, dtype="<f4", **more):
        kind = "SCALAR" if np.ndim(values) == 1 else f"VEC{len(values[0])}"
        component = {"<f4": 5126, "<u4": 5125, "u1": 5121}[dtype]
        item = {"bufferView": self.view(values, dtype), "componentType": component, "count": len(values)}
        return self.add("accessors", item | {"type": kind} | more)

    def sparse(self, count, changes, **more):
        """An accessor of `count` vectors, of which `changes` gives some by row."""
        indices = {"bufferView": self.view([*changes], "<u4"), "componentType": 5125}
        sparse = {
            "count": len(changes),
            "indices": indices,
            "values": {"bufferView": self.view([*changes.values()])},
        }
        return self.add(
            "accessors", {"componentType": 5126, "count": count, "type": "VEC3", "sparse": sparse} | more
        )

    def primitive(self, material=None, targets=(), **attributes):
        """Add `TRIANGLE`, with other `attributes`; `None` removes one. An array stands for its accessor."""

        def stored(arrays):
            return {
                k: v if isinstance(v, int) else self.accessor(v) for k, v in arrays.items() if v is not None
            }

        item = {"attributes": stored(TRIANGLE | attributes), "targets": [*map(stored, targets)]}
        if material is not None:
            item["material"] = self.add("materials", material)
        self.mesh["primitives"].append(item)
        return self

    def clip(self, times, output, interpolation="LINEAR", target=None):
        """Add the clip `Talk`, which drives the node's weights."""
        output = output if isinstance(output, int) else self.accessor(np.ravel(output))
        sampler = {"input": self.accessor(times), "output": output, "interpolation": interpolation}
        channel = {"sampler": 0, "target": target or {"node": 0, "path": "weights"}}
        self.add("animations", {"name": "Talk", "samplers": [sampler], "channels": [channel]})
        return self

    def text(self, **changes):
        buffers = [{"byteLength": len(self._data), "uri": _uri(self._data)}]
        return json.dumps(self.json | {"buffers": buffers} | changes)

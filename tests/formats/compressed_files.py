"""A small glTF file that has every kind of attribute, and ways to compress it and to compare the results."""

import json
import shlex
import sys

import numpy as np

from fuzz.envelopes import glb_of, opened_glb
from sprue import read_asset
from sprue.formats.gltf.schema import DTYPES, TYPE_OF_WIDTH
from tests.peers import npx

SIDE = 9
_CODES = {np.dtype(dtype): code for code, dtype in DTYPES.items()}
_X, _Y = np.mgrid[0 : 1 : SIDE * 1j, 0 : 1 : SIDE * 1j].reshape(2, -1).astype("f4")
_CELLS = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
TRIANGLES = (_CELLS + np.array([0, SIDE, 1, 1, SIDE, SIDE + 1])).reshape(-1, 3).astype("u2")


def _columns(*columns, dtype="f4"):
    return np.column_stack(np.broadcast_arrays(*columns)).astype(dtype)


POINTS = _columns(_X - 0.25, _Y, _X * _X / 2)
ATTRIBUTES = {
    "POSITION": POINTS,
    "NORMAL": _columns(-_X, 0, 1) / np.hypot(_X, 1)[:, None],
    "TANGENT": _columns(1 / np.hypot(_X, 1), 0, _X / np.hypot(_X, 1), -1),
    "TEXCOORD_0": _columns(_X, 1 - _Y),
    "TEXCOORD_1": _columns(_Y / 2 * 65535, _X * _Y * 65535, dtype="u2"),
    "COLOR_0": _columns(60 + _X * 190, 250 - _Y * 190, 99, 255 - _X * 99, dtype="u1"),
    "JOINTS_0": _columns(0, 1 + (_X > 0.5), 0, 0, dtype="u1"),
    "WEIGHTS_0": _columns(0.9 - _Y * 0.8, 0.1 + _Y * 0.8, 0, 0),
}


class Glb:
    """A GLB file's JSON and binary chunk, open to change."""

    def __init__(self, data):
        text, _, binary = opened_glb(data).partition(b"\0")
        self.json, self.binary = json.loads(text), bytearray(binary)

    @property
    def primitive(self):
        return self.json["meshes"][0]["primitives"][0]

    def add_bytes(self, data):
        """Append bytes, and return the JSON that says where they are."""
        place = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary += data + bytes(-len(data) % 4)
        self.json["buffers"][0]["byteLength"] = len(self.binary)
        return place

    def add_view(self, data):
        self.json["bufferViews"].append(self.add_bytes(data))
        return len(self.json["bufferViews"]) - 1

    def add_accessor(self, values, **more):
        accessor = {
            "bufferView": self.add_view(values.tobytes()),
            "componentType": _CODES[values.dtype],
            "count": len(values),
            "type": TYPE_OF_WIDTH[values.shape[1]],
            "min": values.min(0).tolist(),
            "max": values.max(0).tolist(),
        }
        self.json["accessors"].append(accessor | more)
        return len(self.json["accessors"]) - 1

    def declare(self, extension, required):
        for key in ("extensionsUsed", "extensionsRequired")[: 1 + required]:
            self.json.setdefault(key, []).append(extension)

    def __bytes__(self):
        text = json.dumps(self.json).encode()
        return glb_of(text + b" " * (-len(text) % 4) + b"\0" + self.binary)


def sail(morphs=True):
    """A curved, skinned sheet that faces +Z, with the morph target "Billow" and the clip "Sway"."""
    glb = Glb(glb_of(b'{"asset": {"version": "2.0"}, "buffers": [{}], "bufferViews": [], "accessors": []}\0'))
    attributes = {
        name: glb.add_accessor(values, normalized=name in ("TEXCOORD_1", "COLOR_0"))
        for name, values in ATTRIBUTES.items()
    }
    mesh = {"primitives": [{"attributes": attributes, "indices": glb.add_accessor(TRIANGLES.reshape(-1, 1))}]}
    if morphs:
        mesh["primitives"][0]["targets"] = [{"POSITION": glb.add_accessor(_columns(0, _X / 4, _X * _Y))}]
        mesh |= {"weights": [0.5], "extras": {"targetNames": ["Billow"]}}
    times = glb.add_accessor(_columns([0, 1]))
    turns = glb.add_accessor(_columns([0, 0.6], 0, 0, [1, 0.8]))
    glb.json |= {
        "meshes": [{"name": "Canvas", **mesh}],
        "nodes": [
            {"name": "Sail", "mesh": 0, "skin": 0},
            {"name": "Mast", "children": [2, 3]},
            {"name": "Boom"},
            {"name": "Gaff"},
        ],
        "skins": [
            {
                "joints": [1, 2, 3],
                "inverseBindMatrices": glb.add_accessor(np.tile(np.eye(4, dtype="f4").ravel(), (3, 1))),
            }
        ],
        "scenes": [{"nodes": [0, 1]}],
        "animations": [
            {
                "name": "Sway",
                "samplers": [{"input": times, "output": turns}],
                "channels": [{"sampler": 0, "target": {"node": 3, "path": "rotation"}}],
            }
        ],
    }
    return glb


def faces(asset, clip=None, time=0.0):
    """By name, the (T, 3, width) corners of the posed positions and of each other attribute."""
    world = asset.clips[clip].pose(asset.skeleton, [time])[0] if clip else asset.skeleton.rest_world
    (drawable,) = asset.drawables
    attributes = dict(drawable.vertices.attributes) | {"positions": drawable.posed(world)}
    return {name: values[drawable.triangles] for name, values in attributes.items()}


def assert_same_faces(actual, expected, tolerance):
    """Compare two results of `faces`. A codec may reorder the triangles, and start each at any corner."""
    assert actual.keys() == expected.keys() and len(actual["positions"]) == len(expected["positions"])
    turned = {name: np.concatenate([np.roll(v, n, 1) for n in range(3)]) for name, v in actual.items()}
    found, wanted = (side["positions"].reshape(-1, 9) for side in (turned, expected))
    partners = [np.abs(found - face).max(1).argmin() for face in wanted]
    for name, values in expected.items():
        np.testing.assert_allclose(turned[name][partners], values, atol=tolerance, err_msg=name)


def mutations(data, count):
    """Yield copies of some bytes with seeded damage, half of it near the start, where the counts are."""
    random = np.random.default_rng(len(data))
    for number in range(count):
        damage = (random.bytes(1), b"\xff\xff\xff\x7f", bytes(4), random.bytes(8))[number % 4]
        at = random.integers((120 if number % 8 < 4 else len(data)) - len(damage))
        yield data[:at] + damage + data[at + len(damage) :]


def uninstall(monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)


def follow_advice(hint, folder):
    """Run the `npx` command that ends a hint, and read the file that it writes."""
    package, *arguments = shlex.split(hint.partition("npx ")[2])
    npx(package, *arguments, cwd=folder)
    (written,) = folder.glob("*.plain.glb")
    return read_asset(written)

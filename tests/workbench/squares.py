"""Files of flat squares that face +Z, with maps and morph targets."""

import json
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Clip, Curve, Material, MorphTarget, TextureRef
from sprue.formats.gltf_writer import write_glb
from tests.runtime.kit import drawable, skeleton

RIG = skeleton(Body=("", (0, 0, 0)))
CORNERS = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
UVS = np.array([[0, 1], [1, 1], [1, 0], [0, 0]], float)


def material(*, maps=(), **factors):
    """Each of `maps` is an image's name, or a `TextureRef`."""
    refs = {name: TextureRef(ref) if isinstance(ref, str) else ref for name, ref in dict(maps).items()}
    return Material(**{"alpha": "opaque"} | factors, maps=tuple(sorted(refs.items())))


def square(look, at=(0, 0, 0), size=1, morphs=(), **attributes):
    faces, corners = [[0, 1, 2], [0, 2, 3]], CORNERS * size + at
    mesh = drawable(RIG, "Body", corners, faces, materials=(look,), uvs=UVS)
    return replace(mesh, vertices=mesh.vertices.replace(**attributes).with_morphs(morphs))


def stretch(name, corner, delta, weight=0.0):
    """A morph target that moves one corner."""
    return MorphTarget(name, np.array([corner]), {"positions": np.array([delta], float)}, weight)


def rising(name):
    """A clip of two seconds, "Rise", in which a weight goes from 0 to 1."""
    curve = Curve(RIG.index["Body"], name, np.array([0.0, 2.0]), np.array([0.0, 1.0]))
    return {"Rise": Clip.from_channels("Rise", 2.0, [], curves=[curve])}


def glb(*squares, images=(), clips=()):
    return write_glb(Asset(RIG, squares, dict(clips), dict(images)))


def linking(mesh):
    """A GLB of a square whose maps are files beside it, by their keys."""
    keys = mesh.materials[0].texture_keys()
    data = glb(mesh, images={key: b"\x89PNG" + key.encode() for key in keys})
    length = int.from_bytes(data[12:16], "little")
    document, rest = json.loads(data[20 : 20 + length]), data[20 + length :]
    for number, image in enumerate(document["images"]):
        view = document["bufferViews"][image["bufferView"]]
        key = rest[8 + view.get("byteOffset", 0) :][4 : view["byteLength"]]
        document["images"][number] = {"uri": key.decode()}
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    sizes = np.array([20 + len(text) + len(rest), len(text)], "<u4").tobytes()
    return data[:8] + sizes + b"JSON" + text + rest

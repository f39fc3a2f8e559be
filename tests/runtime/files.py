"""Real mesh files, written without Sprue, so that a test takes the whole way from bytes to a pose."""

import json
import struct

import numpy as np

_CORNERS = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
_CUBE_FACES = "124 143 578 586 156 162 348 387 137 175 268 284"
_OCTAHEDRON_FACES = "135 325 245 415 316 236 426 146"


def glb(nodes, meshes=(), clips=None, blinks=None):
    """`nodes` gives each name its parent and offset; those in `meshes` carry a unit triangle.

    A clip maps joints to translation keys, `{time: vector}`. `blinks` maps a clip's nodes to `{time: shows}`.
    """
    names, blob = list(nodes), bytearray()
    document = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "animations": []}

    def accessor(values, dtype="<f4"):
        array = np.array(values, dtype).reshape(len(values), -1)
        document["bufferViews"].append({"buffer": 0, "byteOffset": len(blob), "byteLength": array.nbytes})
        blob.extend(array.tobytes() + bytes(-array.nbytes % 4))
        entry = {"bufferView": len(document["accessors"]), "count": len(array)}
        entry |= {"componentType": 5126 if dtype == "<f4" else 5121}
        entry |= {"type": "VEC3" if array.shape[1] == 3 else "SCALAR"}
        document["accessors"].append(entry | {"min": array.min(0).tolist(), "max": array.max(0).tolist()})
        return entry["bufferView"]

    def children(parent):
        return [names.index(name) for name in names if nodes[name][0] == parent]

    triangle = accessor([(0, 0, 0), (1, 0, 0), (0, 1, 0)])
    document["meshes"] = [{"primitives": [{"attributes": {"POSITION": triangle}}]}]
    document["scenes"] = [{"nodes": children("")}]
    document["nodes"] = [
        {"name": name, "translation": offset}
        | ({"children": children(name)} if children(name) else {})
        | ({"mesh": 0} if name in meshes else {})
        for name, (_, offset) in nodes.items()
    ]
    for clip, joints in (clips or {}).items():
        tracks = [
            ({"node": names.index(joint), "path": "translation"}, keys, "<f4", "LINEAR")
            for joint, keys in joints.items()
        ]
        for node, keys in (blinks or {}).get(clip, {}).items():
            document["extensionsUsed"] = ["KHR_animation_pointer", "KHR_node_visibility"]
            document["nodes"][names.index(node)]["extensions"] = {"KHR_node_visibility": {"visible": True}}
            pointer = {"pointer": f"/nodes/{names.index(node)}/extensions/KHR_node_visibility/visible"}
            target = {"path": "pointer", "extensions": {"KHR_animation_pointer": pointer}}
            tracks.append((target, keys, "u1", "STEP"))
        samplers = [
            {"input": accessor([*keys]), "output": accessor([*keys.values()], dtype), "interpolation": how}
            for _, keys, dtype, how in tracks
        ]
        channels = [{"sampler": index, "target": track[0]} for index, track in enumerate(tracks)]
        document["animations"].append({"name": clip, "samplers": samplers, "channels": channels})

    text = json.dumps(document | {"buffers": [{"byteLength": len(blob)}]}).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(blob), b"BIN") + blob
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def obj(**objects):
    """Each object is its vertices, and its faces as words of three digits that count from 1."""
    lines, first = [], 0
    for name, (vertices, faces) in objects.items():
        lines += [f"o {name}", *("v {} {} {}".format(*vertex) for vertex in vertices)]
        lines += ["f " + " ".join(str(first + int(digit)) for digit in face) for face in faces.split()]
        first += len(vertices)
    return "\n".join(lines) + "\n"


def triangle(size=1, z=0):
    return [(0, 0, z), (size, 0, z), (0, size, z)], "123"


def cube(centre, half):
    return np.add(centre, np.multiply(_CORNERS, half)), _CUBE_FACES


def ball(centre, radius):
    tips = [sign * axis for axis in np.eye(3) for sign in (1, -1)]
    return np.add(centre, np.multiply(tips, radius)), _OCTAHEDRON_FACES

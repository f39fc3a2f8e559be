"""The features of a mesh file, listed without Sprue's readers.

A feature is a short text. Those of FBX, `.x` and OBJ have the names of their counterparts in glTF, so that
they can be sought in an export. A key or a kind that no table here knows is a feature too.
"""

import json
import re
import struct
import zlib
from base64 import b64decode
from functools import cache
from urllib.parse import unquote

import numpy as np

from tests.exporting.reading import gltf_json
from tests.peers.fbx_records import fbx_records

_PBR = "pbrMetallicRoughness/"
COLOR_MAP, METAL_MAP = f"{_PBR}baseColorTexture", f"{_PBR}metallicRoughnessTexture"


def features_of(path):
    if path.suffix.lower() in (".gltf", ".glb"):
        return gltf_features(path.read_bytes(), path.parent)
    return {".fbx": _fbx_features, ".x": _x_features, ".obj": _obj_features}[path.suffix.lower()](path) - {""}


_GLTF_STORAGE = {
    "": "accessors animations asset buffers bufferViews extensionsRequired extensionsUsed images materials"
    " meshes nodes samplers scene scenes skins textures",
    "asset": "version generator",
    "nodes": "name children matrix translation rotation scale mesh skin",
    "meshes": "name primitives weights",
    "primitives": "attributes indices material mode targets",
    "animations": "name channels samplers",
}
"""The keys that say how things are stored or placed. Other tests hold the poses to the files."""
_MATTERS = {
    "COLOR_0": lambda colours: (colours < 1).any(),
    "JOINTS_1": lambda _: False,
    "WEIGHTS_1": lambda weights: weights.sum(1).max() >= 0.02,
}
"""Whether an attribute's values change anything. The share of weight is the manual's."""
_DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
_GLTF_DEFAULTS = {"alphaMode": "OPAQUE", "doubleSided": False, "emissiveFactor": [0, 0, 0], "texCoord": 0}
_GLTF_DEFAULTS |= {"baseColorFactor": [1] * 4, "metallicFactor": 1, "roughnessFactor": 1, "strength": 1}
_GLTF_DEFAULTS |= {"wrapS": 10497, "wrapT": 10497, "magFilter": 9729, "minFilter": 9987}
_GLTF_DEFAULTS |= {"emissiveStrength": 1, "offset": [0, 0], "rotation": 0}


def gltf_features(data, folder=None):
    root, read = _opened(data, folder)
    meshes = [root["meshes"][node["mesh"]] for node in root.get("nodes", ()) if "mesh" in node]
    primitives = [primitive for mesh in meshes for primitive in mesh["primitives"]]
    owners = {"": [root], "asset": [root["asset"]], "meshes": meshes, "primitives": primitives}
    owners |= {kind: root.get(kind, ()) for kind in ("nodes", "animations")}
    found = set()
    for kind, items in owners.items():
        for item in items:
            found.update(
                *(_leaves(root, key, item[key]) for key in item.keys() - _GLTF_STORAGE[kind].split())
            )
    for primitive in primitives:
        attributes = primitive["attributes"].items()
        found |= {name for name, at in attributes if name not in _MATTERS or _MATTERS[name](read(at))}
        found |= {"lines"} if primitive.get("mode", 4) < 4 else set()
        targets = (item for target in primitive.get("targets", ()) for item in target.items())
        found |= {f"morphed {name}" for name, at in targets if read(at).any()}
        material = root["materials"][primitive["material"]] if "material" in primitive else {}
        found.update(*(_leaves(root, key, value) for key, value in material.items() if key != "name"))
        found |= {"see-through"} if material.get("alphaMode", "OPAQUE") != "OPAQUE" else set()
    for animation in root.get("animations", ()):
        for channel in animation["channels"]:
            if np.ptp(read(animation["samplers"][channel["sampler"]]["output"]), axis=0).max() > 1e-4:
                found.add(f"animated {channel['target']['path']}")
        found |= {"animation", *([f"clip {animation['name']}"] if animation.get("name") else [])}
    found |= {f"morph weight {weight:.3}" for mesh in meshes for weight in mesh.get("weights", ()) if weight}
    return found - {"extensions", "extensions/KHR_draco_mesh_compression"}


def _opened(data, folder):
    """Return a file's JSON, and a function that reads an accessor. Of a sparse one it reads the changes."""
    root = gltf_json(data) if data.startswith(b"glTF") else json.loads(data)

    @cache
    def buffer(number):
        if not (uri := root["buffers"][number].get("uri")):
            return data[28 + struct.unpack_from("<I", data, 12)[0] :]
        is_inline = uri.startswith("data:")
        return b64decode(uri.partition(",")[2]) if is_inline else (folder / unquote(uri)).read_bytes()

    def read(number):
        accessor = root["accessors"][number]
        accessor = accessor | accessor.get("sparse", {}) | accessor.get("sparse", {}).get("values", {})
        if "bufferView" not in accessor:
            return np.zeros((1, 1))
        view, kind = root["bufferViews"][accessor["bufferView"]], np.dtype(_DTYPES[accessor["componentType"]])
        width, start = _WIDTHS[accessor["type"]], view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = view.get("byteStride", width * kind.itemsize), kind.itemsize
        values = np.ndarray((accessor["count"], width), kind, buffer(view["buffer"]), start, strides)
        return values / np.iinfo(kind).max if accessor.get("normalized") else values

    return root, read


def _leaves(root, path, value):
    """Name each value that is not glTF's default by its path. A texture stands for its sampler's values."""
    key = path.rpartition("/")[2]
    if key in ("camera", "cameras", "KHR_draco_mesh_compression"):
        return {path}
    if key == "extras":
        return {f"morph {name}" for name in value.get("targetNames", ())} | {
            f"extras/{name}" for name in value.keys() - {"targetNames", "fromFBX"}
        }
    if isinstance(value, dict):
        if "index" in value:
            sampler = root["textures"][value["index"]].get("sampler")
            value = value | ({} if sampler is None else root["samplers"][sampler])
        inner = (_leaves(root, f"{path}/{k}", v) for k, v in value.items() if k not in ("index", "name"))
        return {*([path] if key.endswith("Texture") or not value else []) * (key != _PBR[:-1])}.union(*inner)
    if value == _GLTF_DEFAULTS.get(key) or (key == "scale" and value in (1, [1, 1])):
        return set()
    return {f"{path} = {value if isinstance(value, str | bool) else np.round(np.add(value, 0.0), 3)}"}


_FBX_KINDS = {
    **dict.fromkeys(["AnimationLayer", "AnimationCurveNode", "AnimationStack", "Pose", "Cluster"], ""),
    **dict.fromkeys(["GlobalSettings", "SceneInfo", "Implementation", "BindingTable", "CameraSwitcher"], ""),
    **dict.fromkeys(["Null", "LimbNode", "Material", "Texture", "Video", "BlendShapeChannel", "Shape"], ""),
    **dict.fromkeys(["AnimationCurve", "Smoothing", "Binormal", "Visibility", "Color"], ""),
    "Mesh": "",
    "Normal": "NORMAL",
    "UV": "TEXCOORD_0",
    "Tangent": "TANGENT",
    "Skin": "JOINTS_0",
    "BlendShape": "morphed POSITION",
    "Camera": "cameras",
    "Light": "lights",
}
"""By an object's class or a layer element's kind. The empty ones only hold or repeat other features."""
_FBX_TARGETS = {
    "DiffuseColor": COLOR_MAP,
    "EmissiveColor": "emissiveTexture",
    "NormalMap": "normalTexture",
    **dict.fromkeys(["ReflectionFactor", "ShininessExponent"], METAL_MAP),
    **dict.fromkeys(["TransparencyFactor", "TransparentColor"], "see-through"),
    **dict.fromkeys(["Lcl Translation", "Lcl Rotation", "Lcl Scaling"], "animation"),
    **dict.fromkeys(["filmboxTypeID", "lockInfluenceWeights", "currentUVSet", "MaxHandle"], ""),
    "DeformPercent": "animated weights",
}
"""By the property that a texture or a curve is connected to, or that is marked as a user's."""


def _fbx_features(path):
    root, found = fbx_records(path.read_bytes()), set()
    objects = root.all("Objects")[0].children
    for item in objects:
        is_classed = item.name in ("Model", "NodeAttribute", "Geometry", "Deformer")
        kinds = [item.values[-1] if is_classed else item.name]
        kinds += [part.name[12:] for part in item.children if part.name.startswith("LayerElement")]
        found |= {_FBX_KINDS.get(kind, kind) for kind in kinds}
        found |= {f"TEXCOORD_{number}" for number in range(len(item.all("LayerElementUV")))}
        rows = [row.values for row in item.all("Properties70", "P")]
        rows += [[row.values[0], "", *row.values[1:]] for row in item.all("Properties60", "Property")]
        found |= {_FBX_TARGETS.get(row[0], row[0]) for row in rows if "U" in row[3]}
        if any((colours.numbers < 1).any() for colours in item.all("LayerElementColor", "Colors")):
            found.add("COLOR_0")
        values = {row[0]: row[4:] for row in rows}
        if any(values.get("SpecularColor", ())) and values.get("SpecularFactor", [1])[0] not in (0, 0.25):
            found.add("highlight")
    links = [link.values for link in (*root.all("Connections", "C"), *root.all("Connections", "Connect"))]
    moving = {item.values[0] for item in objects if any(np.ptp(k.numbers) for k in item.all("KeyValueFloat"))}
    live = {link[2] for link in links if link[1] in moving} | {
        o.values[0] for o in objects if o.name == "Texture"
    }
    found |= {_FBX_TARGETS.get(link[3], link[3]) for link in links if link[0] == "OP" and link[1] in live}
    shapes = {
        item.values[1].partition("::")[2] for item in objects if item.values[-1:] == ["BlendShapeChannel"]
    }
    return found - shapes | {f"morph {name}" for name in shapes}  # a property may repeat a shape's weight


_X_KINDS = {
    **dict.fromkeys(["header", "xskinmeshheader", "vertexduplicationindices", "objectmatrixcomment"], ""),
    **dict.fromkeys(["frame", "frametransformmatrix", "meshmateriallist", "material", "mesh"], ""),
    **dict.fromkeys(["animtickspersecond", "animationset", "animation", "animationoptions"], ""),
    "meshnormals": "NORMAL",
    "meshtexturecoords": "TEXCOORD_0",
    "meshvertexcolors": "COLOR_0",
    "skinweights": "JOINTS_0",
    "decldata": "TANGENT",
    "texturefilename": COLOR_MAP,
    "animationkey": "animation",
}
_X_SIZES = {1: 1, 2: 1, 6: 4, 7: 4}
"""By a binary token that is followed by a count: the bytes of each item."""


def _x_features(path):
    data = path.read_bytes()
    text = _x_inflated(data[20:]) if data[9:12] == b"zip" else data[16:]
    text = _x_as_text(text) if data[8:9] == b"b" else text.decode("latin-1")
    text = re.sub(r'(?i)TextureFilename\s*\{\s*"";', "", text)
    text = re.sub(r'template\s+\w+\s*\{[^}]*\}|"[^"]*"|(//|#).*', "", text)
    found = {
        _X_KINDS.get(kind.lower(), kind) for kind in re.findall(r"([A-Za-z]\w*)(?: +[^\s{};]+)?\s*\{", text)
    }
    materials = (
        re.findall(r"[-\d.e]+", body) for body in re.findall(r"\bMaterial\b[^{}]*\{([^A-Z{}]*)", text)
    )
    return found | {"highlight" for numbers in materials if any(map(float, numbers[5:8]))}


def _x_inflated(blocks):
    data = b""
    while blocks:
        size = struct.unpack_from("<H", blocks, 2)[0]
        data += zlib.decompressobj(-15, data[-32768:]).decompress(blocks[6 : 4 + size])
        blocks = blocks[4 + size :]
    return data


def _x_as_text(data):
    """Spell out the names and braces of a binary file, and its short lists of floats."""
    words, at = [], 0
    while at < len(data) - 1:
        token, at = struct.unpack_from("<H", data, at)[0], at + 2
        if token in _X_SIZES:
            count = struct.unpack_from("<I", data, at)[0]
            body, at = data[at + 4 : at + 4 + count * _X_SIZES[token]], at + 4 + count * _X_SIZES[token]
            if token == 1:
                words.append(re.sub(r"\W", "_", body.decode("latin-1")))
            elif token == 7 and count < 16:
                words += (f"{number};" for number in np.frombuffer(body, "<f4"))
        else:
            words.append({10: "{", 11: "}", 31: "template"}.get(token, ";"))
            at += {3: 4, 5: 16}.get(token, 0)
    return " ".join(words)


_OBJ_KEYWORDS = {
    **dict.fromkeys(["v", "g", "o", "s", "f", "usemtl", "mtllib", "newmtl", "illum", "Ka", "Ni"], ""),
    **dict.fromkeys(["Kd", "d", "Ke", "Ns", "Ks"], ""),
    "vn": "NORMAL",
    "vt": "TEXCOORD_0",
    "map_Kd": COLOR_MAP,
}


def _obj_features(path):
    lines = [line.split() for line in path.read_text("latin-1").splitlines()]
    found = set()
    for name in (line[1] for line in list(lines) if line[:1] == ["mtllib"]):
        if (library := path.with_name(name)).exists():
            lines += [line.split() for line in library.read_text("latin-1").splitlines()]
        else:
            found.add(name)
    return found | {_OBJ_KEYWORDS.get(line[0], line[0]) for line in lines if line and line[0][0] != "#"}

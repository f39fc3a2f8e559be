"""Seeds with the features that the plain sample lacks."""

import json
import struct

import numpy as np

MTL = b"newmtl Red\nKd 1 0 0\nd 0.5\nnewmtl Crest\nmap_Kd -s 1 1 1 crest.png\n"
RICH_MTL = b"""\
newmtl Red
Kd 1 0 0
Ke 2 0.5 0
Ns 250
Tr 0.25
illum 2
newmtl Crest
Pr 0.5
Pm 1
map_Kd -s 2 2 1 -o 0.5 0 -clamp on my crest.png
map_Bump -bm 0.5 bumps.png
map_d -imfchan m crest.png
map_Pr rough.png
"""
TOML = b"""\
dialect = "legacy"
enums = ["*.fos"]
limits = { layers = 40, bones = 80 }
engine = { camera_angle = 30.5, leg_bones = ["Pole"] }
rules = { path-case = "error" }
[layers]
hat = { index = 2, values = { cap = 1 } }
[visibility."flag.glb"]
file = "flag.nnl"
groups = { 0 = "Cloth" }
[retarget."**/*.glb"]
left_upper_arm = "Pole"
Tip = ""
[bake]
lod = true
[convert]
trim_clips = true
"""
NAME_LIST = b"0 ---STATES---\n4 Anim1Knife  # short\n*100\n1 Anim2Dance\n**\nBackwards -7\n"
OBJ = b"""\
mtllib flag.mtl
v 0 0 0 1 0 0
v 2 0 0
v 2 2 0
v 1 1 0  # a dent
v 0 2 0
g Dented
s 1
usemtl Crest
f 1 2 3 \\
  -2 -1
l 1 2
"""
X = b"""\
xof 0303txt 0032
template Pair { <00000000-0000-0000-0000-000000000000> FLOAT a; array DWORD b[2]; [...] }
Material Red { 1;0;0;1;; 0; 0;0;0;; 0;0;0;; TextureFilename { "crest.png"; } }
Mesh Dented {  // a comment
  5; 0;0;0;, 2;0;0;, 2;2;0;, 1;1;0;, 0;2;0;;
  2; 5;0,1,2,3,4;, 2;0,1;;
  MeshNormals { 1; 0;0;1;; 2; 5;0,0,0,0,0;, 2;0,0;; }
  MeshVertexColors { 1; 3; 1;0;0;1;; }
  DeclData { 1; 1;0;5;0;; 10; 0,0, 0,0, 0,0, 0,0, 0,0; }
  MeshMaterialList { 2; 1; 1;; { Red } Material { 0;1;0;1;; } }
  SkinWeights { "Hub"; 2; 0,1; 0.5,1; 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1;; }
}
Frame Hub { Frame { { Dented } } }
AnimationSet { Animation { { Hub } AnimationKey { 4; 1; 0; 16; 1,0,0,0, 0,1,0,0, 0,0,1,0, 3,0,0,1;; } } }
"""


def avatars() -> list[bytes]:
    """The file of `morphing_gltf` as VRM 0.x, with its early exporters' habits, and as VRM 1.0."""
    old = {
        "meta": {"author": "Ann", "texture": -1},
        "humanoid": {"humanBones": [{"bone": "hips", "node": 1}]},
        "blendShapeMaster": {"blendShapeGroups": [{"name": "Joy", "binds": [{"mesh": 0, "index": 0}]}]},
        "secondaryAnimation": {"boneGroups": [{"bones": [1]}]},
        "materialProperties": [{"shader": "VRM/MToon"}],
    }
    new = {
        "lookAt": {"type": "bone"},
        "expressions": {"custom": {"Joy": {"morphTargetBinds": [{"node": 1}]}}},
    }
    text, _, buffer = morphing_gltf().partition(b"\0")
    first, second = (
        json.loads(text) | {"extensions": {name: avatar}, "extensionsUsed": [name]}
        for name, avatar in (("VRM", old), ("VRMC_vrm", new))
    )
    first["nodes"][1]["skin"] = -1
    first["meshes"][0]["primitives"][0]["targets"][0] |= {"TANGENT": -1, "extra": {"name": "Joy"}}
    return [json.dumps(document).encode() + b"\0" + buffer for document in (first, second)]


def morphing_gltf() -> bytes:
    """The file of `gltf`, with morph targets, cubic weights, further maps and a carried extension."""
    text, _, buffer = gltf().partition(b"\0")
    document = json.loads(text)
    document["accessors"].append({"componentType": 5126, "count": 12, "type": "SCALAR", "bufferView": 0})
    document["meshes"][0] |= {"weights": [0.5, 0.0], "extras": {"targetNames": ["Grin", "Grin"]}}
    document["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": 0, "NORMAL": 0}, {"TEXCOORD_0": 4}]
    animation = document["animations"][0]
    animation["samplers"].append({"input": 1, "output": 5, "interpolation": "CUBICSPLINE"})
    animation["channels"].append({"sampler": 2, "target": {"node": 1, "path": "weights"}})
    document["samplers"] = [{"wrapS": 33071, "magFilter": 9728}]
    document["textures"][0]["sampler"] = 0
    coat = {"clearcoatNormalTexture": {"index": 0, "scale": 2.0, "texCoord": 5}, "maps": [{"index": 0}]}
    document["materials"][0] |= {
        "normalTexture": {"index": 0, "texCoord": 1},
        "extensions": {"KHR_materials_clearcoat": coat, "KHR_materials_pbrSpecularGlossiness": {}},
    }
    return json.dumps(document).encode() + b"\0" + buffer


def gltf() -> bytes:
    """JSON, a zero and a buffer: a sparse strip without normals, cubic keys, visibility, and an image."""
    buffer = struct.pack("<12f4B", 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 2, 3, 0)
    sparse = {
        "count": 3,
        "indices": {"bufferView": 0, "byteOffset": 48, "componentType": 5121},
        "values": {"bufferView": 0, "byteOffset": 12},
    }
    accessors = [
        {"componentType": 5126, "count": 4, "type": "VEC3", "sparse": sparse},
        {"componentType": 5126, "count": 2, "type": "SCALAR", "bufferView": 0},
        {"componentType": 5126, "count": 6, "type": "VEC3"},
        {"componentType": 5121, "count": 4, "type": "VEC4", "bufferView": 0, "normalized": True},
        {"componentType": 5123, "count": 4, "type": "VEC2", "bufferView": 1, "normalized": True},
    ]
    texture = {"index": 0, "extensions": {"KHR_texture_transform": {"rotation": 1.0, "scale": [2.0, 1.0]}}}
    pointer = {"KHR_animation_pointer": {"pointer": "/nodes/1/extensions/KHR_node_visibility/visible"}}
    animation = {
        "samplers": [{"input": 1, "output": 2, "interpolation": "CUBICSPLINE"}, {"input": 1, "output": 1}],
        "channels": [
            {"sampler": 0, "target": {"node": 0, "path": "translation"}},
            {"sampler": 1, "target": {"path": "pointer", "extensions": pointer}},
        ],
    }
    primitive = {"mode": 5, "material": 0, "attributes": {"POSITION": 0, "COLOR_0": 3, "TEXCOORD_0": 4}}
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 52}],
        "bufferViews": [{"buffer": 0, "byteLength": 52}, {"buffer": 0, "byteLength": 52, "byteStride": 8}],
        "accessors": accessors,
        "images": [{"uri": "data:image/png;base64,AAAA"}],
        "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": texture}}],
        "meshes": [{"primitives": [primitive, {"mode": 6, "attributes": {"POSITION": 0}}]}],
        "nodes": [
            {"children": [1], "matrix": np.eye(4).ravel().tolist()},
            {"mesh": 0, "extras": {"mesh_group": 1}, "extensions": {"KHR_node_visibility": {}}},
        ],
        "animations": [animation],
    }
    return json.dumps(document).encode() + b"\0" + buffer

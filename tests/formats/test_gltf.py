import base64
import json
import struct

import numpy as np
import pytest

from fuzz import oddities
from fuzz.envelopes import glb_of
from sprue import SprueError
from tests.formats.reading import areas, close, corners, notes, read, refusal, saved_every_way

BUFFER = struct.pack("<11f", 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 2)
"""A triangle, then the times 0 and 2."""
HALF = 0.5**0.5


def document(primitive=(), node=(), accessors=(), extra=b"", **changes):
    """One triangle. Further accessors count from 2, and buffer view 1 holds `extra`."""
    data = BUFFER + extra
    content = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 44},
            {"buffer": 0, "byteOffset": 44, "byteLength": len(extra)},
        ],
        "accessors": [
            accessor(3, "VEC3", bufferView=0),
            accessor(2, "SCALAR", bufferView=0, byteOffset=36),
            *accessors,
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, **dict(primitive)}]}],
        "nodes": [{"name": "Sail", "mesh": 0, **dict(node)}],
    }
    return json.dumps(content | changes, indent=1, ensure_ascii=False)


def accessor(count, kind, **more):
    return {"componentType": 5126, "count": count, "type": kind, "bufferView": 1} | more


def animated(path, interpolation, values):
    sampler = {"input": 1, "output": 2, "interpolation": interpolation}
    animation = {"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": 0, "path": path}}]}
    output = accessor(len(values), f"VEC{len(values[0])}")
    return document(accessors=[output], extra=np.array(values, "<f4").tobytes(), animations=[animation])


def beside(uri):
    return document(buffers=[{"byteLength": 44, "uri": uri}])


@saved_every_way
def test_text_as_people_save_it(save):
    asset = read("a.GLTF", save(document(asset={"version": "2.0", "generator": "comment"})))
    close(asset.bounds(), [[0, 0, 0], [1, 1, 0]])


def test_a_no_break_space_within_a_name_stays():
    assert read("a.gltf", document(node={"name": 'a"\xa0b'})).drawables[0].name == 'a"\xa0b'


@pytest.mark.parametrize(
    "uri",
    ["bin/my%20%C3%A9.bin", "bin/my é.bin", "bin\\MY é.BIN", "../art/bin/my é.bin", "file:///C:/x/near.bin"],
)
def test_a_buffer_is_found_however_its_path_is_spelt(uri):
    files = {"art/bin/my é.bin": BUFFER, "art/near.bin": BUFFER}
    assert read("art/a.gltf", beside(uri), files).triangle_count == 1


def test_sparse_strips_fans_colours_texture_transforms_and_visibility():
    asset = read("a.glb", glb_of(oddities.gltf()))
    (drawable,) = asset.drawables
    # The sparse points are (0,0,0), (0,0,0), (1,0,0) and (0,1,0), so one triangle of each pair is flat.
    close(areas(drawable)[:, 2], [0, -0.5, 0, 0.5])
    assert asset.images == {"image0.png": bytes(3)} and drawable.materials[0].texture == "image0.png"
    assert asset.visible == {2: True} and asset.mesh_groups == {2: 1}
    assert asset.clips["clip0"].visibility == {2: ((0, False), (1, True))}


def test_quantised_interleaved_uvs_take_their_texture_transform():
    transform = {"KHR_texture_transform": {"offset": [0.5, 0], "rotation": np.pi / 2, "scale": [2, 1]}}
    text = document(
        {"attributes": {"POSITION": 0, "TEXCOORD_1": 2}, "material": 0},
        accessors=[accessor(3, "VEC2", componentType=5121, normalized=True)],
        extra=bytes([0, 0, 9, 9, 255, 0, 9, 9, 0, 51]),
        materials=[
            {
                "pbrMetallicRoughness": {
                    "baseColorTexture": {"index": 0, "texCoord": 1, "extensions": transform}
                }
            }
        ],
        textures=[{"source": 0}],
        images=[{"uri": "old%20wood.png"}],
    ).replace('"byteOffset": 44,', '"byteOffset": 44, "byteStride": 4,')
    (drawable,) = read("a.gltf", text).drawables
    close(corners(drawable, "uvs"), [[[0.5, 0], [0.5, -2], [0.7, 0]]])
    assert drawable.materials[0].texture == "old wood.png"


def test_colours_become_srgb():
    material = {"pbrMetallicRoughness": {"baseColorFactor": [0.214041, 1, 0, 0.25]}, "alphaMode": "BLEND"}
    (drawable,) = read("a.gltf", document({"material": 0}, materials=[material])).drawables
    close(drawable.materials[0].color, [0.5, 1, 0, 0.25])


def test_a_skin_ignores_its_own_node_and_the_last_row_of_its_matrices():
    nodes = [{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"translation": [0, 0, 4]}, {}]
    text = document(
        {"attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3}},
        accessors=[
            accessor(3, "VEC4", componentType=5121),
            accessor(3, "VEC4", componentType=5121, byteOffset=12, normalized=True),
            accessor(2, "MAT4", byteOffset=24),
        ],
        extra=bytes([0, 1, 0, 0] * 3 + [51, 153, 0, 0] * 3)
        + np.diag([1, 1, 1, 0]).astype("<f4").tobytes() * 2,
        nodes=nodes,
        skins=[{"joints": [1, 2], "inverseBindMatrices": 4}],
    )
    close(read("a.gltf", text).bounds(), [[0, 0, 1], [1, 1, 1]])


@pytest.mark.parametrize(
    ("path", "interpolation", "values", "x"),
    [
        ("translation", "LINEAR", [[0, 0, 0], [4, 0, 0]], 3),
        ("translation", "STEP", [[0, 0, 0], [4, 0, 0]], 1),
        # Halfway, a Hermite curve is the mean plus (slope out − slope in) × span / 8.
        ("translation", "CUBICSPLINE", [[0, 0, 0], [0, 0, 0], [6, 0, 0], [2, 0, 0], [4, 0, 0], [0, 0, 0]], 4),
        ("rotation", "LINEAR", [[0, 0, 0, 1], [0, 0, HALF, HALF]], HALF),
        ("scale", "LINEAR", [[1, 1, 1], [5, 1, 1]], 3),
    ],
)
def test_halfway_through_a_channel(path, interpolation, values, x):
    asset = read("a.gltf", animated(path, interpolation, values))
    assert asset.clips["clip0"].duration == 2
    close(asset.bounds("clip0", 1)[1, 0], x)


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (document({"mode": 1}), "mesh-lines", "'Sail'"),
        (document(scenes=[{"nodes": []}]), "mesh-content-dropped", "not in the default scene"),
        (document(extensionsUsed=["KHR_lights_punctual"]), "mesh-extras-dropped", "KHR_lights_punctual"),
        (document(extensionsUsed=["KHR_materials_variants"]), "mesh-content-dropped", "variants"),
        (document(extensionsUsed=["VRMC_springBone"]), "mesh-content-dropped", "spring bones"),
        (document(nodes=[{}]), "mesh-extras-dropped", "no node shows are not read: 'mesh 0'"),
        (document(node={"camera": 0}), "mesh-extras-dropped", "cameras"),
        (document(node={"extras": {"hit_points": 9}}), "mesh-extras-dropped", "'hit_points'"),
        (document({"attributes": {"POSITION": 0, "COLOR_1": 0}}), "mesh-extras-dropped", "'COLOR_1'"),
        (animated("colour", "LINEAR", [[0, 0, 0]] * 2), "mesh-content-dropped", "'colour'"),
    ],
    ids=lambda value: value[-20:],
)
def test_what_is_dropped_is_noted(text, code, words):
    assert words in notes(read("a.gltf", text))[code]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (document(extensionsRequired=["ACME_mesh_folding"]), "requires ACME_mesh_folding"),
        (document(asset={"version": "1.0"}), "glTF version 1.0"),
        (b"glTF" + struct.pack("<II", 1, 99) + bytes(8), "GLB version 1"),
        (document()[:-9], "not valid glTF"),
        (document(node={"scale": [1, 1]}), "$.nodes[0].scale"),
        (document(node={"rotation": [1e300, 0, 0, 0]}), "far from unit length"),
        (document(node={"mesh": 3}), "mesh 3 is referred to, but there are only 1"),
        (document(node={"children": [0]}), "its own ancestor"),
        (document(nodes=[{"children": [2]}, {"children": [2]}, {}]), "more than one parent"),
        (document({"attributes": {"POSITION": 2}}, accessors=[accessor(3, "VEC3")]), "does not fit"),
        (animated("scale", "CUBICSPLINE", [[1, 1, 1]] * 2), "2 times but 2 values"),
        (beside("short.bin"), "short.bin is cut short: 40 of 44 bytes"),
        (beside("shirt.bin"), "needs 'shirt.bin', which does not exist (did you mean 'short.bin'?)"),
        (beside("../above.bin"), "outside the root"),
        (beside("https://example.invalid/a.bin"), "is on the network"),
    ],
    ids=lambda value: value[-20:],
)
def test_faults_are_named(text, words):
    assert words in refusal("a.gltf", text, {"short.bin": BUFFER[:40]})


def test_a_glb_cut_anywhere_is_refused():
    data = glb_of(oddities.gltf())
    for length in range(len(data)):
        with pytest.raises(SprueError, match=r"a\.glb"):
            read("a.glb", data[:length])

"""What holds for every mesh format: names, folders, the root, and the limits."""

import json
import struct

import pytest

from fuzz.samples import flag, x_binary, x_compressed, x_objects
from sprue import SprueError, read_asset
from sprue.core.errors import LimitError
from sprue.formats.gltf_writer import write_glb
from tests.formats.reading import read, refusal
from tests.support import write_tree

TEXT, BINARY = b"xof 0303txt 0032\n", b"xof 0303bin 0032"
OBJ = "mtllib ../kit.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl Red\nf 1 2 3\n"


def gltf(**content):
    return json.dumps({"asset": {"version": "2.0"}, **content})


def zeros(count, primitives=1, nodes=1):
    """An accessor without a buffer view stands for zeros, however many."""
    return gltf(
        accessors=[{"componentType": 5126, "count": count, "type": "VEC3"}],
        meshes=[{"primitives": [{"attributes": {"POSITION": 0}}] * primitives}],
        nodes=[{"mesh": 0}] * nodes,
    )


def instanced(mesh, count):
    return TEXT + b"Mesh m { %b } Frame { %b }" % (mesh, b"{m}" * count)


def fbx_array(count):
    record = struct.pack("<3IB", 99, 1, 13, 0) + struct.pack("<c3I", b"d", count, 1, 0)
    return b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400) + record + bytes(30)


@pytest.mark.parametrize(
    ("path", "data", "words"),
    [
        ("a.obj", write_glb(flag()), "is really a .glb file (rename it to end in .glb)"),
        ("a.txt", x_binary(x_objects(flag())), "is really a .x file"),
        ("a.glb", b"Kaydara FBX Binary  ", "is really a .fbx file"),
        ("a.fbx", b"o A\nv 0 0 0\n", "is really a .obj file (rename it to end in .obj)"),
        ("a.fbx", b"BLENDER-v304", "is really a .blend file"),
        ("a.ojb", OBJ, "did you mean '.obj'?"),
        ("a.x", b"", "is empty"),
        ("a.fbx", b"version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_that_is_not_what_its_name_says(path, data, words):
    assert words in refusal(path, data)


def test_a_missing_file_suggests_the_nearest(tmp_path):
    write_tree(tmp_path, {"knight.obj": OBJ})
    with pytest.raises(SprueError, match=r"night\.obj does not exist \(did you mean 'knight\.obj'\?\)"):
        read_asset(tmp_path / "night.obj")


def test_side_files_are_read_only_within_the_root(tmp_path):
    write_tree(tmp_path, {"мой kit/art/a.obj": OBJ, "мой kit/kit.mtl": "newmtl Red\nKd 1 0 0"})
    root = tmp_path / "мой kit"
    assert read_asset(str(root / "art/a.obj"), root).drawables[0].materials[0].color == (1, 0, 0, 1)
    alone = read_asset(root / "art/a.obj")
    assert alone.drawables[0].materials[0].color == (1, 1, 1, 1) and "outside the root" in alone.notes[0].hint
    with pytest.raises(SprueError, match="lies outside the root"):
        read_asset(root / "kit.mtl", root / "art")


PAST = {
    "nested nodes.x": lambda: TEXT + b"Frame {" * 300,
    "levels of nested.x": lambda: BINARY + b"\n\0" * 300,
    "nodes in a mesh.x": lambda: TEXT + b"Frame {}" * 17_000,
    "data objects.x": lambda: TEXT + b"{}" * 1_000_001,
    "bytes in a text.x": lambda: TEXT + b" " * (64 << 20),
    "after decompression.x": lambda: x_compressed(BINARY)[:16] + struct.pack("<I", 2**31),
    "blocks.x": lambda: x_compressed(BINARY) + b"\0\0\4\0CK\3\0" * 70_000,
    "meshes or primitives.x": lambda: instanced(b"0; 0;", 40_000),
    "instances included.x": lambda: instanced(b"0; 0;" + b"A {}" * 5_000, 300),
    "triangles.gltf": lambda: zeros(3 * 10**11),
    "meshes or primitives.gltf": lambda: zeros(3, primitives=200, nodes=200),
    "nested nodes.gltf": lambda: gltf(nodes=[*({"children": [n + 1]} for n in range(300)), {}]),
    "values in the JSON.gltf": lambda: b"[" + b"{}," * 4_000_001,
    "vertices.obj": lambda: b"v \n" * 4_000_002,
    "characters in one statement.obj": lambda: b"f" + b" 111111111 \\\n" * 200_000,
    "material libraries.obj": lambda: "".join(f"mtllib {n}.mtl\n" for n in range(1_100)),
    "concave polygon.obj": lambda: OBJ + "f" + " 1 2 3 2" * 1_100,
    "after decompression.fbx": lambda: fbx_array(2**30),
}
"""Each is named after the limit that it must meet."""


@pytest.mark.parametrize("path", PAST)
def test_a_file_past_a_limit_is_refused_by_that_limit(path):
    with pytest.raises(LimitError, match=f"past the limit of .*{path.rpartition('.')[0]}"):
        read(path, PAST[path]())

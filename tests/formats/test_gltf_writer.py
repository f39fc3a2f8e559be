from dataclasses import replace

import numpy as np
import pytest

from sprue.assets import Asset, Channel, ChannelPath, Clip, Material, Skeleton
from sprue.core.tree import MemoryTree
from sprue.formats import parse_asset, read_asset
from sprue.formats.gltf_writer import write_glb
from sprue.formats.images import decode_image
from tests.exporting.reading import gltf_json
from tests.formats.written import arm, awkward, corners, distance, image, tetrahedron, volume
from tests.peers import blender_import, validate_gltf
from tests.support import CORPUS, needs_shared, write_tree


def read_back(asset):
    return parse_asset(write_glb(asset), "out.glb", MemoryTree({}))


def document(asset):
    return gltf_json(write_glb(asset))


def with_texture(name, images):
    drawable = tetrahedron("Tool", 4, [4], [np.eye(4)], (Material().with_texture(name),))
    return replace(arm(), drawables=(drawable,), images=images)


@pytest.mark.parametrize("make", [arm, awkward])
def test_every_pose_survives(make):
    asset, back = make(), read_back(make())
    assert {n: c.duration for n, c in back.clips.items()} == {n: c.duration for n, c in asset.clips.items()}
    for clip in (None, *asset.clips):
        for time in (0, 0.13, 0.49, 0.51, 0.87, 1.7):
            assert distance(corners(asset, clip, time), corners(back, clip, time)) < 2e-4


def test_a_mirroring_offset_leaves_faces_outward():
    back = read_back(awkward())
    tool = replace(back, drawables=tuple(d for d in back.drawables if d.name == "Tool"))
    assert volume(corners(tool)) == pytest.approx(0.5 * 2 * 0.5 / 6 * (1 * 2 * 3), rel=1e-4)


def test_the_validator_finds_nothing(tmp_path):
    dense = tetrahedron("Skin", 5, [1, 2, 3, 4, 2], [np.eye(4)] * 5)
    vertices = dense.vertices.replace(
        normals=np.zeros((4, 3)),
        colors=np.full((4, 4), 0.5),
        tangents=np.ones((4, 4)),
        influences=np.tile([0, 1, 2, 3, 4, 0], (4, 1)),
        weights=np.full((4, 6), 1 / 6),
    )
    dense = replace(dense, vertices=vertices)
    jump = Channel(2, ChannelPath.TRANSLATION, np.array([-1, 0.5, 0.5, 9]), np.arange(12.0).reshape(4, 3))
    assets = {
        "arm": arm(),
        "dense": replace(arm(), drawables=(dense,), clips={"jump": Clip.from_channels("jump", 1, [jump])}),
        "tga": with_texture("a.tga", {"a.tga": image("TGA")}),
        "uri": with_texture("a b#/é.png", {}),
        "empty": Asset(Skeleton.from_matrices([""], [-1], [np.eye(4)]), ()),
    }
    files = {f"{name}.glb": write_glb(asset) for name, asset in assets.items()}
    write_tree(tmp_path, files | {"awkward.glb": write_glb(awkward()), "a b#/é.png": image("PNG")})
    assert validate_gltf(*(tmp_path / name for name in files), severity=1) == []
    assert validate_gltf(tmp_path / "awkward.glb") == []


def test_visibility_is_a_stepped_pointer_to_a_node_that_has_the_extension():
    gltf = document(arm())
    hop = gltf["animations"][1]
    (channel,) = (channel for channel in hop["channels"] if channel["target"]["path"] == "pointer")
    tool = [node["name"] for node in gltf["nodes"]].index("Tool")
    pointer = {"pointer": f"/nodes/{tool}/extensions/KHR_node_visibility/visible"}
    assert channel["target"] == {"path": "pointer", "extensions": {"KHR_animation_pointer": pointer}}
    assert gltf["nodes"][tool]["extensions"] == {"KHR_node_visibility": {"visible": True}}
    assert gltf["nodes"][tool]["extras"] == {"mesh_group": 3}
    sampler = hop["samplers"][channel["sampler"]]
    output = gltf["accessors"][sampler["output"]]
    assert (sampler["interpolation"], output["componentType"], output["type"]) == ("STEP", 5121, "SCALAR")
    assert gltf["extensionsUsed"] == ["KHR_animation_pointer", "KHR_node_visibility"]
    assert "extensionsRequired" not in gltf
    assert [*read_back(arm()).clips["Hop"].visibility.values()] == [((0.0, True), (0.5, False))]


def test_colours_are_written_in_linear_light():
    (paint,) = (material for material in document(arm())["materials"] if material["name"] == "paint")
    assert paint["pbrMetallicRoughness"]["baseColorFactor"] == pytest.approx([0.21404, 1, 0, 0.5], abs=1e-5)
    assert (paint["alphaMode"], paint["doubleSided"]) == ("BLEND", True)


def test_an_image_in_another_format_is_embedded_as_png():
    (data,) = read_back(with_texture("a.tga", {"a.tga": image("TGA")})).images.values()
    assert data.startswith(b"\x89PNG") and (decode_image(data, "a") == (200, 30, 30, 255)).all()


def test_the_same_asset_gives_the_same_bytes():
    assert write_glb(awkward()) == write_glb(awkward())


def test_blender_poses_it_alike(tmp_path):
    path = write_tree(tmp_path, {"a.glb": write_glb(arm())}) / "a.glb"
    (found,) = blender_import(path, poses={path: ("Swing", 0.5)})
    assert found["armatures"] == [["Upper", "Lower"]] and found["images"] == [[4, 2]]
    assert np.allclose(found["box"], arm().bounds("Swing", 0.5), atol=1e-4)


@needs_shared
def test_real_files_survive(tmp_path):
    for path in [*(CORPUS / "x").glob("*.x"), *(CORPUS / "gltf").rglob("*.gl*")]:
        asset = read_asset(path)
        back = read_back(asset)
        for clip in (None, *asset.clips):
            box = asset.bounds(clip, 0.37)
            assert np.abs(back.bounds(clip, 0.37) - box).max() <= 1e-4 * np.linalg.norm(box[1] - box[0]), path

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sprue.assets import Channel, ChannelPath
from sprue.assets.transforms import normalised, quaternion_matrix, rotation
from sprue.core.tree import MemoryTree
from sprue.formats import parse_assets
from sprue.formats.fbx_writer import write_fbx
from sprue.formats.fbx_writer.euler import euler_angles, euler_curves
from tests.formats.written import arm, awkward, corners, distance, image
from tests.peers import assimp_info, blender_import
from tests.support import write_tree

ASSETS = {
    "arm.fbx": arm(),
    "awkward.fbx": awkward(),
    "z_up.fbx": replace(arm(), unit_metres=0.01, axes=("+X", "+Z", "-Y")),
}

quaternions = st.lists(st.integers(-8, 8), min_size=4, max_size=4).filter(any)


@pytest.fixture(scope="module")
def back():
    """As ufbx reads them."""
    return parse_assets(ASSETS, MemoryTree({name: write_fbx(asset) for name, asset in ASSETS.items()}))


def matrices(degrees):
    return rotation(2, degrees[..., 2]) @ rotation(1, degrees[..., 1]) @ rotation(0, degrees[..., 0])


@pytest.mark.parametrize("name", ["arm.fbx", "awkward.fbx"])
def test_every_pose_survives_between_keys_too(back, name):
    asset = ASSETS[name]
    durations = {name: clip.duration for name, clip in asset.clips.items()}
    assert {name: clip.duration for name, clip in back[name].clips.items()} == pytest.approx(durations)
    for clip in (None, *asset.clips):
        for time in (0, 0.13, 0.29, 0.43, 0.51, 0.87, 1.7):
            assert distance(corners(asset, clip, time), corners(back[name], clip, time)) < 3e-4


def test_materials_uvs_and_images_survive(back):
    asset = back["arm.fbx"]
    written, (read,) = arm().drawables[1], (d for d in asset.drawables if d.name == "Skin")
    assert np.allclose(read.uvs[read.triangles], written.uvs[written.triangles], atol=1e-6)
    assert np.allclose(read.normals[read.triangles], written.normals[written.triangles], atol=1e-6)
    assert read.triangle_materials.tolist() == [0, 1, 0, 1]
    assert read.materials[1].color == pytest.approx((0.5, 1, 0, 0.5))
    assert asset.images[read.materials[0].texture] == image("PNG")


def test_units_and_axes_are_declared(back):
    assert (back["arm.fbx"].unit_metres, back["arm.fbx"].axes) == (1, ("+X", "+Y", "+Z"))
    assert (back["z_up.fbx"].unit_metres, back["z_up.fbx"].axes) == (0.01, ("+X", "+Z", "-Y"))


@given(quaternions)
def test_euler_angles_are_the_same_rotation(quaternion):
    unit = normalised(np.array(quaternion, float))
    assert np.allclose(matrices(np.degrees(euler_angles(unit))), quaternion_matrix(unit), atol=1e-6)


@settings(max_examples=60)
@given(st.lists(quaternions, min_size=2, max_size=4))
def test_straight_lines_between_euler_keys_follow_slerp(keys):
    values = normalised(np.array(keys) + np.arange(len(keys))[:, None] * 1e-3)  # no turn of exactly 180°
    channel = Channel(1, ChannelPath.ROTATION, np.arange(len(keys)) / 10, values)
    ((times, degrees),) = euler_curves([channel])
    probes = np.linspace(0, times[-1], 499)
    straight = np.column_stack([np.interp(probes, times, column) for column in degrees.T])
    assert np.abs(matrices(straight) - quaternion_matrix(channel.sample(probes))).max() < 5e-4


def test_the_same_asset_gives_the_same_bytes():
    assert write_fbx(awkward()) == write_fbx(awkward())


def test_assimp_and_blender_import_it(tmp_path):
    skin = arm().drawables[1]
    faces = np.vstack([skin.triangles, skin.triangles[0, ::-1], [0, 1, 1]])
    asset = replace(arm(), drawables=(replace(skin, triangles=faces, triangle_materials=np.arange(6) % 2),))
    path = write_tree(tmp_path, {"a.fbx": write_fbx(asset)}) / "a.fbx"
    info = assimp_info(path)
    assert (info["Faces"], info["Animations"], info["Textures (embed.)"]) == (6, 2, 1)
    (found,) = blender_import(path, poses={path: ("Hop", 0.25)})
    assert found["faces"] == 6
    assert found["armatures"] == [["Upper", "Lower", "Tool"]] and found["images"] == [[4, 2]]
    assert np.allclose(found["box"], asset.bounds("Hop", 0.25), atol=1e-3)

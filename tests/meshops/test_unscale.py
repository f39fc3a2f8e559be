"""Scale leaves the rig, and every vertex stays where it was in every pose."""

from dataclasses import replace

import numpy as np
import pytest

from sprue.assets import Asset, Channel, ChannelPath, Clip, Interpolation, Skeleton
from sprue.meshops.convert import basis, convert
from sprue.meshops.unscale import without_scale
from tests.runtime.kit import close, drawable, random_channels, random_rig, skeleton

UP, NOWHERE = (0, 1, 0), (0, 0, 0)
BONES = skeleton(
    Armature=("", NOWHERE),
    Hips=("Armature", UP),
    Spine=("Hips", UP),
    Socket=("Spine", UP),
    Body=("", NOWHERE),
)


def scaled(bones, **scales):
    trs = bones.trs.copy()
    for name, scale in scales.items():
        trs[bones.index[name], 7:] = scale
    return Skeleton.from_trs(bones.names, bones.parents, trs)


def body(bones, *channels):
    clips = {"Clip": Clip.from_channels("Clip", 1.0, channels)}
    return Asset(bones, (drawable(bones, "Body", skin=[{"Hips": 1}, {"Hips": 1}, {"Spine": 1}]),), clips)


def vertices(asset):
    poses = [asset.skeleton.rest_world, *asset.clips["Clip"].pose(asset.skeleton, [0, 0.37, 1])]
    return np.concatenate([mesh.posed(np.array(poses)) for mesh in asset.drawables], axis=1)


def local_scales(asset):
    return {
        name: asset.skeleton.trs[joint, 7:].round(6).tolist() for name, joint in asset.skeleton.index.items()
    }


def wild(interpolation):
    rng = np.random.default_rng(3)
    bones = scaled(random_rig(rng, 12), j1=7, j2=(-0.5, 0.5, 0.5), j3=(1, 2, 3), j6=0.1, j11=(3, 1, 0.2))
    skin = [{"j4": 0.5, "j9": 0.5}, {"j2": 1}, {"j3": 0.7, "j10": 0.3}]
    clip = Clip.from_channels("Clip", 1.0, random_channels(rng, bones, 1.0, interpolation))
    return Asset(bones, (drawable(bones, "j6", skin=skin), drawable(bones, "j11")), {"Clip": clip})


@pytest.mark.parametrize("interpolation", Interpolation)
def test_no_vertex_moves(interpolation):
    before = wild(interpolation)
    after = without_scale(before)
    assert after is not before
    close(vertices(after), vertices(before), 1e-3)


@pytest.mark.parametrize("axes", [("+X", "+Z", "-Y"), ("-X", "+Y", "+Z"), ("+Y", "+Z", "+X")])
def test_conversion_moves_every_vertex_by_the_declared_unit_and_axes(axes):
    before = replace(wild(Interpolation.CUBIC), unit_metres=0.5, axes=axes)
    close(vertices(convert(before, metres=True, y_up=True)), vertices(before) @ basis(axes).T / 2, 1e-3)


def test_objects_lose_their_scale_and_their_children_move_out():
    after = without_scale(body(scaled(BONES, Armature=100, Socket=(0.01, 0.02, 0.03), Body=100)))
    assert all(scale == [1, 1, 1] for scale in local_scales(after).values())
    close(after.skeleton.trs[BONES.index["Spine"], :3], (0, 100, 0))


def test_a_bone_keeps_the_scale_of_the_pose_that_the_file_was_saved_in():
    assert local_scales(without_scale(body(scaled(BONES, Armature=100, Spine=1.5))))["Spine"] == [1.5] * 3


@pytest.mark.parametrize(("keys", "rest"), [((2, 1), 2), ((2, 3), 1)])
def test_a_top_node_keeps_a_scale_that_its_clip_takes_to_one(keys, rest):
    channel = Channel(1, ChannelPath.SCALE, np.array([0, 1]), np.outer(keys, np.ones(3)))
    assert local_scales(without_scale(body(scaled(BONES, Armature=2), channel)))["Armature"] == [rest] * 3


def test_a_node_of_no_size_and_an_asset_without_scale_are_left_alone():
    for asset in (body(BONES), body(scaled(BONES, Socket=0))):
        assert without_scale(asset) is asset

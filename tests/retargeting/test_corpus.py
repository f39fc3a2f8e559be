"""Every pair of the real rigs. The joints that are compared are named here, and not found by Sprue."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import sprue
from sprue.retargeting import BoneMap, retargeted
from tests.retargeting.people import worst_angle
from tests.support import CORPUS, needs_shared

pytestmark = needs_shared

_BODIES = "quaternius/Universal Base Characters[Standard]/Base Characters/Superhero_{}_FullBody.gltf"
_UNREAL = "upperarm_{l} lowerarm_{l} hand_{l} thigh_{l} calf_{l} foot_{l}"
_KAYKIT = "upperarm.{l} lowerarm.{l} wrist.{l} upperleg.{l} lowerleg.{l} foot.{l}"
RIGS = {
    "male": (_BODIES.format("Male"), _UNREAL),
    "female": (_BODIES.format("Female"), _UNREAL),
    "library": ("quaternius/Universal Animation Library[Standard]/anims1.glb", _UNREAL),
    "knight": ("kaykit/characters/Knight.glb", _KAYKIT),
    "rogue": ("kaykit/characters/Rogue.glb", _KAYKIT),
    "robot": (
        "rigs/RobotExpressive.glb",
        "UpperArm.{L} LowerArm.{L} Palm2.{L} UpperLeg.{L} LowerLeg.{L} Foot.{L}",
    ),
    "swat": ("rigs/Swat.glb", "UpperArm.{L} LowerArm.{L} Hand.{L} UpperLeg.{L} LowerLeg.{L} Foot.{L}"),
    "rigify": (
        "rigs/rigify/AnimationLibrary_Godot_Standard.gltf",
        "DEF-upper_arm.{L} DEF-forearm.{L} DEF-hand.{L} DEF-thigh.{L} DEF-shin.{L} DEF-foot.{L}",
    ),
}
BONES = ("upper_arm", "lower_arm", "hand", "upper_leg", "lower_leg", "foot")
STANDING = {"library": "Idle_Loop", "knight": "Idle", "robot": "Idle", "rigify": "Idle_Loop"}


@cache
def rig(name):
    asset, pattern = sprue.read_asset(CORPUS / RIGS[name][0]), RIGS[name][1]
    names = {side: pattern.format(l=side[0], L=side[0].upper()).split() for side in ("left", "right")}
    return asset, {
        f"{side}_{bone}": asset.skeleton.index[own]
        for side in names
        for bone, own in zip(BONES, names[side], strict=True)
    }


def places(name, poses):
    return {bone: poses[:, joint, :3, 3] for bone, joint in rig(name)[1].items()}


@cache
def height(name):
    return np.ptp(rig(name)[0].bounds()[:, 1]) or 1.8


def soles(name, poses):
    """Return the (2, n) heights of the feet above their rest, as parts of the body's height."""
    asset, joints = rig(name)
    poses, heights = np.concatenate([asset.skeleton.rest_world[None], poses]), []
    for side in ("left", "right"):
        foot = asset.skeleton.subtree(joints[f"{side}_foot"])
        lowest = [] if asset.drawables else [(poses[:, foot, 1, 3] - poses[0, foot, 1, 3]).min(1)]
        for mesh in asset.drawables:
            if len(own := np.flatnonzero(foot[mesh.joints][mesh.influences[:, 0]])):
                part = replace(
                    mesh, vertices=mesh.vertices.take(own), triangles=[[0] * 3], triangle_materials=[0]
                )
                lowest.append(part.posed(poses)[..., 1].min(1))
        heights.append(np.min(lowest, 0))
    heights = np.array(heights)
    return (heights[:, 1:] - heights[:, 0].min()) / height(name)


@pytest.mark.parametrize("source", STANDING)
@pytest.mark.parametrize("target", [name for name in RIGS if name != "library"])
def test_limbs_point_alike_and_planted_feet_are_on_the_floor(source, target):
    (file, _), (body, _) = rig(source), rig(target)
    made, errors = retargeted(BoneMap(file, body), "").clips, {}
    assert made.keys() == file.clips.keys()
    for name, clip in file.clips.items():
        times = np.linspace(0, clip.duration, 4)
        theirs, ours = clip.pose(file.skeleton, times), made[name].pose(body.skeleton, times)
        assert worst_angle(places(source, theirs), places(target, ours)) < 10, name
        errors[name] = np.abs(soles(target, ours))[np.abs(soles(source, theirs)) < 0.01]
    assert errors[STANDING[source]].max() < 0.02
    # With other proportions, limbs that keep their directions cannot always bring both feet to the floor.
    assert (np.concatenate([*errors.values()]) < 0.02).mean() > 0.9


def test_the_female_keeps_her_shoulders():
    (library, _), (female, joints) = rig("library"), rig("female")
    walk = retargeted(BoneMap(library, female), "").clips["Walk_Loop"]
    poses = places("female", walk.pose(female.skeleton, np.linspace(0, walk.duration, 9)))
    rest = female.skeleton.rest_world[[joints["left_upper_arm"], joints["right_upper_arm"]], 0, 3]
    widths = np.linalg.norm(poses["left_upper_arm"] - poses["right_upper_arm"], axis=1)
    assert rest[0] - rest[1] == pytest.approx(0.30, abs=0.01) and widths == pytest.approx(0.30, abs=0.025)


def test_root_motion_is_scaled_by_the_legs():
    def leg(name):
        own = places(name, rig(name)[0].skeleton.rest_world[None])
        return sum(np.linalg.norm(own[f"left_{a}"] - own[f"left_{b}"]) for a, b in (BONES[3:5], BONES[4:]))

    def travel(name, roll):
        own = places(name, roll.pose(rig(name)[0].skeleton, [0, roll.duration]))
        return np.diff(own["left_upper_leg"][:, 2] + own["right_upper_leg"][:, 2])[0] / 2

    source = rig("rigify")[0]
    theirs = travel("rigify", source.clips["Roll_RM"])
    ours = travel("knight", retargeted(BoneMap(source, rig("knight")[0]), "").clips["Roll_RM"])
    assert theirs == pytest.approx(4.99, abs=0.2)
    assert ours == pytest.approx(theirs * leg("knight") / leg("rigify"), rel=0.01)


def test_a_turret_is_no_humanoid():
    assert not BoneMap(rig("knight")[0], sprue.read_asset(CORPUS / "rigs/Turret_GunDouble.glb")).is_usable

"""Clips on other skeletons. Expected poses come from `Clip.pose` of the source, and from arithmetic."""

from dataclasses import replace

import numpy as np
import pytest

from sprue.assets import Asset, Channel, ChannelPath, Clip, Curve, Interpolation, MorphTarget, Skeleton
from sprue.assets.transforms import axis_angle, rotation, scaling, translation
from sprue.core import limits
from sprue.core.errors import LimitError
from sprue.retargeting import BoneMap, retargeted
from tests.formats.written import arm, tetrahedron
from tests.retargeting.people import FAMILIES, SEGMENTS, acted, person, squat, with_clips, worst_angle

TIMES = np.linspace(0, 1, 13)
ODD = {
    "leg": 0.5,
    "arm": 0.7,
    "width": 0.25,
    "droop": 50,
    "seed": 5,
    "unit": 0.01,
    "z_up": True,
    "twist": True,
}


def played(file, target, name="Squat", **overrides):
    return retargeted(BoneMap(file, target, **overrides), "clips/walk.glb").clips[name]


@pytest.mark.parametrize("source_kind", FAMILIES)
@pytest.mark.parametrize("target_kind", ["unreal", "biped", "nameless"])
@pytest.mark.parametrize("odd_side", ["source", "target"])
def test_limbs_point_alike_and_feet_stay_on_the_floor(source_kind, target_kind, odd_side):
    source = person(source_kind, **ODD if odd_side == "source" else {})
    target = person(target_kind, **ODD if odd_side == "target" else {})
    legs = (0.5, 0.85) if odd_side == "source" else (0.85, 0.5)
    clip = squat(source, leg=legs[0])
    made = played(with_clips(source, clip), target.asset)
    theirs, ours, rest = source.places(clip, TIMES), target.places(made, TIMES), target.places()
    assert worst_angle(theirs, ours) < 2
    assert worst_angle(theirs, ours, [("hips", "neck")]) < 10
    assert np.abs(target.soles(made, TIMES)).max() < 0.01
    assert ours["hips"][-1] - ours["hips"][0] == pytest.approx([0, 0, 2 * legs[1] / legs[0]], abs=0.005)
    for start, end in [*SEGMENTS, ("left_shoulder", "right_shoulder")]:
        lengths = [np.linalg.norm(places[end] - places[start], axis=1) for places in (ours, rest)]
        assert lengths[0] == pytest.approx(lengths[1][0], abs=1e-4)


def test_the_same_rig_with_other_proportions_keeps_them():
    source, target = person(width=0.185), person(width=0.15, leg=0.7)
    ours = target.places(played(with_clips(source, squat(source)), target.asset), TIMES)
    assert np.linalg.norm(ours["left_upper_arm"] - ours["right_upper_arm"], axis=1) == pytest.approx(
        0.3, abs=1e-4
    )


def test_the_same_rig_in_the_same_proportions_plays_the_keys_as_they_are():
    source, target = person("mixamo"), person("mixamo_numbered")
    clip, joint = squat(source), source.joints["left_hand"]
    grown = Channel(joint, ChannelPath.SCALE, np.array([0.0, 1]), np.array([[1, 1, 1], [2.0, 1, 3]]))
    clip = clip.with_channels([*clip.channels(), grown])
    made = played(with_clips(source, clip), target.asset)
    assert np.allclose(
        made.pose(target.asset.skeleton, TIMES), clip.pose(source.asset.skeleton, TIMES), atol=1e-4
    )


def test_fingers_curl_and_twist_bones_take_their_share():
    source, target = person("unreal"), person("rigify", twist=True, droop=40, seed=2)
    clip = squat(source)
    made = played(with_clips(source, clip), target.asset)
    fingers = [
        (f"{side}_{f}1", f"{side}_{f}2") for side in ("left", "right") for f in ("index", "ring", "thumb")
    ]
    assert worst_angle(source.places(clip, TIMES), target.places(made, TIMES), fingers) < 1
    twist = target.joints["left_lower_twist"]  # halfway along a forearm whose hand turns by 60°
    own, rest = (
        made.sample(target.asset.skeleton.trs, [1])[0, twist, 3:7],
        target.asset.skeleton.trs[twist, 3:7],
    )
    assert np.degrees(2 * np.arccos(abs(own @ rest))) == pytest.approx(30, abs=0.5)


@pytest.mark.parametrize("loose_side", ["source", "target"])
def test_feet_that_are_not_children_of_their_legs_stay_on_them(loose_side):
    plain, loose = person("mixamo"), person("unreal", leg=0.6, parents={"left_foot": "", "right_foot": ""})
    clip = squat(plain)
    made = played(with_clips(plain, clip), loose.asset)
    if loose_side == "target":
        ours = loose.places(made, TIMES)
        assert np.linalg.norm(ours["left_foot"] - ours["left_lower_leg"], axis=1) == pytest.approx(
            0.3, abs=2e-3
        )
    else:
        ours = plain.places(played(with_clips(loose, made), plain.asset), TIMES)
    assert worst_angle(plain.places(clip, TIMES), ours) < 2


def test_a_jump_leaves_the_floor_by_the_ratio_of_the_legs():
    source, target = person(), person("vrm", leg=1.7)
    clip = acted(source, "Jump", lambda _: {}, lambda phase: (0, 4 * phase, 0))
    soles = target.soles(played(with_clips(source, clip), target.asset, "Jump"), [0, 1])
    assert soles[:, 0] == pytest.approx(0, abs=0.005) and soles[:, 1] == pytest.approx(8, abs=0.15)


def test_a_file_that_was_saved_in_the_middle_of_a_clip_is_measured_from_a_better_pose():
    source, target = person("mixamo"), person("mixamo", leg=0.6)
    lopsided = {
        "spine0": rotation(0, 40),
        "left_upper_arm": rotation(2, -70),
        "left_upper_leg": rotation(0, -40),
    }
    pose = acted(source, "", lambda _: lopsided).sample(source.asset.skeleton.trs, [0])[0]
    saved = Skeleton.from_trs(source.asset.skeleton.names, source.asset.skeleton.parents, pose)
    clip = squat(source)
    for drawables in ((), source.asset.drawables):  # the model's own rotations, and else the bind pose
        made = played(Asset(saved, drawables, {"Squat": clip}), target.asset)
        theirs, ours = source.places(clip, TIMES), target.places(made, TIMES)
        assert worst_angle(theirs, ours, [*SEGMENTS, ("hips", "neck"), ("left_foot", "left_toes")]) < 2


def test_motion_capture_with_its_hips_at_the_origin_finds_its_floor():
    source, target = person("bvh", unit=0.01), person("vrm")
    old, clip = source.asset.skeleton, squat(source)
    trs = old.trs.copy()
    trs[source.joints["hips"], :3] = 0
    file = Asset(Skeleton.from_trs(old.names, old.parents, trs), (), {"Squat": clip})
    assert np.abs(target.soles(played(file, target.asset), TIMES)).max() < 0.01


def test_a_step_stays_a_step_and_a_spline_a_curve():
    source, target = person(), person("unreal", leg=0.6)
    turns = np.array([axis_angle((0, 0, 1), angle) for angle in (0, 80, -60)])
    times = np.array([0, 0.41, 1])
    stepped = Channel(source.joints["left_upper_arm"], ChannelPath.ROTATION, times, turns, Interpolation.STEP)
    curved = stepped._replace(
        joint=source.joints["right_upper_arm"],
        interpolation=Interpolation.CUBIC,
        tangents=np.zeros((3, 2, 4)),
    )
    clip, at = Clip.from_channels("Wave", 1.0, [stepped, curved]), [0.1, 0.409, 0.411, 0.55, 0.9]
    made = played(with_clips(source, clip), target.asset, "Wave")
    assert worst_angle(source.places(clip, at), target.places(made, at)) < 0.5


def chain(names, wrapper, step, axes=None):
    """A tail of three joints along Y, under a wrapper."""
    turn = np.eye(4) if axes is None else axes
    rest = [np.eye(4), wrapper, turn, *[np.linalg.inv(turn) @ translation(0, step, 0) @ turn] * 2]
    skeleton = Skeleton.from_matrices(["", "Rig", *names], [-1, 0, 1, 2, 3], rest)
    return Asset(skeleton, (tetrahedron("Skin", 1, [2, 4], np.linalg.inv(skeleton.rest_world[[2, 4]])),))


@pytest.mark.parametrize("axes", [None, rotation(0, 90) @ rotation(2, 40)], ids=["same axes", "other axes"])
def test_other_rigs_match_by_name_and_keep_their_lengths(axes):
    source = chain(["ns:Tail_1", "ns:Tail_2", "ns:Tail_3"], scaling(0.01, 0.01, 0.01), 100)
    target = chain(["tail1", "tail2", "tail3"], np.eye(4), 2, axes)
    times = np.array([0.0, 1])
    bend = Channel(3, ChannelPath.ROTATION, times, np.array([axis_angle((0, 0, 1), a) for a in (0, 90)]))
    slide = Channel(2, ChannelPath.TRANSLATION, times, np.array([[0, 0, 0], [0, 0, 50.0]]))
    file = replace(source, clips={"Wag": Clip.from_channels("Wag", 1.0, [bend, slide])})
    made = played(file, target, "Wag")
    assert made.pose(target.skeleton, [1])[0, 2:, :3, 3] == pytest.approx(
        np.array([[0, 0, 1], [0, 2, 1], [-2, 2, 1]]), abs=1e-5
    )
    assert made.joints.tolist() == [2, 3]


def test_overrides_pair_joints_that_have_other_names():
    source, target = chain(["a", "b", "c"], np.eye(4), 1), chain(["x", "y", "z"], np.eye(4), 1)
    turns = np.array([axis_angle((1, 0, 0), a) for a in (0, 90)])
    clip = Clip.from_channels("Wag", 1.0, [Channel(3, ChannelPath.ROTATION, np.array([0.0, 1]), turns)])
    file = replace(source, clips={"Wag": clip})
    assert not BoneMap(file, target).is_usable and BoneMap(file, target).unplayed == ["b"]
    made = played(file, target, "Wag", source_overrides={"x": "a", "y": "b", "z": "c"})
    assert made.pose(target.skeleton, [1])[0, 4, :3, 3] == pytest.approx([0, 1, 1], abs=1e-5)


def test_visibility_and_morph_curves_go_by_name():
    source = arm()
    tool, skin = source.drawables
    smile = MorphTarget.from_dense("Smile", {"positions": np.ones((4, 3))}, 0.0)
    target = replace(
        source, drawables=(tool, replace(skin, vertices=skin.vertices.with_morphs([smile]))), clips={}
    )
    curves = (
        Curve(4, "Smile", np.array([0, 2.0]), np.array([0, 1.0])),
        Curve(4, "Other", np.zeros(1), np.ones(1)),
    )
    made = played(replace(source, clips={"Hop": replace(source.clips["Hop"], curves=curves)}), target, "Hop")
    assert made.visibility == {4: ((0.0, True), (0.5, False))} and made.morph_weights(5, 1.0) == {
        "Smile": 0.5
    }


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["mixamo.com"], ["walk"]),
        (["Take 001"], ["walk"]),
        (["Armature|mixamo.com|Layer0"], ["walk"]),
        (["Armature|Run"], ["Armature|Run"]),
        (["Stroll"], ["Stroll"]),
        (["Take 001", "Take 002"], ["Take 001", "Take 002"]),
    ],
)
def test_an_only_clip_with_a_stock_name_takes_the_name_of_its_file(names, expected):
    source = person()
    clips = [Clip.from_channels("Default Take", 1.0, []), *(squat(source, name) for name in names)]
    made = retargeted(BoneMap(with_clips(source, *clips), person("vrm").asset), "clips/walk.glb")
    assert [clip.name for clip in made.clips.values()] == expected


def test_a_pose_and_a_clip_without_keys_are_retargeted_too():
    source, target = person(), person("vrm", droop=45)
    pose = replace(
        acted(source, "Pose", lambda _: {"left_upper_arm": rotation(2, 90)}, frames=1), duration=0.0
    )
    made = retargeted(
        BoneMap(with_clips(source, pose, Clip.from_channels("Rest", 2.0, [])), target.asset), "a"
    ).clips
    assert worst_angle(source.places(pose), target.places(made["Pose"])) < 0.1
    assert worst_angle(source.places(), target.places(made["Rest"])) < 0.1 and made["Rest"].duration == 2


def test_a_library_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "RETARGETED_POSES", limits.RETARGETED_POSES._replace(most=1000))
    with pytest.raises(LimitError, match=r"clips/walk\.glb"):
        played(with_clips(person(), squat(person())), person("vrm").asset)

"""Gameplay animation on real rigs and clips."""

import shutil

import numpy as np
import pytest

import sprue
from sprue.assets.transforms import normalised, rotation
from tests.runtime.kit import Y, Z, at, close
from tests.support import CORPUS, needs_shared, write_tree

pytestmark = needs_shared

RIGIFY = "rigs/rigify/AnimationLibrary_Godot_Standard.gltf"
CLIPS = "quaternius/Universal Animation Library[Standard]/anims1.glb"
KNIGHT = "kaykit/characters/Knight.glb"
RIGS = {
    RIGIFY: ("Jog_Fwd_Loop", "DEF-spine.001", "DEF-head", "DEF-foot.L"),
    CLIPS: ("Jog_Fwd_Loop", "spine_01", "Head", "foot_l"),
    KNIGHT: ("Running_A", "spine", "head", "foot.l"),
    "rigs/RobotExpressive.glb": ("Running", "Abdomen", "Head", "LowerLeg.L_end"),
    "rigs/Swat.glb": (None, "Abdomen", "Head", "Hand.L"),
    "tla/art/critters/CR_Deathclaw.x": ("CR_Deathclaw_Com_Una_Walk_01", "Spine_1", "Head", "L_Foot"),
}
"""A clip, the lowest joint of the spine, the head, and the end of a limb."""


def bare(path):
    return sprue.open((CORPUS / path).parent).instance((CORPUS / path).name)


def playing(path):
    hero = bare(path)
    rest = hero.matrices
    if clip := RIGS[path][0]:
        hero.play_clip(clip, phase=0.3)
    return hero, rest


@pytest.mark.parametrize("steps", [1, 7, 200])
def test_the_roll_moves_the_position_and_leaves_the_pose_in_place(steps):
    hero = bare(RIGIFY)
    hero.root_motion = True
    hero.play_clip("Roll_RM", once=True)
    for _ in range(steps):
        hero.update(2 / steps)
        close(at(hero, "root"), hero.position)
        assert np.linalg.norm((at(hero, "DEF-hips") - hero.position)[::2]) < 0.6
    close(hero.position, 4.99 * Z, 0.005)


def test_only_the_clips_that_are_made_to_travel_do():
    hero, moved = bare(RIGIFY), {}
    hero.root_motion = True
    for clip in hero.clip_names:
        hero.play_clip(clip, once=True, fade=0)
        hero.update(60)
        if hero.root_delta.any() or hero.root_turn:
            moved[clip] = round(hero.root_delta[2], 2)
    assert moved == {"Roll_RM": 4.99, "Sword_Attack_RM": 1.5}


def test_a_spin_turns_the_facing_once_in_each_cycle_and_leaves_the_root_still():
    hero = bare(KNIGHT)
    hero.root_motion, rest, turned = True, hero.joint("root"), 0
    hero.play_clip("2H_Melee_Attack_Spinning", fade=0)
    for _ in range(21):
        hero.update(hero.duration / 7)
        turned += hero.root_turn
        close(hero.joint("root"), rotation(1, hero.facing) @ rest, 1e-3)
    close(turned, -3 * 360, 0.01)


@pytest.mark.parametrize(
    ("path", "clip", "carrier"),
    [
        (KNIGHT, "Dodge_Left", "root"),
        ("tla/art/critters/CR_Rat.x", "CR_Rat_Com_Una_Knock_ProneB_01", "Root"),
    ],
)
def test_a_clip_moves_the_position_as_far_as_it_would_move_the_body(path, clip, carrier):
    hero, plain = bare(path), bare(path)
    hero.root_motion = True
    for each in hero, plain:
        each.play_clip(clip, once=True, fade=0)
    start = at(plain, carrier)
    for each in hero, plain:
        each.update(60)
    moved = (at(plain, carrier) - start) * (1, 0, 1)
    assert np.linalg.norm(moved) > 0.2
    close(hero.position / np.linalg.norm(moved), normalised(moved), 1e-3)


def test_a_retargeted_roll_travels_by_its_hips(tmp_path):
    for file in (CORPUS / RIGIFY).parent.iterdir():
        shutil.copy(file, tmp_path)
    shutil.copy(CORPUS / KNIGHT, tmp_path)
    library = sprue.open(write_tree(tmp_path, {"hero.fo3d": "Model Knight.glb\nClips *.gltf"}))
    hero, plain = library.instance("hero.fo3d"), library.instance("hero.fo3d")
    hero.root_motion = True
    for each in hero, plain:
        each.play_clip("Roll_RM", fade=0)
    start = at(hero, "hips")
    for _ in range(14):
        for each in hero, plain:
            each.update(0.1)
        close(
            [at(hero, joint) for joint in ("head", "foot.l")],
            [at(plain, j) for j in ("head", "foot.l")],
            1e-3,
        )
        close((at(hero, "hips") - hero.position)[::2], start[::2], 1e-3)
    assert hero.position[2] > 1.5


@pytest.mark.parametrize(
    ("path", "space", "feet"),
    [
        (
            RIGIFY,
            {"Idle_Loop": 0, "Walk_Loop": 1.4, "Jog_Fwd_Loop": 4, "Sprint_Loop": 6},
            ("DEF-foot.L", "DEF-foot.R"),
        ),
        (CLIPS, {"Walk_Loop": 1.4, "Jog_Fwd_Loop": 4}, ("foot_l", "foot_r")),
        (KNIGHT, {"Idle": 0, "Walking_A": 1, "Running_A": 2}, ("foot.l", "foot.r")),
    ],
)
def test_sweeping_the_point_moves_no_foot_faster_than_the_fastest_clip_does(path, space, feet):
    """Each member starts at another phase, and sweeps the space up and down in two seconds each way."""
    library, (low, *_, high) = sprue.open((CORPUS / path).parent), space.values()

    def longest_move(drive):
        crowd, places = library.crowd((CORPUS / path).name, 40), []
        for frame in range(240):
            drive(crowd, frame, np.arange(40) / 40)
            crowd.update(1 / 60)
            places.append([crowd.joint(foot)[:, :3, 3] for foot in feet])
        return np.linalg.norm(np.diff(places, axis=0), axis=-1).max()

    fastest = max(
        longest_move(lambda crowd, _, phases, c=clip: crowd.play_clip(c, phase=phases)) for clip in space
    )
    swept = longest_move(
        lambda crowd, frame, phases: crowd.blend(
            space, np.interp(frame, [0, 120, 240], [low, high, low]), phase=phases
        )
    )
    assert swept <= 1.03 * fastest


@pytest.mark.parametrize("path", RIGS)
@pytest.mark.parametrize("direction", [-60, 50])
def test_look_turns_the_head_about_the_vertical_and_bends_nothing(path, direction, tmp_path):
    clip, spine, head, limb = RIGS[path]
    for file in (CORPUS / path).parent.glob((CORPUS / path).stem + ".*"):
        shutil.copy(file, tmp_path)
    model = f"Model {(CORPUS / path).name}"
    if path == CLIPS:  # that file has no mesh, so its clips go on a body of the same kit
        body = next((CORPUS / "quaternius").rglob("*Male_FullBody.gltf"))
        for file in body.parent.glob(body.stem + ".*"):
            shutil.copy(file, tmp_path)
        model = f"Model {body.name}\nClips anims1.glb"
    settings = (
        f'[engine]\nhead_bone = "{head}"\n[limits]\nbones = 100\n[rules]\nmodel-texture-missing = "off"'
    )
    files = {"hero.fo3d": f"{model}\nRotationBone {spine}", "sprue.toml": settings}
    hero = sprue.open(write_tree(tmp_path, files)).instance("hero.fo3d")
    if clip:
        hero.play_clip(clip, phase=0.3)
    hero.move(180, smooth=False)
    hero.look(180)
    before = hero.matrices
    hero.look(180 - direction)
    close(hero.matrices[:, 1] / np.abs(before).max(), before[:, 1] / np.abs(before).max())
    turn = hero.joint(head)[:3, :3] @ np.linalg.inv(before[hero.joint_names.index(head), :3, :3])
    close(turn, rotation(1, direction)[:3, :3], 1e-3)
    if "Hand" not in limb:
        close(hero.joint(limb), before[hero.joint_names.index(limb)])


@pytest.mark.parametrize("path", RIGS)
def test_a_head_points_at_a_point(path):
    (hero, rest), head = playing(path), RIGS[path][2]
    for way in [(3, 1, 2), (-2, -1, 3), (0, 2, 2)]:
        hero.aim(head, point := at(hero, head) + way)
        forward = hero.joint(head)[:3, :3] @ np.linalg.inv(rest[hero.joint_names.index(head), :3, :3]) @ Z
        close(normalised(forward), normalised(point - at(hero, head)), 2e-3)


@pytest.mark.parametrize("path", RIGS)
def test_a_limb_reaches_a_point_and_keeps_its_lengths(path):
    (hero, _), rig = playing(path), bare(path).model.rig
    end = rig.index[RIGS[path][3]]
    joints = [rig.parents[rig.parents[end]], rig.parents[end], end]
    before = hero.matrices[joints, :3, 3]
    lengths = np.linalg.norm(np.diff(before, axis=0), axis=1)
    for way in [-Y, Z - Y, (1, -1, 0)]:
        hero.reach(
            rig.names[end], point := before[0] + normalised(np.array(way, float)) * 0.8 * lengths.sum()
        )
        close(at(hero, rig.names[end]), point)
        close(np.linalg.norm(np.diff(hero.matrices[joints, :3, 3], axis=0), axis=1), lengths)


@pytest.mark.parametrize(
    ("path", "knee"), [(RIGIFY, "DEF-shin.L"), (CLIPS, "calf_l"), (KNIGHT, "lowerleg.l")]
)
def test_a_straight_leg_folds_with_its_knee_forwards(path, knee):
    hero, foot = bare(path), RIGS[path][3]
    before = at(hero, knee)
    hero.reach(foot, at(hero, foot) + Y * before[1] / 3)
    assert normalised((at(hero, knee) - before)[::2])[1] > 0.9

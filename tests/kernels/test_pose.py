"""The pose kernel against its NumPy twin, which samples the source keys with exact slerp."""

import numpy as np
import pytest

from sprue.assets import Channel, ChannelPath, Interpolation, Skeleton
from sprue.assets.transforms import ROTATION, compose, slerp
from sprue.clipops import resample
from tests.runtime.kit import (
    Kit,
    X,
    Y,
    asset,
    at,
    close,
    described,
    random_channels,
    random_rig,
    skeleton,
    slide,
    turn,
)


@pytest.fixture(autouse=True, params=["frames", "source keys"])
def form_of_clips(request, monkeypatch):
    """Each test also runs as if its clips were too long to resample."""
    if request.param == "source keys":
        monkeypatch.setattr(resample, "_MOST_KEYS", 0)


def twin(rig, old, old_time, new, new_time, weight):
    a, b = old.sample(rig.trs, [old_time])[0], new.sample(rig.trs, [new_time])[0]
    in_old, in_new = (np.isin(np.arange(len(rig)), clip.joints) for clip in (old, new))
    weights = np.where(in_old, weight * in_new, 1)
    trs = a + (b - a) * weights[:, None]
    trs[:, ROTATION] = slerp(a[:, ROTATION], b[:, ROTATION], weights)
    return rig.world(compose(trs))


def assert_same_pose(actual, expected):
    diagonal = np.linalg.norm(np.ptp(expected[:, :3, 3], axis=0))
    close(actual[:, :3, 3], expected[:, :3, 3], 1e-3 * diagonal)
    close(actual, expected, 2e-3)


@pytest.mark.parametrize("joints", [3, 16, 17, 70])
@pytest.mark.parametrize("interpolation", list(Interpolation))
def test_one_clip_is_sampled_as_its_source_keys_are(joints, interpolation):
    rng = np.random.default_rng(joints)
    rig = random_rig(rng, joints)
    body = asset(rig, A=random_channels(rng, rig, 1.3, interpolation))
    crowd = Kit({"body.glb": body}).crowd(40, path="body.glb")
    times = np.concatenate([np.unique(body.clips["A"].times)[:5], rng.uniform(0, 1.3, 40)])[:40]
    crowd.play_clip("A")
    crowd.seek(times % 1.3)
    for actual, expected in zip(crowd.matrices, body.clips["A"].pose(rig, times % 1.3), strict=True):
        assert_same_pose(actual, expected)


@pytest.mark.parametrize("weight", [0.0, 0.03, 0.21, 0.5, 0.8, 0.999])
def test_two_clips_blend_as_exact_slerp_does(weight):
    rng = np.random.default_rng(5)
    rig = random_rig(rng, 64)
    body = asset(rig, A=random_channels(rng, rig, 2.0), B=random_channels(rng, rig, 3.0))
    hero = Kit({"body.glb": body}).instance(path="body.glb")
    hero.play_clip("A", phase=0.2)
    hero.play_clip("B", phase=0.5, fade=1.0)
    hero.update(weight)
    old_time = 0.4 + weight - weight**2 / 2
    assert_same_pose(
        hero.matrices, twin(rig, body.clips["A"], old_time, body.clips["B"], 1.5 + weight, weight)
    )


def test_a_clip_of_one_key_holds_it():
    rig = skeleton(Hip=("", (0, 1, 0)))
    hero = Kit({"body.glb": asset(rig, Pose=[slide(rig, "Hip", (0, (4, 5, 6)))])}).instance(path="body.glb")
    hero.play_clip("Pose", phase=0.5)
    hero.update(3)
    close(at(hero, "Hip"), (4, 5, 6))


def test_a_turn_of_170_degrees_between_two_keys_is_even():
    rig = skeleton(Arm=("", (0, 0, 0)), Tip=("Arm", X))
    body = asset(rig, Swing=[turn(rig, "Arm", Y, (0, 0), (1, 170))])
    hero = Kit({"body.glb": body}).instance(path="body.glb")
    hero.play_clip("Swing")
    hero.update(0.2)
    close(at(hero, "Tip"), (np.cos(np.radians(34)), 0, -np.sin(np.radians(34))), 2e-4)


def test_without_interpolation_the_nearest_key_is_taken_and_a_tie_goes_later():
    rig = skeleton(Hip=("", (0, 0, 0)))
    body = asset(rig, A=[slide(rig, "Hip", (0, 0 * X), (1, X), (2, 4 * X))])
    hero = Kit({"body.glb": body}, described(interpolate=False)).instance()
    hero.play_clip("A")
    for time, x in [(0.49, 0), (0.5, 1), (1.49, 1), (1.5, 4)]:
        hero.seek(time)
        close(at(hero, "Hip"), x * X)


def test_a_sheared_joint_keeps_its_matrix_until_a_clip_drives_it():
    plain = skeleton(Skew=("", (0, 0, 0)), Tip=("Skew", Y))
    rest = plain.rest.copy()
    rest[1, 0, 1] = 0.5
    rig = Skeleton.from_matrices(plain.names, plain.parents, rest)
    body = asset(rig, Reach=[slide(rig, "Tip", (0, Y), (1, 3 * Y))])
    hero = Kit({"body.glb": body}).instance(path="body.glb")
    close(at(hero, "Tip"), (0.5, 1, 0))
    hero.play_clip("Reach", phase=0.5)
    close(at(hero, "Tip"), (1, 2, 0))


def test_keys_hold_before_the_first_and_after_the_last_and_two_at_one_time_step():
    rig = skeleton(Hip=("", (0, 0, 0)), Clock=("", (0, 0, 0)))
    hip = slide(rig, "Hip", (1, X), (1, 2 * X), (2, 4 * X), (2, 10 * X), (3, 20 * X), (3, 30 * X))
    body = asset(rig, A=[hip, slide(rig, "Clock", (0, X), (4, Y))])
    hero = Kit({"body.glb": body}).instance(path="body.glb")
    hero.play_clip("A", once=True)
    for time, x in [(0, 1), (0.99, 1), (1, 2), (1.5, 3), (2, 10), (2.5, 15), (3, 30), (4, 30)]:
        hero.seek(time)
        close(at(hero, "Hip"), x * X)


def test_a_cubic_rotation_that_passes_through_zero_turns_nothing_there():
    rig = skeleton(Arm=("", (0, 0, 0)), Tip=("Arm", X))
    keys = np.array([0.0, 1]), np.array([[0, 1.0, 0, 0], [0, -1, 0, 0]])
    body = asset(rig, A=[Channel(1, ChannelPath.ROTATION, *keys, Interpolation.CUBIC, np.zeros((2, 2, 4)))])
    hero = Kit({"body.glb": body}).instance(path="body.glb")
    hero.play_clip("A", phase=0.5)
    close(at(hero, "Tip"), X)

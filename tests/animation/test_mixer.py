"""Any number of tracks, against numbers worked out by hand and against a NumPy twin with exact slerp."""

import numpy as np
import pytest

from sprue.animation.mixer import ONLY_ROW
from sprue.animation.state import MixerState, Playhead, TrackState
from sprue.assets import Skeleton
from sprue.assets.transforms import ROTATION, compose, slerp
from sprue.runtime.request import PlayRequest
from tests.kernels.test_pose import assert_same_pose
from tests.runtime.kit import Kit, X, Y, Z, asset, at, close, random_channels, random_rig, skeleton, slide

RIG = skeleton(Arm=("", 0 * X), Leg=("", 0 * X), Tail=("", 9 * Z))
BODY = asset(
    RIG,
    Base=[slide(RIG, "Arm", (0, X), (8, X)), slide(RIG, "Leg", (0, X), (8, X))],
    Up=[slide(RIG, "Arm", (0, Y), (8, 9 * Y)), slide(RIG, "Leg", (0, Y), (8, Y))],
    Wag=[slide(RIG, "Arm", (0, Z), (8, Z)), slide(RIG, "Tail", (0, Z), (8, Z))],
)


def playing(body, *tracks):
    hero = Kit({"body.glb": body}).instance(path="body.glb")
    assert hero.restore(MixerState(tracks)) == []
    return hero


def play(hero, clip, track, fade=0.0):
    request = PlayRequest(clip, fade).resolve(hero.model)
    hero.mixer.play(ONLY_ROW, request, np.zeros(1), np.zeros(1, bool), track)


def test_each_track_replaces_those_below_by_its_weight_and_mask():
    hero = playing(
        BODY,
        TrackState(Playhead("Base")),
        TrackState(Playhead("Up"), weight=0.5, mask={"Arm": 1, "Leg": 0.5}),
        TrackState(),
        TrackState(Playhead("Wag"), weight=0.25),
    )
    close(at(hero, "Arm"), (0.375, 0.375, 0.25))
    close(at(hero, "Leg"), (0.75, 0.25, 0))
    close(at(hero, "Tail"), (0, 0, 7))  # a quarter of the way from its rest


def test_a_track_has_its_own_clock_and_fades_in_from_those_below():
    hero = playing(BODY, TrackState(Playhead("Base")))
    play(hero, "Up", track=2, fade=4.0)
    hero.mixer.set_track(ONLY_ROW, 2, speed=2)
    hero.update(0.5)
    close(at(hero, "Arm"), (0.75, 0.25 * 2, 0))
    assert hero.time == 0.5 and hero.snapshot().tracks[2].current.position == 1


def test_a_higher_track_plays_over_the_rest_pose_and_can_fade_out():
    hero = playing(BODY, TrackState(), TrackState(None, Playhead("Wag"), fade=4, faded=1))
    close(at(hero, "Tail"), 3 * Z)
    hero.update(3)
    close(at(hero, "Tail"), 9 * Z)


def test_a_sheared_joint_keeps_its_matrix_until_some_track_drives_it():
    plain = skeleton(Skew=("", 0 * X), Tip=("Skew", Y))
    rest = plain.rest.copy()
    rest[1, 0, 1] = 0.5
    rig = Skeleton.from_matrices(plain.names, plain.parents, rest)
    body = asset(rig, Reach=[slide(rig, "Tip", (0, Y))], Move=[slide(rig, "Skew", (0, Z))])
    for mask, expected in (({"Tip": 1}, rest[1]), (None, compose([*Z, *rig.trs[1, 3:]]))):
        hero = playing(body, TrackState(Playhead("Reach")), TrackState(Playhead("Move"), mask=mask))
        close(hero.joint("Skew"), expected)


def twin(body, tracks):
    rig = body.skeleton

    def sampled(playhead):
        clip = body.clips[playhead.clip]
        return clip.sample(rig.trs, [playhead.position])[0], np.isin(np.arange(len(rig)), clip.joints) * 1.0

    def mixed(a, b, weights):
        trs = a + (b - a) * weights[:, None]
        trs[:, ROTATION] = slerp(a[:, ROTATION], b[:, ROTATION], weights)
        return trs

    pose = None
    for track in tracks:
        (old, in_old), (new, in_new), fade = sampled(track.outgoing), sampled(track.current), track.faded
        own = mixed(old, new, np.where(in_old, fade * in_new, 1))
        mask = np.array([track.mask.get(name, 0) for name in rig.names])
        weights = track.weight * mask * (in_old * (1 - fade) + in_new * fade)
        pose = own if pose is None else mixed(pose, own, weights)
    return rig.world(compose(pose))


@pytest.mark.parametrize("count", [2, 3, 7])
def test_fading_masked_tracks_agree_with_the_twin(count):
    rng = np.random.default_rng(count)
    rig = random_rig(rng, 40)
    body = asset(rig, **{name: random_channels(rng, rig, 2.0) for name in "ABC"})
    tracks = [
        TrackState(
            *(Playhead(str(name), rng.uniform(0, 2)) for name in rng.choice([*"ABC"], 2)),
            fade=1.0,
            faded=rng.random(),
            weight=float(np.float32(rng.random())),
            mask={name: rng.random() for name in rig.names[5:]},
        )
        for _ in range(count)
    ]
    hero = playing(body, *tracks)
    assert_same_pose(hero.matrices, twin(body, tracks))
    assert hero.snapshot().tracks == tuple(tracks)


def test_a_snapshot_names_what_another_mesh_lacks():
    state = MixerState((TrackState(Playhead("Fly")),), turns={"Wing": (0, 0, 0, 1)}, visibility=3)
    lost = playing(BODY).restore(state)
    assert lost == ["the clip 'Fly'", "visibility animation 3", "the joint 'Wing'"]


def test_a_restored_clock_that_stands_still_can_be_moved():
    hero = playing(BODY, TrackState(Playhead("Up"), anim_speed=0))
    hero.seek(2)
    assert (hero.time, hero.phase) == pytest.approx((2, 0.25))
    close(at(hero, "Arm"), 3 * Y)

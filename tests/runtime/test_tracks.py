"""Several tracks at once, with the numbers worked out by hand."""

import numpy as np
import pytest

from sprue import SprueError
from sprue.assets import Channel, ChannelPath, Skeleton
from sprue.assets.transforms import compose, rotation
from sprue.model import LayerOverride
from sprue.scene.timeline import Timeline
from tests.runtime import faces
from tests.runtime.kit import (
    HERE,
    RUN,
    Kit,
    X,
    Y,
    Z,
    anim,
    asset,
    at,
    close,
    described,
    link,
    prop,
    skeleton,
    slide,
    turn,
)

RIG = skeleton(Arm=("", 0 * X), Hand=("Arm", 0 * X), Leg=("", 0 * X), Tail=("", 9 * Z))


def holding(place, *joints):
    return [slide(RIG, joint, (0, place), (8, place)) for joint in joints]


BODY = asset(
    RIG,
    Base=holding(X, "Arm", "Hand", "Leg"),
    Up=[slide(RIG, "Arm", (0, Y), (8, 9 * Y)), *holding(Y, "Hand", "Leg")],
    Wag=holding(Z, "Arm", "Tail"),
    Turned=[turn(RIG, "Arm", X, (0, 90), (8, 90))],
    Swing=[
        turn(RIG, "Arm", Y, (0, 20), (8, 100)),
        Channel(1, ChannelPath.SCALE, np.array([0.0, 8]), np.array([[2.0, 2, 2], [6, 6, 6]])),
    ],
)


@pytest.fixture
def hero():
    links = link("attach", 1, 1, "twin.fo3d", bone="Tail"), link("attach", 2, 1, "prop.glb", bone="Tail")
    hero = described(*links, anims=(anim(RUN, "Up"),), layer_overrides=(LayerOverride(RUN, 2, 1, HERE),))
    made = Kit({"body.glb": BODY, "prop.glb": prop()}, hero, described(path="twin.fo3d")).instance()
    made.play_clip("Base", fade=0)
    return made


def local(hero, joint, parent=None):
    return (np.linalg.inv(hero.joint(parent) if parent else hero.matrices[0]) @ hero.joint(joint))[:3, 3]


def test_each_track_replaces_those_below_by_its_weight_and_mask(hero):
    hero.play_clip("Wag", track=3, weight=0.25, fade=0)
    hero.play_clip("Up", track=1, weight=0.5, mask={"Arm": 1, "Leg": 0.5}, fade=0)
    close(at(hero, "Arm"), (0.375, 0.375, 0.25))
    close(at(hero, "Leg"), (0.75, 0.25, 0))
    close(at(hero, "Tail"), (0, 0, 7))  # a quarter of the way from its rest
    assert hero.clip == "Base"


@pytest.mark.parametrize(
    ("mask", "arm", "hand", "leg"),
    [
        ("Arm", 1, 1, 0),
        ("Hand", 0, 1, 0),
        (["Hand", "Leg"], 0, 1, 1),
        ({"Arm": 0.25, "Hand": 0.75}, 0.25, 0.75, 0),
        ({"Arm": 1, "Hand": 0}, 1, 0, 0),
    ],
)
def test_a_mask_takes_the_joints_below_those_that_it_names(hero, mask, arm, hand, leg):
    hero.play_clip("Up", track=1, mask=mask, fade=0)
    places = [local(hero, "Arm"), local(hero, "Hand", "Arm"), local(hero, "Leg")]
    close(places, [X + (Y - X) * weight for weight in (arm, hand, leg)])


def test_a_track_has_its_own_speed_which_does_not_hurry_its_fade(hero):
    hero.play_clip("Up", track=2, fade=4, speed=2)
    hero.update(1)
    close(at(hero, "Arm"), (0.75, 0.25 * 3, 0))
    assert hero.time == 1


def test_repeating_a_loop_changes_its_weight_and_speed_and_does_not_restart_it(hero):
    hero.play_clip("Up", track=1, fade=0)
    hero.update(1)
    hero.play_clip("Up", track=1, fade=0, weight=0.5, speed=3)
    hero.update(1)
    close(at(hero, "Arm"), (0.5, 2.5, 0))


def test_set_track_changes_a_one_shot_while_it_plays(hero):
    hero.play_clip("Up", track=1, fade=0, once=True, weight=0.5)
    hero.update(1)
    hero.set_track(1, speed=2)
    hero.set_track(5, weight=0)
    hero.update(1)
    close(at(hero, "Arm"), (0.5, 2, 0))


def test_a_one_shot_fades_out_after_its_end(hero):
    hero.play_clip("Up", track=1, once=True, fade=2)
    for seconds, weight, finished in [(8, 1, True), (0.5, 0.75, True), (1.5, 0, True), (50, 0, True)]:
        hero.update(seconds)
        close(at(hero, "Arm"), X + (9 * Y - X) * weight)
        assert hero.track_finished(1) == finished and not hero.finished and not hero.track_finished(2)


@pytest.mark.parametrize(
    ("options", "arm"), [({"hold": True}, 9 * Y), ({"fade": 0}, X), ({"track": 0}, 9 * Y)]
)
def test_a_one_shot_holds_its_end_only_if_asked_or_on_track_0(hero, options, arm):
    hero.play_clip("Up", **{"track": 1, "once": True} | options)
    hero.update(20)
    close(at(hero, "Arm"), arm)


def test_stop_fades_to_the_tracks_below_and_repeating_it_changes_nothing(hero):
    hero.play_clip("Wag", track=1, fade=0)
    for tail in (3, 5, 7, 9):
        hero.stop(track=1, fade=4)
        hero.update(1)
        close(at(hero, "Tail"), tail * Z)
    assert list(hero.snapshot().tracks) == [0]


def test_stopping_track_0_fades_to_rest_and_the_next_clip_fades_from_there(hero):
    hero.stop(fade=2)
    hero.update(1)
    close(at(hero, "Leg"), X / 2)
    hero.update(1)
    assert hero.clip is None and hero.request is None
    hero.play_clip("Base", fade=4)
    hero.update(1)
    close(at(hero, "Leg"), X / 4)


def test_track_0_takes_a_weight_and_a_mask_over_the_rest_pose(hero):
    hero.play_clip("Wag", weight=0.5, mask="Tail", fade=0)
    close([at(hero, "Arm"), at(hero, "Tail")], [0 * X, 5 * Z])


def test_a_fade_between_two_masks_gives_each_joint_its_own_weight(hero):
    hero.play_clip("Up", track=1, mask="Leg", fade=0)
    hero.play_clip("Wag", track=1, mask="Arm", fade=4)
    hero.update(1)
    close([at(hero, "Leg"), at(hero, "Arm")], [0.25 * X + 0.75 * Y, 0.75 * X + 0.25 * Z])


@pytest.mark.parametrize(("additive", "y"), [(True, 2), ("Base", 3), ("rest", 3)])
def test_an_additive_clip_adds_its_difference_from_a_reference(hero, additive, y):
    hero.play_clip("Up", track=1, additive=additive, weight=0.5, fade=0)
    hero.update(2)
    close(at(hero, "Arm"), X + (y * Y - X * (additive == "Base")) / 2)


def test_an_additive_clip_turns_a_joint_about_its_own_axes_and_multiplies_its_scale(hero):
    hero.play_clip("Turned", fade=0)
    hero.play_clip("Swing", track=1, additive=True, weight=0.5, fade=0)
    hero.update(4)
    close(hero.joint("Arm")[:3, :3], 1.5 * (rotation(0, 90) @ rotation(1, 20))[:3, :3], 3e-4)


def test_switching_in_every_frame_never_moves_faster_than_one_fade_does(hero):
    last = at(hero, "Leg")
    for frame in range(200):
        hero.play_clip(["Up", "Base"][frame % 2], fade=0.5)
        close(at(hero, "Leg"), last, 1e-5)
        hero.update(1 / 60)
        assert np.linalg.norm(at(hero, "Leg") - last) < 0.2 * np.sqrt(2)
        last = at(hero, "Leg")
    assert len(hero.snapshot().tracks[0]) <= 30


def test_a_track_keeps_at_most_32_playheads(hero):
    for frame in range(100):
        hero.play_clip(["Up", "Base"][frame % 2], track=1, fade=1000)
        hero.update(1)
    assert len(hero.snapshot().tracks[1]) == 32 and hero.mixer.tracks.playheads.shape[1] == 33


def test_a_pair_plays_on_a_higher_track_and_only_track_0_forces_layers(hero):
    assert hero.play(*RUN, track=1, mask="Leg", fade=0, layers={1: 1}) and not hero.play(1, 4, track=1)
    close([at(hero, "Leg"), at(hero, "Arm")], [Y, X])
    assert [child.model.path for child in hero.children] == ["twin.fo3d"] and hero.children[0].clip == "Base"


def test_attachments_play_along_on_every_track(hero):
    hero.set_layers({1: 1})
    hero.play_clip("Up", track=1, mask="Leg", fade=0)
    (twin,) = hero.children
    close([local(twin, "Leg"), local(twin, "Arm")], [Y, X])
    hero.stop(1, 0)
    close(local(twin, "Leg"), X)


def test_a_timeline_lasts_until_a_one_shot_has_let_go(hero):
    hero.play_clip("Up", track=1, once=True, fade=1, speed=0.5)
    timeline = Timeline(hero)
    assert (timeline.seconds, timeline.loops, timeline.settled) == (18, False, 18)


def test_a_sheared_joint_keeps_its_matrix_until_some_track_drives_it():
    plain = skeleton(Skew=("", 0 * X), Tip=("Skew", Y))
    rest = plain.rest.copy()
    rest[1, 0, 1] = 0.5
    rig = Skeleton.from_matrices(plain.names, plain.parents, rest)
    body = asset(rig, Reach=[slide(rig, "Tip", (0, Y))], Move=[slide(rig, "Skew", (0, Z))])
    for mask, expected in (("Tip", rest[1]), (None, compose([*Z, *rig.trs[1, 3:]]))):
        hero = Kit({"body.glb": body}).instance(path="body.glb")
        hero.play_clip("Reach")
        hero.play_clip("Move", track=1, mask=mask, fade=0)
        close(hero.joint("Skew"), expected)


@pytest.mark.parametrize(
    ("additive", "smile"), [(False, -1 + (0.75 + 1) / 2), (True, -1 + (0.75 - 0.25) / 2)]
)
def test_morph_weights_follow_the_tracks(additive, smile):
    rising = faces.clip("Rise", 2.0, faces.curve("Smile", (0, 0.25), (2, 1.25)))
    hero = faces.kit(
        faces.head(faces.clip("Sulk", 2.0, faces.curve("Smile", (0, -1), (2, -1))), rising)
    ).instance()
    hero.play_clip("Sulk", fade=0)
    hero.play_clip("Rise", track=1, weight=0.5, additive=additive, fade=0)
    hero.update(1)
    close(hero.morph_weight("Smile"), smile)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"track": -1}, "`track` must be a whole number from 0 to 255, not -1"),
        ({"track": 1.5}, "not 1.5"),
        ({"mask": "Amr"}, "no joint 'Amr'.*'Arm'"),
        ({"mask": []}, "`mask` must be"),
        ({"mask": 3}, "`mask` must be"),
        ({"mask": [["Arm"]]}, "no joint"),
        ({"mask": {"Arm": 2}}, "weight of 'Arm'.*not 2"),
        ({"weight": np.nan}, "not nan"),
        ({"weight": [1, 1]}, "`weight` must be a number"),
        ({"speed": -1}, "not -1"),
        ({"additive": "Bsae"}, "no clip 'Bsae'.*'Base'"),
        ({"additive": 0.5}, "true or false"),
        ({"no_rotate": True}, "only on track 0"),
    ],
)
def test_bad_options_are_refused_and_change_nothing(hero, options, said):
    before = hero.snapshot()
    with pytest.raises(SprueError, match=said):
        hero.play_clip("Up", **{"track": 1, "layers": {1: 1}} | options)
    assert hero.snapshot() == before and not hero.children

"""Look and move directions, leg tracks and twist. A direction d is the angle 180 − d."""

import numpy as np
import pytest

from sprue.core.enums import ACTION, BUILT_IN
from sprue.core.settings import Engine
from tests.runtime.kit import Kit, X, Y, anim, asset, at, close, described, drawable, skeleton, slide

RIG = skeleton(Spine=("", 0 * X), Head=("Spine", 0 * X), Leg=("", 0 * X), Toe=("Leg", 0 * X), Arm=("", 0 * X))
ACTIONS = ["Idle", "Walk", "WalkBack", "Run", "RunBack", "TurnRight", "TurnLeft"]


def marking(number):
    """Y tells which clip drives a joint, and Z for how long it has."""
    return [slide(RIG, joint, (0, (0, number, 0)), (2, (0, number, 2))) for joint in ("Leg", "Arm")]


CLIPS = {name: marking(number) for number, name in enumerate(ACTIONS)}
CLIPS["Walk"].append(slide(RIG, "Toe", (0, X), (2, X)))
BODY = asset(RIG, drawable(RIG, "Spine"), **CLIPS)


def walker(speeds=None, hexagonal=True, dialect="fonline", legs=("Leg",), **fields):
    anims = tuple(anim((1, BUILT_IN[ACTION][n]), n, speed=(speeds or {}).get(n, 1)) for n in ACTIONS)
    definition = described(anims=anims, state_aliases={0: 1}, **{"rotation_bone": "Spine"} | fields)
    engine = Engine(head_bone="Head", leg_bones=legs, hexagonal=hexagonal)
    hero = Kit({"body.glb": BODY}, definition, engine=engine, dialect=dialect).instance()
    hero.play("Unarmed", "Idle")
    return hero


def heading(direction, **options):
    hero = walker(**options)
    hero.move(direction, smooth=False)
    hero.look(direction)
    return hero


def driver(hero, joint="Leg"):
    """The clip that drives a joint, and its time."""
    _, number, time = (np.linalg.inv(hero.matrices[0]) @ hero.joint(joint))[:3, 3]
    return ACTIONS[round(number)], pytest.approx(time, abs=1e-4)


def twist(hero, joint, axis=0):
    """The degrees by which a joint is turned about X or Y, and about nothing else."""
    local = np.linalg.inv(hero.matrices[0]) @ hero.joint(joint)
    close(local[axis, axis], 1)
    sine = local[2, 1] if axis == 0 else local[0, 2]
    return pytest.approx(np.degrees(np.arctan2(sine, local[2, 2])), abs=1e-3)


@pytest.mark.parametrize(("hexagonal", "facing"), [(True, 150), (False, 135)])
def test_directions_start_as_the_engines_do_once_they_are_used(hexagonal, facing):
    hero = walker(hexagonal=hexagonal)
    assert hero.facing == 0
    hero.move(speed=0)
    assert hero.facing == hero.look_angle == facing


def test_the_body_turns_a_tenth_of_the_way_in_a_hundredth_of_a_second_the_short_way_round():
    hero = heading(170)
    hero.move(210)
    hero.update(0.01)
    assert hero.facing == pytest.approx(10 - 4)
    hero.update(0.5)
    assert hero.facing == pytest.approx(330)


@pytest.mark.parametrize(
    ("speed", "clip", "rate"), [(30, "Walk", 0.5), (79, "Walk", 79 / 60), (80, "Run", 80 / 120)]
)
def test_the_legs_walk_or_run_at_a_rate_that_matches_the_speed(speed, clip, rate):
    hero = heading(0)
    hero.move(speed=speed)
    hero.update(1)
    assert driver(hero) == (clip, rate) and driver(hero, "Arm") == ("Idle", 1)


@pytest.mark.parametrize(("dialect", "toe"), [("fonline", Y), ("legacy", Y), ("standard", X + Y)])
def test_only_outside_the_engines_dialects_does_a_leg_bone_take_the_joints_below_it(dialect, toe):
    hero = heading(180, dialect=dialect)
    hero.move(speed=60)
    close([at(hero, "Leg"), at(hero, "Toe")], [Y, toe])


def test_a_leg_bone_above_the_rotation_bone_leaves_the_torso_to_the_body():
    hero = heading(180, dialect="standard", rotation_bone="Toe")
    hero.move(speed=60)
    close([at(hero, "Leg"), at(hero, "Toe")], [Y, Y])


def test_a_track_of_the_callers_lies_over_the_legs():
    hero = heading(0)
    hero.move(speed=60)
    hero.play_clip("RunBack", track=1, mask="Leg", fade=0)
    assert driver(hero)[0] == "RunBack"
    hero.stop(1, 0)
    assert driver(hero)[0] == "Walk"


def test_the_legs_use_their_own_anim_speed_and_not_the_bodys():
    hero = heading(0, speeds={"Idle": 3, "Walk": 2})
    hero.speed = 0.5
    hero.move(speed=60)
    hero.update(0.5)
    assert driver(hero) == ("Walk", 0.5) and driver(hero, "Arm") == ("Idle", 0.75)


def test_the_legs_go_back_to_the_body_when_it_stops_or_leaves_its_standing_pose():
    hero = heading(0)
    for options, clip in [
        ({"speed": 60}, "Walk"),
        ({"standing": False}, "Idle"),
        ({"standing": True}, "Walk"),
        ({"speed": 0}, "Idle"),
    ]:
        hero.move(**options)
        assert driver(hero)[0] == clip


@pytest.mark.parametrize(("speed", "gait"), [(60, "Walk"), (100, "Run")])
def test_going_backwards_starts_past_95_degrees_and_ends_at_85(speed, gait):
    hero = heading(0)
    hero.move(speed=speed)
    for look, backward in [(95, False), (96, True), (86, True), (85, False)]:
        hero.look(look)
        assert driver(hero)[0] == gait + "Back" * backward
        assert hero.facing == (0 if backward else 180)


def test_stopping_while_backward_snaps_to_the_look():
    hero = heading(0)
    hero.move(speed=60)
    hero.look(170)
    hero.move(speed=0)
    assert hero.facing == 10 and twist(hero, "Spine") == 0


@pytest.mark.parametrize(("look", "angle"), [(-50, 50), (50, -50), (160, 20)])
@pytest.mark.parametrize(("dialect", "axis"), [("fonline", 0), ("legacy", 0), ("standard", 1)])
def test_the_torso_and_the_head_share_the_twist(look, angle, dialect, axis):
    hero = heading(0, dialect=dialect)
    hero.move(speed=60)
    hero.look(look)
    assert twist(hero, "Spine", axis) == 0.6 * angle and twist(hero, "Head", axis) == angle


@pytest.mark.parametrize(("look", "clip"), [(100, "Idle"), (101, "TurnRight"), (-101, "TurnLeft")])
def test_standing_it_turns_on_the_spot_once_it_looks_far_enough_round(look, clip):
    hero = heading(0)
    hero.look(look)
    hero.update(1)
    assert driver(hero) == (clip, 1) and hero.facing == (180 if clip == "Idle" else 180 - look)
    hero.update(1.5)
    assert driver(hero)[0] == "Idle"


def test_a_one_shot_suspends_turning():
    hero = heading(0)
    hero.play("Unarmed", "Run", once=True)
    hero.look(150)
    hero.update(1)
    assert hero.facing == 180


def test_no_rotate_defers_the_look_until_a_request_without_it():
    hero = heading(0)
    hero.play("Unarmed", "Run", no_rotate=True)
    hero.look(40)
    assert hero.look_angle == 180
    hero.play("Unarmed", "Idle")
    assert hero.look_angle == 140


@pytest.mark.parametrize("fields", [{"rotation_bone": ""}, {"backward": False}])
def test_without_a_rotation_bone_or_backward_clips_it_looks_where_it_goes(fields):
    hero = heading(0, **fields)
    hero.move(120, 60, smooth=False)
    assert hero.look_angle == hero.facing == 60 and twist(hero, "Spine") == 0
    assert driver(hero)[0] == ("Walk" if "backward" in fields else "Idle")

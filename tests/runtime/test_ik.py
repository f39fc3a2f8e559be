"""`aim` and `reach`, with the numbers worked out by hand."""

import numpy as np
import pytest

from sprue import SprueError
from sprue.assets import Channel, ChannelPath
from sprue.assets.transforms import rotation
from tests.runtime.kit import (
    Kit,
    X,
    Y,
    Z,
    asset,
    at,
    close,
    described,
    drawable,
    link,
    prop,
    skeleton,
    slide,
    turn,
)

# The leg's bones are 4 and 3 long, so that with a right angle at the knee it spans 5.
RIG = skeleton(
    Hips=("", 7 * Y),
    Thigh=("Hips", X),
    Shin=("Thigh", -4 * Y),
    Foot=("Shin", -3 * Y),
    Toe=("Foot", Z),
    Chest=("Hips", Y),
    Neck=("Chest", Y),
    Head=("Neck", Y),
    Arm=("Chest", X),
    Forearm=("Arm", 4 * X),
    Wrist=("Forearm", 0 * X),
    Hand=("Wrist", 3 * X),
    Grip=("Chest", Z),
)
BOOT = skeleton(Foot=("", X), Spur=("Foot", -Z))
HIP, EYE = X + 7 * Y, 10 * Y
ASSETS = {
    "body.glb": asset(
        RIG,
        Kneel=[turn(RIG, "Shin", X, (0, 90), (1, 90))],
        Sway=[slide(RIG, "Grip", (0, Z), (1, Z + 2 * X))],
        Vanish=[Channel(1, ChannelPath.SCALE, np.zeros(1), np.zeros((1, 3)))],
    ),
    "boot.glb": asset(BOOT, drawable(BOOT, "Spur")),
    "prop.glb": prop(),
}


def instance(**default):
    links = link("attach", 1, 1, "boot.glb"), link("attach", 1, 1, "prop.glb", bone="Head")
    return Kit(ASSETS, described(*links, default=link("default", **default))).instance()


@pytest.fixture
def hero():
    return instance()


def turns(hero, *joints):
    return [hero.joint(joint)[:3, :3] for joint in joints]


def yawed(degrees):
    return rotation(1, degrees)[:3, :3]


def test_a_head_shares_its_turn_with_its_neck(hero):
    hero.aim("Head", EYE + 9 * X)
    close(turns(hero, "Chest", "Neck", "Head"), [yawed(0), yawed(45), yawed(90)])
    hero.aim("Head", None)
    close(turns(hero, "Neck", "Head"), [yawed(0)] * 2)


def test_a_named_chain_takes_even_shares_and_the_head_still_points_exactly(hero):
    point = np.array([3, 14, 3])
    hero.aim("Head", point, chain=["Chest", "Neck", "Head"])
    way = point - at(hero, "Head")
    close(hero.joint("Head")[:3, 2], way / np.linalg.norm(way))
    close(hero.joint("Head")[1, 0], 0)  # it does not roll
    close(hero.joint("Chest")[:3, 0], yawed(15)[:, 0])


@pytest.mark.parametrize(
    ("direction", "options", "degrees"),
    [
        (90, {"weight": 0.5}, 45),
        (90, {"limit": 30}, 30),
        (-90, {"limit": (30, 0), "weight": 0.5}, -15),
        (130, {}, 120),
        (157.5, {"limit": 60}, 30),
        (180, {}, 0),
        (170, {"limit": 180}, 170),
        (90, {"forward": (1, 0, 1)}, 45),
    ],
)
def test_weights_and_limits_of_an_aim(hero, direction, options, degrees):
    hero.aim("Head", EYE + yawed(direction) @ (9 * Z), **options)
    close(turns(hero, "Head"), [yawed(degrees)])


def test_only_a_head_has_a_limit_by_default(hero):
    hero.aim("Chest", 8 * Y + yawed(170) @ Z)
    close(turns(hero, "Hips", "Chest"), [yawed(0), yawed(170)])


def test_forward_is_that_of_the_model_as_its_description_turns_it_and_points_are_in_the_world():
    hero = instance(rot=(0, 90, 0))
    hero.position, hero.facing, hero.scale = (5, 0, 0), 90, 2
    before = turns(hero, "Head")[0]
    hero.aim("Head", (9, 20, 0))
    close(turns(hero, "Head")[0], before)
    hero.aim("Head", (5, 20, 9))
    close(turns(hero, "Head")[0], yawed(-90) @ before)


def test_a_reach_bends_the_knee_as_the_clips_do_and_the_foot_keeps_its_way(hero):
    hero.reach("Foot", HIP - 5 * Y)
    close(
        [at(hero, name) - HIP for name in ("Thigh", "Shin", "Foot", "Toe")],
        [0 * X, (0, -3.2, 2.4), -5 * Y, Z - 5 * Y],
    )


def test_with_no_clip_to_tell_an_elbow_points_backwards_and_joints_in_one_place_are_one(hero):
    hero.reach("Hand", 8 * Y + 6 * X)
    close([at(hero, "Wrist"), at(hero, "Hand")], [(4.2, 8, -2.4), (6, 8, 0)])


@pytest.mark.parametrize(
    ("weight", "knee"), [(1, (2.4, -3.2, 0)), (0.5, (2.4 * 0.5**0.5, -3.2, 2.4 * 0.5**0.5))]
)
def test_the_knee_points_towards_the_pole(hero, weight, knee):
    hero.reach("Foot", HIP - (7 - 2 / weight) * Y, pole=HIP + 9 * X, weight=weight)
    close([at(hero, "Shin") - HIP, at(hero, "Foot") - HIP], [knee, -5 * Y])


@pytest.mark.parametrize(("distance", "reached"), [(5.5, 5.5), (6, 6), (6.75, 6.6), (1e6, 7), (0.5, 1)])
def test_a_limb_slows_near_full_stretch_and_folds_no_further_than_its_bones_let_it(hero, distance, reached):
    hero.play_clip("Kneel")
    hero.reach("Foot", HIP - distance * Y, soften=1 / 7)  # from 6 on: 6 + 0.75 / √(1 + 0.75²)
    close(at(hero, "Foot"), HIP - reached * Y)


def test_a_reach_for_where_the_foot_is_changes_nothing_even_for_a_straight_leg(hero):
    before = hero.matrices
    hero.reach("Foot", at(hero, "Foot"))
    close(hero.matrices, before, 5e-3)


def test_a_named_chain_may_skip_joints(hero):
    hero.reach("Toe", HIP - 5 * Y, chain=["Thigh", "Shin"])
    close(
        [at(hero, "Toe"), np.full(3, np.linalg.norm(at(hero, "Toe") - at(hero, "Foot")))],
        [HIP - 5 * Y, [1] * 3],
    )


def test_a_point_relative_to_a_joint_follows_it_in_the_same_frame_and_after_other_goals(hero):
    hero.play_clip("Sway")
    hero.reach("Hand", 4 * Z, relative_to="Grip")
    hero.aim("Chest", 8 * Y + 9 * X)
    hero.update(0.5)
    close(at(hero, "Hand"), (5, 8, -1))


def test_attachments_and_garments_follow(hero):
    hero.set_layers({1: 1})
    hero.reach("Foot", HIP - 5 * Y)
    hero.aim("Head", EYE + 9 * X)
    boot, hat = hero.children
    close([at(boot, "Spur"), hat.joint("Prop")[:3, 2]], [HIP - 5 * Y - Z, X])


def test_an_instance_that_is_joined_follows_and_can_aim_too(hero):
    other = instance()
    hero.attach(other, "Head")
    hero.aim("Head", EYE + 9 * X)
    other.aim("Head", 20 * Y + 9 * Z)
    close([turns(other, "Chest")[0], turns(other, "Head")[0]], [yawed(90), yawed(0)])


@pytest.mark.parametrize(
    "call",
    [
        lambda hero, noise: hero.aim("Head", EYE + noise),
        lambda hero, noise: hero.aim("Head", EYE + 9 * Y + noise),
        lambda hero, noise: hero.aim("Head", EYE - 9 * Z + noise),
        lambda hero, noise: hero.aim("Head", np.full(3, 9e8) + noise),
        lambda hero, noise: hero.reach("Foot", HIP + noise),
        lambda hero, noise: hero.reach("Foot", HIP + 5 * Y + noise),
        lambda hero, noise: hero.reach("Foot", HIP - 5 * Y, pole=HIP + noise),
        lambda hero, noise: hero.reach("Foot", HIP - 5 * Y + noise, pole=HIP - 5 * Y),
        lambda hero, noise: hero.reach("Foot", np.full(3, -9e8) + noise),
    ],
)
def test_a_point_that_gives_no_direction_or_is_out_of_reach_gives_a_finite_steady_pose(hero, call):
    call(hero, 0)
    first = hero.matrices
    close(np.linalg.norm(np.diff([at(hero, j) for j in ("Thigh", "Shin", "Foot")], axis=0), axis=1), (4, 3))
    for noise in np.random.default_rng(0).normal(0, 2e-6, (20, 3)):
        call(hero, noise)
        hero.update(1 / 60)
        close(hero.matrices, first, 1e-2)


def test_joints_that_are_scaled_to_nothing_are_left_alone(hero):
    hero.play_clip("Vanish")
    before = hero.matrices
    hero.aim("Head", X)
    hero.reach("Foot", X, Z)
    assert np.array_equal(hero.matrices, before)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda hero: hero.aim("Haed", X), "no joint 'Haed'.*'Head'"),
        (lambda hero: hero.aim("Haed", None), "no joint 'Haed'"),
        (lambda hero: hero.aim(["Head"], X), "no joint"),
        (lambda hero: hero.aim("Head", (0, np.nan, 0)), "not nan"),
        (lambda hero: hero.aim("Head", (0, 1)), r"shape \(3,\), not of shape \(2,\)"),
        (lambda hero: hero.aim("Head", X, 1.5), "`weight` must be a number from 0 to 1"),
        (lambda hero: hero.aim("Head", X, limit=200), "`limit` must be a number from 0 to 180"),
        (lambda hero: hero.aim("Head", X, limit=(1, 2, 3)), r"shape \(2,\)"),
        (lambda hero: hero.aim("Head", X, forward=(0, 0, 0)), "no length"),
        (lambda hero: hero.aim("Head", X, chain="Thigh"), "'Thigh' does not carry 'Head'.*Hips, Chest, Neck"),
        (lambda hero: hero.aim("Head", X, relative_to="Nose"), "no joint 'Nose'"),
        (lambda hero: hero.reach("Thigh", X), "'Thigh' in hero.fo3d is too short.*it has 1"),
        (lambda hero: hero.reach("Hips", X), "too short.*it has 0"),
        (lambda hero: hero.reach("Hand", X, chain=["Forearm", "Wrist"]), "too short"),
        (lambda hero: hero.reach("Toe", X, chain=["Thigh", "Shin", "Foot"]), "too long"),
        (lambda hero: hero.reach("Foot", X, pole=np.inf * np.ones(3)), "not inf"),
        (lambda hero: hero.reach("Foot", X, soften=2), "`soften`"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(hero, call, said):
    hero.aim("Head", Z)
    hero.reach("Foot", Y)
    before = hero.snapshot()
    with pytest.raises(SprueError, match=said):
        call(hero)
    assert hero.snapshot() == before

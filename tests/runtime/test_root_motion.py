"""Root motion, against numbers worked out by hand and against a NumPy twin that takes tiny steps."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sprue.assets import Skeleton
from sprue.assets.transforms import rotation
from sprue.clipops import resample
from tests.kernels import layering_twin
from tests.runtime.kit import (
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
    skeleton,
    slide,
    turn,
)

RIG = skeleton(Root=("", 0 * X), Hips=("Root", Y), Spine=("Hips", Y), Arm=("Spine", X), Foot=("Hips", -Y))


def still(*joints):
    return [slide(RIG, joint, (0, RIG.trs[RIG.index[joint], :3])) for joint in joints]


BODY = asset(
    RIG,
    Idle=[*still("Root"), slide(RIG, "Hips", (0, Y), (1, Y + X / 10), (2, Y))],
    Walk=[slide(RIG, "Root", (0, 0 * Z), (2, 2 * Z)), *still("Hips")],
    Dash=[slide(RIG, "Root", (0, 0 * Z), (0.5, 3 * Z), (1, 4 * Z)), *still("Hips")],
    Veer=[slide(RIG, "Root", (0, 0 * Z), (1, Z)), turn(RIG, "Root", Y, (0, 0), (1, 90)), *still("Hips")],
    Climb=[slide(RIG, "Root", (0, 0 * Y), (1, Y + Z)), *still("Hips")],
    Hop=[slide(RIG, "Root", (0, 0 * Y), (0.5, Y + Z), (1, 2 * Z)), *still("Hips")],
    Stride=[*still("Root"), slide(RIG, "Hips", (0, Y + X), (0.5, 1.25 * Y + X + 2 * Z), (1, Y + X + 3 * Z))],
    Wheel=[*still("Root"), slide(RIG, "Hips", (0, Y + X)), turn(RIG, "Hips", Y, (0, 0), (1, 90))],
    Tumble=[
        slide(RIG, "Hips", (0, Y), (1, Y + 4 * Z)),
        turn(RIG, "Hips", X, *((k / 4, 90 * k) for k in range(5))),
    ],
    Sit=[*still("Root"), slide(RIG, "Hips", (0, Y), (1, (Y - Z) / 2))],
    Stance=[turn(RIG, "Hips", Y, (0, 0), (1, 30)), turn(RIG, "Spine", Y, (0, 0), (1, -30))],
    Wave=[slide(RIG, "Arm", (0, X), (1, Y))],
)


def instance(clip=None, body=BODY, default=None, **options):
    hero = described(default=link("default", **default or {}), anims=(anim(RUN, "Dash", reversed=True),))
    hero = Kit({"body.glb": body}, hero).instance()
    hero.root_motion = True
    if clip:
        hero.play_clip(clip, **{"fade": 0} | options)
    return hero


@pytest.mark.parametrize(
    ("clip", "seconds", "position", "facing", "hips"),
    [
        ("Dash", 0.25, 1.5 * Z, 0, Y),
        ("Dash", 2.75, 11.5 * Z, 0, Y),
        ("Dash", 1e6, 4e6 * Z, 0, Y),
        ("Veer", 2, Z + X, 180, Y),
        ("Veer", 4.5, Z / 2, 45, Y),
        ("Climb", 2.5, 2.5 * (Y + Z), 0, Y),
        ("Hop", 0.5, Z, 0, 2 * Y),
        ("Stride", 1.5, 5 * Z, 0, 1.25 * Y + X),
        ("Wheel", 1, X + Z, 90, Y + X),
        ("Tumble", 1.5, 6 * Z, 0, Y),
        ("Idle", 1, 0 * Z, 0, Y + X / 10),
        ("Sit", 0.5, 0 * Z, 0, 0.75 * Y - Z / 4),
        ("Stance", 0.5, 0 * Z, 0, Y),
    ],
)
def test_travel_moves_the_position_and_leaves_the_pose_in_place(clip, seconds, position, facing, hips):
    hero = instance(clip)
    hero.update(seconds)
    close([hero.position, hero.root_delta], [position] * 2, 2e-4)
    close(hero.facing, facing, 0.01)
    hero.position, hero.facing = 0 * X, 0
    close(at(hero, "Hips"), hips, 2e-4)


@pytest.mark.parametrize("clip", BODY.clips)
@pytest.mark.parametrize("form", ["frames", "source keys"])
def test_within_a_cycle_the_body_is_where_it_would_be_without_root_motion(clip, form, monkeypatch):
    if form == "source keys":
        monkeypatch.setattr(resample, "_MOST_KEYS", 20)
    hero, plain = instance(clip), instance(clip)
    plain.root_motion = False
    for _ in range(6):
        for each in hero, plain:
            each.update(0.15)
        close(hero.matrices[2:], plain.matrices[2:], 5e-4)
    assert not plain.position.any() and not plain.root_delta.any()


def test_the_delta_is_that_of_the_last_update_and_nothing_else_moves_it():
    hero = instance("Veer")
    hero.update(1)
    hero.update(0.5)
    hero.seek(0.1)
    hero.play_clip("Walk", phase=0.5)
    close(at(hero, "Root"), Z + X / 2)
    close([*hero.root_delta, hero.root_turn], (0.5, 0, 0, 45), 1e-2)
    hero.update(0)
    assert not hero.root_delta.any()


def test_a_one_shot_stops_at_its_end_and_a_reversed_clip_goes_back():
    hero = instance("Dash", once=True, phase=0.5)
    hero.update(9)
    close(hero.position, Z)
    hero.play(*RUN, fade=0)
    hero.update(1.5)
    close(hero.position, -4 * Z)


@pytest.mark.parametrize(
    ("default", "position", "facing"),
    [
        ({}, 2 * (X - Z), 270),
        ({"scale": (-3, 1, 3)}, 6 * (X + Z), 270),
        ({"rot": (0, 90, 0), "move": (7, 0, 0)}, -2 * (X + Z), 270),
    ],
)
def test_travel_follows_the_facing_the_scale_and_the_description(default, position, facing):
    hero = instance("Veer", default=default)
    hero.facing, hero.scale = 90, 2
    hero.update(2)
    close(hero.position, position, 1e-3)
    close(hero.facing, facing, 0.01)


def test_a_mesh_whose_up_is_z_travels_on_its_own_ground():
    rest = RIG.rest.copy()
    upended = Skeleton.from_matrices(
        ("", "Z up", *RIG.names[1:]), [-1, 0, *(RIG.parents[1:] + 1)], [rest[0], rotation(0, 90), *rest[1:]]
    )
    clips = {name: clip.remapped(range(1, len(RIG) + 1)) for name, clip in BODY.clips.items()}
    body = replace(BODY, skeleton=upended, clips=clips, axes=("+X", "+Z", "-Y"))
    stood_up, lying = instance("Veer", body, {"rot": (90, 0, 0)}), instance("Stride", body)
    for hero in stood_up, lying:
        hero.update(2)
    close([stood_up.position, lying.position], [Z + X, -6 * Y], 1e-3)


def test_a_fade_blends_the_speeds():
    hero = instance("Idle")
    hero.play_clip("Walk", fade=2)
    hero.update(3)
    close(hero.position, 2 * Z)
    hero.play_clip("Idle", fade=3)
    hero.update(9)
    close(hero.root_delta, Z)  # it loses both weight and rate: ∫(1 − t/3)² dt


def test_a_blend_space_covers_the_mean_distance_in_the_mean_cycle():
    hero = instance()
    hero.blend({"Walk": 1, "Dash": 4}, at=2.5, fade=0)
    hero.update(3)
    close(hero.position, 6 * Z)


@pytest.mark.parametrize(
    ("clip", "options", "distance"),
    [
        ("Dash", {}, 4),
        ("Dash", {"weight": 0.25}, 1.75),
        ("Dash", {"mask": "Spine"}, 1),
        ("Dash", {"mask": {"Hips": 0.5}}, 2.5),
        ("Dash", {"additive": True}, 1),
        ("Dash", {"once": True, "speed": 4}, 4.75),
        ("Idle", {}, 0),
        ("Wave", {}, 1),
    ],
)
def test_a_higher_track_takes_over_the_travel_as_far_as_it_takes_over_the_hips(clip, options, distance):
    hero = instance("Walk")
    hero.play_clip(clip, track=1, fade=0, **options)
    hero.update(1)
    close([hero.position, at(hero, "Root")], [distance * Z] * 2)


def test_goals_are_solved_where_the_model_has_got_to():
    hero = instance("Walk")
    hero.aim("Spine", (9, 2, 1))
    hero.update(1)
    close(hero.joint("Spine")[:3, 2], X)


def test_a_steered_model_keeps_the_turn():
    hero = instance("Veer")
    hero.move(180, smooth=False)
    for _ in range(4):
        hero.update(0.5)
    close([*hero.position, hero.facing, hero.look_angle], (1, 0, 1, 180, 180), 1e-2)


def test_a_marker_fires_once_with_root_motion():
    hero, heard = instance("Walk"), []
    hero.on(lambda: heard.append(hero.position[2]), 0.5)
    for seconds in (0.75, 0.5, 0, 0.5):
        hero.update(seconds)
    assert heard == pytest.approx([1.25])


def twin(hero, seconds, steps):
    """Add up each clip's own velocity, by its weight on the hips, in steps far shorter than the kernel's."""
    hero.root_motion, position, facing = False, np.zeros(3), 0.0
    for _ in range(steps):
        before = hero.snapshot()
        hero.update(seconds / steps / 2)
        middle = hero.snapshot()
        hero.update(seconds / steps / 2)
        velocity = np.zeros(4)
        for track, stack in sorted(middle.tracks.items()):
            terms = [*layering_twin.terms(BODY, track, stack)]
            velocity *= 1 - sum(weights[2] for *_, weights in terms)
            for head, name, time, weights in terms:
                duration, ran = (
                    BODY.clips[name].duration,
                    head.position - before.tracks[track][stack.index(head)].position,
                )
                ran *= 2 * (duration if head.space else time < duration)
                own = {"Walk": [*Z, 0], "Idle": [0] * 4, "Veer": [*rotation(1, -90 * time)[:3, 2], 90]}
                velocity += np.array(own[name]) * ran * weights[2]
        position += rotation(1, facing + velocity[3] / 2)[:3, :3] @ velocity[:3]
        facing += velocity[3]
    return position, facing


def busy():
    hero = instance("Walk")
    hero.blend({"Idle": 0, "Walk": 1, "Veer": 2}, at=1.6, fade=0.5)
    hero.update(0.2)
    hero.play_clip("Veer", fade=1.1, speed=1.5)
    hero.play_clip("Walk", track=1, weight=0.7, once=True, phase=0.6, fade=0.3)
    hero.position, hero.facing = 0 * X, 0
    return hero


def test_fades_tracks_and_turns_together_agree_with_the_twin():
    hero = busy()
    position, facing = twin(busy(), 2.0, 800)
    hero.update(2.0)
    close(hero.position, position, 5e-3)
    close(hero.facing, facing, 0.2)


@settings(max_examples=30, deadline=None)
@given(st.lists(st.floats(0, 0.7), min_size=2, max_size=30))
def test_one_long_step_and_many_short_ones_end_in_the_same_place(steps):
    many, one = busy(), busy()
    for step in steps:
        many.update(step)
    one.update(sum(steps))
    close(many.position, one.position, 2e-4)
    close(many.matrices, one.matrices, 5e-4)


@pytest.mark.parametrize("speed", [1, 1e9])
def test_the_longest_step_ends_soon_in_a_finite_place(speed):
    hero = instance()
    hero.blend({"Walk": 1, "Veer": 2}, at=1.5, speed=speed)
    hero.speed = speed
    hero.update(1e9)
    assert np.isfinite(hero.matrices).all()

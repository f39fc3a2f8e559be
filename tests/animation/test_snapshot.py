"""A row's state as data: it comes back whole, and names what another mesh lacks."""

import numpy as np
import pytest

from sprue.animation.state import BlendSample, BlendSpace, Chain, Goal, MixerState, Playhead
from tests.runtime.kit import Kit, X, Y, Z, asset, at, close, skeleton, slide

RIG = skeleton(Arm=("", 0 * X), Tail=("", 9 * Z))
BODY = asset(RIG, Up=[slide(RIG, "Arm", (0, Y), (8, 9 * Y))], Wag=[slide(RIG, "Tail", (0, Z), (8, Z))])


def instance():
    return Kit({"body.glb": BODY}).instance(path="body.glb")


def test_a_state_comes_back_as_it_was_given():
    space = BlendSpace((BlendSample("Up", (0, 0), 8), BlendSample("Wag", (1, 0), 8, 0.25)))
    tracks = {
        0: (
            Playhead("Wag", 0.5, fade=2, faded=1, space=space, shares={"Up": 0.25, "Wag": 0.75}),
            Playhead("Up", 3),
        ),
        7: (Playhead(None, fade=1), Playhead("Up", 1, mask=(("Arm", 0.5),), additive="Wag", speed=2)),
    }
    state, hero = (
        MixerState(tracks, goals=(Goal(Chain("aim", "Tail"), (1, 2, 3)),), root_motion=True),
        instance(),
    )
    assert hero.restore(state) == [] and hero.snapshot() == state


def test_a_snapshot_names_what_another_mesh_lacks():
    space = BlendSpace((BlendSample("Up", (0, 0), 8), BlendSample("Swim", (1, 0), 8)))
    tracks = {0: (Playhead("Up", space=space, shares={"Up": 0.5, "Swim": 0.5}),), 1: (Playhead("Fly"),)}
    goals, hero = (Goal(Chain("reach", "Tail")),), instance()
    lost = hero.restore(MixerState(tracks, turns={"Wing": (0, 0, 0, 1)}, visibility=3, goals=goals))
    assert lost == [
        "the clip 'Swim'",
        "the clip 'Fly'",
        "visibility animation 3",
        "the joint 'Wing'",
        "a chain to reach 'Tail'",
    ]
    close(at(hero, "Arm"), Y / 2)  # the lost clip's share rests


def test_a_restored_clock_that_stands_still_can_be_moved():
    hero = instance()
    hero.restore(MixerState({0: (Playhead("Up", anim_speed=0),)}))
    hero.seek(2)
    assert (hero.time, hero.phase) == pytest.approx((2, 0.25))
    assert np.allclose(at(hero, "Arm"), 3 * Y)

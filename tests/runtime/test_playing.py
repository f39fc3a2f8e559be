"""Requests, clocks, cross-fades and markers, with the numbers worked out by hand."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sprue import SprueError
from sprue.core.settings import Engine
from sprue.model import LayerOverride
from sprue.playback import phase_for_instance
from tests.runtime.kit import (
    HERE,
    IDLE,
    RUN,
    WALK,
    Kit,
    X,
    Y,
    Z,
    anim,
    asset,
    at,
    close,
    described,
    drawable,
    link,
    prop,
    skeleton,
    slide,
)

# In each clip the hip is as far along its own axis as the clip is seconds old.
RIG = skeleton(Hip=("", (0, 0, 0)), Hand=("", (9, 9, 9)), Foot=("", (7, 7, 7)), Tail=("", (5, 5, 5)))
BODY = asset(
    RIG,
    drawable(RIG, "Hip"),
    Idle=[
        slide(RIG, "Hip", (0, 0 * X), (2, 2 * X)),
        slide(RIG, "Hand", (0, X), (2, X)),
        slide(RIG, "Foot", (0, X), (2, X)),
    ],
    Walk=[slide(RIG, "Hip", (0, 0 * Y), (4, 4 * Y)), slide(RIG, "Hand", (0, Y), (4, Y))],
    Run=[slide(RIG, "Hip", (0, 0 * Z), (1, Z))],
)
ANIMS = (anim(IDLE, "Idle"), anim(WALK, "Walk"), anim(RUN, "Run"))
UNMAPPED = (1, 4)


def kit(*links, anims=ANIMS, engine=None, twin=ANIMS, **fields):
    definitions = described(*links, anims=anims, **fields), described(path="twin.fo3d", anims=twin)
    return Kit({"body.glb": BODY, "prop.glb": prop()}, *definitions, engine=engine or Engine())


def playing(pair=WALK, made=None, layers=None, **options):
    hero = (made or kit()).instance(layers)
    hero.play(*pair, **{"fade": 0} | options)
    return hero


def hip(attachment):
    return at(attachment, "Hip")


def test_a_new_instance_stands_frozen_at_its_first_anim_and_its_first_play_takes_effect():
    hero = kit().instance()
    hero.update(1)
    close([hip(hero), at(hero, "Hand")], [0 * X, X])
    assert hero.play(*IDLE)
    hero.update(1)
    close(hip(hero), X)


def test_a_model_without_anims_rests():
    hero = kit(anims=()).instance()
    hero.update(1)
    assert hero.clip is None and hero.time == hero.duration == 0
    close(at(hero, "Hand"), (9, 9, 9))


def test_states_and_actions_go_by_name_too():
    assert playing(("Unarmed", "Walk")).clip == "Walk"


def test_a_clip_loops():
    hero = playing()
    hero.update(9)
    close(hip(hero), Y)


def test_a_start_at_the_very_end_is_a_millisecond_short():
    assert playing(phase=0.25).time == 1
    assert playing(phase=1).time == pytest.approx(3.999)


def test_once_holds_the_end_pose():
    hero = playing(once=True)
    hero.update(3.9)
    assert not hero.finished
    hero.update(50)
    assert hero.finished
    close(hip(hero), 4 * Y)


def test_freeze_holds_the_start_pose_with_no_fade():
    hero = playing(IDLE)
    hero.play(*WALK, phase=0.5, freeze=True)
    close(hip(hero), 2 * Y)
    hero.update(1)
    close(hip(hero), 2 * Y)


@pytest.mark.parametrize(("once", "y"), [(False, 3), (True, 0)])
def test_a_reversed_clip_runs_from_its_end(once, y):
    hero = playing(made=kit(anims=(anim(WALK, "Walk", reversed=True),)), once=once)
    close(hip(hero), 4 * Y)
    hero.update(5)
    close(hip(hero), y * Y)


@pytest.mark.parametrize(
    ("again", "time"),
    [({}, 1), ({"once": True}, 0), ({"phase": 0.5}, 2), ({"fade": 1}, 0), ({"layers": {4: 1}}, 0)],
)
def test_only_an_exact_repeat_of_the_running_loop_is_ignored(again, time):
    hero = playing()
    hero.update(1)
    assert hero.play(*WALK, **{"fade": 0} | again)
    assert hero.time == time


def test_a_one_shot_starts_again_each_time():
    hero = playing(once=True)
    hero.update(1)
    hero.play(*WALK, once=True, fade=0)
    assert hero.time == 0


def test_an_unmapped_pair_keeps_the_clip_but_changes_the_layers():
    hero = playing(made=kit(link("attach", 1, 1, "prop.glb", bone="Hand")))
    hero.update(1)
    assert hero.play(*UNMAPPED, layers={1: 1}) is False
    hero.update(1)
    close(hip(hero), 2 * Y)
    assert len(hero.children) == 1


def test_aliases_apply_once_and_take_the_speed_of_the_mapped_pair():
    anims = (anim(IDLE, "Idle"), anim(WALK, "Walk", speed=2))
    made = kit(anims=anims, action_aliases={5: 3, 3: 1}, state_aliases={0: 1})
    hero = playing((0, 5), made)
    hero.update(1)
    close(hip(hero), 2 * Y)
    assert playing(WALK, made).clip == "Idle"
    assert hero.has_animation(*WALK) and not hero.has_animation(*RUN)


def test_layer_overrides_go_by_the_pair_as_requested():
    overrides = (LayerOverride(RUN, 1, 1, HERE),)
    made = kit(
        link("attach", 1, 1, "prop.glb", bone="Hand"), action_aliases={5: 3}, layer_overrides=overrides
    )
    assert len(playing(RUN, made).children) == 1 and playing(WALK, made).children == []


def test_the_hook_is_asked_until_a_pair_is_mapped_and_children_get_that_pair():
    hero, asked = kit(link("attach", 1, 1, "twin.fo3d", bone="Hand")).instance({1: 1}), []
    hero.substitute = lambda *pair: asked.append(pair) or {(0, 4): UNMAPPED, UNMAPPED: WALK}[pair]
    assert hero.play(0, 4)
    assert asked == [(0, 4), UNMAPPED] and hero.clip == hero.children[0].clip == "Walk"


@pytest.mark.parametrize(
    "hook", [lambda *pair: None, lambda *pair: pair, lambda state, action: (1 - state, action)]
)
def test_a_hook_that_gets_nowhere_is_a_miss(hook):
    hero = playing()
    hero.substitute = hook
    assert not hero.play(*UNMAPPED) and hero.clip == "Walk"


def test_the_four_speeds_multiply_and_children_inherit_only_the_global_one():
    made = kit(
        link("root", 1, 1, speed=3),
        link("attach", 1, 1, "twin.fo3d", bone="Hand", speed=11),
        anims=(anim(WALK, "Walk", speed=2),),
        default=link("default", speed=0.5),
    )
    hero = playing(made=made, layers={1: 1})
    hero.speed, made.context.speed = 5, 7
    hero.update(0.01)
    assert hero.time == pytest.approx(1.05) and hero.rate == 105
    assert hero.children[0].time == pytest.approx(0.77)


def test_children_get_each_request_and_resolve_it_with_their_own_tables():
    made = kit(
        link("attach", 1, 1, "twin.fo3d", bone="Hand"), twin=(anim(WALK, "Run"), anim(UNMAPPED, "Idle"))
    )
    hero = playing(made=made, layers={1: 1}, phase=0.5, once=True)
    hero.update(0.75)
    close(hip(hero.children[0]), Y + Z)
    assert not hero.play(*UNMAPPED) and hero.children[0].clip == "Idle"


def test_in_a_fade_the_old_track_slows_to_a_stop_while_the_new_one_runs():
    hero = playing(IDLE, phase=0.5)
    hero.play(*WALK, fade=1)
    close(hip(hero), X)
    hero.update(0.5)
    # The old track has run for ∫(1 − t) dt = 0.375 s, and the weights are even.
    close(hip(hero), (1.375 * X + 0.5 * Y) / 2)
    hero.update(0.5)
    close(hip(hero), Y)


def test_a_joint_in_one_clip_takes_it_fully_and_one_in_neither_rests():
    hero = playing(IDLE)
    hero.play(*WALK, fade=1)
    hero.update(0.25)
    close([at(hero, name) for name in ("Hand", "Foot", "Tail")], [0.75 * X + 0.25 * Y, X, (5, 5, 5)])
    hero.update(0.75)
    close(at(hero, "Foot"), (7, 7, 7))


@pytest.mark.parametrize(("engine", "seconds"), [(Engine(), 0.075), (Engine(smooth_time_ms=400), 0.2)])
def test_the_fade_takes_the_configured_time_on_the_clips_clock(engine, seconds):
    hero = playing(IDLE, kit(engine=engine, anims=(ANIMS[0], anim(WALK, "Walk", speed=2))))
    hero.play(*WALK)
    hero.update(seconds / 2)
    close(at(hero, "Hand"), (X + Y) / 2)


def test_a_request_in_mid_fade_fades_from_the_mix():
    hero = playing(IDLE)
    hero.play(*WALK, fade=1)
    hero.update(0.5)
    hero.play(*RUN, fade=1)
    close(hip(hero), (0.375 * X + 0.5 * Y) / 2)
    hero.update(0.25)
    # Each older clip slows as the next fades in: ∫(1 − t) dt is 15/32 up to ¾, and 7/32 up to ¼.
    close(hip(hero), 0.75 * (0.25 * 15 / 32 * X + 0.75 * (0.5 + 7 / 32) * Y) + 0.25 * 0.25 * Z)
    hero.update(0.25)
    close(hip(hero), (0.875 * Y + 0.5 * Z) / 2)


def test_an_interrupted_fade_lets_a_joint_that_only_the_oldest_clip_animates_go_gently():
    hero = playing(IDLE)
    hero.play(*WALK, fade=1)
    hero.update(0.5)
    hero.play(*RUN, fade=1)
    close([at(hero, "Foot"), at(hero, "Hand")], [X, (X + Y) / 2])
    hero.update(0.25)
    close(at(hero, "Foot"), 0.375 * X + 0.625 * np.array([7, 7, 7]))  # half of the three quarters that remain


def test_without_interpolation_a_fade_switches_half_way():
    hero = playing(IDLE, kit(interpolate=False))
    hero.play(*WALK, fade=1)
    hero.update(0.49)
    close(at(hero, "Hand"), X)
    hero.update(0.01)
    close(at(hero, "Hand"), Y)


@pytest.mark.parametrize(("before", "hand"), [({}, Y), ({1: 1}, (X + Y) / 2)])
def test_a_fast_transition_bone_snaps_only_when_it_gets_a_new_child(before, hand):
    made = kit(link("attach", 1, 1, "prop.glb", bone="Hand"), fast_transition_bones=("Hand",))
    hero = playing(IDLE, made, before)
    hero.play(*WALK, layers={1: 1}, fade=1)
    hero.update(0.5)
    close([at(hero, "Hand"), hip(hero)], [hand, (0.375 * X + 0.5 * Y) / 2])


@given(st.lists(st.floats(0, 0.7), min_size=2, max_size=30), st.booleans())
def test_one_long_step_and_many_short_ones_end_in_the_same_pose(steps, once):
    many, one = playing(IDLE, phase=0.3), playing(IDLE, phase=0.3)
    for hero in (many, one):
        hero.play(*WALK, fade=2.5, once=once)
    for step in steps:
        many.update(step)
    one.update(sum(steps))
    close(many.matrices, one.matrices, 1e-5)


def test_sixtieths_add_up_to_a_whole_cycle():
    hero = playing(RUN)
    for _ in range(60):
        hero.update(1 / 60)
    close(hip(hero), 0 * Z)


def fired(hero, steps, at, **wanted):
    """The steps in which a marker calls back."""
    calls = []
    hero.on(lambda: calls.append(step), at, **wanted)
    for step, seconds in enumerate(steps):  # noqa: B007 - the callback reads it
        hero.update(seconds)
    return calls


@pytest.mark.parametrize(
    ("options", "at", "steps", "calls"),
    [
        ({}, 0.5, [1.9, 0.1, 0.1, 4], [1, 3]),
        ({}, 0.0, [0, 1, 3, 1], [2]),
        ({"phase": 0.5}, 0.5, [1, 3], [1]),
        ({}, 0.5, [41], [0]),
        ({"once": True}, 1.0, [3, 3, 3, 3], [1]),
        ({"freeze": True}, 0.5, [9], []),
    ],
    ids=["each loop", "not at the start", "nor at a later start", "once a step", "one-shot", "frozen"],
)
def test_a_marker_fires_when_a_step_passes_it(options, at, steps, calls):
    assert fired(playing(**options), steps, at) == calls


@pytest.mark.parametrize(
    ("wanted", "calls"),
    [
        ({"action": "Run"}, [0]),
        ({"action": "Walk"}, []),
        ({"state": "Unarmed"}, [0]),
        ({"clip": "Walk"}, [0]),
    ],
)
def test_markers_match_the_pair_as_requested(wanted, calls):
    assert fired(playing(RUN, kit(action_aliases={5: 3})), [3], 0.5, **wanted) == calls


def test_a_marker_may_play_and_cancel_itself():
    hero = playing(once=True)
    cancel = hero.on(lambda: (hero.play(*RUN, fade=0), cancel()), 1.0)
    hero.update(5)
    hero.update(1.25)
    close(hip(hero), Z / 4)


def test_autoplay_starts_a_sensible_clip_at_the_instances_own_phase():
    heroes = [kit().instance() for _ in range(2)]
    assert [hero.autoplay(index) for index, hero in enumerate(heroes)] == ["Walk", "Walk"]
    for index, hero in enumerate(heroes):
        close(hip(hero), 4 * phase_for_instance("hero.fo3d", index) * Y)
    assert kit().instance(path="prop.glb").autoplay() is None


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda hero: hero.update(float("nan")), "not nan"),
        (lambda hero: hero.update(-0.5), "not -0.5"),
        (lambda hero: hero.update(float("inf")), "not inf"),
        (lambda hero: hero.update("1"), "not '1'"),
        (lambda hero: hero.set_layers({30: 1}), "layer 30"),
        (lambda hero: hero.set_layers({-1: 1}), "layer -1"),
        (lambda hero: hero.set_layers({1: 0.5}), "0.5"),
        (lambda hero: hero.set_layers([1, 2]), r"\[1, 2\]"),
        (lambda hero: hero.play(*RUN, layers={1: 1, 99: 1}), "layer 99"),
        (lambda hero: hero.play(*RUN, layers={1: 1}, phase=1.5), "phase.*1.5"),
        (lambda hero: hero.play(*RUN, fade=-1), "fade.*-1"),
        (lambda hero: hero.play("Unarmed", "Wlak"), "'Wlak'.*'Walk'"),
        (lambda hero: hero.play(2**40, 1), "1099511627776"),
        (lambda hero: hero.play_clip("Wlak"), "'Wlak'.*'Walk'"),
        (lambda hero: hero.joint("Hnad"), "'Hnad'.*'Hand'"),
        (lambda hero: hero.turn_joint("Hip", (0, 1)), r"shape \(2,\)"),
        (lambda hero: hero.turn_joint("Hip", (0, 0, 0, 0)), "no length"),
        (lambda hero: hero.seek(-1), "not -1"),
        (lambda hero: hero.show_group(64, True), "not 64"),
        (lambda hero: hero.choose_visibility(0), "no visibility animation 0"),
        (lambda hero: hero.on("shout", 0.5), "'shout'"),
        (lambda hero: hero.look(float("nan")), "not nan"),
        (lambda hero: setattr(hero, "speed", -1), "not -1"),
        (lambda hero: setattr(hero, "position", (0, np.nan, 0)), "not nan"),
        (lambda hero: setattr(hero, "placement", np.ones((4, 4))), "last row"),
    ],
)
def test_bad_input_is_named_and_leaves_the_instance_as_it_was(call, said):
    hero = playing(made=kit(link("attach", 1, 1, "prop.glb", bone="Hand")))
    hero.update(1)
    with pytest.raises(SprueError, match=said):
        call(hero)
    hero.update(1)
    close(hip(hero), 2 * Y)
    assert hero.layers == {} and hero.children == []


def test_a_hundred_thousand_frames_take_no_more_memory_than_a_thousand():
    hero = playing(made=kit(link("attach", 1, 1, "twin.fo3d", bone="Hand")), layers={1: 1})
    tracemalloc.start()
    try:
        held = []
        for frames in (1_000, 100_000):
            for _ in range(frames):
                hero.update(1 / 60)
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held[1] - held[0] < 10_000

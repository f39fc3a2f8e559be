"""FOnline's locomotion: bodies that look one way while their legs go another.

A call takes a copy of some rows' `directions`, changes it, and then lets `steer` put it into effect.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from sprue.animation.mixer import Mixer
from sprue.animation.state import Chain, Mask
from sprue.assets.quaternions import about
from sprue.core.arguments import one_or_each, switch
from sprue.core.arrays import Array
from sprue.core.enums import ACTION, BUILT_IN
from sprue.core.settings import Settings
from sprue.kernels.clock import LEGS, NO_PAIR
from sprue.kernels.start import OPTIONS, ClipRequest
from sprue.kernels.steering import GAITS, KEEP_TURNING, STEERING, TURN, Rules, choose_gaits, turn_bodies
from sprue.model import Model, Pair
from sprue.runtime.request import PlayRequest

Resolver = Callable[[Pair], Pair]
"""Applies an instance's substitution hook."""


def directions(mixer: Mixer, which: Array, settings: Settings) -> Array:
    """Return a copy of the `STEERING` of some rows. One that has had none starts as the engine does."""
    steering = np.zeros(len(which), STEERING) if mixer.steering is None else mixer.steering.take(which)
    if not steering["is_steered"].all():
        angle = 150.0 if settings.engine.hexagonal else 135.0
        steering[~steering["is_steered"]] = angle, angle, angle, np.nan, 0, 0, True, False, False, True
    return steering


def look(steering: Array, count: int | None, direction: Any) -> Array:
    """Check the argument of `Instance.look`, and return `steering` with it."""
    steering["deferred_look"] = 180 - one_or_each(direction, "direction", count)
    return steering


def move(
    steering: Array, count: int | None, model: Model, direction: Any, speed: Any, smooth: Any, standing: Any
) -> Array:
    """Check the arguments of `Instance.move`, and return `steering` with them."""
    is_smooth = switch(smooth, "smooth")
    if speed is not None:
        steering["speed"] = one_or_each(speed, "speed", count, low=0)
    if standing is not None:
        steering["standing"] = switch(standing, "standing")
    if direction is not None:
        steering["target"] = target = 180 - one_or_each(direction, "direction", count)
        if not is_smooth:
            steering["move"] = target
        if not model.definition.rotation_bone or not model.definition.backward:
            steering["deferred_look"] = target
    return steering


def steer(
    mixer: Mixer, which: Array, steering: Array, settings: Settings, resolve: Resolver | None = None
) -> None:
    """Choose what the legs of some rows do, and adopt their `steering`. If `resolve` raises, nothing changes.

    It is called after a change of direction, of speed or of the body's clip, and is followed by `turn`.
    """
    model, tracks, engine = mixer.model, mixer.tracks, settings.engine
    rules = Rules(
        _twists(model, settings),
        model.definition.backward,
        float(engine.run_start_speed),
        float(engine.turn_angle),
    )
    gaits = choose_gaits(steering, tracks.current("flags", which), tracks.finished(which, LEGS), rules[:])
    if rules.twists and model.anims:
        states = tracks.current("state", which)
        states = np.where((gaits < TURN) | (states == NO_PAIR[0]), 0, states).astype(np.int64)
        keys = states * 16 + gaits
        groups = [keys == key for key in ([keys[0]] if len(keys) == 1 else np.unique(keys))]
        requests = [
            _leg_request(mixer, settings, gaits[same][0], states[same][0], resolve) for same in groups
        ]
        options = np.zeros(len(which), OPTIONS)
        bases = np.where(
            steering["speed"] >= engine.run_start_speed, engine.run_base_speed, engine.walk_base_speed
        )
        options["weight"] = steering["standing"]
        options["speed"] = np.where(steering["speed"], steering["speed"] / bases, 1)
        tracks.make_room(which, LEGS)
        for same, request in zip(groups, requests, strict=True):
            if request is None:
                tracks.adjust(which[same], LEGS, options["weight"][same], options["speed"][same])
            else:
                tracks.play(which[same], request, options[same], np.zeros(len(which), bool))
                steering["turning"][same] = request.clip >= 0 and gaits[same][0] >= TURN
    mixer.edit_steering()[which] = steering


def turn(mixer: Mixer, which: Array, seconds: float, placements: Array, settings: Settings) -> None:
    """Let those of some rows that are steered turn for a time, and set the facings of their `placements`."""
    steering, model, engine = mixer.edit_steering(), mixer.model, settings.engine
    twisted = turn_bodies(steering, which, seconds, placements)
    if not len(twisted) or not _twists(model, settings):
        return
    factors = {
        engine.head_bone: engine.head_turn_factor,
        model.definition.rotation_bone: engine.body_turn_factor,
    }
    for name in (name for name in factors if model.rig.index.get(name)):
        degrees = steering["twist"][twisted, None] * factors[name]
        if settings.flags.engine_steering:
            rotations = about(np.radians(degrees) * (1, 0, 0)) * (degrees != 0)
            mixer.override(twisted, model.rig.index[name], "twist", rotations)
        else:
            chain = mixer.rig.chain(Chain("twist", name))
            mixer.edit_goals().set(
                twisted, chain, angles=((degrees + 180) % 360 - 180) * (1, 0), weight=degrees[:, 0] != 0
            )


def ended_turns(mixer: Mixer) -> Array:
    """Return the rows whose legs have played their turn on the spot to its end, and must be steered again."""
    steering = mixer.edit_steering()
    turning = np.flatnonzero(steering["turning"] & steering["is_steered"])
    return turning[mixer.tracks.finished(turning, LEGS)] if len(turning) else turning


def _twists(model: Model, settings: Settings) -> bool:
    """Return whether a model's torso turns apart from its legs. The engine also asks for an `Anim`."""
    return bool(model.definition.rotation_bone and (model.anims or not settings.flags.engine_steering))


def _leg_request(
    mixer: Mixer, settings: Settings, gait: int, state: int, resolve: Resolver | None
) -> ClipRequest | None:
    """Return what the legs start, or `None` if they go on turning.

    They switch at once, since the engine's fade between their clips lasts a millisecond.
    """
    if gait < 0:
        return None if gait == KEEP_TURNING else ClipRequest(LEGS)
    pair = int(state), BUILT_IN[ACTION][GAITS[gait]]
    request = PlayRequest(resolve(pair) if resolve else pair, once=bool(gait >= TURN)).resolve(mixer.rig)
    mask = mixer.rig.clips.mask_number(_leg_mask(mixer.model, settings))
    return request._replace(track=LEGS, mask=mask) if request else ClipRequest(LEGS)


def _leg_mask(model: Model, settings: Settings) -> Mask:
    """The `leg_bones` with the joints below them, short of the torso. The engine takes none below them."""
    rig, legs = model.rig, settings.engine.leg_bones
    left_out = [model.definition.rotation_bone]
    if settings.flags.engine_steering:
        left_out = [
            name
            for name, above in zip(rig.names[1:], rig.parents[1:].tolist(), strict=True)
            if rig.names[above] in legs
        ]
    return tuple((dict.fromkeys(left_out, 0.0) | dict.fromkeys(legs, 1.0)).items())

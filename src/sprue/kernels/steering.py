"""FOnline's steering: the directions in which rows look and move, and what their legs do about it.

Angles are the engine's own, 180 − direction, in degrees.
"""

from typing import Any, NamedTuple

import numpy as np

from sprue.core.arrays import Array
from sprue.kernels.clock import NO_ROTATE, ONCE
from sprue.kernels.jit import helper, kernel

STEERING = np.dtype(
    [
        ("look", np.float64),
        ("move", np.float64),
        ("target", np.float64),  # the angle towards which `move` turns
        ("deferred_look", np.float64),  # a look that waits while the body plays with `no_rotate`, or NaN
        ("speed", np.float64),
        ("twist", np.float64),  # the angle that the torso and the head were last twisted by
        ("standing", np.bool_),
        ("backward", np.bool_),
        ("turning", np.bool_),
        ("is_steered", np.bool_),  # whether `look` or `move` has been called
    ],
    align=True,
)

GAITS = ("Walk", "WalkBack", "Run", "RunBack", "TurnLeft", "TurnRight")
"""The actions that `choose_gaits` numbers."""
WALK, RUN, TURN, STAND, KEEP_TURNING = 0, 2, 4, -1, -2

_BACKWARD_FROM, _BACKWARD_UNTIL = 95, 85
_TURN_RATE = 10
"""How fast the body turns: a step of 0.01 seconds takes it a tenth of the way to its target."""


class Rules(NamedTuple):
    """What the description and the settings say about a model's legs."""

    twists: bool
    """Whether the torso turns apart from the legs."""
    can_go_backward: bool
    run_start_speed: float
    turn_angle: float


@kernel
def choose_gaits(steering: Array, flags: Array, turns_ended: Array, fields: tuple[Any, ...]) -> Array:
    """Put (k,) new directions into effect, and return for each a number of `GAITS`, or a negative choice.

    `flags` are those of each body's clip, and `fields` are those of `Rules`.
    """
    rules, gaits = Rules(*fields), np.full(len(steering), STAND)
    for i, own in enumerate(steering):
        if not np.isnan(own.deferred_look) and not flags[i] & NO_ROTATE:
            own.look, own.deferred_look = own.deferred_look, np.nan
        if rules.twists:
            own.turning = own.turning and not turns_ended[i]
            gaits[i] = _walk(own, rules) if own.speed else _stand(own, flags[i], rules)
    return gaits


@helper
def _walk(own: Any, rules: Rules) -> int:
    is_far = abs(_wrap(own.look - own.target)) > (_BACKWARD_UNTIL if own.backward else _BACKWARD_FROM)
    own.backward, own.turning = is_far and rules.can_go_backward, False
    return (RUN if own.speed >= rules.run_start_speed else WALK) + int(own.backward)


@helper
def _stand(own: Any, flags: int, rules: Rules) -> int:
    if own.backward:
        own.move, own.target, own.backward = own.look, own.look, False
    apart = _wrap(own.look - own.target)
    if abs(apart) > rules.turn_angle and not flags & ONCE:
        own.target = own.look
        return KEEP_TURNING if own.turning else TURN + int(apart < 0)
    return KEEP_TURNING if own.turning else STAND


@kernel
def turn_bodies(steering: Array, which: Array, seconds: float, placements: Array) -> Array:
    """Turn the steered ones of some rows, and their `placements`. Returns those whose twist changed."""
    twisted, count = np.empty(len(which), np.int64), 0
    for i in which:
        own = steering[i]
        if own.is_steered:
            own.move += _wrap(own.target - own.move) * min(1.0, _TURN_RATE * seconds)
            placements[i].facing = (own.move + 180 * own.backward) % 360
            apart = _wrap(own.look - own.move)
            twist = _wrap(apart + 180 * own.backward) if apart else 0.0
            if twist != own.twist:
                own.twist, twisted[count], count = twist, i, count + 1
    return twisted[:count]


@helper
def _wrap(degrees: float) -> float:
    """The same angle, from −180 to 180."""
    return (degrees + 180) % 360 - 180

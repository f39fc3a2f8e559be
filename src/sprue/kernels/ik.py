"""Inverse kinematics: twists, aims and two-bone reaches, for sixteen rows at a time."""

from typing import Any

import numpy as np

from sprue.core.arrays import Array, Floats
from sprue.kernels.chains import (
    AIM,
    ANGLES,
    HAS_POLE,
    IDENTITY_AT,
    POINT,
    POLE,
    REACH,
    SCRATCH_FLOATS,
    SOFTEN,
    WEIGHT,
    Chains,
    Rows,
    axes_of,
    carry,
    choose_rows,
    everywhere,
    goal_number,
    goal_point,
    origin_of,
)
from sprue.kernels.jit import helper, kernel
from sprue.kernels.simd import LANES, Vector, greater, if_less, largest, lesser, magnitude, splat, square_root
from sprue.kernels.vector3 import (
    PI,
    Axes,
    Vector3,
    across,
    angle_of,
    clamped,
    cosine_and_sine,
    cross,
    dot,
    either,
    length,
    minus,
    plus,
    rotation_between,
    scaled,
    turned,
    unit,
)

_DEGREE = PI / 180
_BEHIND = 135 * _DEGREE
"""An aim that is limited lets go of a point from this far round, so that it passes behind with no jump."""
_NEAR_POLE = 0.02
"""The sine of the angle from straight up or down, within which an aim's yaw fades."""
_TOO_NEAR = 1e-3
"""The part of a model's size, or of a limb's length, within which a point gives no direction."""
_NEARLY_STRAIGHT = 0.15
"""The sine of the bend under which a limb is told by its `hinge` which way to fold."""


@kernel
def solve(goals: Array, chains: Chains, out: Floats) -> None:
    """Bend the (n, J, 4, 4) matrices in `out` towards (n, g) `goals`, one for each chain, in their order."""
    records, links, carried = chains
    scratch = np.zeros(SCRATCH_FLOATS, np.float32)
    scratch[IDENTITY_AT : IDENTITY_AT + 16 : 5] = 1
    for first in range(0, len(goals), LANES):
        for column in range(len(records)):
            chain, span = records[column], slice(first, first + LANES)
            own_links = links[chain.first : chain.first + chain.count]
            rows = Rows(out[span], goals[span], column, own_links, carried, scratch)
            weight = goal_number(rows, WEIGHT)
            if largest(weight) == 0:
                continue
            if chain.kind == REACH:
                _reach(rows, chain, weight)
            elif chain.kind == AIM:
                _aim(rows, chain, weight)
            else:
                _twist(rows, chain, weight)


@helper
def _twist(rows: Rows, chain: Any, weight: Vector) -> None:
    """Turn a joint about the model's vertical."""
    up, pivot = unit(turned(axes_of(rows, 0), everywhere(chain.up))), origin_of(rows, rows.links[0, 0])
    any_level = either(magnitude(up[0]), splat(0.5), everywhere((1.0, 0.0, 0.0)), everywhere((0.0, 0.0, 1.0)))
    forward = unit(across(any_level, up))
    rotation = _yaw_and_pitch(
        (cross(up, forward), up, forward), goal_number(rows, ANGLES) * _DEGREE, splat(0)
    )
    choose_rows(rows, lesser(dot(up, up) - 0.5, weight))
    carry(rows, 0, rotation, pivot, pivot)


@helper
def _aim(rows: Rows, chain: Any, weight: Vector) -> None:
    """Point the last joint at a goal. The joints above it take even shares of the turn."""
    count, end, point = len(rows.links), rows.links[-1, 0], goal_point(rows, POINT, chain)
    own_axes = axes_of(rows, end)
    forward = turned(own_axes, everywhere(chain.forward))
    near, forward = length(forward) * (chain.size * _TOO_NEAR), unit(forward)
    side = unit(cross(unit(turned(own_axes, everywhere(chain.up))), forward))
    choose_rows(rows, lesser(dot(side, side) - 0.5, weight))  # not if the joint is scaled to nothing
    axes = side, cross(forward, side), forward
    limits = goal_number(rows, ANGLES), goal_number(rows, ANGLES + 1)
    pivot = place = origin_of(rows, rows.links[0, 0])
    yaw = pitch = splat(0)
    for k in range(count):
        if k == 0 or k == count - 1:  # the joints above have moved the last, so it looks again
            eye = place if k == count - 1 else origin_of(rows, end)
            yaw, pitch = _angles(turned(axes, minus(point, eye)), limits, weight, near)
        rotation = _yaw_and_pitch(axes, yaw * ((k + 1) / count), pitch * ((k + 1) / count))
        following = origin_of(rows, rows.links[min(k + 1, count - 1), 0])
        carry(rows, k, rotation, pivot, place)
        pivot, place = following, plus(place, turned(rotation, minus(following, pivot)), 1.0)


@helper
def _angles(
    seen: Vector3, limits: tuple[Vector, Vector], weight: Vector, near: Vector
) -> tuple[Vector, Vector]:
    """The yaw and the pitch towards a point that is `seen` from a joint, within limits and by a weight."""
    x, y, z = seen
    level, distance = square_root(x * x + z * z), length(seen)
    yaw, pitch = angle_of(x, z) * clamped(level / (distance * _NEAR_POLE), 0.0, 1.0), angle_of(y, level)
    most_yaw, most_pitch = limits[0] * _DEGREE, limits[1] * _DEGREE
    in_sight = clamped((PI - magnitude(yaw)) / (PI - greater(most_yaw, splat(_BEHIND))), 0.0, 1.0)
    weight = (
        weight * clamped(distance / near - 1.0, 0.0, 1.0) * if_less(limits[0], splat(180), in_sight, splat(1))
    )
    yaw, pitch = clamped(yaw, 0.0 - most_yaw, most_yaw), clamped(pitch, 0.0 - most_pitch, most_pitch)
    return yaw * weight, pitch * weight


@helper
def _yaw_and_pitch(axes: Axes, yaw: Vector, pitch: Vector) -> Axes:
    """The rotation that turns left, up and forward `axes` to the left and then upwards, with no roll."""
    side, up, forward = axes
    (cos_yaw, sin_yaw), (cos_pitch, sin_pitch) = cosine_and_sine(yaw), cosine_and_sine(pitch)
    new_side = minus(scaled(side, cos_yaw), scaled(forward, sin_yaw))
    new_forward = plus(scaled(cross(new_side, up), cos_pitch), up, sin_pitch)
    return rotation_between(axes, (new_side, cross(new_forward, new_side), new_forward))


@helper
def _reach(rows: Rows, chain: Any, weight: Vector) -> None:
    """Bring the end of two bones to a goal. The end keeps the way that it points."""
    top, middle = origin_of(rows, rows.links[0, 0]), origin_of(rows, rows.links[1, 0])
    end = origin_of(rows, rows.links[2, 0])
    upper, lower, span = minus(middle, top), minus(end, middle), minus(end, top)
    a, b, present = length(upper), length(lower), length(span)
    upper, lower, near = unit(upper), unit(lower), (a + b) * _TOO_NEAR
    old_way = either(near, present, unit(span), upper)
    wanted = plus(span, minus(goal_point(rows, POINT, chain), end), weight)
    distance = length(wanted)
    way = unit(plus(wanted, old_way, greater(4.0 * near - 2.0 * distance, splat(0))))
    softens_from = greater((a + b) * (1.0 - goal_number(rows, SOFTEN)), present)
    distance = greater(_softened(distance, a + b, softens_from), greater(magnitude(a - b), near))

    old_hinge = cross(upper, lower)
    usual = unit(turned(axes_of(rows, rows.links[0, 0]), everywhere(chain.hinge)))
    old_hinge = plus(old_hinge, usual, greater(_NEARLY_STRAIGHT - length(old_hinge), splat(0)))
    hinge, has_pole = _swung(unit(across(old_hinge, old_way)), old_way, way), goal_number(rows, HAS_POLE)
    if largest(has_pole) > 0:
        asked = cross(minus(goal_point(rows, POLE, chain), top), way)  # nothing, for a pole on that line
        hinge = _towards(hinge, asked, way, weight * has_pole * clamped(length(asked) / near - 1.0, 0.0, 1.0))

    cosine = clamped((a * a + distance * distance - b * b) / (2.0 * a * distance), -1.0, 1.0)
    new_upper = plus(scaled(way, cosine), cross(way, hinge), square_root(1.0 - cosine * cosine))
    new_middle, new_end = plus(top, new_upper, a), plus(top, way, distance)
    new_lower = unit(minus(scaled(way, distance), scaled(new_upper, a)))
    choose_rows(rows, lesser(lesser(dot(hinge, hinge) - 0.5, lesser(a, b) - near), weight))
    carry(rows, 0, _bone_rotation(upper, old_hinge, new_upper, hinge), top, top)
    carry(rows, 1, _bone_rotation(lower, old_hinge, new_lower, hinge), middle, new_middle)
    no_turn = everywhere((1.0, 0.0, 0.0)), everywhere((0.0, 1.0, 0.0)), everywhere((0.0, 0.0, 1.0))
    carry(rows, 2, no_turn, end, new_end)


@helper
def _softened(distance: Vector, full: Vector, start: Vector) -> Vector:
    """A distance that nears `full` ever more slowly from `start` on, so that no limb snaps straight."""
    past, room = distance - start, greater(full - start, splat(0))
    return if_less(start, distance, start + room * past / square_root(room * room + past * past), distance)


@helper
def _swung(hinge: Vector3, old: Vector3, new: Vector3) -> Vector3:
    """A hinge that lies across a direction, after the shortest turn of that direction to another."""
    half_way = plus(old, new, 1.0)
    square = dot(half_way, half_way)
    mirrored = plus(hinge, half_way, -2.0 * dot(hinge, half_way) / square)
    return unit(across(either(splat(1e-6), square, mirrored, hinge), new))


@helper
def _towards(hinge: Vector3, wanted: Vector3, way: Vector3, weight: Vector) -> Vector3:
    """Turn a hinge about `way`, by a part of the angle to another."""
    sideways = cross(way, hinge)
    cosine, sine = cosine_and_sine(angle_of(dot(wanted, sideways), dot(wanted, hinge)) * weight)
    return plus(scaled(hinge, cosine), sideways, sine)


@helper
def _bone_rotation(old: Vector3, old_hinge: Vector3, new: Vector3, hinge: Vector3) -> Axes:
    """The rotation that takes a bone's direction and its hinge to new ones."""
    old_hinge = unit(across(old_hinge, old))
    return rotation_between((old, old_hinge, cross(old, old_hinge)), (new, hinge, cross(new, hinge)))

"""Inverse kinematics: bends chains of posed joints towards their goals.

It works on the finished matrices, and so does not care how a rig's bones lie in their own axes. A solver
finds a rigid move for each link of its chain, and all the joints that the link carries make that move.
"""

from typing import Any

import numpy as np

from sprue.core.arrays import Array, Floats, Ints
from sprue.kernels.jit import helper, kernel
from sprue.kernels.matrix import times
from sprue.kernels.simd import load, store
from sprue.kernels.vector3 import (
    Axes,
    Vector3,
    across,
    cross,
    direction_of,
    dot,
    length,
    minus,
    origin_of,
    plus,
    read,
    rotation_between,
    scaled,
    turned,
    unit,
)

TWIST, AIM, REACH = range(3)
"""The kinds of chain."""

CHAIN = np.dtype(
    [
        ("kind", np.int32),
        ("first", np.int32),  # where its links start, from the top down; the last is the joint that was named
        ("count", np.int32),
        ("space", np.int32),  # the joint in whose space its points are given, or -1
        ("forward", np.float64, (3,)),  # AIM: in the last joint's own axes
        ("up", np.float64, (3,)),  # AIM: the same. TWIST: in the root's
        ("hinge", np.float64, (3,)),  # REACH: about which the middle joint bends, in the top joint's own axes
        ("size", np.float64),  # AIM: the model's size, as a multiple of `forward`
    ],
    align=True,
)
GOAL = np.dtype(
    [
        ("point", np.float64, (3,)),
        ("pole", np.float64, (3,)),  # REACH
        ("angles", np.float64, (2,)),  # degrees. AIM: the most yaw and pitch. TWIST: the angle, and 0
        ("soften", np.float64),  # REACH: the last part of full stretch, over which the limb slows down
        ("weight", np.float64),  # 0 where a row has no such goal
        ("has_pole", np.bool_),
    ],
    align=True,
)

Chains = tuple[Array, Ints, Ints]
"""The `CHAIN`s; (L, 3) links, each a joint and a span of the next array; and the joints that links carry."""

_BEHIND = np.radians(135)
"""An aim that is limited lets go of a point from this far round, so that it passes behind with no jump."""
_NEAR_POLE = 0.02
"""The sine of the angle from straight up or down, within which an aim's yaw fades."""
_TOO_NEAR = 1e-3
"""The part of a model's size, or a limb's length, within which a point gives no direction."""
_NEARLY_STRAIGHT = 0.15
"""The sine of the bend under which a limb is told by its `hinge` which way to fold."""


@kernel
def solve(goals: Array, chains: Chains, out: Floats) -> None:
    """Bend the (n, J, 4, 4) matrices in `out` towards (n, g) `goals`, one for each chain, in their order."""
    records, links, carried = chains
    flat, move = out.reshape(len(out), out.shape[1] * 16), np.zeros(16, np.float32)
    move[15] = 1
    for i in range(len(goals)):
        for k in range(len(records)):
            goal, chain = goals[i, k], records[k]
            if goal.weight > 0:
                own = links[chain.first : chain.first + chain.count]
                if chain.kind == REACH:
                    _reach(goal, chain, own, carried, flat[i], move)
                elif chain.kind == AIM:
                    _aim(goal, chain, own, carried, flat[i], move)
                else:
                    _twist(goal, chain, own, carried, flat[i], move)


@helper
def _twist(goal: Any, chain: Any, links: Ints, carried: Ints, matrices: Floats, move: Floats) -> None:
    """Turn a joint about the model's vertical."""
    up = unit(direction_of(matrices, 0, read(chain.up, 0, 1)))
    if dot(up, up) > 0.5:
        forward = unit(across((1.0, 0.0, 0.0) if abs(up[0]) < 0.5 else (0.0, 0.0, 1.0), up))
        pivot, axes = origin_of(matrices, links[0, 0]), (cross(up, forward), up, forward)
        _carry(
            links[0],
            _yaw_and_pitch(axes, np.radians(goal.angles[0]), 0.0),
            pivot,
            pivot,
            carried,
            matrices,
            move,
        )


@helper
def _aim(goal: Any, chain: Any, links: Ints, carried: Ints, matrices: Floats, move: Floats) -> None:
    """Point the last joint at a goal. The joints above it take even shares of the turn."""
    end, point = links[-1, 0], _placed(goal.point, chain, matrices)
    forward = direction_of(matrices, end, read(chain.forward, 0, 1))
    near, forward = length(forward) * chain.size * _TOO_NEAR, unit(forward)
    side = unit(cross(direction_of(matrices, end, read(chain.up, 0, 1)), forward))
    if dot(side, side) < 0.5:  # the joint is scaled to nothing
        return
    axes, place = (side, cross(forward, side), forward), origin_of(matrices, links[0, 0])
    yaw, pitch = 0.0, 0.0
    for k in range(len(links)):
        is_last, pivot = k == len(links) - 1, origin_of(matrices, links[k, 0])
        if k == 0 or is_last:  # the joints above have moved the last, so it looks again
            eye = place if is_last else origin_of(matrices, end)
            yaw, pitch = _angles(turned(axes, minus(point, eye)), goal, near)
        share = (k + 1) / len(links)
        rotation = _yaw_and_pitch(axes, yaw * share, pitch * share)
        onward = minus(origin_of(matrices, links[k if is_last else k + 1, 0]), pivot)
        _carry(links[k], rotation, pivot, place, carried, matrices, move)
        place = plus(place, turned(rotation, onward), 1.0)


@helper
def _angles(seen: Vector3, goal: Any, near: float) -> tuple[float, float]:
    """The yaw and the pitch towards a point that is `seen` from a joint, within limits and by the weight."""
    x, y, z = seen
    level, distance = np.sqrt(x * x + z * z), length(seen)
    if distance <= near:
        return 0.0, 0.0
    yaw, pitch = np.arctan2(x, z) * min(level / (distance * _NEAR_POLE), 1.0), np.arctan2(y, level)
    most_yaw, most_pitch = np.radians(goal.angles[0]), np.radians(goal.angles[1])
    weight = goal.weight * min(distance / near - 1, 1.0)
    if most_yaw < np.pi:
        weight *= min((np.pi - abs(yaw)) / (np.pi - max(most_yaw, _BEHIND)), 1.0)
    return min(max(yaw, -most_yaw), most_yaw) * weight, min(max(pitch, -most_pitch), most_pitch) * weight


@helper
def _yaw_and_pitch(axes: Axes, yaw: float, pitch: float) -> Axes:
    """The rotation that turns left, up and forward `axes` to the left and then upwards, with no roll."""
    side, up, forward = axes
    new_side = plus(scaled(side, np.cos(yaw)), forward, -np.sin(yaw))
    new_forward = plus(scaled(cross(new_side, up), np.cos(pitch)), up, np.sin(pitch))
    return rotation_between(axes, (new_side, cross(new_forward, new_side), new_forward))


@helper
def _reach(goal: Any, chain: Any, links: Ints, carried: Ints, matrices: Floats, move: Floats) -> None:
    """Bring the end of two bones to a goal. The end keeps the way that it points."""
    top, middle, end = (
        origin_of(matrices, links[0, 0]),
        origin_of(matrices, links[1, 0]),
        origin_of(matrices, links[2, 0]),
    )
    upper, lower, span = minus(middle, top), minus(end, middle), minus(end, top)
    a, b, present = length(upper), length(lower), length(span)
    if min(a, b) <= (a + b) * _TOO_NEAR:
        return
    upper, lower, near = scaled(upper, 1 / a), scaled(lower, 1 / b), (a + b) * _TOO_NEAR
    old_way = scaled(span, 1 / present) if present > near else upper
    wanted = plus(span, minus(_placed(goal.point, chain, matrices), end), goal.weight)
    distance = length(wanted)
    way = (
        scaled(wanted, 1 / distance)
        if distance > 2 * near
        else unit(plus(wanted, old_way, 4 * near - 2 * distance))
    )
    distance = max(_softened(distance, a + b, max((a + b) * (1 - goal.soften), present)), abs(a - b), near)

    old_hinge = cross(upper, lower)
    bend = length(old_hinge)
    if bend < _NEARLY_STRAIGHT:
        usual = unit(direction_of(matrices, links[0, 0], read(chain.hinge, 0, 1)))
        old_hinge = plus(old_hinge, usual, _NEARLY_STRAIGHT - bend)
    hinge = _swung(unit(across(old_hinge, old_way)), old_way, way)
    if goal.has_pole:
        hinge = _towards_pole(
            hinge, cross(minus(_placed(goal.pole, chain, matrices), top), way), way, near, goal.weight
        )
    if dot(hinge, hinge) < 0.5:
        return

    cosine = min(max((a * a + distance * distance - b * b) / (2 * a * distance), -1.0), 1.0)
    new_upper = plus(scaled(way, cosine), cross(way, hinge), np.sqrt(1 - cosine * cosine))
    new_middle, new_end = plus(top, new_upper, a), plus(top, way, distance)
    new_lower = unit(minus(new_end, new_middle))
    _carry(links[0], _bone_rotation(upper, old_hinge, new_upper, hinge), top, top, carried, matrices, move)
    _carry(
        links[1],
        _bone_rotation(lower, old_hinge, new_lower, hinge),
        middle,
        new_middle,
        carried,
        matrices,
        move,
    )
    _carry(
        links[2], ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)), end, new_end, carried, matrices, move
    )


@helper
def _softened(distance: float, full: float, start: float) -> float:
    """A distance that nears `full` ever more slowly from `start` on, so that no limb snaps straight."""
    past, room = distance - start, max(full - start, 0.0)
    return distance if past <= 0 else start + room * past / np.sqrt(room * room + past * past)


@helper
def _swung(hinge: Vector3, old: Vector3, new: Vector3) -> Vector3:
    """A hinge that lies across a direction, after the shortest turn of that direction to another."""
    closeness = 1 + dot(old, new)
    return plus(hinge, plus(old, new, 1.0), -dot(hinge, new) / closeness) if closeness > 1e-9 else hinge


@helper
def _towards_pole(hinge: Vector3, wanted: Vector3, way: Vector3, near: float, weight: float) -> Vector3:
    """Turn a hinge about `way` towards the one that a pole asks for. A pole on that line asks for none."""
    weight *= min(max(length(wanted) / near - 1, 0.0), 1.0)
    if weight == 1:
        return unit(wanted)
    sideways = cross(way, hinge)
    angle = np.arctan2(dot(wanted, sideways), dot(wanted, hinge)) * weight
    return plus(scaled(hinge, np.cos(angle)), sideways, np.sin(angle))


@helper
def _bone_rotation(old: Vector3, old_hinge: Vector3, new: Vector3, hinge: Vector3) -> Axes:
    """The rotation that takes a bone's direction and its hinge to new ones."""
    old_hinge = unit(across(old_hinge, old))
    return rotation_between((old, old_hinge, cross(old, old_hinge)), (new, hinge, cross(new, hinge)))


@helper
def _placed(numbers: Any, chain: Any, matrices: Floats) -> Vector3:
    """A goal's point in the space of the matrices."""
    point = read(numbers, 0, 1)
    if chain.space < 0:
        return point
    return plus(origin_of(matrices, chain.space), direction_of(matrices, chain.space, point), 1.0)


@helper
def _carry(
    link: Ints, rotation: Axes, pivot: Vector3, place: Vector3, carried: Ints, matrices: Floats, move: Floats
) -> None:
    """Turn the joints of a link about `pivot`, and bring that to `place`."""
    shift = minus(place, turned(rotation, pivot))
    move[0], move[1], move[2], move[3] = rotation[0][0], rotation[0][1], rotation[0][2], shift[0]
    move[4], move[5], move[6], move[7] = rotation[1][0], rotation[1][1], rotation[1][2], shift[1]
    move[8], move[9], move[10], move[11] = rotation[2][0], rotation[2][1], rotation[2][2], shift[2]
    matrix = load(move, 0)
    for k in range(np.uint32(link[1]), np.uint32(link[2])):
        store(matrices, carried[k] * 16, times(matrix, matrices, carried[k] * 16, 4))

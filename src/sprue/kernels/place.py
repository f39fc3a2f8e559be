"""Where top models stand. `sprite_frame.root_matrices` is the NumPy twin."""

from typing import Any

import numpy as np

from sprue.core.arrays import Array, Doubles, frozen
from sprue.kernels.jit import helper, kernel
from sprue.kernels.vector3 import Vector3, plus, scaled, triple, turned

PLACEMENT = np.dtype(
    [("position", np.float64, (3,)), ("facing", np.float64), ("tilt", np.float64), ("scale", np.float64)]
)
"""Where one instance, or one member of a crowd, has been put. Angles are degrees."""
UNPLACED = np.array([((0, 0, 0), 0, 0, 1)], PLACEMENT)
IDENTITY = frozen(np.eye(4), float)

_COSINES, _SINES = np.cos(np.radians(np.arange(360))), np.sin(np.radians(np.arange(360)))

Links = tuple[Doubles, Array]
"""The (L, 4, 4) products T · R · S that descriptions give their top models, and (n,) which each row has."""


@kernel
def place(rows: Array, placements: Array, which: Array, links: Links, outer: Doubles) -> None:
    """Set the `base` of some rows to `outer · position · T · Rx(tilt) · Ry(facing) · R · scale · S`.

    So a description's `Move` does not turn. `outer` is (4, 4), or (n, 4, 4) with one for each row.
    """
    for i in which:
        placed, base, link = placements[i], rows[i].base, links[0][links[1][i]]
        rotation, at = _rotation(placed), i * 16 * (outer.ndim - 2)
        for k in range(4):
            column = link[0, k], link[1, k], link[2, k]
            x, y, z = turned(rotation, column) if k < 3 else plus(column, triple(placed.position), 1.0)
            for j in range(3):
                a, b, c, d = _row(outer, at + 4 * j)
                base[4 * j + k] = a * x + b * y + c * z + d * (k == 3)


@kernel
def follow_travel(placements: Array, links: Links, upright: Doubles, moves: Doubles) -> None:
    """Move and turn (n,) `placements` by the (n, 4) results of `kernels.travel`.

    `upright` is the model's (3, 3) `Model.upright`. `moves` is left with the changes of position and facing.
    """
    for i, placed in enumerate(placements):
        link = links[0][links[1][i]]
        linear = triple(link[0]), triple(link[1]), triple(link[2])
        x = turned(linear, triple(upright[0]))
        y = turned(linear, triple(upright[1]))
        z = turned(linear, triple(upright[2]))
        moved = turned(_rotation(placed), plus(plus(scaled(x, moves[i, 0]), y, moves[i, 1]), z, moves[i, 2]))
        is_mirrored = x[0] * z[2] < x[2] * z[0]
        moves[i, 3] = np.degrees(-moves[i, 3] if is_mirrored else moves[i, 3])
        if moves[i, 3]:
            placed.facing = (placed.facing + moves[i, 3]) % 360
        for k in range(3):
            moves[i, k] = moved[k]
            placed.position[k] += moved[k]


@helper
def _row(matrices: Doubles, at: int) -> tuple[float, float, float, float]:
    return matrices.flat[at], matrices.flat[at + 1], matrices.flat[at + 2], matrices.flat[at + 3]


@helper
def _rotation(placed: Any) -> tuple[Vector3, Vector3, Vector3]:
    """The rows of `Rx(tilt) · Ry(facing) · scale`."""
    cos_y, sin_y = _cosine_and_sine(placed.facing)
    cos_y, sin_y = cos_y * placed.scale, sin_y * placed.scale
    cos_x, sin_x = _cosine_and_sine(placed.tilt) if placed.tilt else (1.0, 0.0)
    return (
        (cos_y, 0.0, sin_y),
        (sin_x * sin_y, cos_x * placed.scale, -sin_x * cos_y),
        (-cos_x * sin_y, sin_x * placed.scale, cos_x * cos_y),
    )


@helper
def _cosine_and_sine(degrees: float) -> tuple[float, float]:
    """Both to 1e-15, by a table and a short series. The library's would take most of the time of `place`."""
    whole = np.rint(degrees)
    x = (degrees - whole) * (np.pi / 180)
    cosine, sine = 1 - x * x / 2 * (1 - x * x / 12), x - x * x * x / 6 * (1 - x * x / 20)
    at = np.uint64(np.int64(whole) % 360)
    return _COSINES[at] * cosine - _SINES[at] * sine, _SINES[at] * cosine + _COSINES[at] * sine

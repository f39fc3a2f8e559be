"""Where top models stand. `sprite_frame.root_matrices` is the NumPy twin."""

import numpy as np

from sprue.core.arrays import Array, Doubles, frozen
from sprue.kernels.jit import kernel

PLACEMENT = np.dtype(
    [("position", np.float64, (3,)), ("facing", np.float64), ("tilt", np.float64), ("scale", np.float64)]
)
"""Where one instance, or one member of a crowd, has been put. Angles are degrees."""
UNPLACED = np.array([((0, 0, 0), 0, 0, 1)], PLACEMENT)
IDENTITY = frozen(np.eye(4), float)


@kernel
def place(rows: Array, placements: Array, which: Array, links: Doubles, outer: Doubles) -> None:
    """Set the `base` of some rows to `outer · position · T · Rx(tilt) · Ry(facing) · R · scale · S`.

    `links`, (4, 4), is the description's own T · R · S, so its `Move` does not turn. `outer` is (4, 4) too.
    """
    for i in which:
        placed, base = placements[i], rows[i].base
        facing, tilt = np.radians(placed.facing), np.radians(placed.tilt)
        cos_y, sin_y = np.cos(facing), np.sin(facing)
        cos_x, sin_x = (np.cos(tilt), np.sin(tilt)) if tilt else (1.0, 0.0)
        for k in range(4):
            x, y, z = links[0, k], links[1, k], links[2, k]
            if k < 3:
                x, y, z = (cos_y * x + sin_y * z), y, (cos_y * z - sin_y * x)
                x, y, z = (
                    placed.scale * x,
                    placed.scale * (cos_x * y - sin_x * z),
                    placed.scale * (sin_x * y + cos_x * z),
                )
            else:
                x, y, z = x + placed.position[0], y + placed.position[1], z + placed.position[2]
            for j in range(3):
                base[4 * j + k] = outer[j, 0] * x + outer[j, 1] * y + outer[j, 2] * z + outer[j, 3] * (k == 3)

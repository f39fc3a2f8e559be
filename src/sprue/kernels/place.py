"""Where the members of a crowd stand. `runtime.placement.root_matrices` is its NumPy twin."""

import numpy as np

from sprue.core.arrays import Array, Doubles
from sprue.kernels.jit import kernel

_RADIANS = np.float32(np.pi / 180)


@kernel
def place(rows: Array, members: Array, which: Array, links: Doubles) -> None:
    """Set the `base` of some rows from their members' `position`, `facing`, `tilt` and `scale`.

    `links`, (4, 4), is the description's own T · R · S.
    """
    for i in which:
        member, base = members[i], rows[i].base
        facing, tilt = member.facing * _RADIANS, member.tilt * _RADIANS
        cos_y, sin_y, cos_x, sin_x = np.cos(facing), np.sin(facing), np.cos(tilt), np.sin(tilt)
        for k in range(3):
            x, y, z = links[0, k] * member.scale, links[1, k] * member.scale, links[2, k] * member.scale
            x, z = cos_y * x + sin_y * z, cos_y * z - sin_y * x
            base[k], base[4 + k], base[8 + k] = x, cos_x * y - sin_x * z, sin_x * y + cos_x * z
            base[4 * k + 3] = links[k, 3] + member.position[k]

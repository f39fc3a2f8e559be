"""Samples a clip's source keys, and sweeps a box through its poses, in float64.

These give what `Clip.sample`, `Clip.pose` and `meshops.bounds.swept_box` give in NumPy, which checking uses.
"""

import math

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats, Ints
from sprue.kernels.jit import helper, kernel

_ROTATION, _STEP = 1, 1
"""The numbers of `ChannelPath.ROTATION` and `Interpolation.STEP`."""
_COLUMNS = (0, 3, 7)
"""Where the values of each `ChannelPath` start in a TRS."""


@kernel
def sample_channels(headers: Ints, keys: Doubles, values: Floats, times: Doubles, trs: Doubles) -> None:
    """Write a `Clip`'s linear and stepped channels into (n, J, 10) TRS, at (n,) times that never fall."""
    first = 0
    for channel in range(len(headers)):
        joint, path, count = headers[channel, 0], headers[channel, 1], headers[channel, 3]
        column, a, last = _COLUMNS[path], first, first + count - 1
        for n in range(len(times)):
            while a < last and keys[a + 1] <= times[n]:
                a += 1
            b, t = a, 0.0
            if a < last and keys[a] <= times[n] and headers[channel, 2] != _STEP:
                b, t = a + 1, (times[n] - keys[a]) / (keys[a + 1] - keys[a])
            if path == _ROTATION and count > 1 and headers[channel, 2] != _STEP:
                _slerp(values[a], values[b], t, trs[n, joint, 3:7])
            else:
                for i in range(3 + (path == _ROTATION)):
                    trs[n, joint, column + i] = values[a, i] + t * (np.float64(values[b, i]) - values[a, i])
        first += count


@helper
def _slerp(a: Floats, b: Floats, t: float, out: Doubles) -> None:
    cosine = 0.0
    for i in range(4):
        cosine += np.float64(a[i]) * b[i]
    angle = math.acos(min(abs(cosine), 1.0))
    of_a, of_b = (math.sin((1 - t) * angle), math.sin(t * angle)) if angle > 1e-9 else (1 - t, t)
    square = 0.0
    for i in range(4):
        out[i] = of_a * a[i] + (-of_b if cosine < 0 else of_b) * b[i]
        square += out[i] * out[i]
    for i in range(4):
        out[i] /= math.sqrt(square) if square > 0 else 1.0


@kernel
def pose_joints(trs: Doubles, animated: Array, rest: Doubles, parents: Ints, world: Doubles) -> None:
    """Fill (n, J, 4, 4) `world` from (n, J, 10) TRS. A joint that is not `animated` is at `rest`."""
    composed, identity = np.eye(4), np.eye(4)
    for n in range(len(trs)):
        for joint in range(len(parents)):
            above = world[n, parents[joint]] if joint else identity
            if animated[joint]:
                _compose(trs[n, joint], composed)
                _multiply(above, composed, world[n, joint])
            else:
                _multiply(above, rest[joint], world[n, joint])


@helper
def _multiply(a: Doubles, b: Doubles, out: Doubles) -> None:
    for i in range(4):
        x, y, z, w = a[i, 0], a[i, 1], a[i, 2], a[i, 3]
        for j in range(4):
            out[i, j] = x * b[0, j] + y * b[1, j] + z * b[2, j] + w * b[3, j]


@helper
def _compose(trs: Doubles, matrix: Doubles) -> None:
    x, y, z, w = trs[3], trs[4], trs[5], trs[6]
    square = x * x + y * y + z * z + w * w
    s = 2 / square if square > 0 else 0.0
    rows = (
        (1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)),
        (s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)),
        (s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)),
    )
    for i in range(3):
        for j in range(3):
            matrix[i, j] = rows[i][j] * trs[7 + j]
        matrix[i, 3] = trs[i]


@kernel
def grow_box(
    points: Doubles,
    influences: Ints,
    weights: Doubles,
    joints: Ints,
    offsets: Doubles,
    world: Doubles,
    box: Doubles,
) -> None:
    """Grow a (2, 3) box around a drawable's (V, 3) points, as (n, J, 4, 4) poses skin them."""
    count = len(world)
    posed, lows, highs = np.empty(count), np.empty(count), np.empty(count)
    rows = np.empty((len(joints), 4, count))  # one row of each binding's matrix, with the poses in lanes
    for axis in range(3):
        for n in range(count):
            for binding in range(len(joints)):
                m, offset = world[n, joints[binding], axis], offsets[binding]
                for j in range(4):
                    rows[binding, j, n] = (
                        m[0] * offset[0, j] + m[1] * offset[1, j] + m[2] * offset[2, j] + m[3] * offset[3, j]
                    )
        lows[:], highs[:] = box[0, axis], box[1, axis]
        for vertex in range(len(points)):
            posed[:] = 0
            for slot in range(weights.shape[1]):
                w, row = weights[vertex, slot], rows[influences[vertex, slot]]
                x, y, z = points[vertex, 0] * w, points[vertex, 1] * w, points[vertex, 2] * w
                for n in range(count if w else 0):
                    posed[n] += row[0, n] * x + row[1, n] * y + row[2, n] * z + row[3, n] * w
            for n in range(count):
                lows[n] = posed[n] if posed[n] < lows[n] else lows[n]
                highs[n] = posed[n] if posed[n] > highs[n] else highs[n]
        box[0, axis], box[1, axis] = lows.min(), highs.max()

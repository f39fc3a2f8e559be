"""Products of unit quaternions (x, y, z, w), on arrays of any leading shape."""

import numpy as np

from sprue.assets.transforms import ROTATION, decompose, normalised
from sprue.core.arrays import Array, Doubles

NO_TURN = np.array([0.0, 0.0, 0.0, 1.0])

_INVERTING = np.array([-1.0, -1.0, -1.0, 1.0])


def _product_table() -> Doubles:
    """Return the (16, 4) map from the outer product of two quaternions to their product."""
    table = np.zeros((4, 4, 4))
    table[3], table[:, 3] = np.eye(4), np.eye(4)
    for a, b, c in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        table[a, a, 3], table[a, b, c], table[b, a, c] = -1, 1, -1
    return table.reshape(16, 4)


_PRODUCT = _product_table()


def product(first: Array, *others: Array) -> Array:
    """Multiply (..., 4) quaternions. As with matrices, the last one turns a vector first."""
    for other in others:
        outer = np.einsum("...i,...j->...ij", first, other)
        first = (outer.reshape(-1, 16) @ _PRODUCT).reshape(*outer.shape[:-2], 4)
    return first


def inverse(turns: Array) -> Array:
    """Return the (..., 4) quaternions that undo some turns."""
    return np.asarray(turns * _INVERTING)


def cross(a: Array, b: Array) -> Array:
    """Return the cross products of (..., 3) vectors, in a fraction of the time that `np.cross` takes."""
    (ax, ay, az), (bx, by, bz) = ((v[..., 0], v[..., 1], v[..., 2]) for v in (a, b))
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], -1)


def turned(turns: Array, vectors: Array) -> Array:
    """Turn (..., 3) vectors by (..., 4) quaternions."""
    doubled = 2 * cross(turns, vectors)
    return np.asarray(vectors + turns[..., 3:] * doubled + cross(turns, doubled))


def arc(start: Array, end: Array) -> Array:
    """Return the (..., 4) shortest turns from (..., 3) directions to others. A zero vector gives no turn."""
    start, end = np.broadcast_arrays(normalised(start), normalised(end))
    turns = np.concatenate([cross(start, end), 1 + (start * end).sum(-1, keepdims=True)], -1)
    if (opposite := turns[..., 3] < 1e-9).any():  # any axis at right angles will do
        across = np.eye(3)[np.abs(start).argmin(-1)]
        turns[..., :3] = np.where(opposite[..., None], cross(start, across), turns[..., :3])
    return normalised(turns)


def about(vectors: Array) -> Array:
    """Return the (..., 4) turns about (..., 3) vectors, each by its length in radians."""
    half = np.linalg.norm(vectors, axis=-1, keepdims=True) / 2
    return np.concatenate([vectors * np.sinc(half / np.pi) / 2, np.cos(half)], -1)


def from_axes(axes: Array) -> Doubles:
    """Return the (4,) turn that takes X, Y and Z to the columns of a (3, 3) rotation matrix."""
    matrix = np.eye(4)
    matrix[:3, :3] = axes
    return decompose(matrix)[ROTATION]

"""Finds the rest transforms that the engine's rig cannot hold, and spreads each over several nodes.

The engine splits a node's float32 matrix into translation, rotation and scale, multiplies them together
again, and compares. Rounding decides that, so the steps here are in the order of ufbx's and glm's.
"""

import numpy as np

from sprue.assets import Asset, Skeleton
from sprue.assets.transforms import IDENTITY_TRS, ROTATION, SCALE, TRANSLATION, compose
from sprue.core.arrays import Array, Doubles
from sprue.meshops.shear import is_sheared
from sprue.meshops.split import split_node

HALF_FLOAT_MAX = 65_504
"""The largest move or scale that the engine's clips hold. They hold every node's rest transform too."""

_LEAST_SCALE = np.finfo(np.float32).eps
_TOLERANCE = np.float32(1e-4)
"""How far an entry may change: by this much, and by this part of itself."""
_WORST_ROUNDING = 7e-7
"""The part of its axis's scale by which float32 rounding can change an entry."""


def has_bad_scale(trs: Array) -> Array:
    """Return a mask of the (J, 10) TRS with a scale that is zero or infinite to the engine."""
    _, scales = _axes(trs)
    return np.asarray(((scales <= _LEAST_SCALE) | np.isinf(scales)).any(0))


def is_changed_by_split(trs: Array) -> Array:
    """Return a mask of the (J, 10) TRS whose matrices do not come back from the engine's split."""
    axes, scales = _axes(trs)
    with np.errstate(all="ignore"):  # a bad scale gives NaN, which compares as unchanged
        scales[0] *= np.sign(trs[:, SCALE]).prod(1)
        back = _rotation_axes(_quaternions(axes / scales[:, None])) * scales[:, None]
        allowed = _TOLERANCE + _TOLERANCE * np.maximum(np.abs(axes), np.abs(back))
        return np.asarray((np.abs(axes - back) > allowed).any((0, 1)))


def is_past_half_floats(trs: Array) -> Array:
    """Return a mask of the (J, 10) TRS whose move or scale no clip of the engine can hold."""
    moves, (_, scales) = np.abs(trs[:, TRANSLATION]).astype(np.float32), _axes(trs)
    return np.asarray(np.maximum(moves.max(1), scales.max(0)) > HALF_FLOAT_MAX)


def is_refused(skeleton: Skeleton) -> Array:
    """Return a (J,) mask of the nodes whose rest transforms the engine refuses in a model with clips."""
    trs = skeleton.trs
    faults = has_bad_scale(trs), is_changed_by_split(trs), is_past_half_floats(trs), is_sheared(skeleton.rest)
    return np.asarray(np.any(faults, 0))


def within_rest_limits(asset: Asset) -> Asset:
    """Split each node that the engine might refuse. The asset must have no shear; a scale of zero stays."""
    while len(joints := np.flatnonzero(needs_split(asset.skeleton.trs))):
        for joint in joints[::-1].tolist():
            asset = split_node(asset, joint, _factors(asset.skeleton.trs[joint]), "_outer")
    return asset


def needs_split(trs: Array) -> Array:
    """Return a mask of the (J, 10) TRS that `within_rest_limits` splits."""
    return np.asarray(is_past_half_floats(trs) | _is_tiny(trs) | _may_round_badly(trs))


def _factors(trs: Doubles) -> Doubles:
    """Factor a TRS into (2, 10): a parent's and its child's, each nearer to the limits."""
    upper, lower = parts = np.array([trs, IDENTITY_TRS])
    if (reach := np.abs(trs[TRANSLATION]).max()) > HALF_FLOAT_MAX:
        upper[:], lower[:] = IDENTITY_TRS, trs
        upper[SCALE] = np.sqrt(reach)
        lower[TRANSLATION] /= upper[SCALE]
    else:
        sizes = np.abs(trs[SCALE])
        upper[SCALE] = 1 if _may_round_badly(trs) else np.sqrt(np.where(sizes, sizes, 1))
    lower[SCALE] = trs[SCALE] / upper[SCALE]
    return parts


def _is_tiny(trs: Array) -> Array:
    sizes = np.abs(trs[:, SCALE])
    return np.asarray(((sizes > 0) & (sizes < 2 * _LEAST_SCALE)).any(1))


def _may_round_badly(trs: Array) -> Array:
    """Return a mask of the (..., 10) TRS that are turned, and scaled enough for rounding to show."""
    allowed = _TOLERANCE * (1 + np.abs(compose(trs)[..., :3, :3]))
    shows = (_WORST_ROUNDING * np.abs(trs[..., None, SCALE]) > allowed).any((-1, -2))
    return np.asarray(shows & trs[..., ROTATION][..., :3].any(-1))


def _axes(trs: Array) -> tuple[Array, Array]:
    """Return the float32 axes of (J, 10) TRS, as (axis, coordinate, J), and their (3, J) lengths."""
    with np.errstate(over="ignore"):
        axes = (_rotation_axes(trs[:, ROTATION].T) * trs[:, SCALE].T[:, None]).astype(np.float32)
        squares = axes * axes
        return axes, np.sqrt(squares[:, 0] + squares[:, 1] + squares[:, 2])


def _quaternions(axes: Array) -> Array:
    """Return the (4, J) unit quaternions of (3, 3, J) unit axes."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = axes
    traces = np.array([xx + yy + zz, xx - yy - zz, yy - xx - zz, zz - xx - yy])
    # These follow glm, which tries w first, so the parts are in the order w, x, y, z until the end.
    largest, joints = traces.argmax(0), np.arange(len(xx))
    part = np.sqrt(traces[largest, joints] + 1) * 0.5
    wx, wy, wz, x_y, x_z, y_z = yz - zy, zx - xz, xy - yx, xy + yx, zx + xz, yz + zy
    products = np.array(
        [[part, wx, wy, wz], [wx, part, x_y, x_z], [wy, x_y, part, y_z], [wz, x_z, y_z, part]]
    )
    parts = products[largest, :, joints].T * (0.25 / part)
    parts[largest, joints] = part
    w, x, y, z = parts * parts
    return np.asarray(parts * (1 / np.sqrt((w + x) + (y + z))))[[1, 2, 3, 0]]


def _rotation_axes(quaternions: Array) -> Array:
    """Return the (3, 3, J) axes of (4, J) quaternions. Unlike `compose`, it keeps their type and length."""
    x, y, z, w = quaternions
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)],
            [2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)],
            [2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)],
        ]
    )

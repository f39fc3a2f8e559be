"""Moves the points of a simplified surface, so that its faces lie amid the surface that they replace.

Collapses leave points on the old surface, so the new faces cut every curve short, and the silhouette shrinks.
This is the fitting step of Hoppe's mesh optimisation: least squares, between samples of the old surface and
their nearest places on the new one.
"""

import numpy as np

from sprue.assets.transforms import area_normals, normalised
from sprue.core.arrays import Array, Doubles, runs
from sprue.meshops.merge import index_sums

_ROUNDS = 6
_INERTIA = 0.05
"""What keeps a point from moving where that gains little."""
_CORNERS = (1 + 3 * np.eye(3)) / 6
"""The barycentric weights of the sample near each corner of an old face."""


def fitting_moves(corners: Doubles, homes: Array, points: Doubles, faces: Array) -> Doubles:
    """Return the (P, 3) moves that fit the (P, 3) `points` of (F, 3) `faces` to (T, 3, 3) old triangles.

    `homes` is (T, 3): the point that each of the old `corners` has been collapsed into.
    """
    samples, crossed = (_CORNERS @ corners).reshape(-1, 3), area_normals(corners).repeat(3, 0)
    normals = normalised(area_normals(points[faces]))
    seekers, tried = _faces_round(homes.ravel(), faces, len(points))
    agrees = np.einsum("ni,ni->n", normals[tried], crossed[seekers]) > 0
    seekers, tried = seekers[agrees], tried[agrees]
    weights = _nearest_weights(points[faces], tried, samples[seekers])
    gaps = samples[seekers] - np.einsum("nk,nki->ni", weights, points[faces[tried]])
    best = np.lexsort(((gaps**2).sum(1), seekers))[np.flatnonzero(np.diff(seekers, prepend=-1))]

    # Only the gap across the old surface counts, or points would slide along a flat one.
    areas, directions = np.linalg.norm(crossed[seekers[best]], axis=1), normalised(crossed[seekers[best]])
    across = np.einsum("ni,ni->n", gaps[best], directions)
    return _least_squares(len(points), faces[tried[best]], weights[best], areas, directions, across)


def _least_squares(
    count: int, owners: Array, weights: Doubles, areas: Doubles, directions: Doubles, gaps: Doubles
) -> Doubles:
    """Return the moves of `count` points that best close the (n,) `gaps` along (n, 3) `directions`.

    Each gap ends at the (n, 3) barycentric `weights` of (n, 3) `owners`. It is solved by Jacobi's method.
    """

    def gathered(values: Doubles) -> Doubles:
        shares = (weights * areas[:, None])[..., None] * values[:, None]
        return index_sums(shares.reshape(-1, values.shape[1]), owners.ravel(), count)

    masses = gathered(np.ones((len(gaps), 1))) + 1e-300
    stiffness = gathered((directions[:, :, None] * directions[:, None]).reshape(-1, 9)) / masses
    compliance = np.linalg.inv(stiffness.reshape(-1, 3, 3) + _INERTIA * np.eye(3))
    moves = np.zeros((count, 3))
    for _ in range(_ROUNDS):
        closed = np.einsum("ni,ni->n", np.einsum("nk,nki->ni", weights, moves[owners]), directions)
        pulls = gathered(directions * (gaps - closed)[:, None]) / masses
        moves += np.einsum("pij,pj->pi", compliance, pulls - _INERTIA * moves)
    return moves


def _faces_round(homes: Array, faces: Array, count: int) -> tuple[Array, Array]:
    """Pair each index of `homes` with every face that has that point as a corner. The indices rise."""
    order, uses = np.argsort(faces.ravel(), kind="stable"), np.bincount(faces.ravel(), minlength=count)
    seekers, steps = runs(uses[homes])
    return seekers, order[(np.cumsum(uses) - uses)[homes[seekers]] + steps] // 3


def _nearest_weights(corners: Doubles, tried: Array, samples: Doubles) -> Doubles:
    """Return (n, 3): the barycentric weights of the place on each tried face that is nearest its sample."""
    sides, crossed = np.roll(corners, -1, 1) - corners, area_normals(corners)
    inwards = np.cross(crossed[:, None], sides) / ((crossed**2).sum(1)[:, None, None] + 1e-300)
    offsets = samples[:, None] - corners[tried]
    weights = np.roll(np.einsum("nki,nki->nk", offsets, inwards[tried]), -1, 1)

    beyond = np.flatnonzero((weights < 0).any(1))
    offsets, sides = offsets[beyond], sides[tried[beyond]]
    along = (np.einsum("nki,nki->nk", offsets, sides) / ((sides**2).sum(2) + 1e-300)).clip(0, 1)
    side = ((offsets - along[..., None] * sides) ** 2).sum(2).argmin(1)
    part = np.take_along_axis(along, side[:, None], 1)
    weights[beyond] = np.eye(3)[side] * (1 - part) + np.eye(3)[(side + 1) % 3] * part
    return np.asarray(weights)

"""Finds the order in which to collapse a mesh's edges. `simplify` explains points and wedges.

It works in rounds, with no loop over edges. Each round makes those of the cheapest collapses that share no
face.
"""

from typing import NamedTuple

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats, Ints
from sprue.meshops.quadrics import quadrics, squares

AREA_POWER = 0.125
"""A collapse costs its error times this power of the area that it moves. At 0, the large faces that shape a
silhouette go as readily as small ones. Higher powers gain little more, and raise the largest error."""
_FEWEST = 0.02
"""Collapsing stops at this part of the triangles."""
_CHEAPEST = 0.3
"""The part of the possible collapses that each round tries."""
_LEAST_COSINE = 0.2
"""No collapse may turn a face further than to this cosine."""


class Surface(NamedTuple):
    """What decides the cost of moving P points with their W wedges. Attributes are scaled to distances."""

    positions: Doubles
    """(P, 3)"""
    motion: Doubles
    """(P, any): the attributes that a point takes from the one that it moves onto."""
    paint: Doubles
    """(W, any): those that belong to a wedge."""
    points: Ints
    """(W,): the point of each wedge."""
    meshes: Array
    """(W,): the mesh of each wedge. It can move only onto a point that this mesh has a vertex at."""


class _Edges(NamedTuple):
    """The E edges between points, in each direction, and the N moves of wedges that collapsing them takes."""

    starts: Array
    ends: Array
    faces: Array
    """(E,): how many faces have the edge."""
    is_allowed: Array
    """(E,) bool: whether its start may move onto its end, without closing a seam or denting a border."""
    owners: Array
    """(N,): the edge of each move."""
    wedges: Array
    partners: Array
    """(N,): the wedge that each of `wedges` would join, or itself."""


def collapse_edges(surface: Surface, triangles: Array) -> tuple[Ints, Ints, Floats, Floats, Ints]:
    """Return the fields of `Collapses` from `targets` on, given (T, 3) faces of wedges."""
    positions, motion, paint, points, _ = surface = surface._replace(points=surface.points.copy())
    count, fewest = len(points), max(_FEWEST * len(triangles), 4)
    targets, steps = np.tile(np.arange(count), (2, 1)), np.full((2, count), -1)
    triangles = triangles[has_area(points[triangles])]
    total, refused, made = len(triangles), np.zeros(0, np.int64), 0
    measures, losses = [np.zeros((2, 1))], [np.zeros(1, int)]
    forms = quadrics(positions[points], np.hstack([motion[points], paint]), triangles)
    while len(triangles) > fewest:
        edges, corners = _edges_of(surface, triangles), points[triangles]
        goals = edges.ends[edges.owners]
        sums = squares(
            forms[edges.wedges], positions[goals], np.hstack([motion[goals], paint[edges.partners]])
        )
        areas = np.bincount(edges.owners, forms[edges.wedges, -1]) + 1e-30
        errors = np.sqrt(np.maximum(np.bincount(edges.owners, sums), 0) / areas)
        costs = errors * areas**AREA_POWER
        tried = _cheapest(edges, costs, np.isin(edges.starts * count + edges.ends, refused))
        if not len(tried):
            break
        flips = _would_flip(edges.starts[tried], edges.ends[tried], corners, positions)
        refused = np.append(refused, edges.starts[tried[flips]] * count + edges.ends[tried[flips]])
        chosen = tried[~flips][_sharing_no_face(edges.starts[tried[~flips]], corners, count)]

        ranks, starts = np.full(len(costs), -1), edges.starts[chosen]
        ranks[chosen], made = made + np.arange(len(chosen)), made + len(chosen)
        moving = ranks[edges.owners] >= 0
        joining = moving & (edges.wedges != edges.partners)
        sources, partners = edges.wedges[joining], edges.partners[joining]
        targets[0, sources], steps[0, sources] = partners, ranks[edges.owners[joining]]
        targets[1, starts], steps[1, starts] = edges.ends[chosen], ranks[chosen]
        np.add.at(forms, partners, forms[sources])
        measures.append(np.array([errors[chosen], costs[chosen]]))
        losses.append(edges.faces[chosen])
        refused = refused[~np.isin(refused // count, corners[np.isin(corners, starts).any(1)])]
        points[edges.wedges[moving]] = goals[moving]
        triangles = targets[0, triangles[has_area(points[triangles])]]
    rising = np.maximum.accumulate(np.hstack(measures), axis=1).clip(max=np.finfo(np.float32).max)
    return (
        targets.astype(np.int32),
        np.where(steps < 0, made, steps).astype(np.int32),
        rising[0].astype(np.float32),
        rising[1].astype(np.float32),
        (total - np.cumsum(np.concatenate(losses))).astype(np.int32),
    )


def has_area(corners: Array) -> Array:
    """Return (T,) bool: which of (T, 3) faces have three different points."""
    a, b, c = corners.T
    return np.asarray((a != b) & (b != c) & (c != a))


def _edges_of(surface: Surface, triangles: Array) -> _Edges:
    points, count = surface.points, np.int64(len(surface.points))
    keys = triangles[:, (0, 1, 2, 1, 2, 0)] * count + triangles[:, (1, 2, 0, 0, 1, 2)]
    keys, faces = np.unique(keys, return_counts=True)
    wedge_starts, wedge_ends = np.divmod(keys, count)
    pairs, kinds = np.unique(points[wedge_starts] * count + points[wedge_ends], return_inverse=True)
    (starts, ends), faces = np.divmod(pairs, count), np.bincount(kinds, faces).astype(int)

    # Each edge has a move for every wedge that is left at its start.
    live = np.flatnonzero(np.bincount(wedge_starts))
    live = live[np.argsort(points[live], kind="stable")]
    in_use, ranks = np.bincount(points[live]), np.zeros(count, np.int64)
    ranks[live] = np.arange(len(live))
    sizes = in_use[starts]
    owners, shifts = np.repeat(np.arange(len(pairs)), sizes), np.cumsum(sizes) - np.cumsum(in_use)[starts]
    wedges, along = live[np.arange(len(owners)) - shifts[owners]], shifts[kinds] + ranks[wedge_starts]
    partners = wedges.copy()
    partners[along] = wedge_ends

    is_barred, alone = np.bincount(along, minlength=len(wedges)) > 1, np.flatnonzero(partners == wedges)
    homes = surface.meshes * count
    is_barred[alone] = ~np.isin(homes[wedges[alone]] + ends[owners[alone]], homes + points)
    is_allowed = np.bincount(owners, is_barred) == 0
    is_allowed &= (faces == 1) | (np.bincount(starts, faces == 1)[starts] == 0)
    return _Edges(starts, ends, faces, is_allowed, owners, wedges, partners)


def _cheapest(edges: _Edges, costs: Doubles, is_refused: Array) -> Array:
    """Return the cheapest edge of each of the points that are cheapest to move, cheapest first."""
    allowed = np.flatnonzero(edges.is_allowed & ~is_refused)
    # Ties, as on a flat grid, are shuffled: in a row, each would have to wait for its neighbour.
    allowed = allowed[np.lexsort((allowed * 0x9E3779B1 % 2**32, costs[allowed].astype(np.float32)))]
    best = allowed[np.sort(np.unique(edges.starts[allowed], return_index=True)[1])]
    return best[: int(_CHEAPEST * len(best)) + 1]


def _would_flip(starts: Array, ends: Array, corners: Array, positions: Doubles) -> Array:
    """Return (n,) bool: which of some collapses would turn over one of the faces that it leaves."""
    numbers = np.full(len(positions), -1)
    numbers[starts] = np.arange(len(starts))
    faces, at = np.nonzero(numbers[corners] >= 0)
    own, second, third = (corners[faces, (at + k) % 3] for k in range(3))
    goal = ends[numbers[own]]
    before, after = (
        np.cross(positions[second] - positions[each], positions[third] - positions[each])
        for each in (own, goal)
    )
    least = _LEAST_COSINE * np.sqrt((before**2).sum(1) * (after**2).sum(1))
    flipped = ((before * after).sum(1) <= least) & (goal != second) & (goal != third) & before.any(1)
    return np.asarray(np.bincount(numbers[own], flipped, len(starts)) > 0)


def _sharing_no_face(starts: Array, corners: Array, count: int) -> Array:
    """Return (n,) bool: as many of some points as no face has two of. Earlier ones go first."""
    ranks, is_chosen = np.full(count, count), np.zeros(count, bool)
    ranks[starts] = np.arange(len(starts))
    while len(corners := corners[(ranks[corners] < count).any(1)]):
        own, wins = ranks[corners], ranks < count
        wins[corners[own > own.min(1, keepdims=True)]] = False
        is_chosen |= wins
        ranks[corners[wins[corners].any(1)]] = count
    return np.asarray(is_chosen[starts])

"""Lays a blend space out as the triangles that `kernels.blend_space` searches."""

from itertools import combinations, pairwise, product

import numpy as np

from sprue.animation.state import BlendSpace
from sprue.core.arrays import Array, Doubles
from sprue.kernels.blend_space import CELL, HANDOVER_BINS
from sprue.kernels.clock import NO_CLIP
from sprue.model import Model


def pack_space(model: Model, space: BlendSpace, first: int) -> Array:
    """Return the `CELL`s of a space, which are to start at `first`. A clip that the model lacks rests."""
    found = (model.find_clip(sample.clip) for sample in space.samples)
    clips = np.array([NO_CLIP if clip is None else clip for clip in found])
    points, seconds, offsets = (
        np.array([getattr(sample, name) for sample in space.samples])
        for name in ("point", "seconds", "offset")
    )
    corners = triangulate(points)
    cells = np.zeros(len(corners), CELL)
    for name, values in ("points", points), ("seconds", seconds), ("offsets", offsets), ("clips", clips):
        cells[name] = values[corners]
    cells["samples"], cells["first"], cells["end"] = corners, first, first + len(cells)
    cells["no_handover"] = _between_events(model, dict(zip(clips.tolist(), offsets.tolist(), strict=True)))
    return cells


def triangulate(points: Doubles) -> Array:
    """Return the (T, 3) Delaunay triangles of (n, 2) points. Those of a line repeat a corner."""
    points = (points - points.mean(0)) / np.maximum(np.ptp(points, axis=0).max(), 1e-300)
    triples = np.array([*combinations(range(len(points)), 3)], int).reshape(-1, 3)
    # A triangle is Delaunay's if no point lies under its plane, once all are lifted to a paraboloid. Four
    # points on a circle, as in any grid, tie: each is lifted by a different trifle, which settles that.
    lifted = np.column_stack([points, (points**2).sum(1) + 1e-7 * np.sqrt(np.arange(len(points)) + 2) ** 3])
    a, b, c = lifted[triples].swapaxes(0, 1)
    normals = np.cross(b - a, c - a)
    above = np.einsum("tpk,tk->tp", lifted - a[:, None], normals * np.sign(normals[:, 2:]))
    np.put_along_axis(above, triples, 0, 1)
    triangles = triples[(np.abs(normals[:, 2]) > 1e-9) & (above >= 0).all(1)]
    if len(triangles):
        return np.asarray(triangles)
    order = np.argsort(points[:, np.ptp(points, axis=0).argmax()], kind="stable").tolist()
    return np.array([(min(pair), max(pair), max(pair)) for pair in pairwise(order)] or [(0, 0, 0)])


def _between_events(model: Model, offsets: dict[int, float]) -> int:
    """Return a bit for each part of a blend's cycle in which one clip has passed an event and another not.

    If the lead changed there, the event would fire twice, or not at all.
    """
    bins: set[int] = set()
    for moments in model.events.values():
        phases = {
            clip: [phase - offset for c, phase in moments if c == clip] for clip, offset in offsets.items()
        }
        for ours, theirs in product(filter(None, phases.values()), repeat=2):
            for phase in ours:
                gap = min(((other - phase + 0.5) % 1 - 0.5 for other in theirs), key=abs)
                start, end = (int(np.floor(edge * HANDOVER_BINS)) for edge in sorted((phase, phase + gap)))
                bins |= {number % HANDOVER_BINS for number in range(start, end + 1) if gap}
    return sum(1 << number for number in bins) if len(bins) < HANDOVER_BINS else 0

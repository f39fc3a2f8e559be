"""Sorts the wearers of a frame into draws, and writes their palettes.

A *wearing* is one mesh on one part. Each outfit has a list of them, and each needs one *block*: a run of
bindings, which becomes a run of palettes. Wearings of one wearer that name the same block share that run.
The joints of a block belong to one *source*, which is the top model or a link that has a mixer.
"""

from typing import Any, NamedTuple

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats, Ints
from sprue.kernels.jit import helper, kernel
from sprue.kernels.palettes import BLOCK, ROW, START
from sprue.kernels.simd import load_index

LEVELS = 6
"""The most levels of detail that a mesh has. Level l of mesh m is the *slot* `m * LEVELS + l`."""
ALWAYS = -1
"""The `group` of a wearing that no visibility animation hides."""
CULLED = -1.0

WEARING = np.dtype(
    [
        ("source", np.int32),
        ("block", np.uint32),
        ("mesh", np.uint32),
        ("group", np.int32),  # its visibility group, in its source
        ("radius", np.float32),  # no vertex gets farther from the wearer's root, in the root's units
        ("scale", np.float32),  # from the units of its mesh's errors to those
        ("morphs", np.bool_),
    ],
    align=True,
)


class Lists(NamedTuple):
    """The wearings of all outfits."""

    starts: Ints
    """(L + 1,): where each outfit's list starts in `items`."""
    items: Ints
    wearings: Array
    block_starts: Ints
    """(blocks + 1,): where each block starts among all bindings."""
    errors: Floats
    """For each slot, how far its surface strays. It is infinite for a level that the mesh lacks."""


class Wearers(NamedTuple):
    """Some k wearers, who are numbered from `first` within a frame."""

    first: int
    ids: Array
    lists: Ints
    """(k,): the number of each one's list, or -1."""
    allowed: Floats
    """(k,): the result of `allowed_errors`; or empty, to keep everyone at full detail."""


class Entries(NamedTuple):
    """One entry for each mesh that shows on each wearer, by slot. What does not fit is only counted."""

    edges: Array
    """(slots + 1,): where the room of each slot starts."""
    ends: Array
    """(slots,): where its entries end."""
    totals: Array
    """(2,): the number of jobs, and of palettes."""
    jobs: Ints
    """(room, 3): the jobs of `kernels.palettes`."""
    ids: Array
    palette_starts: Ints
    wearers: Ints
    wearings: Ints
    """It is written only for meshes with morph targets."""


@kernel
def allowed_errors(
    roots: Floats, numbers: Ints, fields: tuple[Array, ...], planes: Doubles, depth: Doubles, out: Floats
) -> None:
    """Write, for each of k wearers, how far its surface may stray in its root's units; or `CULLED`.

    `roots` is (k, 16), and `numbers` names each wearer's list. A point is in view if it is in front of all
    the (P, 4) unit `planes`. There it may stray by its product with the (4,) `depth`.
    """
    lists, slope = Lists(*fields), np.sqrt(depth[0] ** 2 + depth[1] ** 2 + depth[2] ** 2)
    for i in range(len(numbers)):
        radius, out[i] = np.float32(0), CULLED
        if numbers[i] < 0:
            continue
        for item in range(lists.starts[numbers[i]], lists.starts[numbers[i] + 1]):
            radius = max(radius, lists.wearings[np.uint32(load_index(lists.items, item))].radius)
        x, y, z, scale = roots[i, 3], roots[i, 7], roots[i, 11], _stretch(roots, i)
        is_seen = True
        for p in range(len(planes)):
            is_seen &= (
                planes[p, 0] * x + planes[p, 1] * y + planes[p, 2] * z + planes[p, 3] >= -radius * scale
            )
        if is_seen:
            nearest = depth[0] * x + depth[1] * y + depth[2] * z + depth[3] - slope * radius * scale
            out[i] = max(nearest, 0.0) / max(scale, 1e-30)


@helper
def _stretch(m: Floats, i: int) -> float:
    """The most that a matrix can lengthen a vector, or with shear a little more."""
    xx = m[i, 0] * m[i, 0] + m[i, 4] * m[i, 4] + m[i, 8] * m[i, 8]
    yy = m[i, 1] * m[i, 1] + m[i, 5] * m[i, 5] + m[i, 9] * m[i, 9]
    zz = m[i, 2] * m[i, 2] + m[i, 6] * m[i, 6] + m[i, 10] * m[i, 10]
    xy = abs(m[i, 0] * m[i, 1] + m[i, 4] * m[i, 5] + m[i, 8] * m[i, 9])
    xz = abs(m[i, 0] * m[i, 2] + m[i, 4] * m[i, 6] + m[i, 8] * m[i, 10])
    yz = abs(m[i, 1] * m[i, 2] + m[i, 5] * m[i, 6] + m[i, 9] * m[i, 10])
    return float(np.sqrt(max(xx + xy + xz, yy + xy + yz, zz + xz + yz)))


@kernel
def list_entries(
    source: int, places: Ints, masks: Array, wearers: tuple[Any, ...], lists: tuple[Array, ...],
    entries: tuple[Array, ...],
) -> None:  # fmt: skip
    """Add the wearings of one source to some `Entries`, given its `Wearers` and their `Lists`.

    `places` has the wearer of each of the source's n rows, and `masks` their visibility groups.
    """
    written = np.full((len(Lists(*lists).block_starts), 2), -1, np.int32)
    _list_entries(source, places, masks, Wearers(*wearers), Lists(*lists), Entries(*entries), written)


@helper
def _list_entries(
    source: int, places: Ints, masks: Array, wearers: Wearers, lists: Lists, out: Entries, written: Ints
) -> None:
    """`written` has, for each block, the last row that needed it and where that row's palettes start."""
    job, palette = out.totals[0], out.totals[1]
    for row in range(len(places)):
        wearer = np.uint32(places[row])
        number = wearers.lists[wearer]
        error = wearers.allowed[wearer] if len(wearers.allowed) else np.float32(0)
        if number < 0 or error == CULLED:
            continue
        for item in range(load_index(lists.starts, number), load_index(lists.starts, number + 1)):
            index = np.uint32(load_index(lists.items, item))
            wearing = lists.wearings[index]
            if wearing.source != source:
                continue
            if wearing.group != ALWAYS and not masks[row] >> np.uint64(wearing.group) & np.uint64(1):
                continue
            block, slot = wearing.block, np.uint32(wearing.mesh * LEVELS)
            if written[block, 0] != row:
                written[block, 0], written[block, 1], at = row, palette, np.uint64(job)
                if job < len(out.jobs):
                    out.jobs[at, ROW], out.jobs[at, BLOCK], out.jobs[at, START] = row, block, palette
                job += 1
                palette += load_index(lists.block_starts, block + 1) - load_index(lists.block_starts, block)
            for finer in range(slot, slot + LEVELS - 1 if error else 0):
                slot = np.uint32(slot + (lists.errors[np.uint32(finer + 1)] * wearing.scale <= error))
            at = np.uint64(out.ends[slot])
            out.ends[slot] += 1
            if at < out.edges[np.uint32(slot + 1)]:
                out.ids[at], out.palette_starts[at] = wearers.ids[wearer], written[block, 1]
                out.wearers[at] = wearers.first + wearer
                if wearing.morphs:
                    out.wearings[at] = index
    out.totals[0], out.totals[1] = job, palette

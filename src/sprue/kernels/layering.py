"""Lays the terms of one row over each other, and composes the result into local matrices.

Within a track, a joint takes each term by its weight times its mask, and keeps the rest from the tracks
below. The terms are blended in one at a time, each by its part of the weight that has been blended so far.
"""

from typing import Any, NamedTuple

import numpy as np

from sprue.core.arrays import Array, Floats, Ints
from sprue.kernels.blend import (
    POSE_BLOCK,
    added,
    blend,
    load_pose,
    normalised,
    slerp_curve,
    store_pose,
)
from sprue.kernels.blend_space import NO_CELL
from sprue.kernels.clock import ADDITIVE, EVERY_JOINT, NO_CLIP, OWN_FIRST_FRAME, clip_time, has_arrived
from sprue.kernels.fade import fade
from sprue.kernels.hierarchy import compose
from sprue.kernels.jit import helper
from sprue.kernels.sample import Clips, first_frame, locate, sample
from sprue.kernels.simd import LANES, Vector, greater, lesser, load, splat, store
from sprue.kernels.source_keys import sample_source
from sprue.kernels.terms import track_end


class Rig(NamedTuple):
    """The constants of one rig. Each joint has a lane, and those that some clip animates have the first."""

    plan: Ints
    """(J − 1, 3): each joint but the root, with its parent and its `local_offset`. Parents come first."""
    rest: Floats
    """The rest pose, laid out as local matrices are."""
    sheared: Ints
    """The animated lanes whose rest has shear, which no TRS can hold."""
    fast: Ints
    """The lanes of the fast-transition joints."""
    blocks: int
    """How many blocks of sixteen lanes are sampled."""
    interpolate: bool


class Scratch(NamedTuple):
    """The buffers in which one row is posed."""

    locals: Floats
    """The local matrices of four rows, which take turns."""
    below: Floats
    """The blend of the terms so far."""
    weights: Floats
    """For each lane, how far the present term replaces that blend."""
    blended: Floats
    """For each lane, the weight that is in that blend, if the present track's weights add up to 1."""
    driven: Floats
    """For each lane, more than 0 if any term drives it. Only a rig with shear needs that."""
    first_frame: Floats
    """The pose of the first term, if its clip plays from its source keys."""
    frame: Floats
    """The pose of a later term, if its clip plays from its source keys."""


@helper
def lay_terms(
    playheads: Array, terms: Array, count: int, in_place: bool, rig: Rig, clips: Clips, scratch: Scratch,
    local: Floats, out: Floats, soon: int,
) -> None:  # fmt: skip
    """Blend `count` terms into `local` matrices. Meanwhile fetch the matrices that lie in `out` at `soon`."""
    tables, covering = clips.tables, covering_terms(playheads, terms, count)
    under_keys, under_at = clips.keys, first_frame(tables[NO_CLIP])
    total, is_stored = 0.0, False
    for k in range(count):
        term = terms[k]
        head, table = playheads[term.playhead], tables[tables[term.clip].in_place if in_place else term.clip]
        time = clip_time(head, head.position, term.offset, table.duration)[1]
        keys, at = clips.keys, locate(time, table, clips.times)
        if table.channels:
            keys = scratch.frame if k else scratch.first_frame
            at = sample_source(time, table, clips, keys)
        total += term.weight

        if k == 0 and covering:  # it is sampled with the next term, and so never stored
            under_keys, under_at = keys, at
            _note_driven(True, clips.keys[EVERY_JOINT:], table, rig, clips, scratch)
            for block in range(rig.blocks if count == 1 else 0):
                compose(sample(keys, at, block), block * LANES, LANES, local, out, soon)
            continue

        old = tables[terms[max(k - 1, 0)].clip]
        is_uneven = k > 0 and (head.snapped != 0 or (head.held >= 0 and old.animated != table.animated))
        share = np.float32(term.weight / max(total, 1e-300))
        if covering == count == 2 and not is_uneven and not len(rig.sheared):  # the usual fade or blend
            fade(under_keys, under_at, keys, at, share, rig.blocks * LANES, scratch.below, local, out, soon)
            continue

        if k < covering:
            _fill(scratch.weights, rig.blocks, splat(share))
        else:
            _weigh_by_mask(playheads, terms, k, count, rig, clips, scratch)
        if is_uneven:
            engine_fade(head, old, table, rig, clips, scratch.weights)
        _note_driven(k == 0, scratch.weights, table, rig, clips, scratch)
        reference = tables[term.clip if head.reference == OWN_FIRST_FRAME else head.reference]
        for block in range(rig.blocks):
            place, weight = block * POSE_BLOCK, load(scratch.weights, block * LANES)
            below = load_pose(scratch.below, place) if is_stored else sample(under_keys, under_at, block)
            trs = sample(keys, at, block)
            if head.flags & ADDITIVE:
                trs = added(below, trs, sample(clips.keys, first_frame(reference), block), weight)
            else:
                trs = blend(below, trs, weight, slerp_curve(weight))
            if k < count - 1:
                store_pose(scratch.below, place, normalised(trs))
            else:
                compose(trs, block * LANES, LANES, local, out, soon)
        is_stored = True


@helper
def engine_fade(head: Any, old: Any, new: Any, rig: Rig, clips: Clips, weights: Floats) -> None:
    """Apply the engine's rules to the `weights` of a fade from the clip of one table to that of another.

    A joint that only one of the two clips animates takes that clip fully. Once the fade is interrupted,
    a joint of the old clip is `held` only up to that part of the fade, and then fades to rest. A
    fast-transition joint that has been `snapped` takes the new clip at once.
    """
    if head.held >= 0 and not has_arrived(head):
        late = lateness(head)
        for lanes in range(0, rig.blocks * LANES, LANES):
            in_old, in_new = load(clips.keys, old.animated + lanes), load(clips.keys, new.animated + lanes)
            store(weights, lanes, 1.0 - in_old + in_old * (late + in_new * (load(weights, lanes) - late)))
    for k in range(len(rig.fast) if head.snapped and head.cell == NO_CELL else 0):
        if head.snapped >> np.uint64(min(k, 63)) & np.uint64(1):
            weights[rig.fast[k]] = 1


@helper
def lateness(head: Any) -> float:
    """How far an interrupted fade has come since the part for which joints are `held`, from 0 to 1."""
    return float(max(head.faded / head.fade - head.held, 0.0) / max(1 - head.held, 1e-9))


@helper
def covering_terms(playheads: Array, terms: Array, count: int) -> int:
    """How many terms track 0 has, if they replace the rest pose of every joint in full; otherwise 0."""
    for head in playheads:
        if head.track == 0 and (head.weight < 1 or head.mask != EVERY_JOINT or head.flags & ADDITIVE):
            return 0
    return track_end(terms, 0, count) if terms[0].track == 0 else 0


@helper
def _weigh_by_mask(
    playheads: Array, terms: Array, k: int, count: int, rig: Rig, clips: Clips, scratch: Scratch
) -> None:
    """Fill `scratch.weights` for term `k`, whose track does not cover all that lies below it."""
    term, is_first = terms[k], k == 0 or terms[k - 1].track != terms[k].track
    end = track_end(terms, k, count)
    for lanes in range(0, rig.blocks * LANES, LANES):
        weight = _masked(term, playheads, clips, lanes)
        blended = splat(1) if is_first else load(scratch.blended, lanes)
        for other in range(k, end if is_first else k):
            if not playheads[terms[other].playhead].flags & ADDITIVE:
                blended = blended - _masked(terms[other], playheads, clips, lanes)
        if not playheads[term.playhead].flags & ADDITIVE:
            blended = greater(blended, splat(0)) + weight
            weight = lesser(weight / greater(blended, splat(1e-9)), splat(1))
        store(scratch.blended, lanes, blended)
        store(scratch.weights, lanes, weight)


@helper
def _masked(term: Any, playheads: Array, clips: Clips, lanes: int) -> Vector:
    """A term's weight on sixteen joints. Above track 0, it has none on those that its clip leaves alone."""
    head = playheads[term.playhead]
    weight = load(clips.keys, head.mask + lanes) * term.weight
    if term.track or head.flags & ADDITIVE:
        weight = weight * load(clips.keys, clips.tables[term.clip].animated + lanes)
    return weight


@helper
def _note_driven(
    is_first: bool, weights: Floats, table: Any, rig: Rig, clips: Clips, scratch: Scratch
) -> None:
    for lanes in range(0, rig.blocks * LANES if len(rig.sheared) else 0, LANES):
        driven = load(clips.keys, table.animated + lanes) * load(weights, lanes)
        store(scratch.driven, lanes, driven if is_first else driven + load(scratch.driven, lanes))


@helper
def _fill(floats: Floats, blocks: int, value: Vector) -> None:
    for lanes in range(0, blocks * LANES, LANES):
        store(floats, lanes, value)

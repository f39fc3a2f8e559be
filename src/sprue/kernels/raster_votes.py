"""The first half of pixel art: what each pixel shows, decided by its 4 × 4 samples and never blended.

A *swatch* is one of a job's base colours, by its number from 1, the darkest. What is clear has 0.
"""

import numpy as np

from sprue.core.arrays import Array, Floats, Ints, Pixels
from sprue.kernels.jit import helper, kernel
from sprue.kernels.raster_normals import UNLIT, facing_viewer, unpacked_normal
from sprue.kernels.vector3 import Vector3, dot, plus, triple

SAMPLES = 4
"""The number of samples along the side of a pixel."""
TABLE_BITS = 6
"""The bits of each channel by which a colour's swatch is looked up."""

VOTE = np.dtype(
    [
        ("samples", np.uint8, (SAMPLES * SAMPLES,)),  # the swatches that voted
        ("normal", np.float32, (3,)),  # in eye space
        ("nearness", np.float32),  # in pixels
        ("swatch", np.uint8),
        ("is_thin", np.bool_),  # whether it stands for a part or a mark that is less than a pixel wide
        ("is_unlit", np.bool_),
    ],
    align=True,
)

HELD_SAMPLES, HELD_COSINE, HELD_DEPTH = 4, 0.97, 0.75
"""A pixel stays as it was until more samples than this have changed, or it has turned or moved farther."""


@kernel
def label(colours: Array, table: Pixels, swatches: Pixels) -> None:
    """Give each sample the swatch of its colour, by a table of them, or 0 if it is more than half clear."""
    words, labels, shift = colours.ravel(), swatches.ravel(), 8 - TABLE_BITS
    for at in range(len(words)):
        word = int(np.int64(words[at]))
        alpha, index = word >> 24, 0
        if alpha < 128:
            labels[at] = 0
            continue
        for channel in (0, 8, 16):
            value = word >> channel & 255
            index = index << TABLE_BITS | (value if alpha == 255 else min(value * 255 // alpha, 255)) >> shift
        labels[at] = table[index]


@kernel
def vote(
    swatches: Pixels,
    nearness: Floats,
    facings: Array,
    picks: Array,
    weights: Ints,
    view: Floats,
    zoom: float,
    votes: Array,
) -> None:
    """Decide what each of (H, W) pixels shows, over the `VOTE` that it had in the frame before.

    It takes the swatch of its pick by `raster_thin`, or else its commonest if half of it is covered. A
    sample counts by its swatch's `weights`, and an inner one more. The pixel's normal and nearness are the
    means over that swatch. If little has changed, nothing does.
    """
    tally, own = np.zeros(256, np.int32), np.empty(SAMPLES * SAMPLES, np.uint8)
    for row in range(votes.shape[0]):
        for column in range(votes.shape[1]):
            old, corner = votes[row, column], (row * SAMPLES, column * SAMPLES)
            covered = changed = kept = 0
            for n in range(len(own)):
                own[n] = swatch = swatches[_sample(corner, n)]
                covered, changed = covered + (swatch > 0), changed + (swatch != old.samples[n])
                kept += swatch == old.swatch
            y, x = picks[row, column, 0], picks[row, column, 1]
            # A clear pixel that a thin part has picked is not held, or the line would have a gap.
            if changed <= HELD_SAMPLES and kept and (old.swatch or y < 0):
                if not old.swatch:
                    continue
                normal, near, _ = _surface(own, old.swatch, corner, nearness, facings, view)
                if (
                    dot(normal, triple(old.normal)) >= HELD_COSINE
                    and abs(near * zoom - old.nearness) <= HELD_DEPTH
                ):
                    continue
            if y >= 0:
                swatch = swatches[y, x]
            else:
                swatch = _commonest(own, weights, tally) if 2 * covered >= len(own) else 0
            normal, near, is_unlit = _surface(own, swatch, corner, nearness, facings, view)
            old.samples[:], old.swatch = own, swatch
            old.nearness = (nearness[y, x] if y >= 0 else near) * zoom
            old.normal[0], old.normal[1], old.normal[2] = normal
            old.is_thin, old.is_unlit = y >= 0, is_unlit


@helper
def _sample(corner: tuple[int, int], n: int) -> tuple[np.uint32, np.uint32]:
    return np.uint32(corner[0] + n // SAMPLES), np.uint32(corner[1] + n % SAMPLES)


@helper
def _commonest(own: Pixels, weights: Ints, tally: Array) -> int:
    """The swatch that has the most of a pixel's samples, or on a tie had them first. `tally` is zeros."""
    best = 0
    for n in range(len(own)):
        if own[n]:
            inner = (0 < n // SAMPLES < SAMPLES - 1) + (0 < n % SAMPLES < SAMPLES - 1)
            tally[own[n]] += (2 + inner) * weights[own[n]]
            best = own[n] if tally[own[n]] > tally[best] else best
    for swatch in own:
        tally[swatch] = 0
    return best


@helper
def _surface(
    own: Pixels, swatch: int, corner: tuple[int, int], nearness: Floats, facings: Array, view: Floats
) -> tuple[Vector3, float, bool]:
    """The mean normal and nearness of a pixel's samples of one swatch, and whether they are unlit."""
    zero = np.float32(0)
    total, near, count, is_unlit = (zero, zero, zero), 0.0, 0, False
    for n in range(len(own) if swatch else 0):
        if own[n] == swatch:
            word = facings[_sample(corner, n)]
            total, is_unlit = plus(total, unpacked_normal(word), np.float32(1)), word >> 24 == UNLIT
            near, count = near + nearness[_sample(corner, n)], count + 1
    return facing_viewer(view, total), near / max(count, 1), is_unlit

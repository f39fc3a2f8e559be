"""Finds what is less than a pixel wide and should still show in pixel art, such as a blade or an eye.

It works as a font's rasteriser finds dropouts. A short run of samples votes for the pixel of its middle if
it stands in front of both its ends, or has a swatch that is far from both. Swatches are `raster_votes`'s.
"""

import numpy as np

from sprue.core.arrays import Array, Floats, Ints, Pixels
from sprue.kernels.jit import helper, kernel
from sprue.kernels.raster_votes import SAMPLES

STEP = 1.5
"""The pixels of depth from which neighbouring samples belong to different surfaces."""
CONTRAST = 0.22
"""The distance between swatches at which a thin mark must be kept. Half of it ends a run."""
ROW_VOTES = np.array([2, 3, 2, 2])
"""What a run counts for in each row of a pixel. They differ so that two pixels never tie for a line."""
ENOUGH = 5

_Samples = tuple[Pixels, Floats, np.float32, Floats]
"""Their swatches and nearness, `STEP` in units, and the table of distances."""


@kernel
def find_thin(swatches: Pixels, nearness: Floats, zoom: float, distances: Floats, picks: Ints) -> None:
    """Fill (H, W, 2) `picks` with the row and column of a thin sample for each pixel that has one, or −1.

    `zoom` is pixels to a unit. Runs along rows overrule those down columns, and depth overrules colour.
    """
    picks[:] = -1
    step, rows, columns = np.float32(STEP / zoom), np.zeros(len(swatches), np.uint8), swatches[0].copy()
    for y in range(len(rows)):
        any_in_row = np.uint8(0)
        for x in range(len(columns)):
            any_in_row |= swatches[y, x]
            columns[x] |= swatches[y, x]
        rows[y] = any_in_row
    tally = np.zeros((max(picks.shape[0], picks.shape[1]), 3), np.int32)
    across, down = _used(columns), _used(rows)
    for by_colour in (True, False):
        _scan((swatches.T, nearness.T, step, distances), across, down, by_colour, True, tally, picks)
    for by_colour in (True, False):
        _scan((swatches, nearness, step, distances), down, across, by_colour, False, tally, picks)


@helper
def _used(marks: Pixels) -> tuple[int, int]:
    """The first pixel that has a marked sample along one axis, and the pixel after the last."""
    first, stop = len(marks), 0
    for n in range(len(marks)):
        if marks[n]:
            first, stop = min(first, n // SAMPLES), n // SAMPLES + 1
    return first, stop


@helper
def _scan(
    samples: _Samples,
    rows: tuple[int, int],
    columns: tuple[int, int],
    by_colour: bool,
    is_transposed: bool,
    tally: Array,
    picks: Ints,
) -> None:
    """Vote with the runs along some rows of pixels. Each row of `tally` is a pixel's votes and its pick."""
    swatches = samples[0]
    first, stop = max(columns[0] * SAMPLES, 1), min(columns[1] * SAMPLES + 1, swatches.shape[1])
    for row in range(*rows):
        for y in range(row * SAMPLES, (row + 1) * SAMPLES):
            start, voted = -SAMPLES, -1
            for x in range(first, stop):
                if _are_joined(samples, (y, x - 1), (y, x), by_colour):
                    continue
                column = (start + x - 1) // 2 // SAMPLES
                if (
                    x - start < SAMPLES
                    and column > voted
                    and _is_thin(samples, y, start, x, by_colour, is_transposed)
                ):
                    if not tally[column, 0] or y % SAMPLES == 1:
                        tally[column, 1], tally[column, 2] = y, (start + x - 1) // 2
                    tally[column, 0], voted = tally[column, 0] + ROW_VOTES[y % SAMPLES], column
                start = x
        for column in range(*columns):
            votes, y, x = tally[column, 0], tally[column, 1], tally[column, 2]
            tally[column, 0] = 0
            if votes >= ENOUGH and is_transposed:
                picks[column, row, 0], picks[column, row, 1] = x, y
            elif votes >= ENOUGH:
                picks[row, column, 0], picks[row, column, 1] = y, x


@helper
def _are_joined(samples: _Samples, one: tuple[int, int], other: tuple[int, int], by_colour: bool) -> bool:
    """Whether two neighbours belong to one run. Clear samples make runs too."""
    swatches, nearness, step, distances = samples
    i, j = (np.uint32(one[0]), np.uint32(one[1])), (np.uint32(other[0]), np.uint32(other[1]))
    a, b = swatches[i], swatches[j]
    if not a or not b:
        return bool(a == b)
    return bool(
        a == b or distances[a, b] <= CONTRAST / 2 if by_colour else abs(nearness[i] - nearness[j]) <= step
    )


@helper
def _is_thin(samples: _Samples, y: int, start: int, stop: int, by_colour: bool, is_transposed: bool) -> bool:
    """Whether a short run stands out at both ends, and crosses its part rather than runs along it."""
    (swatches, nearness, _, distances), x = samples, (start + stop - 1) // 2
    if not swatches[y, x] or (by_colour and stop - start < 2):
        return False
    for inside, outside in ((start, start - 1), (stop - 1, stop)):
        if by_colour and not (
            swatches[y, outside] and distances[swatches[y, x], swatches[y, outside]] > CONTRAST
        ):
            return False
        if not by_colour and swatches[y, outside] and nearness[y, outside] > nearness[y, inside]:
            return False
    top = bottom = y
    while top > max(y - SAMPLES, 0) and _are_joined(samples, (top - 1, x), (top, x), by_colour):
        top -= 1
    while bottom < min(y + SAMPLES, len(swatches) - 1) and _are_joined(
        samples, (bottom, x), (bottom + 1, x), by_colour
    ):
        bottom += 1
    return bottom - top + 1 >= stop - start + is_transposed

"""Reads visibility animations at the playheads of some rows."""

import numpy as np

from sprue.core.arrays import Array, Doubles
from sprue.kernels.clock import NO_CLIP, clip_time
from sprue.kernels.jit import kernel

Switching = tuple[Array, Doubles, Array, np.uint64, float]
"""A model's A visibility animations.

- (A + 1,): where each starts among the keys
- the time and the mask of each key
- the mask when no animation plays
- the seconds that are added to a time before its key is looked up
"""


@kernel
def visible_masks(rows: Array, playheads: Array, which: Array, tables: Array, switching: Switching) -> Array:
    """Return (k,) uint64: a bit for each visibility group that shows on each of some rows."""
    starts, times, masks, rest, slack = switching
    out = np.empty(len(which), np.uint64)
    for i in range(len(which)):
        at = np.uint64(which[i])
        row, mask = rows[at], rest
        animation, time = row.visibility, 0.0
        if playheads.shape[1]:
            head = playheads[at, 0]
            animation = head.clip if animation == NO_CLIP else animation
            if 0 <= animation < len(starts) - 1 and starts[animation + 1] - starts[animation] > 1:
                time = clip_time(head, head.position, head.offset, tables[head.clip].duration)[1]
        if 0 <= animation < len(starts) - 1:
            key, span = np.uint64(starts[animation]), np.uint64(starts[animation + 1] - starts[animation])
            while span > 1:
                half = span >> np.uint64(1)
                key, span = key + half if times[key + half] <= time + slack else key, span - half
            mask = masks[key]
        out[i] = (mask | row.shown) & ~row.hidden
    return out

"""The fast path for the commonest blend: two clips on track 0, with one weight for every joint."""

import numpy as np

from sprue.core.arrays import Floats
from sprue.kernels.blend import blend, slerp_curve
from sprue.kernels.hierarchy import compose
from sprue.kernels.jit import helper
from sprue.kernels.sample import Cursor, Pose, channel_offset, pose_reader
from sprue.kernels.simd import LANES, PART, Vector, load_part, splat, store_part


@helper
def fade(
    old_keys: Floats, old_at: Cursor, new_keys: Floats, new_at: Cursor, share: np.float32, lanes: int,
    spare: Floats, local: Floats, out: Floats, soon: int,
) -> None:  # fmt: skip
    """Write the `local` matrices of a pose that is a `share` of the way from an old clip to a new one.

    Rotations are blended first, into `spare`, because the processor overlaps them best in a short loop.
    `out` and `soon` say which matrices `compose` prefetches.
    """
    one, curve = np.float32(1), slerp_curve(share)
    for lane in range(0, lanes, PART):
        old, new = _weighed(old_keys, old_at, lane, one), _weighed(new_keys, new_at, lane, one)
        turned = blend(old, new, splat(share), curve)
        for k in range(4):
            store_part(spare, channel_offset(lane, 4) + k * LANES, turned[3 + k])
    for lane in range(0, lanes, PART):
        a, b = _weighed(old_keys, old_at, lane, one - share), _weighed(new_keys, new_at, lane, share)
        at = channel_offset(lane, 4)
        trs = (
            a[0] + b[0], a[1] + b[1], a[2] + b[2],
            load_part(spare, at), load_part(spare, at + LANES),
            load_part(spare, at + 2 * LANES), load_part(spare, at + 3 * LANES),
            a[7] + b[7], a[8] + b[8], a[9] + b[9],
        )  # fmt: skip
        compose(trs, lane, PART, local, out, soon)


@helper
def _sum(keys: Floats, before: int, after: int, shares: tuple[Vector, Vector]) -> Vector:
    return load_part(keys, before) * shares[0] + load_part(keys, after) * shares[1]


_read_sums = pose_reader(_sum)


@helper
def _weighed(keys: Floats, cursor: Cursor, lane: int, weight: np.float32) -> Pose:
    """Sample `PART` joints of a clip, times a weight. LLVM drops the channels that the caller does not use.

    This takes fewer instructions than `sample`, but a channel that stands still may waver in its last bit.
    """
    later = weight * cursor[6]
    return _read_sums(keys, cursor, lane, (splat(weight - later), splat(later)))

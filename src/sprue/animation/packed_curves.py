"""The curves by which a model's clips drive its morph targets, laid out for the kernel."""

import numpy as np

from sprue.assets import Interpolation
from sprue.clipops.linearize import simplified
from sprue.clipops.retime import stepped
from sprue.core.arrays import Array
from sprue.kernels.curves import CURVE, Curves
from sprue.model import Model


def pack_curves(model: Model) -> Curves | None:
    """Return the source keys of every curve that drives one of `Model.morphs`, or `None` if none does."""
    interpolate = model.definition.interpolate
    table = np.zeros((len(model.clips) + 1, len(model.morphs)), CURVE)
    starts: dict[bytes, int] = {}
    values: list[Array] = []
    time_count = value_count = 0
    for row, clip in zip(table, model.clips, strict=False):
        by_target = {(curve.joint, curve.name): curve for curve in clip.curves}
        for index, slot in enumerate(model.morphs):
            if curve := by_target.get(slot[:2]):
                keys = simplified(curve.channel if interpolate else stepped(curve.channel))
                if (times := keys.times.tobytes()) not in starts:
                    starts[times], time_count = time_count, time_count + len(keys.times)
                kind = keys.interpolation == Interpolation.STEP, keys.tangents is not None
                row[index] = starts[times], value_count, len(keys.times), *kind
                slopes = () if keys.tangents is None else (keys.tangents[..., 0],)
                values.append(np.hstack([keys.values, *slopes]).ravel())
                value_count += len(values[-1])
    if not values:
        return None
    all_times = np.frombuffer(bytearray().join(starts))
    return table, all_times, np.concatenate(values, dtype=np.float32), interpolate

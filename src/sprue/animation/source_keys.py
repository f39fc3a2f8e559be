"""A clip's source keys, laid out for the pose kernel."""

import numpy as np

from sprue.assets import Channel, ChannelPath, Clip, Interpolation
from sprue.clipops.linearize import distinct, simplified
from sprue.clipops.retime import stepped
from sprue.core.arrays import Array, Floats
from sprue.kernels.simd import LANES
from sprue.kernels.source_keys import CHANNEL


class SourceKeys:
    """The channels of a clip that move. Those with the same times share them, and their keys lie together."""

    def __init__(self, clip: Clip, joints: Array, *, interpolate: bool) -> None:
        """Group the channels. `joints` has the joint of each lane, ascending."""
        self._joints = joints
        by_times: dict[bytes, list[Channel]] = {}
        for channel in map(simplified, distinct(clip.channels())):
            if len(channel.times) > 1:
                played = channel if interpolate else stepped(channel)
                by_times.setdefault(played.times.tobytes(), []).append(played)
        self._groups = list(by_times.values())
        self.times = np.frombuffer(b"".join(by_times))
        """The times of each group, end to end."""
        self.size = sum(len(c.times) * _width(c) for group in self._groups for c in group) + 1
        """The floats that the keys take. The kernel reads four of every value, hence one to spare."""

    def write(self, keys: Floats, start: int, first_time: int, blocks: int) -> Array:
        """Put the keys into `keys` at `start`, and return the `CHANNEL`s. `times` lies at `first_time`."""
        records = []
        for group in self._groups:
            count, stride = len(group[0].times), sum(map(_width, group))
            rows, column = keys[start : start + count * stride].reshape(count, stride), 0
            for c in group:
                parts = [c.values] if c.tangents is None else [c.values, *c.tangents.swapaxes(0, 1)]
                np.concatenate(parts, axis=1, out=rows[:, column : column + _width(c)])
                kind = c.path == ChannelPath.ROTATION, c.interpolation == Interpolation.STEP, len(parts) > 1
                records.append((first_time, start + column, count, stride, self._place(c, blocks), *kind))
                column += _width(c)
            start, first_time = start + rows.size, first_time + count
        return np.array(records, CHANNEL)

    def _place(self, channel: Channel, blocks: int) -> int:
        """Return where a channel's first number lies in a frame, whose parts are `[block][number][16]`."""
        block, lane = divmod(int(np.searchsorted(self._joints, channel.joint)), LANES)
        first: int = channel.path.columns.start
        return (first * blocks + block * len(channel.values[0])) * LANES + lane


def _width(channel: Channel) -> int:
    """Return the floats of one key."""
    return len(channel.values[0]) * (1 if channel.tangents is None else 3)

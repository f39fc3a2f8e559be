"""Rewrites a joint's keys for another frame of its parent, or of its own."""

import numpy as np

from sprue.assets import Channel, ChannelPath
from sprue.assets.transforms import ROTATION, SCALE, decompose
from sprue.core.arrays import Array, Doubles

_IDENTITY = np.eye(4)


class FrameChange:
    """Turns a joint's local matrix M into `before · M · after`, exactly, in its keys and in its TRS.

    Of the (4, 4) matrices, `before` must scale evenly, and `after` may only swap and scale axes.
    """

    def __init__(self, before: Doubles, after: Doubles = _IDENTITY) -> None:
        left, right = decompose([before, after])
        (x, y, z, w), (i, j, k, r) = left[ROTATION], right[ROTATION]
        from_left = np.array([[w, -z, y, x], [z, w, -x, y], [-y, x, w, z], [-x, -y, -z, w]])
        from_right = np.array([[r, k, -j, i], [-k, r, i, j], [j, -i, r, k], [-i, -j, -k, r]])
        scale = np.abs(after[:3, :3]).T * left[SCALE, None] * np.sign(right[SCALE, None])
        self._linear, self._shift = (before[:3, :3], from_left @ from_right, scale), before[:3, 3]

    def of_channel(self, channel: Channel) -> Channel:
        """Return the channel with changed keys and tangents."""
        tangents = None if channel.tangents is None else channel.tangents @ self._linear[channel.path].T
        return channel._replace(values=self._of_values(channel.path, channel.values), tangents=tangents)

    def of_trs(self, trs: Doubles) -> Doubles:
        """Return a changed (10,) TRS."""
        return np.concatenate([self._of_values(path, trs[path.columns]) for path in ChannelPath])

    def _of_values(self, path: ChannelPath, values: Array) -> Doubles:
        shift = self._shift if path == ChannelPath.TRANSLATION else 0
        return np.asarray(values @ self._linear[path].T + shift)

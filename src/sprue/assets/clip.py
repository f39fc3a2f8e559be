"""Source keys, and their exact sampling."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sprue.assets.checks import check_indices, freeze_field
from sprue.assets.skeleton import Skeleton
from sprue.assets.transforms import ROTATION, SCALE, TRANSLATION, compose, normalised, slerp
from sprue.core.arrays import Array, Doubles, Floats, Ints, any_true, frozen
from sprue.core.damage import MalformedError

VisibilityTrack = tuple[tuple[float, bool], ...]
"""Stepped keys, (seconds, visible), in rising order. The first value also holds before its time."""


class ChannelPath(IntEnum):
    """The part of a joint's transform that a channel drives."""

    TRANSLATION = 0
    ROTATION = 1
    SCALE = 2

    @property
    def columns(self) -> slice:
        """The columns of a TRS that hold this part."""
        return (TRANSLATION, ROTATION, SCALE)[self]


class Interpolation(IntEnum):
    """How a channel gets from key to key."""

    LINEAR = 0
    STEP = 1
    CUBIC = 2


class Channel(NamedTuple):
    """The keys of one part of one joint. The first and last values hold outside them."""

    joint: int
    path: ChannelPath
    times: Array
    """(K,) seconds from the clip's start, never falling. Two keys at one time make a step."""
    values: Array
    """(K, 3), or (K, 4) unit quaternions."""
    interpolation: Interpolation = Interpolation.LINEAR
    tangents: Array | None = None
    """(K, 2, 3 or 4): the slopes into and out of each key of a cubic channel, per second."""

    def sample(self, times: Doubles, *, nearest: bool = False) -> Array:
        """Return (n, 3 or 4) values at (n,) times. `nearest` takes the closest key, the later on a tie."""
        if len(self.times) == 1:
            return np.broadcast_to(self.values, (len(times), self.values.shape[1]))
        if nearest:
            return self.values[np.searchsorted((self.times[1:] + self.times[:-1]) / 2, times, "right")]
        after = np.searchsorted(self.times, times, "right")
        before, after = np.maximum(after - 1, 0), np.minimum(after, len(self.times) - 1)
        a, b = self.values[before].astype(float), self.values[after].astype(float)
        if self.interpolation == Interpolation.STEP:
            return a
        span = self.times[after] - self.times[before]
        t = np.where(span > 0, (times - self.times[before]) / np.where(span > 0, span, 1), 0)
        if self.tangents is not None:
            t, span = t[:, None], span[:, None]
            slopes = (1 - t) * self.tangents[before, 1] - t * self.tangents[after, 0]
            curve = a + t * t * (3 - 2 * t) * (b - a) + span * t * (1 - t) * slopes
            return normalised(curve) if self.path == ChannelPath.ROTATION else np.asarray(curve)
        return slerp(a, b, t) if self.path == ChannelPath.ROTATION else np.asarray(a + t[:, None] * (b - a))


@dataclass(frozen=True, eq=False)
class Curve:
    """The keys of the weight of one morph target."""

    joint: int
    """The node that carries the target's drawable."""
    name: str
    times: Doubles
    """(K,) seconds from the clip's start, never falling."""
    values: Floats
    """(K,) the number at each key."""
    interpolation: Interpolation = Interpolation.LINEAR
    tangents: Floats | None = None
    """(K, 2): the slopes into and out of each key of a cubic curve, per second."""

    def __post_init__(self) -> None:
        times = freeze_field(self, "times", np.float64, None)
        freeze_field(self, "values", np.float32, len(times))
        if self.tangents is not None:
            freeze_field(self, "tangents", np.float32, len(times), 2)
        if not len(times) or (times[1:] < times[:-1]).any():
            raise MalformedError(f"the keys of curve {self.name!r} are missing or out of order")

    @classmethod
    def from_channel(cls, channel: Channel, name: str) -> "Curve":
        """Make a curve from a channel that has one number for each key."""
        slopes = None if channel.tangents is None else channel.tangents[..., 0]
        return cls(channel.joint, name, channel.times, channel.values[:, 0], channel.interpolation, slopes)

    @property
    def channel(self) -> Channel:
        """The keys as a channel of one number, for the functions that edit channels."""
        slopes = None if self.tangents is None else self.tangents[..., None]
        keys = self.times, self.values[:, None], self.interpolation, slopes
        return Channel(self.joint, ChannelPath.TRANSLATION, *keys)

    def sample(self, times: Doubles) -> Array:
        """Return (n,) values at (n,) times."""
        return self.channel.sample(times)[:, 0]


@dataclass(frozen=True, eq=False)
class Clip:
    """An animation, with the keys of all its channels end to end in a few arrays."""

    name: str
    duration: float
    """Seconds; it may be 0."""
    headers: Ints
    """(C, 4): each channel's joint, `ChannelPath`, `Interpolation` and number of keys."""
    times: Doubles
    """(K,) seconds from the clip's start, channel after channel."""
    values: Floats
    """(K, 4); translations and scales leave the last column unused."""
    tangents: Floats | None = None
    """(K, 2, 4), if any channel is cubic."""
    visibility: Mapping[int, VisibilityTrack] = field(default_factory=dict)
    """The visibility track of each joint that has one. Hiding a node hides its descendants."""
    start: float = 0.0
    """Where time 0 lay on the file's own timeline."""
    curves: tuple[Curve, ...] = ()

    def __post_init__(self) -> None:
        headers = freeze_field(self, "headers", np.int32, None, 4)
        counts = headers[:, 3]
        if not 0 <= self.duration < 1e9 or any_true(counts < 1):
            raise MalformedError(f"clip {self.name!r} has an empty channel or an impossible duration")
        check_indices(headers[:, 1:3], 3, "kind of channel")
        ends = np.add.accumulate(counts, dtype=np.int64)
        times = freeze_field(self, "times", np.float64, ends.item(-1) if len(ends) else 0)
        freeze_field(self, "values", np.float32, len(times), 4)
        if self.tangents is not None:
            freeze_field(self, "tangents", np.float32, len(times), 2, 4)
        falling = times[1:] < times[:-1]
        falling[ends[:-1] - 1] = False
        if any_true(falling):
            raise MalformedError(f"the keys of clip {self.name!r} are out of order")

    @classmethod
    def from_channels(
        cls,
        name: str,
        duration: float,
        channels: Iterable[Channel],
        *,
        visibility: Mapping[int, VisibilityTrack] | None = None,
        start: float = 0.0,
        curves: Iterable[Curve] = (),
    ) -> "Clip":
        """Make a clip by laying the keys of its channels end to end."""
        channels = list(channels)
        headers = np.array([(c.joint, c.path, c.interpolation, len(c.times)) for c in channels], np.int32)
        total = sum(len(channel.times) for channel in channels)
        cubic = any(channel.tangents is not None for channel in channels)
        times, values = np.zeros(total), np.zeros((total, 4), np.float32)
        tangents = np.zeros((total, 2, 4), np.float32) if cubic else None
        first = 0
        with np.errstate(over="ignore"):
            for channel in channels:
                keys, width = slice(first, first + len(channel.times)), channel.values.shape[1]
                times[keys], values[keys, :width] = channel.times, channel.values
                if tangents is not None and channel.tangents is not None:
                    tangents[keys, :, :width] = channel.tangents
                first = keys.stop
        arrays = headers.reshape(-1, 4), times, values, tangents
        return cls(name, duration, *arrays, visibility or {}, start, tuple(curves))

    def with_channels(self, channels: Iterable[Channel]) -> "Clip":
        """Return the same clip with other channels."""
        keys = Clip.from_channels(self.name, self.duration, channels)
        return replace(
            self, headers=keys.headers, times=keys.times, values=keys.values, tangents=keys.tangents
        )

    def remapped(self, numbers: Mapping[int, int] | Sequence[int]) -> "Clip":
        """Return the same clip on another skeleton, in which joint j has the number `numbers[j]`."""
        headers = self.headers.copy()
        headers[:, 0] = [numbers[joint] for joint in headers[:, 0].tolist()]
        return replace(
            self,
            headers=headers,
            visibility={numbers[joint]: track for joint, track in self.visibility.items()},
            curves=tuple(replace(curve, joint=numbers[curve.joint]) for curve in self.curves),
        )

    @property
    def joints(self) -> Ints:
        """The joints whose transforms the clip animates, ascending."""
        return frozen(np.unique(self.headers[:, 0]), np.int32)

    @property
    def nodes(self) -> set[int]:
        """Every joint that has a channel, a visibility track or a curve."""
        return {*self.headers[:, 0].tolist(), *self.visibility, *(curve.joint for curve in self.curves)}

    @cached_property
    def delay(self) -> float:
        """The seconds before the first key of anything that has several keys."""
        counts = self.headers[:, 3]
        firsts = self.times[(np.cumsum(counts) - counts)[counts > 1]].tolist()
        firsts += (curve.times[0] for curve in self.curves if len(curve.times) > 1)
        firsts += (track[0][0] for track in self.visibility.values() if len(track) > 1)
        return max(min(firsts, default=0.0), 0.0)

    @cached_property
    def loops(self) -> bool:
        """Whether the clip ends in the pose that it starts in, and so can repeat without a jump."""
        for channel in self.channels():
            first, last = channel.values[0], channel.values[-1]
            if channel.path == ChannelPath.ROTATION and first @ last < 0:
                last = -last
            if np.abs(first - last).max() > 1e-3 * np.abs(channel.values).max():
                return False
        return all(abs(curve.values[0] - curve.values[-1]) <= 1e-3 for curve in self.curves)

    def channels(self) -> Iterator[Channel]:
        """Yield each channel, with views of its keys."""
        first = 0
        for joint, path, interpolation, count in self.headers.tolist():
            keys, width = slice(first, first + count), 4 if path == ChannelPath.ROTATION else 3
            cubic = self.tangents if interpolation == Interpolation.CUBIC else None
            yield Channel(
                joint,
                ChannelPath(path),
                self.times[keys],
                self.values[keys, :width],
                Interpolation(interpolation),
                None if cubic is None else cubic[keys, :, :width],
            )
            first += count

    def sample(self, rest: Doubles, times: ArrayLike, *, nearest: bool = False) -> Doubles:
        """Return (n, J, 10) TRS at (n,) times. What has no channel keeps its value in the (J, 10) `rest`."""
        times = np.asarray(times, float)
        trs = np.tile(rest, (len(times), 1, 1))
        for channel in self.channels():
            trs[:, channel.joint, channel.path.columns] = channel.sample(times, nearest=nearest)
        return trs

    def morph_weights(self, joint: int, time: float) -> dict[str, float]:
        """Return the weight, at a time, of each morph target that the clip drives on one node."""
        return {c.name: float(c.sample(np.array([time]))[0]) for c in self.curves if c.joint == joint}

    def pose(self, skeleton: Skeleton, times: ArrayLike, *, nearest: bool = False) -> Doubles:
        """Return (n, J, 4, 4) joint-to-model matrices at (n,) times."""
        trs = self.sample(skeleton.trs, times, nearest=nearest)
        local = np.tile(skeleton.rest, (len(trs), 1, 1, 1))
        local[:, self.joints] = compose(trs[:, self.joints])
        return skeleton.world(local)

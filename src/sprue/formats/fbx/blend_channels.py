"""Works out which morph targets stand for the channels of a mesh's blend shapes, and what their weights are.

A channel becomes one target, which goes straight to its full shape. Each in-between shape becomes a further,
corrective target: what that shape adds to the straight way. Its weight peaks where the shape is reached.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sprue.assets import Curve
from sprue.assets.checks import all_finite
from sprue.core import limits
from sprue.core.arguments import MOST
from sprue.core.arrays import Array
from sprue.core.damage import MalformedError
from sprue.formats.fbx import records
from sprue.formats.reading import Reading

_HINT = "export it again"
_LEAST_FULL_WEIGHT = 1e-6


class TargetPlan(NamedTuple):
    """How one morph target is made from a channel."""

    name: str
    channel: records.BlendChannel
    terms: list[tuple[float, records.Shape]]
    """The target is the sum of these shapes, each times its factor."""
    stops: Array | None = None
    """For a corrective target: the channel's weights at which a shape is reached, ascending, and 0."""
    stop: float = 0.0
    """The one of `stops` that is the corrective target's own."""

    def weights(self, channel_weights: Array) -> Array:
        """Return the target's (n,) weights, given the channel's. Past the outermost stops, a line goes on."""
        if self.stops is None:
            return channel_weights
        after = np.searchsorted(self.stops, channel_weights).clip(1, len(self.stops) - 1)
        low, high = self.stops[after - 1], self.stops[after]
        way = (channel_weights - low) / (high - low)
        return np.asarray(way * (high == self.stop) + (1 - way) * (low == self.stop))

    def curve(self, joint: int, times: Array, channel_weights: Array) -> Curve:
        """Return the target's curve, given the channel's linear keys. A key is added at each stop passed."""
        if not (np.abs(channel_weights) <= MOST).all():
            raise MalformedError(f"an animated weight of blend shape {self.name!r} is not finite", _HINT)
        if self.stops is not None:
            keys, stops = np.nonzero(
                np.diff(np.sign(channel_weights[:, None] - self.stops), axis=0) ** 2 == 4
            )
            way = (self.stops[stops] - channel_weights[keys]) / np.diff(channel_weights)[keys]
            order = np.argsort(np.append(np.arange(len(times)), keys + way), kind="stable")
            channel_weights = np.append(channel_weights, self.stops[stops])[order]
            times = np.maximum.accumulate(np.append(times, times[keys] + way * np.diff(times)[keys])[order])
        return Curve(joint, self.name, times, self.weights(channel_weights))


def plan_targets(mesh: records.Mesh, name: str, reading: Reading) -> list[TargetPlan]:
    """Return the targets of a mesh: one for each channel, then the corrective ones. The engine reads none."""
    if mesh.dropped_deformers:
        kinds = "blend shapes" if reading.as_engine else "vertex caches"
        reading.note("mesh-morphs-dropped", f"the {kinds} of {{}} are not read", name)
    reading.spend(limits.MORPH_TARGETS, sum(len(channel.shapes) or 1 for channel in mesh.channels))
    channels = {channel.number: channel for channel in mesh.channels}.values()
    wanted = [_plain_name(channel, place) for place, channel in enumerate(channels)]
    names, plans, correctives = _Names(wanted), [], list[TargetPlan]()
    for channel, plain in zip(channels, wanted, strict=True):
        own = names.claim(plain, channel.name)
        shapes = _shapes_by_weight(channel, own, mesh.vertex_count, reading)
        full = max(shapes, key=lambda stop: (stop > 0, abs(stop)), default=None)
        plans.append(TargetPlan(own, channel, [] if full is None else [(1 / full, shapes[full])]))
        if full is not None and len(shapes) > 1:
            correctives += _correctives(plans[-1], shapes, full, names, reading)
    return plans + correctives


class _Names:
    """Gives each target a name of its own."""

    def __init__(self, wanted: list[str]) -> None:
        self._wanted, self._given, self._repeats = set(wanted), set[str](), dict[str, int]()

    def claim(self, wanted: str, other: str = "") -> str:
        """Return the `wanted` name, or if that is given away the `other`, or else `wanted` with a number."""
        name = wanted
        while name in self._given or (name != wanted and name in self._wanted):
            if other:
                name, other = other, ""
            else:
                self._repeats[wanted] = self._repeats.get(wanted, 1) + 1
                name = f"{wanted}_{self._repeats[wanted]}"
        self._given.add(name)
        return name


def _plain_name(channel: records.BlendChannel, place: int) -> str:
    """Return a channel's name without the deformer's, which Maya puts before it."""
    shapes = [shape.name for shape in channel.shapes]
    name = channel.name if channel.name in shapes else channel.name.removeprefix(f"{channel.deformer}.")
    return name or "".join(shapes[-1:]) or f"morph{place}"


def _shapes_by_weight(
    channel: records.BlendChannel, name: str, count: int, reading: Reading
) -> dict[float, records.Shape]:
    """Check a channel of a mesh of `count` vertices, and return its shapes by the weights that reach them."""
    for weight in (channel.weight, *(shape.full_weight for shape in channel.shapes)):
        if not abs(weight) <= MOST:
            raise MalformedError(f"a weight of blend shape {name!r} is {weight}", _HINT)
    for shape in channel.shapes:
        vertices = np.frombuffer(shape.vertices, np.int32)
        if (wrong := vertices[(vertices < 0) | (vertices >= count)]).size:
            message = f"blend shape {name!r} moves vertex {wrong[0]}, but its mesh has only {count}"
            raise MalformedError(message, _HINT)
        if not all_finite(np.frombuffer(shape.positions + shape.masks).astype(np.float32)):
            raise MalformedError(f"a number in blend shape {name!r} is not finite", _HINT)
    shapes = {s.full_weight: s for s in channel.shapes if abs(s.full_weight) >= _LEAST_FULL_WEIGHT}
    if len(shapes) < len(channel.shapes) or not shapes:
        message = "blend shape {} lacks a shape, or has one at 0% or two at one weight, which is left out"
        reading.note("mesh-repaired", message, name, _HINT)
    return shapes


def _correctives(
    main: TargetPlan, shapes: dict[float, records.Shape], full: float, names: _Names, reading: Reading
) -> Iterator[TargetPlan]:
    stops = np.array(sorted([0.0, *shapes]))
    for stop, shape in shapes.items():
        if stop != full:
            name = names.claim(f"{main.name}@{stop * 100:g}")
            message = (
                "the in-between shapes {} are morph targets of their own. The file's weights and clips drive "
                "them, but a weight that you set on the target before the @ goes straight to its full shape"
            )
            reading.note("morph-in-between", message, name, "set their weights too: 1 is the shape in full")
            yield TargetPlan(name, main.channel, [(1.0, shape), (-stop / full, shapes[full])], stops, stop)

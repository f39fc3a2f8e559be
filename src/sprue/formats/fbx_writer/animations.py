"""Writes clips as FBX animation stacks."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sprue.assets import Channel, ChannelPath, Clip, Skeleton
from sprue.clipops.engine_keys import MOST_TIMES, UNSAMPLED_SECONDS
from sprue.clipops.linearize import distinct, missing_channels, spanning, visibility_keys
from sprue.core.arrays import Array
from sprue.formats.fbx_writer.builder import FbxBuilder, prop, properties
from sprue.formats.fbx_writer.curves import coarseness_of, linear_curves
from sprue.formats.fbx_writer.key_times import Line, count_times, timed, to_ticks
from sprue.formats.fbx_writer.records import Encoded, Long, Record, encoded, fields
from sprue.formats.fbx_writer.shapes import FULL_WEIGHT, WEIGHT

_STEPPED, _LINEAR = 0x2, 0x4
_DEFAULT_TANGENT_WEIGHTS = np.array([0, 0, 0x0D050D05, 0], np.uint32).view(np.float32)
_NODE_NAMES = {"Lcl Translation": "T", "Lcl Rotation": "R", "Lcl Scaling": "S"}
_TARGETS = dict(zip(ChannelPath, _NODE_NAMES, strict=True))


class ClipLines(NamedTuple):
    """The channels that are written for a clip, and the line of each."""

    channels: Sequence[Channel]
    lines: Sequence[Line]
    crowded: bool
    """Whether they may have more key times than FOnline's engine takes."""


def lines_of(clip: Clip, skeleton: Skeleton, interpolated: bool, for_engine: bool) -> ClipLines:
    """Return the lines to write for a clip. The two flags are those of `write_fbx`."""
    # Every path of an animated node is keyed, or Blender fills it in from the clip that it read before.
    channels = distinct([*clip.channels(), *missing_channels(clip, skeleton)])
    coarseness = coarseness_of(clip)

    def sampled(shortest: float) -> ClipLines:
        lines = [*linear_curves(channels, clip.duration, coarseness, shortest)]
        return ClipLines(channels, lines, count_times(lines, clip.duration) > MOST_TIMES)

    full = sampled(0 if interpolated else np.inf)
    return sampled(UNSAMPLED_SECONDS) if full.crowded and for_engine and interpolated else full


def add_stack(
    fbx: FbxBuilder,
    clip: Clip,
    keys: ClipLines,
    models: Sequence[Long],
    shapes: Mapping[tuple[int, str], Long],
    interpolated: bool,
) -> Record:
    """Add a clip, and return its record for the file's `Takes`.

    `models` has the id of each joint's node, and `shapes` that of each morph target, by its node and name.
    """
    span = Long(0), Long(to_ticks(clip.duration))
    ends = [
        prop(f"{kind}{end}", "KTime", time)
        for kind in ("Local", "Reference")
        for end, time in zip(("Start", "Stop"), span, strict=True)
    ]
    layer = fbx.add("AnimationLayer", clip.name, "")
    fbx.connect(layer, fbx.add("AnimationStack", clip.name, "", properties(*ends)))

    def animate(owner: Long, target: str, ticks: Array, curves: Mapping[str, Array], flags: int) -> None:
        defaults = [prop(f"d|{name}", "Number", float(values[0])) for name, values in curves.items()]
        node = fbx.add("AnimationCurveNode", _NODE_NAMES.get(target, target), "", properties(*defaults))
        fbx.connect(node, layer)
        fbx.connect(node, owner, target)
        all_ticks = encoded(ticks)
        for name, values in curves.items():
            if interpolated and len(ticks) > 2 and np.ptp(values.astype(np.float32)) == 0:
                curve = _add_curve(fbx, encoded(ticks[[0, -1]]), values[[0, -1]], flags)
            else:
                curve = _add_curve(fbx, all_ticks, values, flags)
            fbx.connect(curve, node, f"d|{name}")

    for channel, (ticks, values) in zip(keys.channels, timed(keys.lines, clip.duration), strict=True):
        by_axis = dict(zip("XYZ", values.T, strict=True))
        animate(models[channel.joint], _TARGETS[channel.path], ticks, by_axis, _LINEAR)
    for joint, track in sorted(clip.visibility.items()):
        if track:
            times, shown = visibility_keys(track, clip.duration)
            animate(models[joint], "Visibility", to_ticks(times), {"Visibility": shown}, _STEPPED)
    for key, curve in {(curve.joint, curve.name): curve for curve in clip.curves}.items():
        if key in shapes:
            line = spanning(curve.channel, clip.duration)
            ((ticks, weights),) = timed([Line(line.times, line.values)], clip.duration)
            animate(shapes[key], WEIGHT, ticks, {WEIGHT: weights[:, 0] * FULL_WEIGHT}, _LINEAR)
    times_of_take = [Record("LocalTime", span), Record("ReferenceTime", span)]
    return Record("Take", (clip.name,), [*fields(FileName=""), *times_of_take])


def _add_curve(fbx: FbxBuilder, ticks: Encoded, values: Array, flags: int) -> Long:
    values = values.astype(np.float32)
    keys = fields(
        Default=float(values[0]),
        KeyVer=4008,
        KeyTime=ticks,
        KeyValueFloat=encoded(values),
        KeyAttrFlags=np.array([flags], np.int32),
        KeyAttrDataFloat=_DEFAULT_TANGENT_WEIGHTS,
        KeyAttrRefCount=np.array([len(values)], np.int32),
    )
    return fbx.add("AnimationCurve", "", "", *keys)

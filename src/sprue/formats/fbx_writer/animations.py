"""Clips as FBX animation stacks."""

from collections.abc import Mapping, Sequence

import numpy as np

from sprue.assets import ChannelPath, Clip, Skeleton
from sprue.clipops.linearize import missing_channels, rising, spanning, visibility_keys
from sprue.core.arrays import Array
from sprue.formats.fbx_writer.document import Document, prop, properties
from sprue.formats.fbx_writer.euler import euler_curves
from sprue.formats.fbx_writer.records import Long, Record, fields

_TICKS_PER_SECOND = 46_186_158_000
_STEPPED, _LINEAR = 0x2, 0x4
_DEFAULT_TANGENT_WEIGHTS = np.array([0, 0, 0x0D050D05, 0], np.uint32).view(np.float32)
_TARGETS = {
    ChannelPath.TRANSLATION: "Lcl Translation",
    ChannelPath.ROTATION: "Lcl Rotation",
    ChannelPath.SCALE: "Lcl Scaling",
}
_NODE_NAMES = {"Lcl Translation": "T", "Lcl Rotation": "R", "Lcl Scaling": "S"}


def add_stack(
    document: Document, clip: Clip, skeleton: Skeleton, models: Sequence[Long], interpolated: bool
) -> Record:
    """`models` has the id of each joint's node. The result is the clip's entry in the list of takes."""
    span = Long(0), Long(round(clip.duration * _TICKS_PER_SECOND))
    ends = [
        prop(f"{kind}{end}", "KTime", time)
        for kind in ("Local", "Reference")
        for end, time in zip(("Start", "Stop"), span, strict=True)
    ]
    layer = document.add("AnimationLayer", clip.name, "")
    document.connect(layer, document.add("AnimationStack", clip.name, "", properties(*ends)))

    def animate(joint: int, target: str, times: Array, curves: Mapping[str, Array], flags: int) -> None:
        defaults = [prop(f"d|{name}", "Number", float(values[0])) for name, values in curves.items()]
        node = document.add("AnimationCurveNode", _NODE_NAMES.get(target, target), "", properties(*defaults))
        document.connect(node, layer)
        document.connect(node, models[joint], target)
        for name, values in curves.items():
            still = interpolated and len(times) > 2 and np.ptp(values.astype(np.float32)) == 0
            keys = [0, -1] if still else slice(None)
            document.connect(_add_curve(document, times[keys], values[keys], flags), node, f"d|{name}")

    # Blender takes what a clip leaves out of a node from the clip that it read before.
    keyed = (*clip.channels(), *missing_channels(clip, skeleton))
    channels = list({(c.joint, c.path): spanning(c, clip.duration) for c in keyed}.values())
    rotations = iter(
        euler_curves([c for c in channels if c.path == ChannelPath.ROTATION], dense=interpolated)
    )
    for channel in channels:
        times, values = (
            next(rotations) if channel.path == ChannelPath.ROTATION else (channel.times, channel.values)
        )
        curves = dict(zip("XYZ", values.T, strict=True))
        animate(channel.joint, _TARGETS[channel.path], rising(times), curves, _LINEAR)
    for joint, track in sorted(clip.visibility.items()):
        if track:
            times, shown = visibility_keys(track, clip.duration)
            animate(joint, "Visibility", times, {"Visibility": shown}, _STEPPED)
    times_of_take = [Record("LocalTime", span), Record("ReferenceTime", span)]
    return Record("Take", (clip.name,), [*fields(FileName=""), *times_of_take])


def _add_curve(document: Document, times: Array, values: Array, flags: int) -> Long:
    values = values.astype(np.float32)
    keys = fields(
        Default=float(values[0]),
        KeyVer=4008,
        KeyTime=np.rint(times * _TICKS_PER_SECOND).astype(np.int64),
        KeyValueFloat=values,
        KeyAttrFlags=np.array([flags], np.int32),
        KeyAttrDataFloat=_DEFAULT_TANGENT_WEIGHTS,
        KeyAttrRefCount=np.array([len(times)], np.int32),
    )
    return document.add("AnimationCurve", "", "", *keys)

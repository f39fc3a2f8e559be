"""Converts glTF animations to clips."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from sprue.assets import Channel, ChannelPath, Clip, Curve, Interpolation, VisibilityTrack
from sprue.core import limits
from sprue.core.arguments import MOST
from sprue.core.arrays import Array
from sprue.core.damage import MalformedError
from sprue.core.wording import abridged
from sprue.formats.gltf import schema
from sprue.formats.gltf.file import GltfFile, pick
from sprue.model.visibility import TICKS_PER_SECOND

_PATHS = {path.name.lower(): path for path in ChannelPath}
_VISIBLE = "extensions/KHR_node_visibility/visible"
_WEIGHTS = re.compile(r"weights(?:/([0-9]{1,9}))?")
_NODE_POINTER = re.compile(r"/nodes/([0-9]{1,9})/(.*)")


def read_clip(
    gltf: GltfFile,
    animation: schema.Animation,
    name: str,
    joints: Sequence[int],
    morphs: Mapping[int, Sequence[str]],
) -> Clip:
    """Convert one animation to a clip, which starts at 0 and ends at the last key of any channel.

    `joints` gives the joint of every node, and `morphs` the names of the targets on each joint that is drawn.
    """
    curves: dict[tuple[int, str], Curve] = {}
    channels, visibility, duration = [], {}, 0.0
    timelines: dict[int, Array] = {}  # most channels share one
    for channel in animation.channels:
        sampler = pick(animation.samplers, channel.sampler, "animation sampler")
        gltf.reading.spend(limits.KEYS, len(gltf.stored(sampler.input, "SCALAR")))
        if sampler.input not in timelines:
            timelines[sampler.input] = _times(gltf, sampler.input, name)
        times = timelines[sampler.input]
        duration = max(duration, float(times[-1]))
        node, path = _target(channel.target)
        if node is not None and path in _PATHS:
            channels.append(_channel(gltf, sampler, times, pick(joints, node, "node"), _PATHS[path], name))
        elif node is not None and path == _VISIBLE:
            visibility[pick(joints, node, "node")] = _track(gltf, sampler, times)
        elif node is not None and (weights := _WEIGHTS.fullmatch(path)):
            if names := morphs.get(joint := pick(joints, node, "node")):  # what is not drawn has its own note
                driven = [pick(names, int(weights[1]), "morph target")] if weights[1] else names
                curves |= {(joint, c.name): c for c in _curves(gltf, sampler, times, joint, driven, name)}
        else:
            gltf.reading.note("mesh-content-dropped", "the animation of {} is not read", path)
    return Clip.from_channels(name, duration, channels, visibility=visibility, curves=curves.values())


def _times(gltf: GltfFile, accessor: int, clip: str) -> Array:
    times = gltf.floats(accessor, "SCALAR")[:, 0].astype(float)
    if not len(times) or not np.isfinite(times).all() or (np.diff(times) < 0).any():
        raise MalformedError(f"the key times of clip {clip!r} are missing, not finite or out of order")
    return times


def _target(target: schema.Target) -> tuple[int | None, str]:
    if target.extensions.pointer is None:
        return target.node, target.path
    pointer = target.extensions.pointer.pointer
    match = _NODE_POINTER.fullmatch(pointer)
    return (int(match[1]), match[2]) if match else (None, pointer)


def _output(gltf: GltfFile, sampler: schema.Sampler, keys: int, kind: str) -> Array:
    """Return (K, 1, width) values, or (K, 3, width) with each cubic key between its two slopes."""
    rows = 3 if sampler.interpolation == "CUBICSPLINE" else 1
    if (count := len(gltf.stored(sampler.output, kind))) != keys * rows:
        raise MalformedError(f"an animation sampler has {keys} times but {count} values")
    return gltf.floats(sampler.output, kind).reshape(keys, rows, -1)


def _channel(
    gltf: GltfFile, sampler: schema.Sampler, times: Array, joint: int, path: ChannelPath, clip: str
) -> Channel:
    output = _output(gltf, sampler, len(times), "VEC4" if path == ChannelPath.ROTATION else "VEC3")
    interpolation = Interpolation(schema.INTERPOLATIONS.index(sampler.interpolation))
    values, slopes = (
        (output[:, 1], output[:, ::2]) if interpolation == Interpolation.CUBIC else (output[:, 0], None)
    )
    if path == ChannelPath.ROTATION:
        values = gltf.reading.unit_rotations(values, clip)
    return Channel(joint, path, times, values, interpolation, slopes)


def _curves(
    gltf: GltfFile, sampler: schema.Sampler, times: Array, joint: int, names: Sequence[str], clip: str
) -> list[Curve]:
    """Split a sampler of weights into a curve for each of the morph targets that it drives."""
    interpolation = Interpolation(schema.INTERPOLATIONS.index(sampler.interpolation))
    shape = len(times), 3 if interpolation == Interpolation.CUBIC else 1, len(names)
    gltf.reading.spend(limits.KEYS, len(times) * (len(names) - 1))
    gltf.reading.spend(limits.MORPH_CURVES, len(names))
    if (count := len(gltf.stored(sampler.output, "SCALAR"))) != np.prod(shape):
        message = f"clip {clip!r} has {count:,} weights for {len(times):,} keys of the morph targets"
        raise MalformedError(f"{message} {abridged(names, 4)}", "export the animation again")
    output, curves = gltf.floats(sampler.output, "SCALAR").reshape(shape), []
    for name, keys in zip(names, output.transpose(2, 0, 1), strict=True):
        if not np.abs(keys).max() <= MOST:
            message = f"in clip {clip!r}, a weight of morph target {name!r} is {np.abs(keys).max()}"
            raise MalformedError(message, "correct its keys")
        slopes = keys[:, ::2] if interpolation == Interpolation.CUBIC else None
        curves.append(Curve(joint, name, times, keys[:, shape[1] // 2], interpolation, slopes))
    return curves


def _track(gltf: GltfFile, sampler: schema.Sampler, times: Array) -> VisibilityTrack:
    """Read a visibility track. A time within float32's rounding of a tick becomes exactly that tick."""
    output = _output(gltf, sampler, len(times), "SCALAR")
    ticks = np.round(times * TICKS_PER_SECOND) / TICKS_PER_SECOND
    exact = np.where(np.isclose(ticks, times, rtol=2e-7, atol=0), ticks, times)
    return tuple(zip(exact.tolist(), (output[:, output.shape[1] // 2, 0] != 0).tolist(), strict=True))

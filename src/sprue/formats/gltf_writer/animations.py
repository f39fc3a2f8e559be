"""Writes clips as glTF animations."""

import numpy as np

from sprue.assets import Asset, Channel, ChannelPath, Clip, Interpolation
from sprue.assets.transforms import continuous, normalised
from sprue.clipops.curves import weights_channel
from sprue.clipops.linearize import constant, distinct, rising, spanning, visibility_keys
from sprue.core.arrays import Array
from sprue.formats.gltf.schema import INTERPOLATIONS
from sprue.formats.gltf_writer.builder import GlbBuilder, Json

VISIBILITY = "KHR_node_visibility"
_POINTER = "KHR_animation_pointer"
_WEIGHTS = "weights"


def add_animation(glb: GlbBuilder, clip: Clip, asset: Asset, extras: Json | None) -> None:
    """Add a clip. In glTF it ends at its last key, so one channel is extended to the clip's duration."""
    animation: Json = {"name": clip.name, "channels": [], "samplers": []} | (
        {"extras": extras} if extras else {}
    )

    def add(target: Json, times: Array, output: int, interpolation: Interpolation) -> None:
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
        keys = glb.accessor(times, "f4", box=True)
        sampler = {"input": keys, "output": output, "interpolation": INTERPOLATIONS[interpolation]}
        animation["samplers"].append(sampler)

    for path, channel in _channels(clip, asset):
        values = _output(channel).ravel() if path == _WEIGHTS else _output(channel)
        is_turn = channel.path == ChannelPath.ROTATION and channel.tangents is None
        output = glb.fractions(values, "i2") if is_turn else glb.accessor(values, "f4")
        add({"node": channel.joint - 1, "path": path}, rising(channel.times), output, channel.interpolation)
    for joint, track in sorted(clip.visibility.items()):
        if track:
            glb.use(_POINTER)
            times, shown = visibility_keys(track, clip.duration)
            pointer = {_POINTER: {"pointer": f"/nodes/{joint - 1}/extensions/{VISIBILITY}/visible"}}
            output = glb.accessor(shown, "u1")
            add({"path": "pointer", "extensions": pointer}, times, output, Interpolation.STEP)
    glb.add("animations", animation)


def _channels(clip: Clip, asset: Asset) -> list[tuple[str, Channel]]:
    """Return a clip's channels with their paths: at least one, one for each target, and no key outside it."""
    weights = [c for mesh in asset.drawables if (c := weights_channel(clip, mesh.joint, mesh.morphs))]
    channels = distinct(clip.channels())
    if not channels and not weights:
        channels = [constant(1, ChannelPath.TRANSLATION, asset.skeleton.trs[1])]
    paths = [channel.path.name.lower() for channel in channels] + [_WEIGHTS] * len(weights)
    channels = [
        spanning(c, clip.duration) if c.times[0] < 0 or c.times[-1] > clip.duration + 1e-6 else c
        for c in channels + weights
    ]
    if max(channel.times[-1] for channel in channels) < clip.duration - 1e-6:
        channels[0] = spanning(channels[0], clip.duration)
    # A spline needs two keys.
    channels = [
        c._replace(interpolation=Interpolation.LINEAR, tangents=None)
        if c.tangents is not None and len(c.times) == 1
        else c
        for c in channels
    ]
    return [*zip(paths, channels, strict=True)]


def _output(channel: Channel) -> Array:
    values = channel.values.astype(float)
    if channel.path == ChannelPath.ROTATION:
        values = np.where(values.any(1, keepdims=True), normalised(values), (0, 0, 0, 1))
    if channel.tangents is not None:
        rows = np.stack([channel.tangents[:, 0], values, channel.tangents[:, 1]], axis=1)
        return rows.reshape(-1, values.shape[1])
    # Importers that interpolate by component need neighbouring rotation keys of one sign.
    return continuous(values) if channel.path == ChannelPath.ROTATION else values

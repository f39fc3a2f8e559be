"""Keys and visibility on the scene's own clock: speed, reversal and looping are worked in."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Channel, ChannelPath, Clip, Interpolation, Skeleton, VisibilityTrack
from sprue.clipops.linearize import constant, spanning
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.exporting.animations import Animation, Playing
from sprue.exporting.hierarchy import SceneRig
from sprue.meshops.rebuild import with_channels

_STILL = 1e-6
"""A channel whose values differ by no more than this part of their size does not move."""


def held_channels(role: SceneRig) -> list[Channel]:
    """One key each, for the pose that a role has now."""
    model, name = role.part.model, role.attachment.clip
    if name is None:
        return []
    now = np.array([role.attachment.time])
    return [
        Channel(c.joint, c.path, np.zeros(1), c.sample(now, nearest=not model.definition.interpolate))
        for c in _own_channels(role, model.clip_named(name))
    ]


def played_channels(role: SceneRig, playing: Playing, take: Animation) -> list[Channel]:
    """The keys of a clip, looped or cut off to last as long as the take."""
    model = role.part.model
    clip = model.clips[playing.clip]
    limits.KEYS.check(len(clip.times) * _cycles(playing, take), f"{model.path}, looping in {take.name}")
    channels = _own_channels(role, playing.clip)
    if not model.definition.interpolate:
        channels = map(_nearest_key, channels)
    return [_retimed(channel, clip.duration, playing, take) for channel in channels]


def shown_now(role: SceneRig, group: int) -> bool:
    """Whether a visibility group shows at the moment."""
    return bool(role.attachment.visible_groups >> group & 1)


def visibility_track(role: SceneRig, group: int, take: Animation) -> VisibilityTrack:
    """When a group shows during a take. One that the instance forces on or off stays so."""
    state, visibility = role.attachment.snapshot(), role.part.model.visibility
    playing = take.playing.get(role)
    if playing is None or group in state.groups:
        return ((0.0, shown_now(role, group)),)
    animation = playing.clip if state.visibility is None else state.visibility
    if animation >= len(visibility.animations):
        return ((0.0, bool(visibility.rest >> group & 1)),)
    switches, length = visibility.animations[animation], role.part.model.clips[playing.clip].duration
    starts = switches.times[switches.times < length] if length else np.zeros(1)
    shown = switches.masks[: len(starts)] >> np.uint64(group) & np.uint64(1)
    if playing.reversed:
        starts, shown = length - np.append(starts[1:], length)[::-1], shown[::-1]
    cycles = _cycles(playing, take)
    times, shown = _looped(starts / playing.rate, playing, cycles), np.tile(shown, cycles)
    changes = np.append(True, (shown[1:] != shown[:-1]) & (times[1:] < take.duration))
    return tuple(zip(times[changes].tolist(), shown[changes].astype(bool).tolist(), strict=True))


def standing_in(asset: Asset, pose: Clip) -> Asset:
    """With a pose as the nodes' own transforms, and every clip keying just the parts that any clip changes.

    Players differ over what a joint without keys does when the clip changes; this way it makes no difference.
    """
    skeleton = asset.skeleton
    trs = pose.sample(skeleton.trs, [0])[0]
    tables = {
        name: {(c.joint, c.path): _simplified(c) for c in clip.channels()}
        for name, clip in asset.clips.items()
    }
    keyed = {key for table in tables.values() for key in table}
    keyed |= {(joint, ChannelPath(path)) for joint, path in pose.headers[:, :2].tolist()}
    channels: dict[str, list[Channel]] = {name: [] for name in tables}
    for joint, path in sorted(keyed):
        resting = constant(joint, path, skeleton.trs[joint])
        each = {name: table.get((joint, path), resting) for name, table in tables.items()}
        if not all(_holds(channel, trs[joint, path.columns]) for channel in each.values()):
            for name, channel in each.items():
                channels[name].append(channel)
    clips: Mapping[str, Clip] = {n: with_channels(clip, channels[n]) for n, clip in asset.clips.items()}
    return replace(asset, skeleton=Skeleton.from_trs(skeleton.names, skeleton.parents, trs), clips=clips)


def _own_channels(role: SceneRig, clip: int) -> Iterator[Channel]:
    """On the scene's nodes, without those of joints that follow the parent's skeleton."""
    for channel in role.part.model.clips[clip].channels():
        if role.driven[channel.joint] >= 0:
            yield channel._replace(joint=int(role.driven[channel.joint]))


def _nearest_key(channel: Channel) -> Channel:
    times = np.append(channel.times[0], (channel.times[1:] + channel.times[:-1]) / 2)
    return Channel(channel.joint, channel.path, times, channel.values, Interpolation.STEP)


def _retimed(channel: Channel, length: float, playing: Playing, take: Animation) -> Channel:
    inside = channel.times[0] >= 0 and channel.times[-1] <= length
    if inside and not playing.reversed and playing.cycle == take.duration:
        tangents = None if channel.tangents is None else channel.tangents * playing.rate
        return channel._replace(times=channel.times / playing.rate, tangents=tangents)
    channel = spanning(channel, length)
    times, values = channel.times, channel.values
    if playing.reversed:
        times, values = length - times[::-1], values[::-1]
    cycles = _cycles(playing, take)
    looped = channel._replace(
        times=_looped(times / playing.rate, playing, cycles), values=np.tile(values, (cycles, 1))
    )
    return spanning(looped, take.duration)


def _cycles(playing: Playing, take: Animation) -> int:
    return max(math.ceil(take.duration / playing.cycle - 1e-6), 1) if playing.cycle else 1


def _looped(times: Array, playing: Playing, cycles: int) -> Array:
    """Rounding must not let a cycle start before the last has ended."""
    return np.maximum.accumulate((np.arange(cycles)[:, None] * playing.cycle + times).ravel())


def _simplified(channel: Channel) -> Channel:
    still = _holds(channel, channel.values[0])
    return Channel(channel.joint, channel.path, np.zeros(1), channel.values[:1]) if still else channel


def _holds(channel: Channel, value: Sequence[float] | Array) -> bool:
    straight = channel.tangents is None or not channel.tangents.any()
    return bool(straight and np.abs(channel.values - value).max() <= _STILL * np.abs(value).max())

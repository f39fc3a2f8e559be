"""The keys and visibility tracks of a scene's rigs, on the scene's nodes and on its clock."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Channel, ChannelPath, Skeleton, VisibilityTrack
from sprue.clipops.linearize import constant
from sprue.clipops.retime import retimed, retimed_visibility, stepped
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.exporting.animations import SceneAnimation
from sprue.exporting.hierarchy import SceneRig

_STILL = 1e-6
"""A channel whose values differ by no more than this part of their size does not move."""


def held_channels(rig: SceneRig) -> list[Channel]:
    """Return channels of one key each, for the pose that a rig has now."""
    model, name = rig.model, rig.posed.clip
    if name is None:
        return []
    now = np.array([rig.posed.time])
    return [
        Channel(c.joint, c.path, np.zeros(1), c.sample(now, nearest=not model.definition.interpolate))
        for c in _own_channels(rig, model.clip_named(name))
    ]


def played_channels(rig: SceneRig, animation: SceneAnimation) -> list[Channel]:
    """Return the channels of the clip that a rig plays, looped or cut off to fill the animation."""
    model, (clip, timing) = rig.model, animation.playing[rig]
    keys = len(model.clips[clip].times) * timing.cycles(animation.duration)
    limits.KEYS.check(keys, f"{model.path}, looping in {animation.name}")
    channels = _own_channels(rig, clip)
    if not model.definition.interpolate:
        channels = map(stepped, channels)
    return [retimed(channel, timing, animation.duration) for channel in channels]


def shown_now(rig: SceneRig, group: int) -> bool:
    """Whether a visibility group shows at the moment."""
    return bool(rig.posed.visible_groups >> group & 1)


def visibility_track(rig: SceneRig, group: int, animation: SceneAnimation) -> VisibilityTrack:
    """Return when a group shows during an animation. One that is forced on or off stays so."""
    state, visibility = rig.posed.state, rig.model.visibility
    playing = animation.playing.get(rig)
    if playing is None or group in state.groups:
        return ((0.0, shown_now(rig, group)),)
    chosen = playing.clip if state.visibility is None else state.visibility
    if chosen >= len(visibility.animations):
        return ((0.0, bool(visibility.rest >> group & 1)),)
    times, masks = visibility.animations[chosen]
    shown = masks >> np.uint64(group) & np.uint64(1)
    return retimed_visibility(times, shown, playing.timing, animation.duration)


def standing_in(asset: Asset, pose_name: str) -> Asset:
    """Turn one clip into the nodes' own transforms, and have the others key just what any of them changes.

    Players differ over what a joint without keys does when the clip changes; this way it makes no difference.
    """
    skeleton, clips = asset.skeleton, dict(asset.clips)
    pose = clips.pop(pose_name)
    trs = pose.sample(skeleton.trs, [0])[0]
    tables = {name: {(c.joint, c.path): _simplified(c) for c in clips[name].channels()} for name in clips}
    keyed = {key for table in tables.values() for key in table}
    keyed |= {(joint, ChannelPath(path)) for joint, path in pose.headers[:, :2].tolist()}
    channels: dict[str, list[Channel]] = {name: [] for name in tables}
    for joint, path in sorted(keyed):
        resting = constant(joint, path, skeleton.trs[joint])
        each = {name: table.get((joint, path), resting) for name, table in tables.items()}
        if not all(_holds(channel, trs[joint, path.columns]) for channel in each.values()):
            for name, channel in each.items():
                channels[name].append(channel)
    clips = {name: clip.with_channels(channels[name]) for name, clip in clips.items()}
    return replace(asset, skeleton=Skeleton.from_trs(skeleton.names, skeleton.parents, trs), clips=clips)


def _own_channels(rig: SceneRig, clip: int) -> Iterator[Channel]:
    """Yield a clip's channels on the scene's nodes, except for joints that follow the parent's."""
    for channel in rig.model.clips[clip].channels():
        if rig.driven[channel.joint] >= 0:
            yield channel._replace(joint=int(rig.driven[channel.joint]))


def _simplified(channel: Channel) -> Channel:
    still = _holds(channel, channel.values[0])
    return Channel(channel.joint, channel.path, np.zeros(1), channel.values[:1]) if still else channel


def _holds(channel: Channel, value: Sequence[float] | Array) -> bool:
    straight = channel.tangents is None or not channel.tangents.any()
    return bool(straight and np.abs(channel.values - value).max() <= _STILL * np.abs(value).max())

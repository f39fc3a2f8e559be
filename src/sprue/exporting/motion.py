"""The keys, weights and visibility tracks of a scene's rigs, on the scene's nodes and on its clock."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Channel, ChannelPath, Curve, Skeleton, VisibilityTrack
from sprue.clipops.linearize import constant, holds, simplified
from sprue.clipops.retime import added_keys, retimed, retimed_visibility, stepped
from sprue.core import limits
from sprue.exporting.animations import SceneAnimation
from sprue.exporting.hierarchy import SceneRig
from sprue.model import MorphSlot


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
    return _played(_own_channels(rig, animation.playing[rig].clip), rig, animation)


def played_weight(rig: SceneRig, slot: MorphSlot, animation: SceneAnimation, now: float) -> Channel:
    """Return the keys of a morph target's weight. It stays as it is `now` if the rig plays nothing."""
    playing = animation.playing.get(rig)
    for curve in reversed(rig.model.clips[playing.clip].curves) if playing else ():
        if (curve.joint, curve.name) == (slot.joint, slot.name):
            return _played([curve.channel], rig, animation)[0]
    return Curve(slot.joint, slot.name, np.zeros(1), np.array([slot.weight if playing else now])).channel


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
    if shown.any() != shown.all():
        loops = playing.timing.cycles(animation.duration) - 1
        limits.LOOPED_KEYS.check(len(times) * loops, _looping(rig, animation))
    return retimed_visibility(times, shown, playing.timing, animation.duration)


def standing_in(asset: Asset, pose_name: str) -> Asset:
    """Turn one clip into the nodes' own transforms, and have the others key just what any of them changes.

    Players differ over what a joint without keys does when the clip changes; this way it makes no difference.
    """
    skeleton, clips = asset.skeleton, dict(asset.clips)
    pose = clips.pop(pose_name)
    trs = pose.sample(skeleton.trs, [0])[0]
    tables = {name: {(c.joint, c.path): simplified(c) for c in clips[name].channels()} for name in clips}
    keyed = {key for table in tables.values() for key in table}
    keyed |= {(joint, ChannelPath(path)) for joint, path in pose.headers[:, :2].tolist()}
    channels: dict[str, list[Channel]] = {name: [] for name in tables}
    for joint, path in sorted(keyed):
        resting = constant(joint, path, skeleton.trs[joint])
        each = {name: table.get((joint, path), resting) for name, table in tables.items()}
        if not all(holds(channel, trs[joint, path.columns]) for channel in each.values()):
            for name, channel in each.items():
                channels[name].append(channel)
    clips = {name: clip.with_channels(channels[name]) for name, clip in clips.items()}
    return replace(asset, skeleton=Skeleton.from_trs(skeleton.names, skeleton.parents, trs), clips=clips)


def _own_channels(rig: SceneRig, clip: int) -> Iterator[Channel]:
    """Yield a clip's channels on the scene's nodes, except for joints that follow the parent's."""
    for channel in rig.clip(clip).channels():
        if rig.driven[channel.joint] >= 0:
            yield channel._replace(joint=int(rig.driven[channel.joint]))


def _played(channels: Iterable[Channel], rig: SceneRig, animation: SceneAnimation) -> list[Channel]:
    channels, timing = [simplified(channel) for channel in channels], animation.playing[rig].timing
    limits.LOOPED_KEYS.check(added_keys(channels, timing, animation.duration), _looping(rig, animation))
    if not rig.model.definition.interpolate:
        channels = [stepped(channel) for channel in channels]
    return [retimed(channel, timing, animation.duration) for channel in channels]


def _looping(rig: SceneRig, animation: SceneAnimation) -> str:
    return f"{rig.model.path}, looping in {animation.name}"

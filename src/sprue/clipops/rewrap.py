"""Moves a clip from under its own file's wrapper nodes to under those of a model.

Files of one skeleton differ in what lies above it. Blender calls a second import `Armature.001`, converters
add a `RootNode`, and an FBX file turns its `Armature` from Z up where a glTF file turns the first bone.
"""

import math
from collections.abc import Collection, Iterator

import numpy as np

from sprue.assets import Channel, ChannelPath, Clip, Skeleton
from sprue.assets.transforms import ROTATION, continuous, decompose, quaternion_matrix
from sprue.clipops.frames import FrameChange
from sprue.clipops.linearize import constant, linearised, moves
from sprue.core.arrays import Doubles

_RATE = 60
"""Keys a second, for a joint that takes on the motion of a wrapper."""


def rewrapped(
    clip: Clip, source: Skeleton, target: Skeleton, wrappers: Collection[int]
) -> tuple[Clip, Skeleton]:
    """Return a clip of `source`, on a skeleton that has the `wrappers` of `target` in place of its own.

    Where the two are wrapped alike, the clip and `source` come back as they are.
    """
    if _is_wrapped_alike(source, target, wrappers):
        return clip, source
    source = _renamed(source, target, wrappers)
    needed = _needed(clip, source, target, wrappers)
    heads = [joint for joint in needed if _is_head(joint, source, target, wrappers)]
    seams = {int(source.parents[joint]) for joint in heads if _is_seam(joint, source, target)}
    if not seams:
        return clip, source

    outer = source.with_ancestors(seams)
    outer_keys = [channel for channel in clip.channels() if outer[channel.joint]]
    channels = [channel for channel in clip.channels() if not outer[channel.joint]]
    numbers = np.append(0, np.arange(1, len(source)) + len(target) - 1)
    parents, rest, trs = numbers[source.parents], source.rest.copy(), source.trs.copy()
    for joint in needed:
        siblings = [head for head in heads if source.parents[head] == source.parents[joint]]
        if outer[joint] or not outer[source.parents[joint]] or not siblings:
            continue
        guide = joint if joint in heads else siblings[0]
        parents[joint] = home = target.parents[target.index[source.names[guide]]]
        above = source.with_ancestors([source.parents[joint]])
        own = [channel for channel in channels if channel.joint == joint]
        channels = [channel for channel in channels if channel.joint != joint]
        if keys := [channel for channel in outer_keys if above[channel.joint]]:
            chain = Clip.from_channels(clip.name, clip.duration, [*keys, *own])
            channels += _under_keys(chain, source, joint, target.rest_world[home])
        else:
            change = _best_change(guide, source, target)
            rest[joint] = change @ source.rest[joint]
            trs[joint] = decompose(rest[joint])
            channels += map(FrameChange(change).of_channel, own)
    joined = Skeleton(
        (*target.names, *source.names[1:]),
        np.concatenate([target.parents, parents[1:]]),
        np.concatenate([target.rest, rest[1:]]),
        np.concatenate([target.trs, trs[1:]]),
    )
    return clip.with_channels(channels).remapped(numbers.tolist()), joined


def _is_wrapped_alike(source: Skeleton, target: Skeleton, wrappers: Collection[int]) -> bool:
    """Whether the nodes right under the wrappers have the same ancestors in both, as most files' do."""
    below = [joint for joint, parent in enumerate(target.parents.tolist()) if parent in wrappers]
    by_path = {path: joint for joint, path in enumerate(source.paths)}  # a mesh may have its bone's name
    shared = [joint for joint in below if target.names[joint] in source.index]
    pairs = [(by_path.get(target.paths[j], source.index[target.names[j]]), j) for j in shared]
    return all(
        source.paths[own] == target.paths[other]
        and np.abs(source.rest[source.parents[own]] - target.rest[target.parents[other]]).max() < 1e-4
        for own, other in pairs
    )


def _renamed(source: Skeleton, target: Skeleton, wrappers: Collection[int]) -> Skeleton:
    """Give a wrapper the name of the one above the same joint in `target`, if they are turned alike."""
    names = list(source.names)
    for joint in reversed(range(1, len(source))):
        match, parent = target.index.get(names[joint]), source.parents[joint]
        home = target.parents[match] if match and parent and names[parent] not in target.index else 0
        is_free = home and home in wrappers and target.names[home] not in source.index
        if is_free and np.allclose(source.rest[parent, :3, :3], target.rest[home, :3, :3], atol=1e-3):
            names[parent] = target.names[home]
    unchanged = tuple(names) == source.names
    return source if unchanged else Skeleton(tuple(names), source.parents, source.rest, source.trs)


def _needed(clip: Clip, source: Skeleton, target: Skeleton, wrappers: Collection[int]) -> list[int]:
    """List the keyed joints with their ancestors, and the top bones that a keyed wrapper carries along."""
    nodes = clip.nodes
    keyed = {source.names[joint] for joint in nodes}
    for joint in np.unique(source.parents)[2:].tolist():
        if not keyed.isdisjoint(source.paths[joint]) and _is_head(joint, source, target, wrappers):
            nodes.add(joint)
    return [*np.flatnonzero(source.with_ancestors(nodes))[1:].tolist()]


def _is_head(joint: int, source: Skeleton, target: Skeleton, wrappers: Collection[int]) -> bool:
    """Whether a joint is a *head*: both skeletons have it, and neither has more than wrappers above it."""
    match = target.index.get(source.names[joint])
    if match is None or target.parents[match] not in wrappers:
        return False
    return all(target.index.get(name, 0) in wrappers for name in source.paths[joint][:-1])


def _is_seam(head: int, source: Skeleton, target: Skeleton) -> bool:
    """Whether a head's parent is another node in `target`, or the same one with its axes swapped."""
    match = target.index[source.names[head]]
    if source.paths[head][-2:] != target.paths[match][-2:]:
        return True
    turn = _rotation(_frame_change(head, source, target))
    if np.allclose(turn, np.eye(4), atol=0.01) or not np.allclose(turn, turn.round(), atol=0.01):
        return False
    return _error(turn, head, source, target) + 1 < _error(np.eye(4), head, source, target)


def _frame_change(head: int, source: Skeleton, target: Skeleton) -> Doubles:
    """Return the (4, 4) matrix from the frame of a head's parent in `source` to that in `target`."""
    home = target.parents[target.index[source.names[head]]]
    return np.asarray(np.linalg.pinv(target.rest_world[home]) @ source.rest_world[source.parents[head]])


def _best_change(head: int, source: Skeleton, target: Skeleton) -> Doubles:
    """Return as much of the change of frame as brings a head's rest pose nearest to the target's.

    The rest of it is how the model was placed and sized, which a clip that keys no wrapper leaves alone.
    """
    whole = _frame_change(head, source, target)
    return min(np.eye(4), _rotation(whole), whole, key=lambda m: round(_error(m, head, source, target), 3))


def _error(change: Doubles, head: int, source: Skeleton, target: Skeleton) -> float:
    """Return how far a head's rest pose is from the target's after a `change`. A quarter turn counts 2."""
    ours, theirs = change @ source.rest[head], target.rest[target.index[source.names[head]]]
    apart, turned = ours[:3, 3] - theirs[:3, 3], np.linalg.pinv(theirs[:3, :3]) @ ours[:3, :3] - np.eye(3)
    reach = np.linalg.norm(ours[:3, 3]) + np.linalg.norm(theirs[:3, 3]) + 1e-4
    return float(np.linalg.norm(turned) + np.linalg.norm(apart) / reach)


def _rotation(matrix: Doubles) -> Doubles:
    return quaternion_matrix(decompose(matrix)[ROTATION])


def _under_keys(clip: Clip, source: Skeleton, joint: int, home: Doubles) -> Iterator[Channel]:
    """Yield channels that pose a joint under the (4, 4) `home` just as the clip does under its wrappers."""
    own = [channel for channel in clip.channels() if channel.joint == joint]
    inverse = np.linalg.pinv(home)
    if not any(moves(channel) for channel in clip.channels() if channel.joint != joint):
        change = inverse @ clip.pose(source, [0])[0, source.parents[joint]]
        held = (constant(joint, p, source.trs[joint]) for p in ChannelPath if p not in [c.path for c in own])
        yield from map(FrameChange(change).of_channel, (*own, *held))
        return
    keys = [linearised(channel).times for channel in clip.channels()]
    frames = np.linspace(0, clip.duration, math.ceil(clip.duration * _RATE) + 1)
    steps = [np.nextafter(times[1:][np.diff(times) == 0], 0) for times in keys]
    times = np.unique(np.concatenate([frames, *keys, *steps]))
    chain = np.flatnonzero(source.with_ancestors([joint]))
    line = Skeleton(("",) * len(chain), np.arange(len(chain)) - 1, source.rest[chain], source.trs[chain])
    posed = clip.remapped(dict(zip(chain.tolist(), range(len(chain)), strict=True))).pose(line, times)
    trs = decompose(inverse @ posed[:, -1])
    trs[:, ROTATION] = continuous(trs[:, ROTATION])
    yield from (Channel(joint, path, times, trs[:, path.columns]) for path in ChannelPath)

"""Makes the clips of a file into clips of a model."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Clip, Skeleton
from sprue.assets.quaternions import NO_TURN, inverse, product
from sprue.assets.transforms import ROTATION
from sprue.core.arrays import Doubles
from sprue.core.tree import stem
from sprue.retargeting.bone_map import BoneMap
from sprue.retargeting.figure import Figure
from sprue.retargeting.frames import Channels, Frames
from sprue.retargeting.limbs import figure_channels
from sprue.retargeting.namesakes import Alignment, aligned_at_rest, have_same_axes, namesake_channels

_STOCK_NAME = re.compile(
    r"(?i)mixamo\.com|(unreal |default |base ?)?"
    r"(take|anim|animation|clip|scene|motion|layer|armature(action)?|action)"
    r"[ _.]?\d*"
)
"""What programs call a clip that nobody has named. Blender joins several such words with `|`."""


def retargeted(bones: BoneMap, path: str) -> Asset:
    """Return the clips of a map's source on its target's skeleton, as an asset without faces.

    The keys of `clips` are the names in the file at `path`, and each clip has the name that it plays by.
    """
    source, target = bones.source_rig.asset, bones.target_rig.asset
    names = played_names(source, path)
    if not names:
        return Asset(target.skeleton, ())
    frames = Frames([source.clips[key] for key in names], source.skeleton, path)
    clips = frames.clips(
        _humanoid_channels(bones, frames) if bones.is_humanoid else _channels_by_name(bones, frames)
    )
    made = {
        key: _with_looks(clip, name, bones) for (key, name), clip in zip(names.items(), clips, strict=True)
    }
    return Asset(target.skeleton, (), made)


def played_names(source: Asset, path: str) -> dict[str, str]:
    """Return the name that each clip plays by. A file's only clip with a stock name takes the file's name.

    An empty clip beside it, such as the `Take 001` that Mixamo adds, is left out.
    """
    full = [key for key, clip in source.clips.items() if clip.nodes or not _is_stock(key)]
    if len(full) == 1 and _is_stock(full[0]):
        return {full[0]: stem(path)}
    return {key: key for key in full}


def _is_stock(name: str) -> bool:
    steps = name.split("|")
    return all(map(_STOCK_NAME.fullmatch, steps[len(steps) > 1 :]))


def _channels_by_name(bones: BoneMap, frames: Frames) -> Iterator[Channels]:
    rigs, pairs = (bones.source_rig, bones.target_rig), bones.pairs
    if pairs:
        alignment = aligned_at_rest(*rigs, pairs)
        yield from namesake_channels(*rigs, pairs, pairs, alignment, frames, exact=bones.is_same_rig)


def _humanoid_channels(bones: BoneMap, frames: Frames) -> Iterator[Channels]:
    rigs, pairs = (bones.source_rig, bones.target_rig), bones.pairs
    has_same_axes = have_same_axes(*rigs, bones.namesakes)
    target = Figure(bones.target)
    borrowed = _borrowed_pose(bones, rigs[0].skeleton, target.reference.trs) if has_same_axes else None
    source = Figure(bones.source, borrowed)
    yield from figure_channels(source, target, frames)
    turns = np.tile(NO_TURN, (len(target.t_turns), 1))
    if not has_same_axes:
        turns[[*pairs]] = product(inverse(source.t_turns[[*pairs.values()]]), target.t_turns[[*pairs]])
    turns[0] = product(source.ground, inverse(target.ground))
    alignment = Alignment(turns, target.leg_length / source.leg_length)
    yield from namesake_channels(*rigs, pairs, bones.by_name, alignment, frames, exact=False)


def _borrowed_pose(bones: BoneMap, skeleton: Skeleton, target: Doubles) -> Doubles:
    """Return the source's (J, 10) rest pose with the rotations that its namesakes have below the hips."""
    hips, trs = bones.target.joint("hips"), skeleton.trs.copy()
    below = [joint for joint in bones.namesakes if bones.target_rig.is_below(joint, hips)]
    trs[[bones.namesakes[joint] for joint in below], ROTATION] = target[below, ROTATION]
    return trs


def _with_looks(clip: Clip, name: str, bones: BoneMap) -> Clip:
    """Move a clip's visibility to its nodes' namesakes, and its curves to the targets of their names."""
    visibility = {j: clip.visibility[pair] for j, pair in bones.namesakes.items() if pair in clip.visibility}
    by_name = {curve.name: curve for curve in clip.curves}
    by_node = {(curve.joint, curve.name): curve for curve in clip.curves}
    curves = tuple(
        replace(
            by_node.get((bones.namesakes.get(mesh.joint, 0), target.name), by_name[target.name]),
            joint=mesh.joint,
        )
        for mesh in bones.target_rig.asset.drawables
        for target in mesh.morphs
        if target.name in by_name
    )
    return replace(clip, name=name, visibility=visibility, curves=curves)

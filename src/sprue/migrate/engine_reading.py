"""Compares a mesh file as the old tree shows it with what the engine finds in it."""

from collections.abc import Iterable, Iterator

import numpy as np

from sprue.assets import Asset, Channel, ChannelPath, Clip, Skeleton
from sprue.baking.rules.meshes import ENGINE_MESHES
from sprue.baking.source_mesh import SourceMesh
from sprue.core.tree import suffix
from sprue.formats import parse_assets
from sprue.formats.fbx.scene import HELPER_SUFFIX
from sprue.migrate.old_tree import OldTree

_TOLERANCE = 1e-4
"""How far two channels may be apart, as a part of their largest value."""


def engine_meshes(old: OldTree) -> dict[str, SourceMesh]:
    """Return each mesh of the old tree as the engine would read it. One that it cannot read is as it was."""
    paths = (path for path in old.meshes if suffix(path) in ENGINE_MESHES)
    read = parse_assets(paths, old.tree, as_engine=True)
    return old.meshes | {
        path: SourceMesh(path, asset, (), old.settings, old.context.lookup)
        for path, asset in read.items()
        if isinstance(asset, Asset)
    }


def differences(shown: Asset, found: Asset) -> Iterator[str]:
    """Yield a line of the report for each way in which a copy of the file would not look as it did.

    Args:
        shown: The file under the old dialect. This is what a rewritten file holds.
        found: The same file, as the engine reads it.
    """
    if shown is found:
        return
    added = [name for name in shown.skeleton.index if name not in found.skeleton.index]
    helpers = [name for name in added if name.endswith(HELPER_SUFFIX)]
    if helpers or any(note.code == "inherit-type-ignored" for note in found.notes):
        holders = f"; scales are now held by {_listed(helpers)}" * bool(helpers)
        yield f"its inherit modes were worked into plain nodes, since the engine ignores InheritType{holders}"
    elif shown.skeleton.names != found.skeleton.names or _parts(shown) != _parts(found):
        yield "its meshes are stored as they showed, since the engine would draw them otherwise"
    elif names := [name for name, clip in shown.clips.items() if not _play_alike(clip, found.clips[name])]:
        yield f"the curves of {_listed(names)} became keys, since the engine would play them otherwise"


def idle_scales(clips: Iterable[Clip], file: Skeleton, body: Skeleton) -> Iterator[str]:
    """Yield each joint of a body whose scale the clips of a file put on a helper that the body lacks."""
    scaled = (c.joint for clip in clips for c in clip.channels() if _is_scaled(c))
    for name in dict.fromkeys(file.names[joint] for joint in scaled):
        if name not in body.index and (owner := name.removesuffix(HELPER_SUFFIX)) in body.index:
            yield owner


def _is_scaled(channel: Channel) -> bool:
    return channel.path == ChannelPath.SCALE and np.abs(channel.values - 1).max() > _TOLERANCE


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names))


def _parts(asset: Asset) -> list[tuple[int, bytes]]:
    return [(drawable.joint, drawable.offsets.tobytes()) for drawable in asset.drawables]


def _play_alike(clip: Clip, other: Clip) -> bool:
    """Whether two readings of a take, which have the same channels, agree at every key of either."""
    return all(
        _gap(*pair, clip.duration) <= _TOLERANCE
        for pair in zip(clip.channels(), other.channels(), strict=True)
    )


def _gap(channel: Channel, other: Channel, duration: float) -> float:
    times = np.union1d(channel.times, other.times).clip(0, duration)
    ours, theirs = channel.sample(times), other.sample(times)
    if channel.path == ChannelPath.ROTATION:
        theirs = np.copysign(1, (ours * theirs).sum(1, keepdims=True)) * theirs
    return float(np.abs(ours - theirs).max() / (np.abs(ours).max() or 1))

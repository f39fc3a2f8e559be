"""Edits hierarchies into those that the engine accepts. No vertex moves, in any pose."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, ChannelPath, Clip, Drawable, Skeleton
from sprue.assets.transforms import SCALE, TRANSLATION, compose
from sprue.core.arrays import Array, Doubles
from sprue.core.names import Names
from sprue.meshops.hierarchy import renumbered, uses_root, with_parent
from sprue.meshops.rest_limits import needs_split, within_rest_limits
from sprue.meshops.shear import is_sheared, without_shear
from sprue.meshops.transform import transformed

Say = Callable[[str], None]
"""A function that adds a change to the report."""

_LEAST_SCALE = 1e-6
_THROUGH_ORIGIN = np.diag([-1.0, -1, -1, 1])


def plain_nodes(asset: Asset, stem: str, say: Say) -> Asset:
    """Return the asset with a distinct name for every node, and only transforms that the engine holds."""
    asset = with_parent(asset, 0, "") if uses_root(asset) else asset
    asset = _without_zero_scale(_named(_without_idle_nodes(asset, say), stem, say), say)
    for joint in np.flatnonzero(is_sheared(asset.skeleton.rest)):
        say(f"the sheared node {asset.skeleton.names[joint]!r} became two plain ones")
    asset = without_shear(asset)
    for joint in np.flatnonzero(needs_split(asset.skeleton.trs)):
        say(f"the node {asset.skeleton.names[joint]!r} got a parent, to keep its transform within limits")
    return within_rest_limits(asset)


def is_flat(skeleton: Skeleton) -> Array:
    """Return (J,) bool: which nodes have a scale of zero."""
    return np.asarray((skeleton.trs[:, SCALE] == 0).any(1))


def is_mirrored(skeleton: Skeleton) -> Array:
    """Return (J,) bool: which nodes are mirrored at rest, in the model's space."""
    return np.asarray(np.linalg.det(skeleton.rest_world) < 0)


def unmirrored(asset: Asset, say: Say, *, meets_cut: bool) -> Asset:
    """Reflect each mirrored node that has a drawable through its origin, and reflect what it carries back.

    That reflection commutes with every rotation, so only translations and scales change, and only in sign.
    A cut finds vertices in their node's space, so in an asset that `meets_cut` they go with their node.
    """
    skeleton = asset.skeleton
    flipped = is_mirrored(skeleton) & np.isin(np.arange(len(skeleton)), [d.joint for d in asset.drawables])
    if not flipped.any():
        return asset
    for joint in np.flatnonzero(flipped):
        say(f"the node {skeleton.names[joint]!r} is no longer mirrored")
    own = np.where(flipped, -1.0, 1.0)
    above = np.append(1, own[skeleton.parents[1:]])
    signs = np.ones((len(skeleton), len(ChannelPath)))
    signs[:, ChannelPath.TRANSLATION], signs[:, ChannelPath.SCALE] = above, above * own
    trs = skeleton.trs.copy()
    trs[:, TRANSLATION] *= signs[:, ChannelPath.TRANSLATION, None]
    trs[:, SCALE] *= signs[:, ChannelPath.SCALE, None]
    return replace(
        asset,
        skeleton=Skeleton.from_trs(skeleton.names, skeleton.parents, trs),
        drawables=tuple(_rebound(d, flipped, skeleton.rest_world, meets_cut) for d in asset.drawables),
        clips={name: _signed(clip, signs) for name, clip in asset.clips.items()},
    )


def _without_idle_nodes(asset: Asset, say: Say) -> Asset:
    """Remove the unnamed identity nodes that carry nothing but other nodes."""
    old = asset.skeleton
    idle = np.array([not name for name in old.names]) & np.isclose(old.rest, np.eye(4), 0, 1e-7).all((1, 2))
    for drawable in asset.drawables:
        idle[[drawable.joint, *drawable.joints]] = False
    for clip in asset.clips.values():
        idle[clip.joints] = False
    idle[0] = False
    if not idle.any():
        return asset
    numbers = np.cumsum(~idle) - 1
    for joint in np.flatnonzero(idle):
        numbers[joint] = numbers[old.parents[joint]]
        say(
            "an unnamed identity node was dropped"
            if numbers[joint]
            else "the unnamed root frame is the FBX root"
        )
    names = tuple(name for name, gone in zip(old.names, idle, strict=True) if not gone)
    parents = np.append(-1, numbers[old.parents[~idle][1:]])
    return renumbered(asset, Skeleton(names, parents, old.rest[~idle], old.trs[~idle]), numbers)


def _named(asset: Asset, stem: str, say: Say) -> Asset:
    """Name unnamed and repeated nodes. New names end in `stem`, or a garment would follow its wearer's."""
    skeleton = asset.skeleton
    names, taken = list(skeleton.names), Names([*skeleton.names, *(d.name for d in asset.drawables)])
    for joint, name in enumerate(skeleton.names[1:], 1):
        if skeleton.index.get(name) != joint:
            names[joint] = taken.claim(f"{name or 'Node'}_{stem}")
            say(f"{f'another node called {name!r}' if name else 'an unnamed node'} is now {names[joint]!r}")
    return replace(asset, skeleton=Skeleton(tuple(names), skeleton.parents, skeleton.rest, skeleton.trs))


def _without_zero_scale(asset: Asset, say: Say) -> Asset:
    skeleton = asset.skeleton
    rest, trs = skeleton.rest.copy(), skeleton.trs.copy()
    for joint in np.flatnonzero(is_flat(skeleton)):
        trs[joint, SCALE] = np.where(trs[joint, SCALE], trs[joint, SCALE], _LEAST_SCALE)
        rest[joint] = compose(trs[joint])
        say(f"the zero scale of {skeleton.names[joint]!r} became {_LEAST_SCALE:g}")
    return replace(asset, skeleton=Skeleton(skeleton.names, skeleton.parents, rest, trs))


def _rebound(drawable: Drawable, flipped: Array, world: Doubles, meets_cut: bool) -> Drawable:
    """Rebind to `flipped` nodes. A skin posed in a mirror is stored as it shows: engines turn no faces."""
    offsets = np.where(
        flipped[drawable.joints, None, None], _THROUGH_ORIGIN @ drawable.offsets, drawable.offsets
    )
    if not drawable.is_rigid and (flipped[drawable.joint] if meets_cut else drawable.is_mirrored(world)):
        return transformed(drawable, _THROUGH_ORIGIN, offsets @ _THROUGH_ORIGIN)
    return replace(drawable, offsets=offsets)


def _signed(clip: Clip, signs: Doubles) -> Clip:
    """Multiply a clip's keys by (J, 3) `signs`, which has a factor for each joint and `ChannelPath`."""
    keys = np.repeat(signs[clip.headers[:, 0], clip.headers[:, 1]], clip.headers[:, 3]).astype(np.float32)
    tangents = None if clip.tangents is None else clip.tangents * keys[:, None, None]
    return replace(clip, values=clip.values * keys[:, None], tangents=tangents)

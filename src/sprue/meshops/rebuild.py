"""Assets with their nodes rearranged, while every vertex stays where it was in every pose."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from sprue.assets.asset import Asset
from sprue.assets.clip import Channel, ChannelPath, Clip
from sprue.assets.drawable import Drawable
from sprue.assets.skeleton import Skeleton
from sprue.assets.transforms import IDENTITY_TRS, SCALE, compose, decompose, normal_matrices, normalised
from sprue.assets.transforms import transform_points as carry
from sprue.clipops.linearize import constant
from sprue.core.arrays import Array, Doubles

_SHEAR = 1e-4
"""The cosine between two axes past which a matrix counts as sheared. It is the engine's own figure."""
_BY_VERTEX = ("positions", "normals", "uvs", "influences", "weights", "colors", "tangents")


def with_channels(clip: Clip, channels: Iterable[Channel]) -> Clip:
    """The same clip with other channels."""
    return Clip.from_channels(
        clip.name, clip.duration, channels, visibility=clip.visibility, start=clip.start
    )


def renumbered(asset: Asset, skeleton: Skeleton, numbers: Array) -> Asset:
    """On another skeleton, in which joint j has the number `numbers[j]`."""

    def moved(clip: Clip) -> Clip:
        headers = np.column_stack([numbers[clip.headers[:, 0]], clip.headers[:, 1:]])
        return replace(clip, headers=headers, visibility={new[j]: v for j, v in clip.visibility.items()})

    new = numbers.tolist()
    return replace(
        asset,
        skeleton=skeleton,
        drawables=tuple(replace(d, joint=new[d.joint], joints=numbers[d.joints]) for d in asset.drawables),
        clips={name: moved(clip) for name, clip in asset.clips.items()},
        visible={new[joint]: on for joint, on in asset.visible.items()},
        mesh_groups={new[joint]: group for joint, group in asset.mesh_groups.items()},
    )


def with_parent(asset: Asset, joint: int, name: str) -> Asset:
    """With an identity node above `joint`. The new node takes its number, and later ones move up by one."""
    old = asset.skeleton
    numbers = np.arange(len(old)) + (np.arange(len(old)) >= joint)
    parents = np.insert(np.where(old.parents < 0, -1, numbers[old.parents]), joint + 1, joint)
    skeleton = Skeleton(
        (*old.names[:joint], name, *old.names[joint:]),
        parents,
        np.insert(old.rest, joint, np.eye(4), axis=0),
        np.insert(old.trs, joint, IDENTITY_TRS, axis=0),
    )
    return renumbered(asset, skeleton, numbers)


def with_leaves(skeleton: Skeleton, names: Sequence[str], parents: Sequence[int]) -> Skeleton:
    """With more nodes at the end, each an identity."""
    added = np.tile(IDENTITY_TRS, (len(names), 1))
    return Skeleton(
        (*skeleton.names, *names),
        np.array([*skeleton.parents, *parents]),
        np.concatenate([skeleton.rest, compose(added)]),
        np.concatenate([skeleton.trs, added]),
    )


def top_nodes(skeleton: Skeleton) -> Array:
    """(J,): for each joint, the child of the root that it lies under, or is."""
    tops = np.arange(len(skeleton))
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if parent > 0:
            tops[joint] = tops[parent]
    return tops


def uses_root(asset: Asset) -> bool:
    """Whether joint 0 does anything, and so cannot stand for the scene itself."""
    used = {*asset.visible, *asset.mesh_groups}
    for drawable in asset.drawables:
        used.update((drawable.joint, *drawable.joints.tolist()))
    for clip in asset.clips.values():
        used.update((*clip.visibility, *clip.joints.tolist()))
    return 0 in used or not np.array_equal(asset.skeleton.rest[0], np.eye(4))


def is_sheared(matrices: Array) -> Array:
    """(...,) bool: which of (..., 4, 4) matrices no translation, rotation and scale can make."""
    axes = normalised(np.swapaxes(matrices[..., :3, :3], -1, -2))
    return np.asarray(np.abs((axes * np.roll(axes, 1, -2)).sum(-1)).max(-1) > _SHEAR)


def unsheared(matrix: Doubles) -> Doubles:
    """(2, 10): a parent's TRS and its child's, whose product is any (4, 4) matrix."""
    left, scale, right = np.linalg.svd(matrix[:3, :3])
    signs = np.sign(np.linalg.det([left, right]))
    turns = np.tile(np.eye(4), (2, 1, 1))
    turns[:, :3, :3] = np.array([left, right]) * signs[:, None, None]
    turns[0, :3, 3] = matrix[:3, 3]
    trs = decompose(turns)
    trs[0, SCALE] = scale * signs.prod()
    return trs


def without_shear(asset: Asset) -> Asset:
    """Each sheared node becomes two plain ones. The upper one stands aside in clips that drive the lower."""
    for joint in np.flatnonzero(is_sheared(asset.skeleton.rest))[::-1].tolist():
        asset = _split(asset, joint)
    return asset


def is_rigid(drawable: Drawable) -> bool:
    """Whether it only follows its own node, and so needs no skin."""
    return bool(drawable.joints.tolist() == [drawable.joint])


def transformed(drawable: Drawable, matrix: Doubles, offsets: Doubles) -> Drawable:
    """In another geometry space, which a (4, 4) matrix leads to, and the (B, 4, 4) `offsets` lead from."""
    if np.array_equal(matrix, np.eye(4)):
        return replace(drawable, offsets=offsets)
    mirrored = np.linalg.det(matrix) < 0
    tangents = drawable.tangents
    if tangents is not None:
        directions = normalised(tangents[:, :3] @ matrix[:3, :3].T)
        tangents = np.column_stack([directions, -tangents[:, 3] if mirrored else tangents[:, 3]])
    return replace(
        drawable,
        positions=carry(matrix, drawable.positions),
        normals=normalised(drawable.normals @ normal_matrices(matrix).T),
        triangles=drawable.triangles[:, ::-1] if mirrored else drawable.triangles,
        offsets=offsets,
        tangents=tangents,
    )


def skin_bones(asset: Asset) -> Array:
    """(J,) bool: the joints of every skin, and those above them."""
    bones = np.zeros(len(asset.skeleton), bool)
    for drawable in asset.drawables:
        bones[drawable.joints] |= not is_rigid(drawable)
    for joint in range(len(bones) - 1, 0, -1):
        bones[asset.skeleton.parents[joint]] |= bones[joint]
    return bones


def for_writing(asset: Asset, *, bare_bones: bool = False) -> Asset:
    """In the terms that glTF and FBX share.

    No node is sheared, and joint 0 is only the scene. A drawable has a node of its own name to itself, and
    no offset unless it has a skin. A skin names each joint once. Drawables with no faces are gone.
    With `bare_bones`, no drawable has one of `skin_bones` for its node.
    """
    asset = without_shear(replace(asset, drawables=tuple(d for d in asset.drawables if len(d.triangles))))
    if uses_root(asset):
        asset = with_parent(asset, 0, "")
    nodes = _Leaves(asset.skeleton, np.flatnonzero(skin_bones(asset) & bare_bones).tolist())
    drawables = tuple(nodes.house(_with_distinct_faces(drawable)) for drawable in asset.drawables)
    return replace(asset, skeleton=nodes.skeleton(), drawables=drawables)


def _split(asset: Asset, joint: int) -> Asset:
    plain, parts = asset.skeleton.trs[joint], unsheared(asset.skeleton.rest[joint])
    asset = with_parent(asset, joint, f"{asset.skeleton.names[joint]}_shear")
    rest, trs = asset.skeleton.rest.copy(), asset.skeleton.trs.copy()
    rest[joint : joint + 2], trs[joint : joint + 2] = compose(parts), parts

    def adapted(clip: Clip) -> Clip:
        driven = {path for node, path in clip.headers[:, :2].tolist() if node == joint + 1}
        if not driven:
            return clip
        aside = [constant(joint, path, np.array(IDENTITY_TRS)) for path in ChannelPath]
        held = [constant(joint + 1, path, plain) for path in ChannelPath if path not in driven]
        return with_channels(clip, [*clip.channels(), *aside, *held])

    clips = {name: adapted(clip) for name, clip in asset.clips.items()}
    skeleton = Skeleton(asset.skeleton.names, asset.skeleton.parents, rest, trs)
    return replace(asset, skeleton=skeleton, clips=clips)


def _with_distinct_faces(drawable: Drawable) -> Drawable:
    """Blender drops a face that has a vertex twice, or all those of another face. Such faces get copies."""
    corners = np.sort(drawable.triangles)
    repeats = np.ones(len(corners), bool)
    repeats[np.unique(corners, axis=0, return_index=True)[1]] = False
    repeats |= (np.diff(corners) == 0).any(1)
    if not repeats.any():
        return drawable
    count, triangles = len(drawable.positions), drawable.triangles.copy()
    vertices = np.append(np.arange(count), triangles[repeats])
    triangles[repeats] = np.arange(count, len(vertices)).reshape(-1, 3)
    columns = {name: getattr(drawable, name) for name in _BY_VERTEX}
    copied = {name: column[vertices] for name, column in columns.items() if column is not None}
    return replace(drawable, triangles=triangles, **copied)


class _Leaves:
    """Adds identity nodes below others, where one node would have to serve twice."""

    def __init__(self, skeleton: Skeleton, taken: Iterable[int]) -> None:
        self._base = skeleton
        self._names, self._parents = list(skeleton.names), skeleton.parents.tolist()
        self._housing = set(taken)
        self._doubles: dict[tuple[int, int], int] = {}

    def house(self, drawable: Drawable) -> Drawable:
        node = drawable.joint
        if node in self._housing or self._names[node] != drawable.name:
            node = self._add(drawable.name, node)
        self._housing.add(node)
        if is_rigid(drawable):
            drawable = transformed(drawable, drawable.offsets[0], np.eye(4)[None])
            return replace(drawable, joint=node, joints=np.array([node]))
        joints = drawable.joints.tolist()
        uses: dict[int, int] = {}
        for binding, joint in enumerate(joints):
            uses[joint] = uses.get(joint, 0) + 1
            if uses[joint] > 1:
                joints[binding] = self._double(joint, uses[joint])
        return replace(drawable, joint=node, joints=np.array(joints))

    def skeleton(self) -> Skeleton:
        return with_leaves(self._base, self._names[len(self._base) :], self._parents[len(self._base) :])

    def _double(self, joint: int, use: int) -> int:
        if (joint, use) not in self._doubles:
            self._doubles[joint, use] = self._add(f"{self._names[joint]}_bind{use}", joint)
        return self._doubles[joint, use]

    def _add(self, name: str, parent: int) -> int:
        self._names.append(name)
        self._parents.append(parent)
        return len(self._names) - 1

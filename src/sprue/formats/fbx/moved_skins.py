"""Makes a skinned mesh follow its own node, where that was moved after binding.

Maya skins a mesh in its node's space, and then places the node. A drawable follows only its joints, so such a
mesh gets a copy of its bones below its node. A move that the mesh shares with its bones counts once: it is
measured from the node that holds them both.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from sprue.assets import Asset, ChannelPath, Drawable, Skeleton
from sprue.assets.transforms import box_corners, box_of, decompose, transform_points
from sprue.clipops.copied_bones import BIND_SUFFIX, with_copied_bones
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.formats.fbx import records
from sprue.formats.fbx.meshes import matrix
from sprue.formats.reading import Reading

_TOLERANCE = 1e-4
_HINT = "put the mesh back where it was bound, or bind it again"
_OTHER_WRITERS = ("Blender", "Open Asset Import", "FBX SDK")
"""How the libraries call themselves whose files are not Maya's, unless they name it."""


def with_moved_skins(asset: Asset, scene: records.Scene, reading: Reading) -> Asset:
    """Return the asset with its moved skins following their nodes.

    Other programs' files only get a note, as does any file that is read as the engine reads it.
    """
    if scene.creator.startswith("Sprue"):  # its skins follow only their bones, wherever their nodes go
        return asset
    follows = "Maya" in scene.application or not (
        scene.application or scene.creator.startswith(_OTHER_WRITERS)
    )
    rig, drawables = _Rig(asset, scene, reading), []
    for drawable in asset.drawables:
        mesh = scene.meshes[scene.nodes[drawable.joint].mesh or 0]
        clusters = {cluster.bone: cluster for cluster in mesh.clusters if cluster.bone is not None}
        if clusters and (move := rig.move_of(drawable, clusters)):
            holder, bound = move
            if follows and not reading.as_engine and all(holder in rig.chain(bone) for bone in clusters):
                drawable = rig.with_own_bones(drawable, holder, bound)
                outcome = "it follows its node as in Maya, which the engine does not do"
            else:
                outcome = "that move is left out, and it follows only its bones"
            reading.note("skin-node-moved", f"{{}} was moved after binding; {outcome}", drawable.name, _HINT)
        drawables.append(drawable)
    if not rig.originals:
        return asset
    for clip in asset.clips.values():
        keys = np.bincount(clip.headers[:, 0], clip.headers[:, 3], len(asset.skeleton))
        reading.spend(limits.KEYS, int(keys[[*rig.originals.values()]].sum()))
    clips = {name: with_copied_bones(clip, rig.originals) for name, clip in asset.clips.items()}
    return replace(asset, skeleton=rig.skeleton, drawables=tuple(drawables), clips=clips)


class _Rig:
    """A file's skeleton, to which copies of bones are added."""

    def __init__(self, asset: Asset, scene: records.Scene, reading: Reading) -> None:
        self._asset, self._bind_poses, self._path = asset, scene.bind_poses, reading.path
        self._parents: list[int] = asset.skeleton.parents.tolist()
        self.skeleton = asset.skeleton
        self.originals: dict[int, int] = {}

    def chain(self, joint: int) -> list[int]:
        """Return a joint and its ancestors, from it upwards."""
        chain = [joint]
        while chain[-1]:
            chain.append(self._parents[chain[-1]])
        return chain

    def move_of(self, drawable: Drawable, clusters: dict[int, records.Cluster]) -> tuple[int, Array] | None:
        """Return `None` if a mesh's node is always where it was bound.

        Otherwise return the lowest node that holds both it and a bone, and where it was bound in that node.
        """
        skeleton, chain = self._asset.skeleton, self.chain(drawable.joint)
        holds_bone = skeleton.with_ancestors(clusters)
        holder = next(joint for joint in chain if holds_bone[joint])
        between, world = chain[: chain.index(holder)], skeleton.rest_world
        at_rest: Array = np.eye(4)
        for joint in between:
            at_rest = skeleton.rest[joint] @ at_rest
        offsets = np.array([matrix(cluster.node_to_bone) for cluster in clusters.values()])
        box = box_corners(box_of(drawable.positions))
        # A bone that puts the mesh where its node is has been moved with it, if at all.
        if _alike(world[[*clusters]] @ offsets, world[drawable.joint], box).any():
            bound = at_rest
        else:
            places = np.array([matrix(cluster.bone_to_world) for cluster in clusters.values()]) @ offsets
            holder_bound = matrix(self._bind_poses[holder]) if holder in self._bind_poses else world[holder]
            known = between and _alike(places, places[0], box).all() and np.linalg.det(holder_bound)
            bound = np.linalg.solve(holder_bound, places[0]) if known else at_rest
        still = _alike(bound, at_rest, box) and not any(map(self._moves, between))
        return None if still or not np.linalg.det(bound) else (holder, bound)

    def with_own_bones(self, drawable: Drawable, holder: int, bound: Array) -> Drawable:
        """Bind a drawable to new copies of its bones, in which its own node stands for `holder`."""
        old, helper = self.skeleton, len(self.skeleton)
        bones = [joint for joint in drawable.joints.tolist() if joint != drawable.joint]
        copied = sorted({joint for bone in bones for joint in self.chain(bone) if joint > holder})
        limits.NODES.check(helper + len(copied), self._path)
        numbers = {holder: helper} | {joint: helper + 1 + place for place, joint in enumerate(copied)}
        undo = np.linalg.inv(bound)[None]
        self.skeleton = Skeleton(
            (*old.names, drawable.name + BIND_SUFFIX, *(old.names[joint] for joint in copied)),
            np.array([*old.parents, drawable.joint, *(numbers[self._parents[joint]] for joint in copied)]),
            np.concatenate([old.rest, undo, old.rest[copied]]),
            np.concatenate([old.trs, decompose(undo), old.trs[copied]]),
        )
        self.originals |= {numbers[joint]: joint for joint in copied}
        return replace(drawable, joints=np.array([numbers.get(j, j) for j in drawable.joints.tolist()]))

    @cached_property
    def _channels(self) -> dict[int, list[tuple[ChannelPath, Array]]]:
        """The values of each joint's channels, in all the clips."""
        channels: dict[int, list[tuple[ChannelPath, Array]]] = {}
        for clip in self._asset.clips.values():
            for channel in clip.channels():
                channels.setdefault(channel.joint, []).append((channel.path, channel.values))
        return channels

    def _moves(self, joint: int) -> bool:
        """Whether any clip takes a joint from its rest pose. Exporters also key nodes that stay there."""
        for path, values in self._channels.get(joint, ()):
            rest = self._asset.skeleton.trs[joint, path.columns]
            if path == ChannelPath.ROTATION:
                values = values * np.sign(values @ rest)[:, None]
            if np.abs(values - rest).max() > _TOLERANCE * max(np.abs(rest).max(), 1):
                return True
        return False


def _alike(matrices: Array, other: Array, box: Array) -> Array:
    """Return whether each of (..., 4, 4) matrices puts the (8, 3) corners of a box where `other` does."""
    points = transform_points(other, box)
    gaps = np.abs(transform_points(matrices, box) - points).max((-1, -2))
    return np.asarray(gaps <= _TOLERANCE * np.abs(points).max())

"""Puts the nodes, faces and animations of a scene together."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sprue.assets import Asset, Channel, Clip, Drawable, Skeleton
from sprue.core.errors import SprueError
from sprue.core.names import Names
from sprue.exporting import losses, motion
from sprue.exporting.animations import Animation, list_animations
from sprue.exporting.bones import Bones, choose_bones
from sprue.exporting.hierarchy import SceneRig, merge_rigs
from sprue.exporting.losses import Loss
from sprue.exporting.materials import Materials
from sprue.exporting.meshes import SceneMesh, scene_meshes
from sprue.exporting.skin import share_skin
from sprue.meshops.hierarchy import with_leaves
from sprue.meshops.merge import concatenate, merge_materials
from sprue.meshops.shear import without_shear
from sprue.model import AnimationKey
from sprue.runtime import Instance

Group = tuple[SceneRig, int]
"""A visibility group of one model."""

_NOW = ""
"""Names the clip that holds the present pose while the nodes are rearranged. No real clip is unnamed."""


class Flattened(NamedTuple):
    """A scene as one asset."""

    asset: Asset
    losses: list[Loss]


def flatten(instances: Sequence[Instance], only: AnimationKey | None = None) -> Flattened:
    """One skeleton in the pose that the instances have now, one skin, and all their animations or `only` one.

    Faces that always show are one drawable, and each visibility group is another.
    """
    if not instances:
        raise SprueError("there is nothing to export")
    roles, nodes = merge_rigs(instances)
    takes = list_animations(roles, only)
    pieces = [piece for piece in scene_meshes(roles) if _ever_shows(piece, takes)]
    channels = _channels(roles, takes)
    names = Names()
    bound = (joint for piece in pieces for joint in piece.mesh.joints.tolist())
    bones = choose_bones(nodes, roles, bound, (c.joint for each in channels.values() for c in each), names)

    materials = Materials()
    groups = _meshes(pieces, bones, materials)
    titles = [names.claim(f"{g[0].name}_group{g[1]}" if g else f"{roles[0].name}_mesh") for g in groups]
    skeleton = with_leaves(bones.skeleton, titles, [0] * len(titles))
    homes = dict(zip(groups, range(len(bones.skeleton), len(skeleton)), strict=True))
    switched = {node: group for group, node in homes.items() if group}
    clips = {take.name: _clip(take, channels[take.name], bones, switched) for take in takes}
    asset = Asset(
        skeleton,
        tuple(_joined(meshes, skeleton, homes[group]) for group, meshes in groups.items()),
        {**clips, _NOW: Clip.from_channels(_NOW, 0, _on_bones(channels[_NOW], bones))},
        materials.images,
        {node: motion.shown_now(*group) for node, group in switched.items()},
        {node: number for node, (_, number) in switched.items()},
    )
    asset = _standing(asset)
    lost = [*materials.losses, *losses.surface_losses(roles, pieces), *losses.motion_losses(roles, takes)]
    lost += () if only else losses.clips_left_out(roles, takes)
    return Flattened(asset, [*lost, *losses.winding_losses(roles[0], asset)])


def _ever_shows(piece: SceneMesh, takes: Sequence[Animation]) -> bool:
    if piece.group is None or motion.shown_now(piece.rig, piece.group):
        return True
    return any(on for take in takes for _, on in motion.visibility_track(piece.rig, piece.group, take))


def _channels(roles: Sequence[SceneRig], takes: Sequence[Animation]) -> dict[str, list[Channel]]:
    """For each take and for the present pose, on the scene's nodes."""
    held = {role: motion.held_channels(role) for role in roles}
    channels = {_NOW: [channel for role in roles for channel in held[role]]}
    for take in takes:
        played = {role: motion.played_channels(role, playing, take) for role, playing in take.playing.items()}
        channels[take.name] = [channel for each in (held | played).values() for channel in each]
    return channels


def _on_bones(channels: Iterable[Channel], bones: Bones) -> list[Channel]:
    return [c._replace(joint=int(bones.numbers[c.joint])) for c in channels if bones.kept[c.joint]]


def _clip(take: Animation, channels: Iterable[Channel], bones: Bones, groups: Mapping[int, Group]) -> Clip:
    tracks = {node: motion.visibility_track(*group, take) for node, group in groups.items()}
    return Clip.from_channels(take.name, take.duration, _on_bones(channels, bones), visibility=tracks)


def _meshes(
    pieces: Sequence[SceneMesh], bones: Bones, materials: Materials
) -> dict[Group | None, list[Drawable]]:
    """In the shared skin, by visibility group."""
    on_bones = [
        replace(
            piece.mesh,
            materials=(materials.of(piece),),
            joints=bones.numbers[piece.mesh.joints],
            offsets=bones.folds[piece.mesh.joints] @ piece.mesh.offsets,
        )
        for piece in pieces
    ]
    groups: dict[Group | None, list[Drawable]] = {}
    for piece, mesh in zip(pieces, share_skin(on_bones, bones.skeleton), strict=True):
        groups.setdefault(None if piece.group is None else (piece.rig, piece.group), []).append(mesh)
    return groups


def _joined(meshes: Sequence[Drawable], skeleton: Skeleton, node: int) -> Drawable:
    return replace(merge_materials(concatenate(meshes, one_skin=True)), name=skeleton.names[node], joint=node)


def _standing(asset: Asset) -> Asset:
    asset = without_shear(asset)
    clips = dict(asset.clips)
    pose = clips.pop(_NOW)
    return motion.standing_in(replace(asset, clips=clips), pose)

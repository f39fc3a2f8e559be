"""Puts the nodes, faces and animations of a scene together."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Channel, Clip, Drawable, Skeleton
from sprue.core import limits
from sprue.core.diagnostics import Finding, Source
from sprue.core.names import Names
from sprue.exporting import losses, motion
from sprue.exporting.animations import SceneAnimation, list_animations
from sprue.exporting.bones import Bones, choose_bones
from sprue.exporting.hierarchy import SceneRig, merge_rigs
from sprue.exporting.losses import Loss
from sprue.exporting.materials import Materials
from sprue.exporting.meshes import SceneMesh, scene_meshes
from sprue.exporting.morphs import Morphs
from sprue.exporting.skin import share_skin, without_inner_scales
from sprue.meshops.hierarchy import Leaf, with_leaves
from sprue.meshops.merge import concatenate, merge_materials
from sprue.meshops.select import select
from sprue.meshops.shear import without_shear
from sprue.model import AnimationKey
from sprue.scene import PosedRig

Group = tuple[SceneRig, int]
"""A visibility group of one model."""

_NOW = ""
"""Names the clip that holds the present pose while the nodes are rearranged. No real clip is unnamed."""


def flatten(
    posed_rigs: Sequence[PosedRig], only: AnimationKey | None = None, *, for_fbx: bool = False
) -> tuple[Asset, list[Loss]]:
    """Join rigs into one skeleton in their present pose, one skin, and all animations or `only` one.

    Faces that always show are one drawable, and each visibility group is another. Also return the losses.
    `for_fbx` leaves loose maps unpacked, and takes the skin's bind pose from `without_inner_scales`.
    """
    rigs, nodes = merge_rigs(posed_rigs)
    animations = list_animations(rigs, only)
    items = [item for item in scene_meshes(rigs) if _ever_shows(item, animations)]
    channels = _channels(rigs, animations)
    bound = (joint for item in items for joint in item.mesh.joints.tolist())
    bones = choose_bones(nodes, rigs, bound, (c.joint for each in channels.values() for c in each))
    limits.EXPORTED_BONES.check(len(bones.skeleton), "the export")

    materials, morphs = Materials(packs=not for_fbx), Morphs(rigs, animations)
    bind_pose = without_inner_scales(bones.skeleton) if for_fbx else bones.skeleton
    groups, names = _meshes(items, bones, bind_pose, materials, morphs), Names(bones.skeleton.names)
    titles = [names.claim(f"{g[0].name}_group{g[1]}" if g else f"{rigs[0].name}_mesh") for g in groups]
    skeleton = with_leaves(bones.skeleton, [Leaf(title, 0) for title in titles])
    homes = dict(zip(groups, range(len(bones.skeleton), len(skeleton)), strict=True))
    switched = {node: group for group, node in homes.items() if group}
    drawables = [_joined(meshes, skeleton, homes[group]) for group, meshes in groups.items()]
    # A bone that is bound in several poses counts once for each.
    limits.EXPORTED_BONES.check(max((len(each.joints) for each in drawables), default=0), "the export")
    if sum(rig.part.link is None for rig in rigs) > 1:
        # Only the first keeps every bone, or a crowd's file would grow with the square of its size.
        drawables[1:] = (select(drawable, np.s_[:]) for drawable in drawables[1:])
    clips = {_NOW: Clip.from_channels(_NOW, 0, _on_bones(channels[_NOW], bones))}
    for number, each in enumerate(animations):
        tracks = {node: motion.visibility_track(*group, each) for node, group in switched.items()}
        keys, curves = _on_bones(channels[each.name], bones), morphs.curves(drawables, number)
        clips[each.name] = Clip.from_channels(
            each.name, each.duration, keys, visibility=tracks, curves=curves
        )
    visible = {node: motion.shown_now(*group) for node, group in switched.items()}
    numbers = {node: number for node, (_, number) in switched.items()}
    asset = without_shear(Asset(skeleton, tuple(drawables), clips, materials.images, visible, numbers))
    owners = dict.fromkeys(filter(None, (rig.model.mesh.copyright for rig in rigs)))
    asset = replace(motion.standing_in(asset, _NOW), copyright="\n".join(owners))
    lost = [*materials.losses, *losses.surface_losses(rigs, items), *losses.motion_losses(rigs, animations)]
    lost += () if only else losses.clips_left_out(rigs, animations)
    if bones.crowded:
        message = f"past {limits.NODES.most:,} nodes, those of meshes that nothing moves are left out"
        finding = Finding(Source(rigs[0].model.path), message, "export fewer models")
        lost.append(("export-nodes-folded", finding))
    return asset, [*lost, *losses.winding_losses(rigs[0], asset)]


def _ever_shows(item: SceneMesh, animations: Sequence[SceneAnimation]) -> bool:
    if item.group is None or motion.shown_now(item.rig, item.group):
        return True
    return any(
        on for animation in animations for _, on in motion.visibility_track(item.rig, item.group, animation)
    )


def _channels(rigs: Sequence[SceneRig], animations: Sequence[SceneAnimation]) -> dict[str, list[Channel]]:
    """Return the channels on the scene's nodes, for each animation and for the present pose."""
    held = {rig: motion.held_channels(rig) for rig in rigs}
    channels = {_NOW: [channel for rig in rigs for channel in held[rig]]}
    for animation in animations:
        played = {rig: motion.played_channels(rig, animation) for rig in animation.playing}
        channels[animation.name] = [channel for each in (held | played).values() for channel in each]
    return channels


def _on_bones(channels: Iterable[Channel], bones: Bones) -> list[Channel]:
    return [c._replace(joint=int(bones.numbers[c.joint])) for c in channels if bones.kept[c.joint]]


def _meshes(
    items: Sequence[SceneMesh], bones: Bones, bind_pose: Skeleton, materials: Materials, morphs: Morphs
) -> dict[Group | None, list[Drawable]]:
    """Return the meshes in the shared skin, by visibility group."""
    on_bones = [
        replace(
            item.mesh,
            vertices=morphs.of(item),
            materials=(materials.of(item),),
            joints=bones.numbers[item.mesh.joints],
            offsets=bones.folds[item.mesh.joints] @ item.mesh.offsets,
        )
        for item in items
    ]
    groups: dict[Group | None, list[Drawable]] = {}
    for item, mesh in zip(items, share_skin(on_bones, bind_pose), strict=True):
        groups.setdefault(None if item.group is None else (item.rig, item.group), []).append(mesh)
    return groups


def _joined(meshes: Sequence[Drawable], skeleton: Skeleton, node: int) -> Drawable:
    return replace(merge_materials(concatenate(meshes, one_skin=True)), name=skeleton.names[node], joint=node)

"""Puts the nodes, faces and animations of a scene together."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sprue.assets import Asset, Channel, Clip, Drawable, Skeleton
from sprue.assets.transforms import box_around
from sprue.core import limits
from sprue.core.diagnostics import Finding, Source
from sprue.core.errors import SprueError
from sprue.core.names import Names
from sprue.exporting import losses, motion
from sprue.exporting.animations import SceneAnimation, list_animations
from sprue.exporting.bones import Bones, choose_bones
from sprue.exporting.budget import with_fewer_keys
from sprue.exporting.clip_facts import ClipFacts, check_loops, clip_facts
from sprue.exporting.hierarchy import SceneRig, merge_rigs
from sprue.exporting.layers import LayerRules, Pieces
from sprue.exporting.losses import Loss
from sprue.exporting.materials import Materials
from sprue.exporting.meshes import SceneMesh, piece_meshes, scene_meshes
from sprue.exporting.morphs import Morphs
from sprue.exporting.options import ExportOptions
from sprue.exporting.skin import share_skin, without_inner_scales
from sprue.exporting.switches import Switches
from sprue.meshops.hierarchy import Leaf, with_leaves
from sprue.meshops.merge import concatenate, merge_materials
from sprue.meshops.rebind import rebound
from sprue.meshops.select import select
from sprue.meshops.shear import without_shear
from sprue.scene import PosedRig

Group = tuple[SceneRig, int]
"""A visibility group of one model."""
Home = Group | int | None
"""What a mesh node holds: a visibility group, a piece of a file of all layers, or all other faces."""
Channels = dict[str, list[Channel]]
"""The channels of each clip."""

_NOW = ""
"""Names the clip that holds the present pose while the nodes are rearranged. No real clip is unnamed."""


class Flattened(NamedTuple):
    """A scene as assets that can be written."""

    levels: list[Asset]
    """An asset for each level of detail. All have the same skeleton, skin and clips."""
    full_triangle_count: int
    """The triangles of the scene at full detail, which the levels' ratios are parts of."""
    facts: dict[str, ClipFacts]
    rules: LayerRules | None
    """The layer rules, in an export of all layers."""
    losses: list[Loss]


def flatten(posed_rigs: Sequence[PosedRig], options: ExportOptions) -> Flattened:
    """Join rigs into one skeleton in their present pose, one skin, and their animations."""
    pieces = Pieces(tuple(posed_rigs)) if options.all_layers else None
    rigs, nodes = merge_rigs([*pieces.wardrobe.posed_rigs()] if pieces else posed_rigs, options.in_place)
    animations = list_animations(rigs, options.only)
    check_loops(animations, options.loops)
    items = _shown_meshes(rigs, pieces, animations, options.ratios)
    if len({item.level for item in items}) < len(options.ratios):
        raise SprueError(f"{rigs[0].model.path} shows nothing in this outfit", "see why with `sprue explain`")
    channels = _channels(rigs, animations)
    fitted = [n for n, each in enumerate(pieces.wardrobe.wearables if pieces else ()) if len(each.fits) > 1]
    moving = [*(c.joint for each in channels.values() for c in each), *(rigs[n].joints[0] for n in fitted)]
    bones = choose_bones(
        nodes, rigs, (joint for item in items for joint in item.mesh.joints.tolist()), moving
    )
    limits.EXPORTED_BONES.check(len(bones.skeleton), "the export")

    materials, morphs = Materials(packs=not options.is_fbx), Morphs(rigs, animations)
    skeleton, channels = bones.skeleton, {name: _on_bones(own, bones) for name, own in channels.items()}
    meshes = [_bound_to_bones(item, bones, materials, morphs) for item in items]
    if options.scales_groups:
        skeleton, channels, meshes = _switched(Switches(skeleton, channels), items, meshes, animations)
    meshes = _in_one_skin(items, meshes, skeleton, options)
    homes = [item.piece if options.scales_groups else _group_of(item) for item in items]
    names = Names(skeleton.names)
    titles = {home: names.claim(*_title(home, rigs[0], pieces)) for home in dict.fromkeys(homes)}
    skeleton = with_leaves(skeleton, [Leaf(title, 0) for title in titles.values()])
    held: list[dict[str, list[Drawable]]] = [{} for _ in options.ratios]
    for item, home, mesh in zip(items, homes, meshes, strict=True):
        held[item.level].setdefault(titles[home], []).append(mesh)
    levels = [_joined(each, skeleton, sum(rig.part.link is None for rig in rigs)) for each in held]

    groups = {skeleton.index[title]: home for home, title in titles.items() if isinstance(home, tuple)}
    asset = _animated(skeleton, levels, channels, animations, groups, morphs)
    asset = with_fewer_keys(asset, options.tolerances.keys)
    owners = dict.fromkeys(filter(None, (rig.model.mesh.copyright for rig in rigs)))
    asset = replace(asset, images=materials.images, copyright="\n".join(owners))
    lost = [
        *materials.losses,
        *losses.surface_losses(rigs, items, has_atlas=bool(options.atlas)),
        *_motion_losses(rigs, animations, options),
    ]
    if bones.crowded:
        message = f"past {limits.NODES.most:,} nodes, those of meshes that nothing moves are left out"
        finding = Finding(Source(rigs[0].model.path), message, "export fewer models")
        lost.append(("export-nodes-folded", finding))
    lost += losses.winding_losses(rigs[0], asset)
    rules = None
    if pieces:
        roots = {n: skeleton.names[bones.numbers[at]] for n in fitted if bones.kept[at := rigs[n].joints[0]]}
        rules = LayerRules(
            pieces, rigs, morphs, {n: t for n, t in titles.items() if isinstance(n, int)}, roots
        )
        lost += rules.losses()
    ends = np.cumsum([len(level) for level in levels]).tolist()
    assets = [_with_only(asset, slice(start, end)) for start, end in zip([0, *ends], ends, strict=False)]
    full = items if options.ratios[0] == 1 else _shown_meshes(rigs, pieces, animations, [1])
    full_triangle_count = sum(len(item.mesh.triangles) for item in full if item.level == 0)
    return Flattened(assets, full_triangle_count, clip_facts(animations, options), rules, lost)


def _shown_meshes(
    rigs: Sequence[SceneRig],
    pieces: Pieces | None,
    animations: Sequence[SceneAnimation],
    ratios: Sequence[float],
) -> list[SceneMesh]:
    """Return the meshes that show now or in some animation, at each level of detail."""
    found = piece_meshes(rigs, pieces.meshes, ratios) if pieces else scene_meshes(rigs, ratios)
    return [item for item in found if _ever_shows(item, animations)]


def _ever_shows(item: SceneMesh, animations: Sequence[SceneAnimation]) -> bool:
    if item.group is None or motion.shown_now(item.rig, item.group):
        return True
    return any(
        on for animation in animations for _, on in motion.visibility_track(item.rig, item.group, animation)
    )


def _group_of(item: SceneMesh) -> Group | None:
    return None if item.group is None else (item.rig, item.group)


def _channels(rigs: Sequence[SceneRig], animations: Sequence[SceneAnimation]) -> Channels:
    """Return the channels on the scene's nodes, for each animation and for the present pose."""
    held = {rig: motion.held_channels(rig) for rig in rigs}
    channels = {_NOW: [channel for rig in rigs for channel in held[rig]]}
    for animation in animations:
        played = {rig: motion.played_channels(rig, animation) for rig in animation.playing}
        channels[animation.name] = [channel for each in (held | played).values() for channel in each]
    return channels


def _on_bones(channels: Iterable[Channel], bones: Bones) -> list[Channel]:
    return [c._replace(joint=int(bones.numbers[c.joint])) for c in channels if bones.kept[c.joint]]


def _bound_to_bones(item: SceneMesh, bones: Bones, materials: Materials, morphs: Morphs) -> Drawable:
    return replace(
        item.mesh,
        vertices=morphs.of(item),
        materials=(materials.of(item),),
        joints=bones.numbers[item.mesh.joints],
        offsets=bones.folds[item.mesh.joints] @ item.mesh.offsets,
    )


def _switched(
    switches: Switches,
    items: Sequence[SceneMesh],
    meshes: list[Drawable],
    animations: Sequence[SceneAnimation],
) -> tuple[Skeleton, Channels, list[Drawable]]:
    """Bind the meshes of each visibility group that is ever hidden under a switch."""
    members: dict[Group, list[int]] = {}
    for number, item in enumerate(items):
        if own := _group_of(item):
            members.setdefault(own, []).append(number)
    bound = dict(enumerate(meshes))
    for (rig, group), numbers in members.items():
        tracks = {each.name: motion.visibility_track(rig, group, each) for each in animations}
        tracks[_NOW] = ((0.0, motion.shown_now(rig, group)),)
        if not all(on for track in tracks.values() for _, on in track):
            added = switches.add(f"{rig.name}_group{group}", [meshes[n] for n in numbers], tracks)
            bound |= zip(numbers, added, strict=True)
    return switches.skeleton, switches.channels, [*bound.values()]


def _in_one_skin(
    items: Sequence[SceneMesh], meshes: Sequence[Drawable], skeleton: Skeleton, options: ExportOptions
) -> list[Drawable]:
    """Return meshes that have the same bindings, and as few of those as the tolerance allows."""
    meshes = share_skin(meshes, without_inner_scales(skeleton) if options.is_fbx else skeleton)
    clouds: dict[int, list[Drawable]] = {}
    for item, mesh in zip(items, meshes, strict=True):
        clouds.setdefault(item.rig.posed.top, []).append(mesh)
    boxes = {top: box_around(mesh.positions for mesh in own) for top, own in clouds.items()}
    diagonals = [float(np.linalg.norm(np.ptp(boxes[item.rig.posed.top], axis=0))) for item in items]
    meshes = rebound(meshes, [options.tolerances.rebinding * diagonal for diagonal in diagonals])
    # A bone that is bound in several poses counts once for each.
    limits.EXPORTED_BONES.check(len(meshes[0].joints), "the export")
    return meshes


def _title(home: Home, top: SceneRig, pieces: Pieces | None) -> tuple[str, str]:
    """Return the stem and the ending of the name of a mesh node."""
    if isinstance(home, tuple):
        return f"{home[0].name}_group{home[1]}", ""
    if pieces and home is not None:  # a game finds it by a name that no importer changes
        return re.sub(r"\W+", "_", pieces.pieces[home].name, flags=re.ASCII), "_mesh"
    return f"{top.name}_mesh", ""


def _joined(held: dict[str, list[Drawable]], skeleton: Skeleton, wearers: int) -> list[Drawable]:
    """Return one drawable for the meshes of each node."""
    drawables = [
        replace(merge_materials(concatenate(meshes, one_skin=True)), name=name, joint=skeleton.index[name])
        for name, meshes in held.items()
    ]
    if wearers > 1:
        # Only the first keeps every bone, or a crowd's file would grow with the square of its size.
        drawables[1:] = (select(drawable, np.s_[:]) for drawable in drawables[1:])
    return drawables


def _animated(
    skeleton: Skeleton,
    levels: Sequence[Sequence[Drawable]],
    channels: Channels,
    animations: Sequence[SceneAnimation],
    groups: dict[int, Group],
    morphs: Morphs,
) -> Asset:
    """Return an asset with the drawables of all levels. `groups` has the visibility group of some nodes."""
    clips = {_NOW: Clip.from_channels(_NOW, 0, channels[_NOW])}
    for number, each in enumerate(animations):
        tracks = {node: motion.visibility_track(*group, each) for node, group in groups.items()}
        clips[each.name] = Clip.from_channels(
            each.name,
            each.duration,
            channels[each.name],
            visibility=tracks,
            curves=morphs.curves(levels[0], number),
        )
    visible = {node: motion.shown_now(*group) for node, group in groups.items()}
    numbers = {node: number for node, (_, number) in groups.items()}
    drawables = tuple(drawable for level in levels for drawable in level)
    return motion.standing_in(without_shear(Asset(skeleton, drawables, clips, {}, visible, numbers)), _NOW)


def _motion_losses(
    rigs: Sequence[SceneRig], animations: Sequence[SceneAnimation], options: ExportOptions
) -> list[Loss]:
    lost = [*losses.motion_losses(rigs, animations, has_all_layers=options.all_layers)]
    return lost if options.only else [*lost, *losses.clips_left_out(rigs, animations)]


def _with_only(asset: Asset, drawables: slice) -> Asset:
    """Return an asset with some of its drawables, and only the images that those use."""
    kept = asset.drawables[drawables]
    keys = {key for mesh in kept for material in mesh.materials for key in material.texture_keys()}
    return replace(asset, drawables=kept, images={k: v for k, v in asset.images.items() if k in keys})

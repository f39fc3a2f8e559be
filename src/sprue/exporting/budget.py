"""Takes out of an asset what a game would load for nothing."""

from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Channel, ChannelPath, Clip, Curve, Drawable, Note
from sprue.assets.transforms import box_of, uniform_scale
from sprue.atlasing import atlas_asset, limit_textures
from sprue.atlasing.plan import listed_names
from sprue.clipops.thin import thinned
from sprue.exporting.options import ExportOptions
from sprue.meshops.merge import weld
from sprue.meshops.strip import materials_that_lost_uvs, without_idle_attributes


def with_fewer_keys(asset: Asset, tolerance: float) -> Asset:
    """Drop keys, so that no channel moves a vertex by more than a part of the model's diagonal."""
    skeleton = asset.skeleton
    diagonal = np.linalg.norm(np.ptp(box_of(skeleton.rest_world[:, :3, 3]), axis=0))
    diagonal = max(diagonal, np.linalg.norm(np.ptp(asset.bounds(), axis=0)))
    spans = diagonal / np.maximum(uniform_scale(skeleton.rest_world[skeleton.parents]), 1e-30)

    def allowed(channel: Channel) -> float:
        if channel.path == ChannelPath.ROTATION:
            return tolerance
        sizes = np.abs(channel.values).max(1)
        is_move = channel.path == ChannelPath.TRANSLATION
        return tolerance * float(min(sizes.max(), spans[channel.joint]) if is_move else sizes.min())

    def thin(clip: Clip) -> Clip:
        channels = list(clip.channels())
        weights = thinned([curve.channel for curve in clip.curves], [tolerance] * len(clip.curves))
        curves = tuple(map(Curve.from_channel, weights, (curve.name for curve in clip.curves)))
        return replace(clip.with_channels(thinned(channels, [*map(allowed, channels)])), curves=curves)

    return replace(asset, clips={name: thin(clip) for name, clip in asset.clips.items()})


def within_budget(asset: Asset, options: ExportOptions) -> tuple[Asset, list[Note]]:
    """Pack and shrink an asset's textures as asked, drop what no map reads, and join equal vertices."""
    small, notes = atlas_asset(asset, options.atlas) if options.atlas else (asset, [])
    if options.max_texture:
        small = limit_textures(small, options.max_texture)
    meshes = tuple(_welded(without_idle_attributes(mesh)) for mesh in small.drawables)
    if names := [name for own in map(materials_that_lost_uvs, asset.drawables, meshes) for name in own]:
        message = f"sets of UVs that no map lies on are left out: {listed_names(names)}"
        hint = "export without a budget if a shader or a light map needs them"
        notes.append(Note("export-uv-sets", message, hint))
    return replace(small, drawables=meshes), notes


def _welded(mesh: Drawable) -> Drawable:
    vertices = mesh.vertices
    moves = np.zeros((len(vertices), 1))
    for target in vertices.morphs:
        moves[:, 0] = weld(moves, *(target.dense(name, len(vertices)) for name in target.deltas))[1]
    firsts, kinds = weld(moves, *vertices.columns.values())
    return replace(mesh, vertices=vertices.take(firsts), triangles=kinds[mesh.triangles])

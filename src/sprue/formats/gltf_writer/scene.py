"""Writes the nodes of a glTF file. Joint j of the asset is node j − 1, since joint 0 is the scene."""

from collections.abc import Mapping

import numpy as np

from sprue.assets import Asset, ChannelPath, Drawable
from sprue.assets.transforms import IDENTITY_TRS, normalised
from sprue.formats.gltf_writer.animations import VISIBILITY, add_animation
from sprue.formats.gltf_writer.builder import GlbBuilder, Json
from sprue.formats.gltf_writer.meshes import Meshes
from sprue.meshops.hierarchy import top_nodes, with_parent
from sprue.meshops.writable import for_writing


def write_glb(
    asset: Asset,
    *,
    compact: bool = False,
    node_extras: Mapping[str, Json] | None = None,
    clip_extras: Mapping[str, Json] | None = None,
) -> bytes:
    """Return an asset as a GLB file, always with the same bytes. Units and axes are not converted.

    A texture that is one of `asset.images` is embedded, and any other is a URI relative to the file.
    `compact` stores UVs, colours and rotation keys in 16 bits, and skin weights in 8. The extras go to the
    nodes and the clips of their names.
    """
    asset = for_writing(asset)
    if _skins_span_top_nodes(asset):  # glTF wants the joints of a skin under one node
        asset = with_parent(asset, 0, "")
    glb = GlbBuilder(compact=compact)
    if asset.copyright:
        glb.json["asset"]["copyright"] = asset.copyright
    scene: Json = {}
    glb.json["scene"] = glb.add("scenes", scene)
    nodes = [scene, *(_node(asset, joint) for joint in range(1, len(asset.skeleton)))]
    for node, parent in zip(nodes[1:], asset.skeleton.parents[1:], strict=True):
        nodes[parent].setdefault("children" if parent else "nodes", []).append(glb.add("nodes", node))

    for joint in {*asset.visible, *(joint for clip in asset.clips.values() for joint in clip.visibility)}:
        glb.use(VISIBILITY)
        nodes[joint]["extensions"] = {VISIBILITY: {"visible": bool(asset.visible.get(joint, True))}}
    for joint, group in asset.mesh_groups.items():
        nodes[joint]["extras"] = {"mesh_group": int(group)}
    for name, extras in (node_extras or {}).items():
        nodes[asset.skeleton.index[name]].setdefault("extras", {}).update(extras)

    meshes = Meshes(glb, asset.images)
    for drawable in asset.drawables:
        nodes[drawable.joint]["mesh"] = meshes.add(drawable)
        if not drawable.is_rigid:
            nodes[drawable.joint]["skin"] = _skin(glb, drawable)
    if len(nodes) > 1:
        for clip in asset.clips.values():
            add_animation(glb, clip, asset, (clip_extras or {}).get(clip.name))
    return glb.encode()


def _skins_span_top_nodes(asset: Asset) -> bool:
    tops = top_nodes(asset.skeleton)
    return any(len(np.unique(tops[drawable.joints])) > 1 for drawable in asset.drawables)


def _node(asset: Asset, joint: int) -> Json:
    name = asset.skeleton.names[joint]
    node: Json = {"name": name} if name else {}
    for path in ChannelPath:
        values = asset.skeleton.trs[joint, path.columns]
        if path == ChannelPath.ROTATION:
            values = normalised(values).clip(-1, 1) if values.any() else np.array([0.0, 0, 0, 1])
        if not np.array_equal(values, IDENTITY_TRS[path.columns]):
            node[path.name.lower()] = values.tolist()
    return node


def _skin(glb: GlbBuilder, drawable: Drawable) -> int:
    offsets = drawable.offsets.copy()
    offsets[:, 3] = 0, 0, 0, 1
    matrices = glb.accessor(offsets.transpose(0, 2, 1), "f4")
    return glb.share("skins", {"joints": (drawable.joints - 1).tolist(), "inverseBindMatrices": matrices})

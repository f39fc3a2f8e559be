"""Builds an asset from a glTF file's nodes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Skeleton
from sprue.assets.transforms import IDENTITY_TRS, ROTATION, normalised
from sprue.core import limits
from sprue.core.damage import MalformedError
from sprue.formats.geometry import check_range
from sprue.formats.gltf import schema
from sprue.formats.gltf.animations import read_clip
from sprue.formats.gltf.compression import decompress
from sprue.formats.gltf.file import GltfFile, pick
from sprue.formats.gltf.meshes import Meshes
from sprue.formats.gltf.unread import note_unread
from sprue.formats.reading import Reading

_LONGEST_ROTATION = 1e18


def read_gltf(data: bytes, reading: Reading) -> Asset:
    """Read the asset in a glTF, GLB or VRM file. Every node is a joint, and the default scene is drawn."""
    gltf = GltfFile(data, reading)
    decompress(gltf)
    root, nodes = gltf.root, gltf.root.nodes
    limits.NODES.check(len(nodes), reading.path)
    order, parents = _hierarchy(nodes, reading.path)
    joints = (np.argsort(order) + 1).tolist()
    skeleton = _skeleton([nodes[index] for index in order], parents)
    meshes, shown = Meshes(gltf, joints), _in_scene(root, skeleton, joints)
    drawables, visible, groups = [], {}, {}
    for node, joint in zip(nodes, joints, strict=True):
        if node.mesh is not None and not shown[joint]:
            reading.note(
                "mesh-content-dropped", "{} is not in the default scene, and is not drawn", node.name
            )
        elif drawable := meshes.drawable(node, joint):
            drawables.append(drawable)
        if node.extensions.visibility:
            visible[joint] = node.extensions.visibility.visible
        group = node.extras.get("mesh_group") if isinstance(node.extras, dict) else None
        if type(group) is int and 0 <= group < limits.VISIBILITY_GROUPS.most:
            groups[joint] = group
    limits.CLIPS.check(len(root.animations), reading.path)
    names = reading.clip_names([animation.name for animation in root.animations])
    morphs = {drawable.joint: [target.name for target in drawable.morphs] for drawable in drawables}
    clips = {
        name: read_clip(gltf, animation, name, joints, morphs)
        for animation, name in zip(root.animations, names, strict=True)
    }
    note_unread(gltf)
    images = meshes.materials.textures.images
    asset = Asset(skeleton, tuple(drawables), clips, images, visible, groups, reading.notes, axes=gltf.axes)
    return replace(asset, copyright=str(gltf.about.copyright or ""))


def _hierarchy(nodes: Sequence[schema.Node], path: str) -> tuple[list[int], list[int]]:
    """Return the nodes depth first, and the parent of each joint, the root included."""
    children = [child for node in nodes for child in node.children]
    check_range(np.array(children, int), len(nodes), "node")
    if len(set(children)) < len(children):
        raise MalformedError("a node has more than one parent")
    order: list[int] = []
    parents = [-1]
    pending = [(index, 0, 1) for index in sorted(set(range(len(nodes))) - set(children), reverse=True)]
    while pending:
        index, parent, depth = pending.pop()
        limits.NESTING.check(depth, path)
        order.append(index)
        parents.append(parent)
        pending += [(child, len(order), depth + 1) for child in reversed(nodes[index].children)]
    if len(order) < len(nodes):
        raise MalformedError("a node is its own ancestor")
    return order, parents


def _skeleton(nodes: Sequence[schema.Node], parents: Sequence[int]) -> Skeleton:
    names = ["", *(node.name for node in nodes)]
    trs = np.array([IDENTITY_TRS, *((*node.translation, *node.rotation, *node.scale) for node in nodes)])
    if np.abs(trs[:, ROTATION]).max() > _LONGEST_ROTATION:
        raise MalformedError("a node's rotation is far from unit length")
    trs[:, ROTATION] = normalised(trs[:, ROTATION])
    trs[~trs[:, ROTATION].any(axis=1), ROTATION] = IDENTITY_TRS[ROTATION]
    in_parts = Skeleton.from_trs(names, parents, trs)
    stored = {joint: node.matrix for joint, node in enumerate(nodes, 1) if node.matrix}
    if not stored:
        return in_parts
    rest, joints = in_parts.rest.copy(), [*stored]
    rest[joints, :3] = np.reshape([*stored.values()], (-1, 4, 4)).transpose(0, 2, 1)[:, :3]
    trs[joints] = Skeleton.from_matrices(names, parents, rest).trs[joints]
    return Skeleton(tuple(names), in_parts.parents, rest, trs)


def _in_scene(root: schema.Root, skeleton: Skeleton, joints: Sequence[int]) -> list[bool]:
    """Return whether the default scene holds each joint. A file without scenes shows everything."""
    shown = [not root.scenes] * len(skeleton)
    for node in pick(root.scenes, root.scene, "scene").nodes if root.scenes else ():
        shown[pick(joints, node, "node")] = True
    for joint, parent in enumerate(skeleton.parents.tolist()[1:], 1):
        shown[joint] |= shown[parent]
    return shown

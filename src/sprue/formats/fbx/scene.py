"""Builds an asset from what ufbx found in a file."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Channel, ChannelPath, Clip, Curve, Drawable, Skeleton
from sprue.assets.transforms import normalised
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.core.errors import SprueError
from sprue.formats.fbx import records
from sprue.formats.fbx.blend_channels import TargetPlan, plan_targets
from sprue.formats.fbx.inherit_types import misplaced_nodes
from sprue.formats.fbx.materials import Materials
from sprue.formats.fbx.meshes import matrix, read_drawable
from sprue.formats.fbx.moved_skins import with_moved_skins
from sprue.formats.fbx.process import extract_all
from sprue.formats.fbx.vetting import note_misread_text
from sprue.formats.geometry import DEFAULT_MATERIAL
from sprue.formats.reading import Reading
from sprue.formats.skins import Binding
from sprue.meshops.convert import basis
from sprue.meshops.scale_helpers import HELPER_SUFFIX

_AXES = ("+X", "-X", "+Y", "-Y", "+Z", "-Z")
_LOD_HINT = "export one level to a file"
_VISIBLE_PROPERTIES = frozenset({"Visibility", "DiffuseColor", "TransparencyFactor"})
_BOOKKEEPING = {"currentUVSet", "filmboxTypeID", "lockInfluenceWeights", "MaxHandle"}
"""The custom properties that Maya and 3ds Max add for their own use. So are those with `|` in their names."""

_Driven = dict[int, list[tuple[int, TargetPlan]]]
"""The joint and the plan of each morph target, by the number of the channel that drives it."""


def read_fbx(data: bytes, reading: Reading) -> Asset:
    """Read the asset in one FBX file, in a child process of its own."""
    ((_, scene),) = extract_all([(reading.path, data)], as_engine=reading.as_engine)
    note_misread_text(data, reading)
    return build_asset(scene, reading)


def build_asset(scene: records.Scene | SprueError, reading: Reading) -> Asset:
    """Build an asset from a result of `extract_all`. Each node is a joint, and each stack a clip."""
    if isinstance(scene, SprueError):
        raise scene
    skeleton = _skeleton(scene.nodes, reading)
    materials = Materials(scene, reading)
    coarse = _coarse_levels(scene, skeleton, reading)
    plans = {
        joint: plan_targets(scene.meshes[node.mesh], _owner(scene, joint).name, reading)
        for joint, node in enumerate(scene.nodes)
        if node.mesh is not None and joint not in coarse
    }
    drawables = [
        drawable
        for joint, own in plans.items()
        if (drawable := _drawable(scene, joint, materials, own, reading))
    ]
    driven: _Driven = {}
    for joint, own in plans.items():
        for plan in own:
            driven.setdefault(plan.channel.number, []).append((joint, plan))
    limits.CLIPS.check(len(scene.stacks), reading.path)
    names = reading.clip_names([stack.name for stack in scene.stacks])
    clips = {
        name: _clip(stack, name, skeleton, driven, reading)
        for stack, name in zip(scene.stacks, names, strict=True)
    }
    _note_the_rest(scene, reading)
    known = sorted(axis // 2 for axis in scene.axes) == [0, 1, 2]
    right, up, front = (_AXES[axis] for axis in (scene.axes if known else (0, 2, 4)))
    asset = Asset(
        skeleton,
        tuple(drawables),
        clips,
        materials.images,
        unit_metres=scene.unit_metres if 1e-9 < scene.unit_metres < 1e9 else 1.0,
        axes=(right, up, front),
        z_up_joints=_blender_objects(scene, skeleton, basis((right, up, front))[1]),
    )
    if reading.as_engine:
        _note_for_engine(asset, scene.nodes, reading)
    asset = with_moved_skins(asset, scene, reading)
    return replace(asset, notes=reading.notes)


def _skeleton(nodes: list[records.Node], reading: Reading) -> Skeleton:
    limits.NODES.check(len(nodes) - 1, reading.path)
    names, depths = [""], {0: 0}
    for joint, node in enumerate(nodes[1:], 1):
        parent = node.parent or 0
        names.append(nodes[parent].name + HELPER_SUFFIX if node.is_helper else node.name)
        depths[joint] = depths.get(parent, 0) + (not node.is_helper)
        if "\ufffd" in node.name:
            reading.note("mesh-name-encoding", "the name {} is not valid UTF-8", node.name, "rename the node")
    limits.NESTING.check(max(depths.values()), reading.path)
    parents = [-1, *(node.parent or 0 for node in nodes[1:])]
    return Skeleton.from_trs(names, parents, [np.frombuffer(node.trs) for node in nodes])


def _blender_objects(scene: records.Scene, skeleton: Skeleton, up: Array) -> tuple[int, ...] | None:
    """Return the nodes that Blender wrote with its own +Z up, or `None` for another program's file.

    Those are all but the bones. With "Apply Transform", meshes and empties have the file's up instead.
    """
    if not scene.creator.startswith("Blender"):
        return None
    objects = [joint for joint, node in enumerate(scene.nodes) if joint and not node.is_bone]
    armatures = {node.parent for node in scene.nodes if node.is_bone}
    tops = [joint for joint in objects if skeleton.parents[joint] == 0 and joint not in armatures]
    along_up = normalised(up @ skeleton.rest[tops, :3, :3]).sum(0)
    is_applied = along_up[1] > along_up[2] + 0.5
    return tuple(joint for joint in objects if joint in armatures or not is_applied)


def _coarse_levels(scene: records.Scene, skeleton: Skeleton, reading: Reading) -> set[int]:
    """Return the nodes of every level of detail but the finest that has a mesh, in each group.

    The engine knows no groups, so for it there are no such nodes.
    """
    if not scene.lod_groups:
        return set()
    filled = skeleton.with_ancestors(joint for joint, node in enumerate(scene.nodes) if node.mesh is not None)
    coarse = set()
    for group, levels in scene.lod_groups.items():
        for level in [level for level in levels if filled[level]][1:]:
            if reading.as_engine:
                message = "the engine draws all the levels of detail of {} at once"
                reading.note("mesh-lod-overlaid", message, skeleton.names[group], _LOD_HINT)
                break
            coarse.add(level)
            message = "only the finest level of detail of {} is read"
            reading.note("mesh-lod-dropped", message, skeleton.names[group], _LOD_HINT)
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if parent in coarse:
            coarse.add(joint)
    return coarse


def _owner(scene: records.Scene, joint: int) -> records.Node:
    """Return a joint's node, or for a helper the node that it was added to."""
    node = scene.nodes[joint]
    return scene.nodes[node.parent or 0] if node.is_helper else node


def _drawable(
    scene: records.Scene, joint: int, materials: Materials, plans: list[TargetPlan], reading: Reading
) -> Drawable | None:
    node, owner = scene.nodes[joint], _owner(scene, joint)
    if not owner.visible:
        reading.note("mesh-content-dropped", "{} is hidden in the file, but is drawn", owner.name)
    mesh = scene.meshes[node.mesh or 0]
    uv_sets = [each.name for each in mesh.uv_sets]
    own = [materials.get(index, uv_sets) for index in node.materials or owner.materials]
    binding = Binding(joint, matrix(node.geometry_to_node))
    return read_drawable(mesh, owner.name, binding, own or [DEFAULT_MATERIAL], plans, reading)


def _clip(stack: records.Stack, name: str, skeleton: Skeleton, driven: _Driven, reading: Reading) -> Clip:
    channels, start, origin = [], stack.start, stack.start
    if reading.as_engine:  # ufbx has moved the keys to 0 already, unless the take starts before that
        start, origin = max(stack.start, 0.0), 0.0
        if stack.start < 0 and stack.channels:
            message = "the engine plays {} from frame 0, and leaves out the frames before it"
            reading.note("clip-starts-early", message, name, "move its keys so that it starts at frame 0")
    for channel in stack.channels:
        path = ChannelPath(channel.path)
        keys = np.frombuffer(channel.keys).reshape(-1, 5 if path == ChannelPath.ROTATION else 4)
        reading.spend(limits.KEYS, len(keys))
        values = reading.unit_rotations(keys[:, 1:], name) if path == ChannelPath.ROTATION else keys[:, 1:]
        if len(keys):
            channels.append(Channel(channel.node, path, keys[:, 0] - origin, values))
        if channel.extrapolated:
            message = "the curves of {} go on past their keys, where the engine holds them still"
            reading.note("clip-extrapolated", message, skeleton.names[channel.node], "bake the animation")
    if stack.reduced_rate:
        message = (
            f"the takes are so long that curves are sampled only {stack.reduced_rate:.3g} times a second"
        )
        reading.note("mesh-content-dropped", message, hint="export fewer or shorter takes to a file")
    curves = [*_curves(stack, driven, reading)]
    idle = _BOOKKEEPING | {curve.name for curve in curves}  # a property may repeat the weight of its name
    for animated in stack.properties:
        if not records.TRANSFORM_PROPERTIES.match(animated) and animated not in idle:
            code = "mesh-content-dropped" if animated in _VISIBLE_PROPERTIES else "mesh-extras-dropped"
            reading.note(code, "the animation of {} is not read", animated)
    return Clip.from_channels(name, max(stack.end - stack.start, 0.0), channels, start=start, curves=curves)


def _curves(stack: records.Stack, driven: _Driven, reading: Reading) -> Iterator[Curve]:
    for number, stored in stack.weights.items():
        times, weights = np.frombuffer(stored).reshape(-1, 2).T
        for joint, plan in driven.get(number, ()) if stored else ():
            reading.spend(limits.MORPH_CURVES, 1)
            reading.spend(limits.KEYS, len(times) * (1 if plan.stops is None else len(plan.stops)))
            yield plan.curve(joint, times - stack.start, weights)


def _note_for_engine(asset: Asset, nodes: list[records.Node], reading: Reading) -> None:
    """Note the nodes whose `InheritType` matters, and the mirrors, in which alone the engine heeds it."""
    for joint in misplaced_nodes(asset, nodes):
        message = (
            f"the engine ignores the InheritType of {{}} in {reading.path}: a node always inherits "
            "the whole scale of its parent, although the modelling tool shows otherwise"
        )
        hint = "export it without Segment Scale Compensate or uneven scales, or run `sprue migrate`"
        reading.note("inherit-type-ignored", message, nodes[joint].name, hint)
    for drawable in asset.drawables:
        if np.linalg.det(matrix(nodes[drawable.joint].geometry_to_world)) < 0:
            hint = "apply its transform before export, so that its scale is positive"
            reading.note(
                "node-mirrored", f"the node {drawable.name!r} of {reading.path} is mirrored", hint=hint
            )


def _note_the_rest(scene: records.Scene, reading: Reading) -> None:
    for warning in scene.warnings:
        reading.note("mesh-repaired", "ufbx reports {}", warning)
    weights = {channel.name for mesh in scene.meshes for channel in mesh.channels}
    for name in scene.custom_properties:
        if name not in weights and name not in _BOOKKEEPING and "|" not in name:
            reading.note("mesh-extras-dropped", "these custom properties are not read: {}", name)
    for kind, count in scene.others.items():
        if count:
            code = "mesh-content-dropped" if kind == "nurbs_surfaces" else "mesh-extras-dropped"
            reading.note(code, f"{kind.replace('_', ' ').replace('nurbs', 'NURBS')} are not read")

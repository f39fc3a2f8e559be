"""The child process that runs ufbx. It takes FBX files on stdin, and answers with plain data on stdout.

The binding gives away references that it does not own, so the garbage collector is off, every object that it
returns gets one more reference each time, nothing is freed, and the process leaves without cleaning up.
This file is run as a script, and imports little but its neighbours. Its answers are `records.Scene`s.
With `--as-engine`, it adds no helper nodes and bakes takes with the engine's options.
"""

import gc
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
import ufbx

if __name__ == "__main__":
    # Packages that are already in place are not imported. These would load every other reader.
    for package, depth in ("sprue", 2), ("sprue.formats.fbx", 0):
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(Path(__file__).parents[depth])]

from sprue.core.contained_child import serve
from sprue.formats.fbx.child_materials import material_record, texture_records
from sprue.formats.fbx.child_objects import hold, indices, numbers, stated
from sprue.formats.fbx.child_shapes import channel_records, weight_drivers
from sprue.formats.fbx.child_takes import ExactTake, Take, frame_rate, sampling_rates

_MOST_MEMORY = 5 << 30
_AS_ENGINE = "--as-engine" in sys.argv
_USER_DEFINED = int(ufbx.PropFlags.USER_DEFINED)
_ROTATION_SPACE = "PreRotation", "PostRotation", "RotationOrder"


def _attribute(attribute: Any) -> dict[str, bytes] | None:
    if not attribute.exists:
        return None
    return {"values": numbers(attribute.values), "indices": indices(attribute.indices)}


def _attributes(owner: Any, *names: str) -> dict[str, Any]:
    return {name: _attribute(getattr(owner, f"vertex_{name}")) for name in names}


def _node(node: Any, placed: Any) -> dict[str, Any]:
    # The engine takes a skin's offsets from ufbx, which works them out for the first instance alone.
    shaped = (
        next(iter(node.mesh.instances))
        if _AS_ENGINE and node.mesh and len(node.mesh.skin_deformers)
        else node
    )
    return {
        "name": node.name,
        "parent": node.parent.typed_id if node.parent else None,
        "trs": numbers(placed.local_transform),
        "geometry_to_node": numbers(shaped.geometry_to_node),
        "mesh": node.mesh.typed_id if node.mesh else None,
        "materials": [material.typed_id for material in node.materials],
        "visible": node.visible,
        "is_bone": node.bone is not None,
        "is_helper": node.is_scale_helper,
        "inherit_mode": int(node.inherit_mode),
        "geometry_to_world": numbers(node.geometry_to_world),
    }


def _custom_properties(scene: Any) -> list[str]:
    """Return the names of the properties that users or their tools have added to nodes and materials."""
    props = (prop for owner in (*scene.nodes, *scene.materials) for prop in owner.props.props)
    return [*dict.fromkeys(prop.name for prop in props if prop.flags & _USER_DEFINED)]


def _lod_groups(scene: Any) -> dict[int, list[int]]:
    """Return each group's children, in the order of their connections. ufbx lists them in another."""
    holders = [node for group in scene.lod_groups for node in group.instances]
    groups: dict[int, list[int]] = {node.typed_id: [] for node in holders if not node.is_scale_helper}
    for link in scene.connections_dst if groups else ():
        ends = link.src, link.dst
        if all(isinstance(end.target, ufbx.Node) for end in ends) and not link.dst_prop:
            groups.get(link.dst.typed_id, []).append(link.src.typed_id)
    # A helper has some of the children, so only the order of the objects is left.
    for helper in (node for node in holders if node.is_scale_helper):
        children = sorted([*helper.parent.children, *helper.children], key=lambda node: node.element_id)
        groups[helper.parent.typed_id] = [node.typed_id for node in children if not node.is_scale_helper]
    return groups


def _cluster(cluster: Any) -> dict[str, Any]:
    return {
        "name": cluster.name,
        "bone": cluster.bone_node.typed_id if cluster.bone_node else None,
        "node_to_bone": numbers(cluster.mesh_node_to_bone),
        "bone_to_world": numbers(cluster.bind_to_world),
        "vertices": indices(cluster.vertices),
        "weights": numbers([cluster.weights]),
    }


def _mesh(mesh: Any) -> dict[str, Any]:
    skins = [*mesh.skin_deformers]
    return {
        "faces": numbers(mesh.faces),
        "face_materials": indices(mesh.face_material),
        **_attributes(mesh, "position", "normal", "color"),
        "uv_sets": [
            {"name": each.name, **_attributes(each, "uv", "tangent", "bitangent")} for each in mesh.uv_sets
        ],
        "color_sets": len(mesh.color_sets),
        "skins": len(skins),
        "clusters": [_cluster(cluster) for skin in skins[:1] for cluster in skin.clusters],
        "dual_quaternion": any(s.skinning_method >= ufbx.SkinningMethod.DUAL_QUATERNION for s in skins[:1]),
        "vertex_count": mesh.num_vertices,
        "channels": [] if _AS_ENGINE else channel_records(mesh),
        "dropped_deformers": len(mesh.cache_deformers) + _AS_ENGINE * len(mesh.blend_deformers),
    }


def _stacks(scene: Any, plain: Any, turned_plainly: set[int], extrapolates: bool) -> list[dict[str, Any]]:
    """Return the scene's takes. The nodes that are `turned_plainly` get their keys from the `plain` scene."""
    rates, stacks = sampling_rates(scene), []
    others = set(range(len(scene.nodes))) - turned_plainly
    baked: Callable[..., Take] = Take if _AS_ENGINE else partial(ExactTake, rates=rates)
    reduced_rate = rates.frames if rates.frames < frame_rate(scene) and not _AS_ENGINE else None
    drivers = {} if _AS_ENGINE else weight_drivers(scene)
    for stack, plain_stack in zip(scene.anim_stacks, plain.anim_stacks, strict=True):
        take = baked(scene, stack, extrapolates)
        channels = [*take.channels(others)]
        if turned_plainly:
            channels += baked(plain, plain_stack, extrapolates).channels(turned_plainly)
        stacks.append(
            {
                "name": stack.name,
                "start": stack.time_begin,
                "end": stack.time_end,
                "channels": channels,
                "weights": dict(take.weights(drivers)) if isinstance(take, ExactTake) else {},
                "properties": take.other_properties(drivers),
                "reduced_rate": reduced_rate,
            }
        )
    return stacks


def _has_idle_rotation_space(node: Any) -> bool:
    """Whether a node has a pre-rotation, post-rotation or order that is switched off, which ufbx ignores."""
    if stated(node, "RotationActive", 1) and not stated(node, "RotationSpaceForLimitOnly", 0):
        return False
    props = (hold(node.props.target.find_prop(name)) for name in _ROTATION_SPACE)
    return any(prop and (any(prop.value_vec4[:3]) or prop.flags & ufbx.PropFlags.ANIMATED) for prop in props)


def _without_rotation_spaces(data: bytes) -> Any:
    """Load a file's nodes and takes as if no node had a pre-rotation, a post-rotation or an order.

    The binding cannot override a property, so those three are given names of equal length that mean nothing.
    """
    for name in _ROTATION_SPACE:
        data = data.replace(name.encode(), name.swapcase().encode())
    return _load(data, ignore_geometry=True, ignore_embedded=True)


def _load(data: bytes, **options: Any) -> Any:
    handling = ufbx.InheritModeHandling
    return hold(
        ufbx.load_memory(
            hold(data),
            file_format=ufbx.FileFormat.FBX,
            connect_broken_elements=True,
            inherit_mode_handling=handling.PRESERVE if _AS_ENGINE else handling.HELPER_NODES,
            **options,
        )
    )


def _scene(data: bytes) -> dict[str, Any]:
    scene = _load(data, generate_missing_normals=True)
    turned_plainly = {node.typed_id for node in scene.nodes if _has_idle_rotation_space(node)}
    plain = _without_rotation_spaces(data) if turned_plainly else scene
    materials = [material_record(material) for material in scene.materials]
    textures, images = texture_records(scene, materials)
    return {
        "nodes": [
            _node(node, twin if node.typed_id in turned_plainly else node)
            for node, twin in zip(scene.nodes, plain.nodes, strict=True)
        ],
        "meshes": [_mesh(mesh) for mesh in scene.meshes],
        "materials": materials,
        "textures": textures,
        "images": images,
        "stacks": _stacks(scene, plain, turned_plainly, b"-Extrapolation" in data),
        "lod_groups": _lod_groups(scene),
        "bind_poses": {
            bone.bone_node.typed_id: numbers(bone.bone_to_world)
            for pose in scene.poses
            if pose.is_bind_pose
            for bone in pose.bone_poses
        },
        "creator": scene.metadata.creator,
        "application": scene.metadata.latest_application.name or scene.metadata.original_application.name,
        "unit_metres": scene.settings.unit_meters,
        "axes": [int(axis) for axis in scene.settings.axes],
        "warnings": [warning.description for warning in scene.metadata.warnings],
        "custom_properties": _custom_properties(scene),
        "others": {
            kind: len(getattr(scene, kind))
            for kind in ("cameras", "lights", "constraints", "line_curves", "nurbs_curves", "nurbs_surfaces")
        },
    }


def _answer(data: bytes) -> bytes:
    """Return a file's scene, or the text of its error."""
    try:
        return msgspec.msgpack.encode(_scene(data))
    except (ufbx.UfbxError, MemoryError, UnicodeError) as error:
        hold(error)
        return msgspec.msgpack.encode(str(error) or "it needs too much memory")


if __name__ == "__main__":
    gc.disable()
    serve(_answer, _MOST_MEMORY)

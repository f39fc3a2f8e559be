"""The child process that runs ufbx. It takes FBX files on stdin, and answers with plain data on stdout.

The binding gives away references that it does not own, so the garbage collector is off, every object that it
returns gets one more reference each time, nothing is freed, and the process leaves without cleaning up.
This file is run as a script, and imports nothing of Sprue's. Its answers have the shape of `records.Scene`.
"""

import contextlib
import gc
import os
import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec
import numpy as np
import ufbx

_MOST_MEMORY = 2 << 30
_SIZE_BYTES = 8

_kept: list[object] = []


class _Held:
    """A ufbx object whose attributes and items are all kept alive."""

    def __init__(self, target: Any) -> None:
        self.target = target

    def __getattr__(self, name: str) -> Any:
        return _hold(getattr(self.target, name))

    def __len__(self) -> int:
        return len(self.target)

    def __iter__(self) -> Iterator[Any]:
        return (_hold(self.target[index]) for index in range(len(self)))

    def __bool__(self) -> bool:
        return True


def _hold(value: Any) -> Any:
    _kept.append(value)
    return _Held(value) if type(value).__module__ in ("ufbx", "ufbx._native") else value


def _indices(items: _Held) -> bytes:
    return np.fromiter(items.target, np.uint32, len(items)).tobytes()


def _numbers(rows: Any) -> bytes:
    return np.fromiter(chain.from_iterable(rows), np.float64).tobytes()


def _attribute(attribute: Any) -> dict[str, bytes] | None:
    if not attribute.exists:
        return None
    return {"values": _numbers(attribute.values), "indices": _indices(attribute.indices)}


def _node(node: Any) -> dict[str, Any]:
    return {
        "name": node.name,
        "parent": node.parent.typed_id if node.parent else None,
        "trs": _numbers(node.local_transform),
        "geometry_to_node": _numbers(node.geometry_to_node),
        "mesh": node.mesh.typed_id if node.mesh else None,
        "materials": [material.typed_id for material in node.materials],
        "visible": node.visible,
        "is_helper": node.is_scale_helper,
    }


def _cluster(cluster: Any) -> dict[str, Any]:
    return {
        "name": cluster.name,
        "bone": cluster.bone_node.typed_id if cluster.bone_node else None,
        "geometry_to_bone": _numbers(cluster.geometry_to_bone),
        "vertices": _indices(cluster.vertices),
        "weights": _numbers([cluster.weights]),
    }


def _mesh(mesh: Any) -> dict[str, Any]:
    skins = [*mesh.skin_deformers]
    return {
        "faces": _numbers(mesh.faces),
        "face_materials": _indices(mesh.face_material),
        **{
            name: _attribute(getattr(mesh, f"vertex_{name}"))
            for name in ("position", "normal", "uv", "color", "tangent", "bitangent")
        },
        "skins": len(skins),
        "clusters": [_cluster(cluster) for skin in skins[:1] for cluster in skin.clusters],
        "dual_quaternion": any(s.skinning_method >= ufbx.SkinningMethod.DUAL_QUATERNION for s in skins[:1]),
        "morphs": len(mesh.blend_deformers) + len(mesh.cache_deformers),
    }


def _material(material: Any) -> dict[str, Any]:
    base, opacity = material.pbr.base_color, material.pbr.opacity
    texture = material.fbx.diffuse_color.texture or base.texture
    stated = _hold(material.props.target.find_prop("Opacity"))
    alpha = opacity.value_vec4.x if opacity.has_value else stated.value_vec4.x if stated else 1.0
    return {
        "name": material.name,
        "color": [*(base.value_vec4[:3] if base.has_value else (1.0, 1.0, 1.0)), alpha],
        "texture": next((file.typed_id for file in texture.file_textures), None) if texture else None,
        "maps": len({use.texture.typed_id for use in material.textures}),
    }


def _texture(texture: Any) -> dict[str, Any]:
    offset, rotation, scale = texture.uv_transform
    return {
        "file": texture.relative_filename or texture.absolute_filename or texture.filename,
        "content": bytes(texture.content),
        "transformed": (*offset[:2], *rotation[:3], *scale[:2]) != (0, 0, 0, 0, 0, 1, 1),
    }


def _stack(scene: Any, stack: Any) -> dict[str, Any]:
    baked = _hold(ufbx.bake_anim(scene.target, stack.anim.target, resample_rate=30.0))
    channels = [
        {"node": node.typed_id, "path": path, "keys": _numbers((key.time, *key.value) for key in keys)}
        for node in baked.nodes
        for path, keys in enumerate((node.translation_keys, node.rotation_keys, node.scale_keys))
    ]
    return {
        "name": stack.name,
        "start": stack.time_begin,
        "end": stack.time_end,
        "channels": channels,
        "properties": sorted({prop.name for element in baked.elements for prop in element.props}),
    }


def _scene(data: bytes) -> dict[str, Any]:
    scene = _hold(
        ufbx.load_memory(
            data,
            file_format=ufbx.FileFormat.FBX,
            generate_missing_normals=True,
            connect_broken_elements=True,
            inherit_mode_handling=ufbx.InheritModeHandling.HELPER_NODES,
        )
    )
    materials = [_material(material) for material in scene.materials]
    used = {material["texture"] for material in materials}
    return {
        "nodes": [_node(node) for node in scene.nodes],
        "meshes": [_mesh(mesh) for mesh in scene.meshes],
        "materials": materials,
        "textures": {t.typed_id: _texture(t) for t in scene.textures if t.typed_id in used},
        "stacks": [_stack(scene, stack) for stack in scene.anim_stacks],
        "unit_metres": scene.settings.unit_meters,
        "axes": [int(axis) for axis in scene.settings.axes],
        "warnings": [warning.description for warning in scene.metadata.warnings],
        "others": {
            kind: len(getattr(scene, kind))
            for kind in ("cameras", "lights", "constraints", "line_curves", "nurbs_curves", "nurbs_surfaces")
        },
    }


def _cap_memory() -> None:
    """Limit this process's memory where the system allows. The parent has checked the sizes in the file."""
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def main() -> None:
    """Answer each file with its scene or an error's text. Every file and answer is preceded by its size."""
    gc.disable()
    _cap_memory()
    while size := int.from_bytes(sys.stdin.buffer.read(_SIZE_BYTES), "little"):
        data = _hold(sys.stdin.buffer.read(size))
        try:
            answer = msgspec.msgpack.encode(_scene(data))
        except (ufbx.UfbxError, MemoryError, UnicodeError) as error:
            _hold(error)
            answer = msgspec.msgpack.encode(str(error) or "it needs too much memory")
        sys.stdout.buffer.write(len(answer).to_bytes(_SIZE_BYTES, "little") + answer)
        sys.stdout.buffer.flush()
    os._exit(0)


if __name__ == "__main__":
    main()

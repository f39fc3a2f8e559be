"""Lists the nodes of a model as the options of a `Choice`."""

from collections.abc import Collection
from functools import lru_cache

from sprue.entities.model_type import ModelType
from sprue.entities.registry import Registry
from sprue.model import Model

_INDENT = "\u00a0\u00a0"
"""One level of the hierarchy. A browser strips plain spaces from an option."""


def bone_options(model: Model, without: Collection[str] = ()) -> list[dict[str, str]]:
    """Return the `value`, `label` and `group` of each named node, but for those `without` and all below them.

    The group "Bones" comes first, with each bone indented under its parent. "Mesh nodes" only hold meshes.
    """
    rig = model.rig
    return [
        {"value": rig.names[joint], "label": _INDENT * depth + rig.names[joint], "group": group}
        for joint, depth, group in _listed(model)
        if not any(name in without for name in rig.paths[joint])
    ]


@lru_cache(maxsize=32)
def _listed(model: Model) -> list[tuple[int, int, str]]:
    """Return the first joint of each name with its depth and group: bones depth first, then mesh nodes."""
    rig, drawables = model.rig, model.mesh.drawables
    children: list[list[int]] = [[] for _ in rig.names]
    for joint, parent in enumerate(rig.parents.tolist()[1:], 1):
        children[parent].append(joint)
    skinning = {
        joint for drawable in drawables if not drawable.is_rigid for joint in drawable.joints.tolist()
    }
    meshes = {drawable.joint for drawable in drawables if not children[drawable.joint]} - skinning
    bones, waiting = [], [(0, 0)]
    while waiting:
        joint, depth = waiting.pop()
        is_listed = rig.index.get(rig.names[joint]) == joint and joint not in meshes
        if is_listed:
            bones.append((joint, depth, "Bones"))
        waiting += [(child, depth + is_listed) for child in reversed(children[joint])]
    return bones + [(joint, 0, "Mesh nodes") for joint in sorted(meshes & {*rig.index.values()})]


def common_bones(registry: Registry, model: ModelType, without: str = "") -> list[dict[str, str]]:
    """Return the bones that every variant of a Model has, but for one mount and what stands on it."""
    variants = [variant.model for variant in registry.meshes(model).variants]
    options = bone_options(variants[0], [without] if without else []) if variants else []
    return [option for option in options if all(option["value"] in each.rig.index for each in variants)]

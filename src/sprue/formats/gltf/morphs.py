"""Reads glTF morph targets. A sparse one never takes the memory of a whole mesh."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from sprue.assets import ATTRIBUTES, MorphTarget
from sprue.assets.morph import MORPHED
from sprue.assets.transforms import area_normals, normalised
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.core.damage import MalformedError
from sprue.formats.gltf import schema
from sprue.formats.gltf.file import GltfFile, pick

_EXPORT_AGAIN = "export the mesh again"


def default_weights(gltf: GltfFile, node: schema.Node, mesh: schema.Mesh) -> dict[str, float]:
    """Return the name of each morph target of a node's mesh, in order, with its weight at rest."""
    label = mesh.name or node.name or f"mesh{node.mesh}"
    counts = {len(primitive.targets) for primitive in mesh.primitives} - {0}
    if not counts:
        return {}
    if len(counts) > 1:
        raise MalformedError(
            f"the primitives of {label!r} differ in their number of morph targets", _EXPORT_AGAIN
        )
    count = counts.pop()
    gltf.reading.spend(limits.MORPH_TARGETS, count * len(mesh.primitives))
    weights = node.weights or mesh.weights or (0.0,) * count
    if len(weights) != count:
        message = f"{label!r} has {count} morph targets, but {len(weights)} weights for them"
        raise MalformedError(message, _EXPORT_AGAIN)
    names = _distinct(gltf, _stated_names(gltf, mesh), label)
    return {name: np.nan if weight is None else weight for name, weight in zip(names, weights, strict=True)}


def read_targets(
    gltf: GltfFile, primitive: schema.Primitive, rows: Array, weights: Mapping[str, float]
) -> list[MorphTarget]:
    """Read the targets of the vertices at the ascending `rows` of a primitive. `weights` names them."""
    count = gltf.root.accessors[primitive.attributes["POSITION"]].count
    morphed = {ATTRIBUTES[name].gltf: name for name in MORPHED}
    targets = []
    for (name, weight), accessors in zip(
        weights.items(), primitive.targets or [{}] * len(weights), strict=True
    ):
        gltf.reading.spend(limits.MORPH_SPAN, count)
        changes = {}
        for attribute, index in accessors.items():
            if attribute not in morphed:
                message = f"morph targets change the {attribute[:80]} of {{}}, which is not read"
                gltf.reading.note("mesh-content-dropped", message, name)
            elif attribute in primitive.attributes:
                changes[morphed[attribute]] = _changes(
                    gltf, index, count, f"the {attribute} of morph target {name!r}"
                )
        target = _joined(gltf, name, weight, changes)
        targets.append(target if len(rows) == count else target.take(rows, count))
    return targets


def with_flat_normals(gltf: GltfFile, target: MorphTarget, corners: Array) -> MorphTarget:
    """Give a target of the (T, 3, 3) `corners` of separate faces the normals that they have at weight 1."""
    gltf.reading.spend(limits.MORPH_SPAN, len(corners) * 3)
    faces = np.unique(target.rows // 3)
    before = corners[faces].astype(float)
    after = before + target.dense("positions", len(corners) * 3).reshape(-1, 3, 3)[faces]
    turned = normalised(area_normals(after)) - normalised(area_normals(before))
    changes = {
        "positions": (target.rows, target.deltas["positions"]),
        "normals": ((faces[:, None] * 3 + np.arange(3)).ravel(), np.repeat(turned, 3, axis=0)),
    }
    return _joined(gltf, target.name, target.weight, changes)


def _changes(gltf: GltfFile, index: int, count: int, what: str) -> tuple[Array, Array]:
    """Return the (n,) rows of an accessor that are not zero, and their (n, 3) values."""
    try:
        if (length := pick(gltf.root.accessors, index, "accessor").count) != count:
            raise MalformedError(f"it has {length:,} values for {count:,} vertices", _EXPORT_AGAIN)
        rows, values = gltf.sparse_floats(index, "VEC3")
    except MalformedError as error:
        raise MalformedError(f"in {what}, {error.message}", error.hint) from None
    moved = values.any(1)
    return rows[moved], values[moved]


def _joined(
    gltf: GltfFile, name: str, weight: float, changes: Mapping[str, tuple[Array, Array]]
) -> MorphTarget:
    """Make a target from the rows and values of each attribute."""
    rows = reduce(np.union1d, (own for own, _ in changes.values()), np.zeros(0, np.int32))
    gltf.reading.spend(limits.MORPH_DELTAS, len(rows))
    deltas = {"positions": np.zeros((len(rows), 3), np.float32)}
    for attribute, (own, values) in changes.items():
        if len(own):
            deltas[attribute] = np.zeros((len(rows), 3), np.float32)
            deltas[attribute][np.searchsorted(rows, own)] = values
    return MorphTarget(name, rows, deltas, weight)


def _stated_names(gltf: GltfFile, mesh: schema.Mesh) -> list[str]:
    """Return each target's name, or "". Exporters put them on the mesh, the primitives or the accessors."""
    primitive = next(each for each in mesh.primitives if each.targets)
    listed = _target_names(mesh.extras) or _target_names(primitive.extras)
    names = []
    for number, target in enumerate(primitive.targets):
        name = listed[number] if number < len(listed) else None
        if not listed and target.get("POSITION", len(gltf.root.accessors)) < len(gltf.root.accessors):
            name = gltf.root.accessors[target["POSITION"]].name
        names.append(name if isinstance(name, str) else "")
    return names


def _target_names(extras: Any) -> list[Any]:
    names = schema.value_at(extras, "targetNames")
    return names if isinstance(names, list) else []


def _distinct(gltf: GltfFile, stated: Sequence[str], label: str) -> list[str]:
    """Name unnamed targets after their mesh, since targets of one name move together, and number repeats."""
    names: dict[str, None] = {}
    taken = set(stated)
    for number, name in enumerate(stated):
        unique = name
        while not unique or unique in names or (unique != name and unique in taken):
            unique = f"{unique or label}_{number}"
        if name and unique != name:
            message = "a morph target has the name of an earlier one, and is called {}"
            gltf.reading.note("mesh-repaired", message, unique, "give each target a name of its own")
        names[unique] = None
    return [*names]

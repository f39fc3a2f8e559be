"""Converts FBX meshes to drawables."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sprue.assets import Drawable, Material
from sprue.assets.checks import all_finite
from sprue.assets.material import NORMAL, UV_SETS
from sprue.assets.transforms import normalised
from sprue.core import limits
from sprue.core.arrays import Array, runs
from sprue.formats import skins
from sprue.formats.fbx import records
from sprue.formats.fbx.blend_channels import TargetPlan
from sprue.formats.fbx.morphs import morph_targets
from sprue.formats.geometry import Faces, check_range, make_drawable, painted_colors, present, signed_tangents
from sprue.formats.polygons import triangulate
from sprue.formats.reading import Reading
from sprue.meshops.merge import weld

_FLOAT_MAX = np.finfo(np.float32).max


def matrix(columns: bytes) -> Array:
    """Return the (4, 4) matrix of ufbx's four columns of three."""
    return np.vstack([np.frombuffer(columns).reshape(4, 3).T, (0, 0, 0, 1)])


def read_drawable(
    mesh: records.Mesh,
    name: str,
    own: skins.Binding,
    materials: Sequence[Material],
    plans: Sequence[TargetPlan],
    reading: Reading,
) -> Drawable | None:
    """Build one instance of a mesh, with identical vertices merged. Returns `None` if it has no triangle."""
    reading.spend(limits.MESH_PARTS, 1)
    if mesh.position is None:
        return None
    firsts, sizes = np.frombuffer(mesh.faces).astype(int).reshape(-1, 2).T
    owners, steps = runs(sizes)
    corners = firsts[owners] + steps
    split = triangulate(_values(mesh.position, 3, corners), sizes, name, reading)
    if not len(split.corners):
        return None
    corners = corners[split.corners.ravel()]
    vertices = _vertices(mesh, mesh.position, corners, name, reading)
    if mesh.uv_sets:
        mapped = next((ref.placement.uv_set for each in materials if (ref := each.map(NORMAL))), 0)
        vertices |= present(
            tangents=_tangents(mesh.uv_sets[mapped], vertices["normals"], corners, name, reading)
        )
    sources = np.frombuffer(mesh.position.indices, np.uint32)[corners]
    skin = _skin(mesh, sources, name, own, reading)
    # Vertices that are alike at rest, such as those of closed lips, may be moved apart by a shape.
    kept, numbers = weld(*vertices.values(), skin.influences, skin.weights, *([sources] if plans else []))
    reading.spend(limits.VERTICES, len(kept))
    slots: Array = np.frombuffer(mesh.face_materials, np.uint32)
    slots = np.minimum(slots[split.faces], len(materials) - 1) if len(slots) else np.zeros(len(split.faces))
    faces = Faces(numbers.reshape(-1, 3), materials, slots)
    drawable = make_drawable(name, own.joint, vertices, faces, skin, kept)
    if not plans:
        return drawable
    targets = morph_targets(plans, drawable, sources[kept], mesh.vertex_count, reading)
    return replace(drawable, vertices=drawable.vertices.with_morphs(targets))


def _values(attribute: records.Attribute, width: int, corners: Array) -> Array:
    """Return an attribute's (C, width) values at some corners."""
    table = np.frombuffer(attribute.values).reshape(-1, width)
    if not len(table):
        return np.zeros((len(corners), width))
    indices = np.frombuffer(attribute.indices, np.uint32)
    return np.asarray(
        table[check_range(indices[check_range(corners, len(indices), "corner")], len(table), "value")]
    )


def _vertices(
    mesh: records.Mesh, position: records.Attribute, corners: Array, name: str, reading: Reading
) -> dict[str, Array]:
    normals = _values(mesh.normal, 3, corners) if mesh.normal else np.zeros((len(corners), 3))
    sets = zip(UV_SETS[:1] if reading.as_engine else UV_SETS, mesh.uv_sets, strict=False)
    uvs = {attribute: _values(each.uv, 2, corners) * (1, -1) + (0, 1) for attribute, each in sets if each.uv}
    for attribute in UV_SETS[1:]:
        if attribute in uvs and not all_finite(uvs[attribute].astype(np.float32)):
            reading.note("mesh-repaired", "a further UV set of {} has numbers that are not finite", name)
            uvs[attribute] = np.nan_to_num(uvs[attribute].astype(np.float32), posinf=0, neginf=0)
    colors = painted_colors(_values(mesh.color, 4, corners), name, reading) if mesh.color else None
    if not reading.as_engine and (len(mesh.uv_sets) > len(UV_SETS) or mesh.color_sets > 1):
        message = "only the first four UV sets and the first colour set of {} are read"
        reading.note("mesh-extras-dropped", message, name)
    return present(positions=_values(position, 3, corners), normals=normalised(normals), colors=colors, **uvs)


def _tangents(
    uv_set: records.UvSet, normals: Array, corners: Array, name: str, reading: Reading
) -> Array | None:
    """Return the (C, 4) tangents of a UV set, if it has them and the bitangents that give their sign."""
    stored = [_values(each, 3, corners) for each in (uv_set.tangent, uv_set.bitangent) if each]
    if reading.as_engine and np.isinf(stored).any():
        message = "{} has an infinite tangent or bitangent"
        reading.note("mesh-too-large", message, name, "export it without tangents")
    return signed_tangents(stored[0], stored[1], normals) if len(stored) == 2 else None


def _skin(mesh: records.Mesh, sources: Array, name: str, own: skins.Binding, reading: Reading) -> skins.Skin:
    """Return the skin of each corner. `sources` gives the corners' vertices as the file counts them."""
    if mesh.skins > 1:
        reading.note("skin-extra", "{} has more than one skin; only the first is read", name)
    clusters = _clusters(mesh, name, reading)
    if not clusters:
        if mesh.skins:
            reading.note("skin-empty", "{} has a skin without any bone", name, "remove the skin, or bind it")
        return skins.rigid(len(sources), own)
    if mesh.dual_quaternion:
        reading.note("skin-dual-quaternion", "the dual-quaternion skin of {} is blended linearly", name)
    bindings = []
    for cluster in clusters:
        if cluster.bone is None:
            skins.note_missing_bone(cluster.name, reading)
            bindings.append(own)
        else:
            bindings.append(skins.Binding(cluster.bone, matrix(cluster.node_to_bone) @ own.offset))
    amounts = [np.frombuffer(cluster.weights) for cluster in clusters]
    reading.spend(limits.WEIGHTS, sum(map(len, amounts)))
    vertices = np.concatenate([np.frombuffer(cluster.vertices, np.uint32) for cluster in clusters])
    slots = np.repeat(np.arange(len(amounts)), [*map(len, amounts)])
    used, numbers = np.unique(sources, return_inverse=True)
    drawn = np.isin(vertices, used)
    weights = skins.Weights(
        np.searchsorted(used, vertices[drawn]), slots[drawn], np.concatenate(amounts)[drawn]
    )
    _note_extreme_weights(weights, name, reading)
    bones = skins.Bindings([joint for joint, _ in bindings], np.array([offset for _, offset in bindings]))
    return skins.weighted(len(used), weights, bones, own, name, reading).take(numbers)


def _clusters(mesh: records.Mesh, name: str, reading: Reading) -> list[records.Cluster]:
    """Return the clusters of a mesh's skin. The engine drops those that have no bone."""
    if not reading.as_engine:
        return mesh.clusters
    kept = [cluster for cluster in mesh.clusters if cluster.bone is not None]
    if len(kept) < len(mesh.clusters):
        message = "{} has weights for a bone that the file lacks; the engine drops them"
        reading.note("skin-bone-missing", message, name, "export the skeleton with the mesh")
    return kept


def _note_extreme_weights(weights: skins.Weights, name: str, reading: Reading) -> None:
    """Note the vertices whose weights the engine cannot normalise, which it does in float32."""
    positive = weights.amounts > 0
    vertices = weights.vertices[positive]
    totals = np.bincount(vertices, weights.amounts[positive].astype(np.float32))[vertices]
    if ((totals == 0) | (totals > _FLOAT_MAX)).any():
        message = "{} has a vertex whose weights are too small or too large for the engine"
        reading.note("skin-weights-extreme", message, name, "normalise its weights")

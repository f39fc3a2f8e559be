"""Cuts: removes what lies inside shapes, and unskins what is left. They act on unposed vertices."""

from dataclasses import replace

import numpy as np

from sprue.assets import Drawable, Skeleton
from sprue.core.arrays import Array, Doubles
from sprue.model import Cut, Resources
from sprue.outfit.batching import Submesh
from sprue.outfit.compose import Outfit
from sprue.outfit.cut_volumes import Box, Sphere, cut_shapes, sphere_of


def apply_cuts(submeshes: list[Submesh], outfit: Outfit, resources: Resources) -> list[Submesh]:
    """Run every cut of the outfit, in tree order, on the submeshes of one batch."""
    cuts = [cut for part in outfit.parts for cut in part.cuts]
    rigs = [outfit.parts[submesh.part].model.rig for submesh in submeshes]
    bound = {
        rig.names[j]
        for submesh, rig in zip(submeshes, rigs, strict=True)
        for j in submesh.mesh.joints
        if cuts
    }
    done = []
    for submesh, rig in zip(submeshes, rigs, strict=True):
        mesh = submesh.mesh
        for cut in (cut for cut in cuts if outfit.parts[submesh.part].tag in cut.layers):
            asset, space = resources.asset(cut.file), np.linalg.pinv(rig.rest_world[mesh.joint])
            names = [name for name in cut.shapes if not name or name != cut.unskin_shape]
            for shape in (shape for name in names for shape in cut_shapes(asset, name, cut.file, space)):
                mesh = cut_by_box(mesh, shape) if isinstance(shape, Box) else cut_by_sphere(mesh, shape)
            if cut.bone1 and {cut.bone1, cut.bone2} <= bound:
                mesh = unskin(mesh, _unskinned(mesh, cut, resources, space), _below(rig, cut.bone1))
        done.append(submesh._replace(mesh=mesh))
    return done


def cut_by_box(mesh: Drawable, box: Box) -> Drawable:
    """Drop the faces that have a corner inside."""
    kept = ~box.contains(mesh.positions)[mesh.triangles].any(1)
    return replace(mesh, triangles=mesh.triangles[kept], triangle_materials=mesh.triangle_materials[kept])


def cut_by_sphere(mesh: Drawable, sphere: Sphere) -> Drawable:
    """Trim each face that has a corner inside to where its edges meet the sphere. Winding is kept."""
    inside = sphere.contains(mesh.positions)[mesh.triangles]
    count = inside.sum(1)
    # Each face is turned so that its odd corner comes first; its edges keep their direction.
    odd = (inside == (count == 1)[:, None]).argmax(1)
    a, b, c = np.take_along_axis(mesh.triangles, (odd[:, None] + np.arange(3)) % 3, 1).T
    enters, leaves = sphere.crossings(mesh.positions[b], mesh.positions[c])
    pierced = np.maximum(enters, 0) < np.minimum(leaves, 1)
    split = np.flatnonzero((count == 2) | ((count == 1) & ~pierced))
    a, b, c, one = a[split], b[split], c[split], count[split] == 1

    starts, ends = np.concatenate([a, c]), np.concatenate([b, a])
    enters, leaves = sphere.crossings(mesh.positions[starts], mesh.positions[ends])
    fractions = np.nan_to_num(np.where(np.concatenate([one, ~one]), leaves, enters)).clip(0, 1)
    on_ab, on_ca = len(mesh.positions) + np.arange(2 * len(split)).reshape(2, -1)
    triangles = [
        mesh.triangles[count == 0],
        np.column_stack([on_ab, b, c])[one],
        np.column_stack([on_ab, c, on_ca])[one],
        np.column_stack([a, on_ab, on_ca])[~one],
    ]
    origins = np.concatenate([np.flatnonzero(count == 0), split[one], split[one], split[~one]])
    order = np.argsort(origins, kind="stable")
    return replace(
        _with_vertices(mesh, starts, ends, fractions),
        triangles=np.concatenate(triangles)[order],
        triangle_materials=mesh.triangle_materials[origins[order]],
    )


def unskin(mesh: Drawable, vertices_in: Array, joints_in: Array) -> Drawable:
    """Zero each influence that is not on its vertex's side, one by one, until a single one is left."""
    weights = mesh.weights.astype(float)
    disagrees = joints_in[mesh.joints][mesh.influences] != vertices_in[:, None]
    for k in range(weights.shape[1]):
        others = weights.sum(1) - weights[:, k]
        weights[disagrees[:, k] & (others > 1e-6), k] = 0
    totals = weights.sum(1, keepdims=True)
    order = np.argsort(-weights, axis=1, kind="stable")
    return replace(
        mesh,
        weights=np.take_along_axis(weights / np.where(totals > 0, totals, 1), order, 1),
        influences=np.take_along_axis(mesh.influences, order, 1),
    )


def _unskinned(mesh: Drawable, cut: Cut, resources: Resources, space: Doubles) -> Array:
    """(V,) bool: the vertices on the side of bone1. Without a shape, the sphere has no size."""
    inside = np.zeros(len(mesh.positions), bool)
    if cut.unskin_shape:
        inside = sphere_of(resources.asset(cut.file), cut.unskin_shape, cut.file, space).contains(
            mesh.positions
        )
    return np.asarray(inside != cut.unskin_inverted)


def _below(rig: Skeleton, bone: str) -> Array:
    return rig.subtree(rig.index[bone]) if bone in rig.index else np.zeros(len(rig), bool)


def _with_vertices(mesh: Drawable, starts: Array, ends: Array, fractions: Array) -> Drawable:
    """Add vertices on edges. They interpolate position and UV, and copy the rest from the edge's start."""

    def between(values: Array) -> Array:
        return np.concatenate([values, values[starts] + (values[ends] - values[starts]) * fractions[:, None]])

    copied = np.concatenate([np.arange(len(mesh.positions)), starts])
    return replace(
        mesh,
        positions=between(mesh.positions),
        uvs=between(mesh.uvs),
        normals=mesh.normals[copied],
        influences=mesh.influences[copied],
        weights=mesh.weights[copied],
        colors=None if mesh.colors is None else mesh.colors[copied],
        tangents=None if mesh.tangents is None else mesh.tangents[copied],
    )

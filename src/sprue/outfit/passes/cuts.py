"""Removes what lies inside the shapes of an outfit's cuts, and unskins what is left, in the bind pose."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Drawable, Skeleton
from sprue.core.arrays import Array, Doubles
from sprue.meshops.scale_helpers import owner_name
from sprue.meshops.select import with_faces
from sprue.model import Cut
from sprue.outfit.batching import plan_batches
from sprue.outfit.cut_volumes import Box, Sphere, cut_shapes, sphere_of
from sprue.outfit.meshes import OutfitMesh, PassContext


def apply_cuts(meshes: list[OutfitMesh], context: PassContext) -> list[OutfitMesh]:
    """Run every cut of the outfit, in tree order, on the meshes of the layers that it lists."""
    parts, resources = context.outfit.parts, context.resources
    cuts = [cut for part in parts for cut in part.cuts]
    bound = _bound_in_batch(meshes, context) if any(cut.bone1 for cut in cuts) else {}
    done = []
    for item in meshes:
        mesh, rig = item.mesh, parts[item.part].model.rig
        for cut in (cut for cut in cuts if parts[item.part].tag in cut.layers):
            asset, space = resources.asset(cut.file), np.linalg.pinv(rig.rest_world[mesh.joint])
            names = [name for name in cut.shapes if not name or name != cut.unskin_shape]
            for shape in (shape for name in names for shape in cut_shapes(asset, name, cut.file, space)):
                mesh = cut_by_box(mesh, shape) if isinstance(shape, Box) else cut_by_sphere(mesh, shape)
            if cut.bone1 and {cut.bone1, cut.bone2} <= bound[item.source]:
                mesh = unskin(mesh, _unskinned(mesh, cut, asset, space), _below(rig, cut.bone1))
        done.append(item._replace(mesh=mesh))
    return done


def _bound_in_batch(meshes: list[OutfitMesh], context: PassContext) -> dict[object, set[str]]:
    """Name the joints that are bound in each mesh's batch, by the mesh's `source`.

    The engine cuts after batching, and unskins only in batches that bind both bones. That rule is kept on
    purpose, so the batches are planned here as the engine would have them: uncut, and without an atlas.
    """
    bound: dict[object, set[str]] = defaultdict(set)
    parts = context.outfit.parts
    for plan in plan_batches(meshes, context.resources.settings.limits.bones, {}):
        names = {parts[item.part].model.rig.names[j] for item in plan.meshes for j in item.mesh.joints}
        if not context.resources.settings.flags.exact_hierarchy:
            names |= {*map(owner_name, names)}
        for item in plan.meshes:
            bound[item.source] |= names
    return bound


def cut_by_box(mesh: Drawable, box: Box) -> Drawable:
    """Drop the faces that have a corner inside."""
    return with_faces(mesh, box.contains(mesh.positions)[mesh.triangles].sum(1) == 0)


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
        mesh,
        vertices=mesh.vertices.split_edges(starts, ends, fractions),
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
    weights = np.take_along_axis(weights / np.where(totals > 0, totals, 1), order, 1)
    influences = np.take_along_axis(mesh.influences, order, 1)
    return replace(mesh, vertices=mesh.vertices.replace(influences=influences, weights=weights))


def _unskinned(mesh: Drawable, cut: Cut, asset: Asset, space: Doubles) -> Array:
    """Return a (V,) mask of the vertices on the side of bone1. Without a shape, the sphere has no size."""
    inside = np.zeros(len(mesh.positions), bool)
    if cut.unskin_shape:
        inside = sphere_of(asset, cut.unskin_shape, cut.file, space).contains(mesh.positions)
    return np.asarray(inside != cut.unskin_inverted)


def _below(rig: Skeleton, bone: str) -> Array:
    return rig.subtree(rig.index[bone]) if bone in rig.index else np.zeros(len(rig), bool)

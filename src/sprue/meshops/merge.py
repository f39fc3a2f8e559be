"""Joins drawables into one, and finds the rows of a table that are alike."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from sprue.assets import Drawable, Vertices
from sprue.core.arrays import Array


def concatenate(parts: Sequence[Drawable], least_width: int = 1, *, one_skin: bool = False) -> Drawable:
    """Lay the vertices, faces, materials and bindings of drawables end to end, under the first one's name.

    Each vertex gets room for at least `least_width` influences. With `one_skin`, the parts all have the same
    bindings, which are kept once.
    """
    skins = parts[:1] if one_skin else parts
    bindings = accumulate((0 if one_skin else len(part.joints) for part in parts[:-1]), initial=0)
    vertices = accumulate((len(part.vertices) for part in parts), initial=0)
    materials = accumulate((len(part.materials) for part in parts), initial=0)
    return replace(
        parts[0],
        vertices=Vertices.concatenate([part.vertices for part in parts], [*bindings], least_width),
        triangles=np.concatenate([part.triangles + next(vertices) for part in parts]),
        materials=tuple(material for part in parts for material in part.materials),
        triangle_materials=np.concatenate([part.triangle_materials + next(materials) for part in parts]),
        joints=np.concatenate([part.joints for part in skins]),
        offsets=np.concatenate([part.offsets for part in skins]),
    )


def merge(parts: Sequence[Drawable]) -> Drawable:
    """Concatenate drawables of one skeleton, and keep one copy of bindings that are equal."""
    if len(parts) == 1:
        return parts[0]
    mesh = concatenate(parts)
    firsts, numbers = weld(mesh.joints, mesh.offsets.reshape(-1, 16))
    vertices = mesh.vertices.replace(influences=numbers[mesh.influences])
    return replace(mesh, vertices=vertices, joints=mesh.joints[firsts], offsets=mesh.offsets[firsts])


def merge_materials(mesh: Drawable) -> Drawable:
    """Keep one copy of materials that are equal."""
    materials = tuple(dict.fromkeys(mesh.materials))
    numbers = np.array([materials.index(material) for material in mesh.materials])
    return replace(mesh, materials=materials, triangle_materials=numbers[mesh.triangle_materials])


def weld(*columns: Array) -> tuple[Array, Array]:
    """Find the rows that are alike, as float32, in all of some (n,) or (n, k) arrays.

    Return the first row of each kind, in their old order, and for every row the number of its kind.
    """
    table = np.column_stack([column.astype(np.float32) for column in columns]) + np.float32(0)  # no −0
    rows = np.ascontiguousarray(table).view(f"V{table.shape[1] * 4}").ravel()
    _, firsts, kinds = np.unique(rows, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.arange(len(order))
    return firsts[order], numbers[kinds]


def index_sums(vectors: Array, indices: Array, count: int) -> Array:
    """Return (count, k): for each index, the sum of those (n, k) `vectors` that have it in (n,) `indices`."""
    return np.column_stack([np.bincount(indices, column, count) for column in vectors.T])

"""The faces of a scene, one material of one drawable at a time, as its batches have them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sprue.assets import Drawable
from sprue.exporting.hierarchy import SceneRig
from sprue.outfit.geometry import Range
from sprue.runtime import Batch


class Piece(NamedTuple):
    """Faces that look alike, with cuts applied."""

    role: SceneRig
    group: int | None
    effect: str | None
    mesh: Drawable
    """Bound to the scene's nodes. Its faces wind anticlockwise once it is posed."""
    double_sided: bool


def pieces_of(roles: Sequence[SceneRig]) -> Iterator[Piece]:
    """Those of hidden visibility groups too."""
    for instance in dict.fromkeys(role.instance for role in roles):
        parts = [role for role in roles if role.instance is instance]
        for batch in instance.batches:
            for span in batch.geometry.ranges:
                role, both = parts[span.part], batch.geometry.cut or span.material.double_sided
                yield Piece(role, span.group, batch.effect, _mesh(batch, span, role), both)


def _mesh(batch: Batch, span: Range, role: SceneRig) -> Drawable:
    geometry, vertices = batch.geometry, span.vertices
    weights, indices = geometry.weights[vertices], geometry.joint_indices[vertices]
    used, influences = np.unique(np.where(weights > 0, indices, span.binding), return_inverse=True)
    # A batch has the material's colour multiplied into the vertices'.
    color = np.array(span.material.color, np.float32)
    colors = np.where(color > 0, geometry.colors[vertices] / np.where(color > 0, color, 1), 1)
    triangles = batch.faces(span) - vertices.start
    return Drawable(
        role.name,
        0,
        geometry.positions[vertices],
        geometry.normals[vertices],
        geometry.uvs[vertices],
        triangles,
        (span.material,),
        np.zeros(len(triangles), np.int32),
        role.joints[geometry.bindings[used, 1]],
        geometry.offsets[used],
        influences.astype(np.int32).reshape(len(weights), -1),
        weights,
        None if np.allclose(colors, 1) else colors,
    )

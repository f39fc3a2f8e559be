"""Draws a frame with NumPy, as an engine would, and compares that with what instances show."""

import zlib
from collections import defaultdict

import numpy as np

from tests.likeness import mismatch


def skinned(frame, draw):
    """Return (k, V, 3): each wearer's vertices, by the formula of the manual."""
    bind = np.tile(draw.bind_positions, (len(draw.ids), 1, 1)).astype(float)
    for target, weights in zip(draw.morphs, draw.morph_weights.T, strict=True):
        bind[:, target.rows] += weights[:, None, None] * target.deltas["positions"]
    matrices = frame.palettes[draw.palette_starts[:, None, None] + draw.joint_indices]
    blended = np.einsum("vw,kvwij->kvij", draw.weights, matrices)
    return np.einsum("kvij,kvj->kvi", blended[..., :3], bind) + blended[..., 3]


def faces_by_id(frame):
    """The faces of each wearer, as `tests.likeness.mismatch` takes them."""
    found = defaultdict(list)
    for draw in frame.draws:
        for wearer, positions, tint in zip(draw.ids.tolist(), skinned(frame, draw), draw.tints, strict=True):
            found[wearer].append(_faces(draw, positions, tint, draw.material, draw.triangles))
    return {wearer: np.concatenate(faces) for wearer, faces in found.items()}


def faces_shown(instance):
    """The faces of an instance and of all that is joined to it."""
    faces = (
        _faces(batch, batch.positions, batch.tint, span.material, batch.faces(span))
        for each in instance.walk()
        for batch in each.batches
        for span in batch.ranges
    )
    return np.concatenate([np.zeros((0, 3, 17)), *faces])


def assert_shows(frame, instances):
    """`instances` has an instance for each id."""
    faces = faces_by_id(frame)
    assert frame.ids.tolist() == sorted(instances) and {*faces} <= {*instances}
    for wearer, instance in instances.items():
        assert mismatch(faces.get(wearer, []), faces_shown(instance)) < 1e-3, wearer


def assert_shows_crowd(crowd):
    assert_shows(crowd.frame(), dict(zip(crowd.ids.tolist(), crowd.instances(), strict=True)))


def _faces(mesh, positions, tint, material, triangles):
    count = len(positions)
    surface = np.full(count, zlib.crc32(repr((material.texture, mesh.effect, mesh.cull)).encode()) % 1000)
    columns = positions, np.zeros((count, 7)), mesh.uvs, mesh.colors * [*tint, 1], surface
    return np.column_stack(columns)[triangles]

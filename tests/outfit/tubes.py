"""A body and garments that are tubes round the Y axis, so that arithmetic tells what covers what."""

import numpy as np

from sprue.assets import Asset, Drawable, Material, Skeleton, Vertices
from sprue.assets.transforms import normalised, translation
from sprue.formats.gltf_writer import write_glb

SIDES, STEP = 24, 0.05
SKELETON = Skeleton.from_matrices(
    ["", "Low", "High", "Skin"], [-1, 0, 1, 0], [np.eye(4), np.eye(4), translation(0, 1, 0), np.eye(4)]
)
OPAQUE = Material("cloth", alpha="opaque")


def tube(radius, low, high, degrees=(0, 360), material=OPAQUE, name="Skin"):
    """Return a tube with a ring every `STEP`, or a slice of one. U runs round it, and V up it."""
    heights = np.linspace(low, high, round((high - low) / STEP) + 1)
    angles = np.radians(np.linspace(*degrees, round(SIDES * (degrees[1] - degrees[0]) / 360) + 1))
    angle, y = (each.ravel() for each in np.meshgrid(angles, heights))
    grid = np.arange(len(y)).reshape(len(heights), -1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    positions = np.column_stack([radius * np.sin(angle), y, radius * np.cos(angle)])
    return Drawable(
        name=name,
        joint=3,
        vertices=Vertices(
            positions=positions,
            normals=normalised(positions * (1, 0, 1)),
            uvs=np.column_stack([angle / 2 / np.pi, (y - low) / (high - low)]),
            influences=(y > 1)[:, None].astype(int),
            weights=np.ones((len(y), 1)),
        ),
        triangles=np.stack([a, b, c, a, c, d], -1).reshape(-1, 3),
        materials=(material,),
        triangle_materials=np.zeros(2 * a.size, int),
        joints=np.array([1, 2]),
        offsets=np.linalg.inv(SKELETON.rest_world[[1, 2]]),
    )


def glb(*meshes, images=None):
    return write_glb(Asset(SKELETON, meshes, images=images or {}))


def corners(instance, part=0):
    """Return the (T, 3, 3) corners of the faces that one part of an outfit shows."""
    found = [
        batch.positions[batch.triangles[span.faces]]
        for batch in instance.batches
        for span in batch.ranges
        if span.part == part
    ]
    return np.concatenate([np.zeros((0, 3, 3)), *found])


def gap(instance, part=0):
    """Return the heights of the one clean band in which a tube has no faces, or `None` if it is whole."""
    rings, counts = np.unique(
        np.floor(corners(instance, part)[..., 1].mean(1) / STEP).astype(int), return_counts=True
    )
    assert (counts == 2 * SIDES).all()
    jumps = np.flatnonzero(np.diff(rings) > 1)
    assert len(jumps) <= 1
    return next(((round((rings[at] + 1) * STEP, 2), round(rings[at + 1] * STEP, 2)) for at in jumps), None)

"""Weights as files list them, to a fixed number for each vertex."""

from typing import NamedTuple

import numpy as np

from sprue.assets.checks import MalformedError
from sprue.core.arrays import Array
from sprue.formats.polygons import runs
from sprue.formats.reading import Reading

MOST_INFLUENCES = 16
IDENTITY = np.eye(4)


class Binding(NamedTuple):
    """A joint that vertices follow."""

    joint: int
    offset: Array = IDENTITY
    """(4, 4) geometry to joint."""


class Skin(NamedTuple):
    """The four fields of a `Drawable` that bind it."""

    joints: Array
    offsets: Array
    influences: Array
    weights: Array

    def take(self, vertices: Array) -> "Skin":
        """The skin of these vertices."""
        return Skin(self.joints, self.offsets, self.influences[vertices], self.weights[vertices])


class Weights(NamedTuple):
    """Three (n,) columns: each row weighs one vertex to one binding."""

    vertices: Array
    bindings: Array
    amounts: Array


def rigid(count: int, own: Binding) -> Skin:
    """`count` vertices that all follow their own node."""
    influences, weights = np.zeros((count, 1), np.int32), np.ones((count, 1), np.float32)
    return Skin(np.array([own.joint], np.int32), own.offset[None], influences, weights)


def weighted(
    count: int, weights: Weights, bindings: list[Binding], own: Binding, name: str, reading: Reading
) -> Skin:
    """Sort and normalise the weights of `count` vertices. A vertex that has none follows `own`."""
    vertices, slots, amounts = _usable(weights, count, name, reading)
    per_vertex = np.bincount(vertices, minlength=count)
    if not per_vertex.all():
        bare = np.flatnonzero(per_vertex == 0)
        message = "{} has vertices without a weight, which follow the mesh's own node"
        reading.note("skin-unweighted", message, name, "weight every vertex to a bone")
        vertices, amounts = np.append(vertices, bare), np.append(amounts, np.ones(len(bare)))
        slots, bindings = np.append(slots, np.full(len(bare), len(bindings))), [*bindings, own]
        per_vertex[bare] = 1
    order = np.lexsort((-amounts, vertices))
    rows, columns = runs(per_vertex)
    width = int(per_vertex.max(initial=1))
    if width > MOST_INFLUENCES:
        message = f"vertices of {{}} keep only their {MOST_INFLUENCES} heaviest weights"
        reading.note("mesh-content-dropped", message, name)
        kept, width = columns < MOST_INFLUENCES, MOST_INFLUENCES
        order, rows, columns = order[kept], rows[kept], columns[kept]
    influences, shares = np.zeros((count, width), np.int32), np.zeros((count, width), np.float32)
    amounts = amounts[order]
    influences[rows, columns], shares[rows, columns] = (
        slots[order],
        amounts / np.bincount(rows, amounts)[rows],
    )
    joints, offsets = zip(*bindings or [own], strict=True)
    return Skin(np.array(joints, np.int32), np.array(offsets), influences, shares)


def note_missing_bone(bone: str, reading: Reading) -> None:
    """Say that a bone's weights went to the mesh's own node."""
    message = "there are weights for {}, but no such bone; they follow the mesh's own node"
    reading.note("skin-bone-missing", message, bone, "export the skeleton with the mesh")


def _usable(weights: Weights, count: int, name: str, reading: Reading) -> Weights:
    vertices, _, amounts = weights
    if not np.isfinite(amounts).all():
        raise MalformedError(f"a skin weight of {name!r} is not finite")
    faulty = (vertices < 0) | (vertices >= count) | (amounts < 0)
    if faulty.any():
        reading.note("mesh-repaired", "weights of {} that are negative or name no vertex were left out", name)
    kept = (amounts > 0) & ~faulty
    return weights if kept.all() else Weights(*(column[kept] for column in weights))

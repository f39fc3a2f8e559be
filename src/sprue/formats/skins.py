"""Converts the weights that files list into a fixed number of influences for each vertex."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sprue.assets.checks import all_finite, in_range
from sprue.core.arrays import Array, greatest, least, runs
from sprue.core.damage import MalformedError
from sprue.formats.reading import Reading

MOST_INFLUENCES = 16
IDENTITY = np.eye(4)

_FILLED = np.tri(MOST_INFLUENCES + 1, MOST_INFLUENCES, -1, bool)
"""Row n marks the first n columns."""
_WHOLE = np.ones((1, 1), np.float32)


class Binding(NamedTuple):
    """A joint that vertices follow."""

    joint: int
    offset: Array = IDENTITY
    """(4, 4): from the geometry's space to the joint's."""


class Bindings(NamedTuple):
    """B joints, with their (B, 4, 4) offsets."""

    joints: Sequence[int]
    offsets: Array


class Skin(NamedTuple):
    """How vertices are bound: (B,) joints, their (B, 4, 4) offsets, and (V, K) influences and weights."""

    joints: Array
    offsets: Array
    influences: Array
    weights: Array

    def take(self, vertices: Array) -> "Skin":
        """Return the skin of some of the vertices."""
        return Skin(self.joints, self.offsets, self.influences[vertices], self.weights[vertices])


class Weights(NamedTuple):
    """Three (n,) columns. Each row gives the weight of one vertex for one binding."""

    vertices: Array
    bindings: Array
    amounts: Array


def rigid(count: int, own: Binding) -> Skin:
    """Return the skin of `count` vertices that all follow their own node."""
    influences, weights = np.zeros((count, 1), np.int32), _WHOLE.repeat(count, 0)
    return Skin(np.array([own.joint], np.int32), own.offset[None], influences, weights)


def weighted(
    count: int, weights: Weights, bindings: Bindings, own: Binding, name: str, reading: Reading
) -> Skin:
    """Sort and normalise the weights of `count` vertices. A vertex that has none follows `own`."""
    vertices, slots, amounts = _usable(weights, count, name, reading)
    joints, offsets = bindings
    per_vertex = np.bincount(vertices, minlength=count)
    if count and not least(per_vertex):
        bare = np.flatnonzero(per_vertex == 0)
        message = "{} has vertices without a weight, which follow the mesh's own node"
        reading.note("skin-unweighted", message, name, "weight every vertex to a bone")
        vertices, amounts = np.append(vertices, bare), np.append(amounts, np.ones(len(bare)))
        slots = np.append(slots, np.full(len(bare), len(joints)))
        joints, offsets = [*joints, own.joint], np.concatenate([offsets, own.offset[None]])
        per_vertex[bare] = 1
    if len(vertices) == count:
        influences, shares = np.empty((count, 1), np.int32), _WHOLE.repeat(count, 0)
        influences.ravel()[vertices] = slots
    else:
        influences, shares = _tabulated(Weights(vertices, slots, amounts), per_vertex, name, reading)
    return Skin(np.array(joints, np.int32), offsets, influences, shares)


def _tabulated(weights: Weights, per_vertex: Array, name: str, reading: Reading) -> tuple[Array, Array]:
    """Return (V, K) bindings and normalised weights, heaviest first."""
    vertices, slots, amounts = weights
    fractions = amounts / np.bincount(vertices, amounts).take(vertices)
    order = (vertices - fractions / 2).argsort(kind="stable")
    width = greatest(per_vertex)
    if width > MOST_INFLUENCES:
        message = f"vertices of {{}} keep only their {MOST_INFLUENCES} heaviest weights"
        reading.note("mesh-content-dropped", message, name)
        kept = order[runs(per_vertex)[1] < MOST_INFLUENCES]
        heaviest = Weights(*(column[kept] for column in weights))
        return _tabulated(heaviest, np.minimum(per_vertex, MOST_INFLUENCES), name, reading)
    filled = _FILLED[:, :width].take(per_vertex, 0)
    influences, shares = np.zeros(filled.shape, np.int32), np.zeros(filled.shape, np.float32)
    cells = filled.ravel().nonzero()
    influences.ravel()[cells], shares.ravel()[cells] = slots[order], fractions[order]
    return influences, shares


def note_missing_bone(bone: str, reading: Reading) -> None:
    """Note that a missing bone's weights were given to the mesh's own node."""
    message = "there are weights for {}, but no such bone; they follow the mesh's own node"
    reading.note("skin-bone-missing", message, bone, "export the skeleton with the mesh")


def _usable(weights: Weights, count: int, name: str, reading: Reading) -> Weights:
    """Return the weights that are positive and that name one of the `count` vertices."""
    vertices, _, amounts = weights
    if not all_finite(amounts):
        raise MalformedError(f"a skin weight of {name!r} is not finite")
    if not len(amounts) or (least(amounts) > 0 and in_range(vertices, count)):
        return weights
    kept = (amounts > 0) & (vertices >= 0) & (vertices < count)
    if amounts[~kept].any():
        reading.note("mesh-repaired", "weights of {} that are negative or name no vertex were left out", name)
    return Weights(*(column[kept] for column in weights))

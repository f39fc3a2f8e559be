"""Vertex data as named arrays. Code that only carries vertices loops over `ATTRIBUTES` and names none."""

import dataclasses
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

import numpy as np

from sprue.assets.checks import check_indices, checked_array
from sprue.assets.material import UV_SETS, Placement
from sprue.assets.morph import MorphTarget, concatenate_targets
from sprue.assets.transforms import normal_matrices, normalised
from sprue.core.arrays import Array, Doubles, Floats, Ints
from sprue.core.damage import MalformedError


class Attribute(NamedTuple):
    """One kind of vertex data: a (V, width) float32 array."""

    gltf: str
    """The attribute's name in a glTF primitive."""
    default: tuple[float, ...]
    """The value for a vertex that has none. Its length is the attribute's width."""
    kind: Literal["point", "normal", "tangent", "color", "plain"] = "plain"
    """How a matrix changes the attribute, and how it is converted to and from a file."""
    on_split: Literal["lerp", "copy"] = "copy"
    """Whether a vertex that is added on an edge interpolates its value, or copies the edge's start."""
    always: bool = False
    """Whether every mesh has the attribute."""


ATTRIBUTES = {
    "positions": Attribute("POSITION", (0, 0, 0), "point", "lerp", always=True),
    "normals": Attribute("NORMAL", (0, 0, 0), "normal", always=True),
    "uvs": Attribute("TEXCOORD_0", (0, 0), "plain", "lerp", always=True),
    "colors": Attribute("COLOR_0", (1, 1, 1, 1), "color"),
    "tangents": Attribute("TANGENT", (0, 0, 0, 0), "tangent"),
    **{name: Attribute(f"TEXCOORD_{n}", (0, 0), "plain", "lerp") for n, name in enumerate(UV_SETS[1:], 1)},
}
"""Colours are sRGB and alpha. A tangent's last number is the sign of its bitangent, or 0 for no tangent."""


class Vertices:
    """The attributes, skin weights and morph targets of V vertices. Every array is checked, and read-only."""

    __slots__ = ("attributes", "influences", "morphs", "weights")

    attributes: Mapping[str, Floats]
    """The attributes that are present, in the order of `ATTRIBUTES`."""
    influences: Ints
    """(V, K) indices of a drawable's bindings, heaviest first."""
    weights: Floats
    """(V, K) weights of the `influences`. Each row sums to 1."""
    morphs: tuple[MorphTarget, ...]
    """The morph targets, each with a name of its own."""

    def __init__(
        self,
        morphs: Sequence[MorphTarget] = (),
        /,
        *,
        influences: Array,
        weights: Array,
        **attributes: Array | None,
    ) -> None:
        """Check and freeze the arrays. An attribute that every mesh has is its default if it is left out."""
        self.influences = checked_array(influences, "influences", np.int32, None, None)
        self.weights = checked_array(weights, "weights", np.float32, *self.influences.shape)
        count = len(self.weights)
        if count and not self.weights.size:
            raise MalformedError("the vertices are bound to nothing")
        arrays = {}
        for name, row in ATTRIBUTES.items():
            if (values := attributes.pop(name, None)) is None and row.always:
                values = _filled(row, count)
            if values is not None:
                arrays[name] = checked_array(values, name, np.float32, count, len(row.default))
        if attributes:
            raise MalformedError(f"there is no vertex attribute {min(attributes)!r}")
        self.attributes, self.morphs = arrays, tuple(morphs)
        for target in morphs:
            check_indices(target.rows[-1:], count, f"in morph target {target.name!r}, vertex")
        if morphs and len({target.name for target in morphs}) < len(morphs):
            raise MalformedError("two morph targets have the same name")

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def columns(self) -> dict[str, Array]:
        """Every array that has a row for each vertex, by name, as the constructor takes them."""
        return {**self.attributes, "influences": self.influences, "weights": self.weights}

    def values(self, name: str) -> Floats:
        """Return an attribute, or its default for every vertex if it is absent."""
        return self.attributes[name] if name in self.attributes else _filled(ATTRIBUTES[name], len(self))

    def placed(self, placement: Placement) -> Array:
        """Return the (V, 2) places in the image of a map."""
        return placement.applied_to(self.values(UV_SETS[placement.uv_set]))

    def morphed(self, weights: Mapping[str, float]) -> Array:
        """Return the (V, 3) positions under weights by name. A target that is not named has its own."""
        positions = self.attributes["positions"].astype(float)
        for target in self.morphs:
            positions[target.rows] += weights.get(target.name, target.weight) * target.deltas["positions"]
        return positions

    def replace(self, **columns: Array | None) -> "Vertices":
        """Return the same vertices with other arrays. `None` removes an attribute."""
        return Vertices(self.morphs, **self.columns | columns)  # type: ignore[arg-type]

    def with_morphs(self, morphs: Sequence[MorphTarget]) -> "Vertices":
        """Return the same vertices with other morph targets."""
        return Vertices(morphs, **self.columns)

    def take(self, rows: Array) -> "Vertices":
        """Return the vertices at (n,) indices."""
        morphs = [target.take(rows, len(self)) for target in self.morphs]
        return Vertices(morphs, **{name: column.take(rows, 0) for name, column in self.columns.items()})

    @staticmethod
    def concatenate(parts: Sequence["Vertices"], bases: Sequence[int], least_width: int = 1) -> "Vertices":
        """Join parts end to end, adding `bases[i]` to the influences of part i.

        An attribute that only some parts have is its default in the others. Weights are padded with zeros.
        Morph targets of one name become one.
        """
        width = max(least_width, *(part.weights.shape[1] for part in parts))
        shape, first = (sum(map(len, parts)), width), 0
        influences, weights = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
        for part, base in zip(parts, bases, strict=True):
            cells = np.s_[first : first + len(part), : part.weights.shape[1]]
            influences[cells], weights[cells] = part.influences + base, part.weights
            first += len(part)
        names = {name for part in parts for name in part.attributes}
        joined = {name: np.concatenate([part.values(name) for part in parts]) for name in names}
        firsts = accumulate(map(len, parts), initial=0)
        morphs = concatenate_targets((next(firsts), part.morphs) for part in parts)
        return Vertices(morphs, influences=influences, weights=weights, **joined)

    def transformed(self, matrix: Doubles) -> "Vertices":
        """Return the vertices after a (4, 4) matrix, or after (V, 4, 4) of their own.

        Directions come out at unit length.
        """
        moved, linear = {}, matrix[..., :3, :3]
        for name, values in self.attributes.items():
            match ATTRIBUTES[name].kind:
                case "point":
                    moved[name] = _times(linear, values) + matrix[..., :3, 3]
                case "normal":
                    moved[name] = normalised(_times(normal_matrices(matrix), values))
                case "tangent":
                    signs = np.where(np.linalg.det(matrix) < 0, -values[:, 3], values[:, 3])
                    moved[name] = np.column_stack([normalised(_times(linear, values[:, :3])), signs])
        return Vertices([self._transformed(target, matrix) for target in self.morphs], **self.columns | moved)

    def split_edges(self, starts: Array, ends: Array, fractions: Array) -> "Vertices":
        """Append a vertex on each of n edges, at (n,) `fractions` of the way from its start to its end."""
        edges = starts, ends, fractions
        columns = {name: _with_added(name, column, *edges) for name, column in self.columns.items()}
        return Vertices([_split(target, len(self), *edges) for target in self.morphs], **columns)

    def _transformed(self, target: MorphTarget, matrix: Doubles) -> MorphTarget:
        """Return a target after a matrix. The change of a direction shrinks as that is made unit length."""
        deltas: dict[str, Array] = {}
        matrix = matrix if matrix.ndim == 2 else matrix[target.rows]
        for name, values in target.deltas.items():
            kind = ATTRIBUTES[name].kind
            linear = normal_matrices(matrix) if kind == "normal" else matrix[..., :3, :3]
            deltas[name] = _times(linear, values)
            if kind != "point":
                turned = _times(linear, self.values(name)[target.rows, :3])
                lengths = np.linalg.norm(turned, axis=1, keepdims=True)
                deltas[name] /= np.where(lengths > 0, lengths, 1)
        return dataclasses.replace(target, deltas=deltas)


def _times(linear: Array, vectors: Array) -> Array:
    """Return (n, 3) vectors after one (3, 3) matrix, or after (n, 3, 3) of their own."""
    return np.asarray(vectors @ linear.T if linear.ndim == 2 else np.einsum("nij,nj->ni", linear, vectors))


def _split(target: MorphTarget, count: int, starts: Array, ends: Array, fractions: Array) -> MorphTarget:
    """Return a target of `count` vertices after `Vertices.split_edges`."""
    edges = starts, ends, fractions
    deltas = {name: _with_added(name, target.dense(name, count), *edges) for name in target.deltas}
    return MorphTarget.from_dense(target.name, deltas, target.weight)


def _with_added(name: str, column: Array, starts: Array, ends: Array, fractions: Array) -> Array:
    """Return a column followed by its value for the new vertex on each edge."""
    added = column[starts]
    if name in ATTRIBUTES and ATTRIBUTES[name].on_split == "lerp":
        added = added + (column[ends] - added) * fractions[:, None]
    return np.concatenate([column, added], dtype=column.dtype)


def _filled(row: Attribute, count: int) -> Floats:
    return np.full((count, len(row.default)), row.default, np.float32)

"""Vertex data as named arrays. Code that only carries vertices loops over `ATTRIBUTES` and names none."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from sprue.assets.checks import checked_array
from sprue.assets.transforms import normal_matrices, normalised, transform_points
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
}
"""Colours are sRGB and alpha. A tangent's last number is the sign of its bitangent, or 0 for no tangent."""


class Vertices:
    """The attributes and the skin weights of V vertices. Every array is checked, and read-only."""

    __slots__ = ("attributes", "influences", "weights")

    attributes: Mapping[str, Floats]
    """The attributes that are present, in the order of `ATTRIBUTES`."""
    influences: Ints
    """(V, K) indices of a drawable's bindings, heaviest first."""
    weights: Floats
    """(V, K) weights of the `influences`. Each row sums to 1."""

    def __init__(self, *, influences: Array, weights: Array, **attributes: Array | None) -> None:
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
        self.attributes = arrays

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def columns(self) -> dict[str, Array]:
        """Every array by name, as the constructor takes them."""
        return {**self.attributes, "influences": self.influences, "weights": self.weights}

    def values(self, name: str) -> Floats:
        """Return an attribute, or its default for every vertex if it is absent."""
        return self.attributes[name] if name in self.attributes else _filled(ATTRIBUTES[name], len(self))

    def replace(self, **columns: Array | None) -> "Vertices":
        """Return a copy with other arrays. `None` removes an attribute."""
        return Vertices(**self.columns | columns)  # type: ignore[arg-type]

    def take(self, rows: Array) -> "Vertices":
        """Return the vertices at (n,) indices."""
        return Vertices(**{name: column.take(rows, 0) for name, column in self.columns.items()})

    @staticmethod
    def concatenate(parts: Sequence["Vertices"], bases: Sequence[int], least_width: int = 1) -> "Vertices":
        """Join parts end to end, adding `bases[i]` to the influences of part i.

        An attribute that only some parts have is its default in the others. Weights are padded with zeros.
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
        return Vertices(influences=influences, weights=weights, **joined)

    def transformed(self, matrix: Doubles) -> "Vertices":
        """Return the vertices after a (4, 4) matrix. Directions come out at unit length."""
        moved = {}
        for name, values in self.attributes.items():
            match ATTRIBUTES[name].kind:
                case "point":
                    moved[name] = transform_points(matrix, values)
                case "normal":
                    moved[name] = normalised(values @ normal_matrices(matrix).T)
                case "tangent":
                    signs = -values[:, 3] if np.linalg.det(matrix) < 0 else values[:, 3]
                    moved[name] = np.column_stack([normalised(values[:, :3] @ matrix[:3, :3].T), signs])
        return self.replace(**moved)

    def split_edges(self, starts: Array, ends: Array, fractions: Array) -> "Vertices":
        """Append a vertex on each of n edges, at (n,) `fractions` of the way from its start to its end."""
        columns = {}
        for name, column in self.columns.items():
            added = column[starts]
            if name in ATTRIBUTES and ATTRIBUTES[name].on_split == "lerp":
                added = added + (column[ends] - added) * fractions[:, None]
            columns[name] = np.concatenate([column, added], dtype=column.dtype)
        return Vertices(**columns)


def _filled(row: Attribute, count: int) -> Floats:
    return np.full((count, len(row.default)), row.default, np.float32)

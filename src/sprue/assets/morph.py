"""Morph targets: shapes that a mesh blends towards before it is skinned. Only moved vertices are stored."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sprue.assets.checks import checked_array, freeze_field
from sprue.core.arguments import MOST
from sprue.core.arrays import Array, Floats, Ints
from sprue.core.damage import MalformedError

MORPHED = ("positions", "normals", "tangents")
"""The vertex attributes that a target can change."""


@dataclass(frozen=True, eq=False)
class MorphTarget:
    """One shape. At weight w, vertex `rows[i]` gains `w · deltas[attribute][i]`."""

    name: str
    rows: Ints
    """(n,) the vertices that change, ascending. There may be none."""
    deltas: Mapping[str, Floats]
    """(n, 3) changes for each of `MORPHED` that has any. There are always `positions`."""
    weight: float = 0.0
    """The weight while nothing else sets it."""

    def __post_init__(self) -> None:
        what = f"morph target {self.name!r}"
        rows = freeze_field(self, "rows", np.int32, None)
        if (rows[1:] <= rows[:-1]).any() or (rows[:1] < 0).any():
            raise MalformedError(f"the vertices of {what} are out of order")
        if "positions" not in self.deltas or not self.deltas.keys() <= {*MORPHED}:
            raise MalformedError(
                f"{what} must change positions, and may change only normals and tangents too"
            )
        if not abs(self.weight) <= MOST:
            raise MalformedError(f"the weight of {what} is {self.weight}")
        deltas = {
            name: checked_array(self.deltas[name], f"{name} of {what}", np.float32, len(rows), 3)
            for name in MORPHED
            if name in self.deltas
        }
        object.__setattr__(self, "deltas", deltas)

    @classmethod
    def from_dense(cls, name: str, deltas: Mapping[str, Array], weight: float = 0.0) -> "MorphTarget":
        """Make a target from (V, 3) changes of every vertex. Vertices that do not change are left out."""
        rows = np.flatnonzero(np.hstack([*deltas.values()]).any(1)).astype(np.int32)
        return cls(name, rows, {attribute: values[rows] for attribute, values in deltas.items()}, weight)

    def changes(self, attribute: str) -> Floats:
        """Return the (n, 3) `deltas` of one attribute, which are zeros if the target has none for it."""
        return (
            self.deltas[attribute] if attribute in self.deltas else np.zeros((len(self.rows), 3), np.float32)
        )

    def dense(self, attribute: str, count: int) -> Floats:
        """Return the (count, 3) changes of one attribute for every vertex."""
        values = np.zeros((count, 3), np.float32)
        values[self.rows] = self.deltas.get(attribute, 0)
        return values

    def take(self, rows: Array, count: int) -> "MorphTarget":
        """Return the target of a mesh that has the (n,) `rows` of this one's `count` vertices."""
        places = np.full(count, -1, np.int32)
        places[self.rows] = np.arange(len(self.rows))
        places = places.take(rows)
        moved = np.flatnonzero(places >= 0).astype(np.int32)
        return replace(
            self, rows=moved, deltas={a: values[places[moved]] for a, values in self.deltas.items()}
        )


def concatenate_targets(parts: Iterable[tuple[int, Sequence[MorphTarget]]]) -> tuple[MorphTarget, ...]:
    """Join the targets of meshes that lie end to end, each given with the number of its first vertex.

    Targets of one name become one, which has the weight of the first.
    """
    by_name: dict[str, list[tuple[int, MorphTarget]]] = {}
    for first, targets in parts:
        for target in targets:
            by_name.setdefault(target.name, []).append((first, target))
    return tuple(map(_joined, by_name.values()))


def _joined(pieces: Sequence[tuple[int, MorphTarget]]) -> MorphTarget:
    targets = [target for _, target in pieces]
    deltas = {
        name: np.concatenate([target.changes(name) for target in targets])
        for name in {name for target in targets for name in target.deltas}
    }
    return replace(targets[0], rows=np.concatenate([t.rows + first for first, t in pieces]), deltas=deltas)

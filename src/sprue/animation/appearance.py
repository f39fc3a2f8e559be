"""What `set_morph` and `set_tint` have given the rows of a mixer. It takes no memory until they do."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation.state import Tint
from sprue.assets.color import WHITE
from sprue.core.arrays import Array, Doubles, frozen

_TINT, _NEVER_SET = slice(0, 3), 3


class Appearance:
    """A tint for each of n rows, and a weight for each morph name that has been set on any of them.

    `which` is always a (k,) array of rows. The caller has checked the arguments.
    """

    def __init__(self, names: tuple[str, ...], table: Doubles) -> None:
        self.names = names
        self.table = table
        """(n, 4 + names): the tint, a column that is never set, and the weights. NaN is "not set"."""

    @classmethod
    def plain(cls, count: int) -> "Appearance":
        """Create `count` white rows with no weight set."""
        return cls((), np.tile([*WHITE, np.nan], (count, 1)))

    def take(self, which: Array) -> "Appearance":
        """Return a copy of some rows, in this order. Each -1 among `which` stands for a plain row."""
        table = np.full((len(which), self.table.shape[1]), np.nan)
        table[:, _TINT] = WHITE
        table[which >= 0] = self.table[which[which >= 0]]
        return Appearance(self.names, table)

    @property
    def is_set(self) -> bool:
        """Whether any row has a weight, or a tint other than white."""
        return bool((self.table[:, _TINT] != 1).any() or not np.isnan(self.table[:, _NEVER_SET:]).all())

    @property
    def heaviest(self) -> float:
        """The largest size of any weight that is set, or 0."""
        return float(np.fmax.reduce(np.abs(self.table[:, _NEVER_SET + 1 :]), None, initial=0))

    def set_tint(self, which: Array, colours: ArrayLike) -> None:
        """Give some rows one sRGB colour, or (k, 3)."""
        self.table[which, _TINT] = colours

    def tints(self, which: Array) -> Doubles:
        """Return the (k, 3) sRGB colours."""
        return self.table[which, _TINT]

    def set_morph(self, which: Array, name: str, weights: ArrayLike | None) -> None:
        """Give some rows one weight, or (k,) weights. `None` hands the target back to the clips."""
        if name not in self.names:
            self.table = np.pad(self.table, ((0, 0), (0, 1)), constant_values=np.nan)
            self.names += (name,)
        self.table[:, _NEVER_SET + 1 + self.names.index(name)][which] = np.nan if weights is None else weights

    def morphs(self, which: Array, names: tuple[str, ...]) -> Doubles:
        """Return the (k, len(names)) weights that are set, with NaN for those that are not."""
        return self.table.take(which, 0).take(_columns(self.names, names), 1)

    def set_on(self, row: int) -> dict[str, float]:
        """Return the weights that are set on one row, in the order of their names."""
        weights = self.table[row, _NEVER_SET + 1 :].tolist()
        return dict(sorted(item for item in zip(self.names, weights, strict=True) if not np.isnan(item[1])))

    def reset(self, row: int, weights: Mapping[str, float], tint: Tint) -> None:
        """Give one row just these weights, and a tint."""
        self.table[row, _TINT], self.table[row, _NEVER_SET:] = tint, np.nan
        for name, weight in weights.items():
            self.set_morph(np.array([row]), name, weight)


@lru_cache(1024)
def _columns(known: tuple[str, ...], wanted: tuple[str, ...]) -> Array:
    places = {name: _NEVER_SET + 1 + index for index, name in enumerate(known)}
    return frozen([places.get(name, _NEVER_SET) for name in wanted], np.intp)

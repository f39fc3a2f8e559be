"""The checks that make an asset safe to hand to a kernel, whichever file or pack it came from."""

from itertools import zip_longest
from typing import Any

import numpy as np

from sprue.core.arrays import Array, frozen
from sprue.core.errors import SprueError

_UNSIGNED = {1: np.uint8, 2: np.uint16, 4: np.uint32, 8: np.uint64}


class MalformedError(SprueError):
    """Data that breaks an invariant of an asset. Whoever read it adds the file's name."""


def freeze_field(owner: object, field: str, dtype: Any, *shape: int | None) -> Array:
    """Freeze an array field of a frozen dataclass, and check it. `None` in `shape` is any length."""
    values = getattr(owner, field)
    if not isinstance(values, np.ndarray) or values.dtype.type is not dtype:
        with np.errstate(over="ignore", invalid="ignore"):
            values = np.asarray(values).astype(dtype)
    array = frozen(values, dtype)
    if array.shape != shape and not _fits(array.shape, shape):
        raise MalformedError(f"{field} has the shape {array.shape}, not {shape}")
    if issubclass(dtype, np.floating) and not all_finite(array):
        raise MalformedError(f"a number in the {field} is not finite")
    object.__setattr__(owner, field, array)
    return array


def all_finite(values: Array) -> bool:
    """On small arrays, counting is much quicker than `all`."""
    return bool(np.count_nonzero(np.isfinite(values)) == values.size)


def _fits(shape: tuple[int, ...], wanted: tuple[int | None, ...]) -> bool:
    return shape == tuple(
        [got if want is None else want for got, want in zip_longest(shape, wanted, fillvalue=-1)]
    )


def check_indices(indices: Array, count: int, what: str) -> None:
    """Every one of the `indices` must lie in `range(count)`. Seen as unsigned, a negative one is huge."""
    if np.count_nonzero(indices.view(_UNSIGNED[indices.itemsize]) >= count):
        bad = indices[(indices < 0) | (indices >= count)].flat[0]
        raise MalformedError(f"{what} {bad} is referred to, but there are only {count}")

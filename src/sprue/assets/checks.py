"""The checks that make an asset safe to hand to a kernel, whichever file or pack it came from."""

from typing import Any

import numpy as np

from sprue.core.arrays import Array, frozen, greatest
from sprue.core.damage import MalformedError

_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


def checked_array(values: Any, name: str, dtype: Any, *shape: int | None) -> Array:
    """Return values as a read-only array of a type and shape, all finite. `None` in `shape` is any length."""
    if not isinstance(values, np.ndarray) or values.dtype.type is not dtype:
        with np.errstate(over="ignore", invalid="ignore"):
            values = np.asarray(values).astype(dtype)
    array = frozen(values, dtype)
    if array.shape != shape and not _fits(array.shape, shape):
        raise MalformedError(f"{name} has the shape {array.shape}, not {shape}")
    if array.dtype.kind == "f" and not all_finite(array):
        raise MalformedError(f"a number in the {name} is not finite")
    return array


def freeze_field(owner: object, field: str, dtype: Any, *shape: int | None) -> Array:
    """Replace a field of a frozen dataclass with its `checked_array`, and return that."""
    array = checked_array(getattr(owner, field), field, dtype, *shape)
    object.__setattr__(owner, field, array)
    return array


def all_finite(values: Array) -> bool:
    """Whether no value is infinite or NaN. On small arrays, a search of bytes is much quicker than `all`."""
    return 0 not in np.isfinite(values).tobytes()


def _fits(shape: tuple[int, ...], wanted: tuple[int | None, ...]) -> bool:
    for got, want in zip(shape, wanted, strict=False):
        if want is not None and want != got:
            return False
    return len(shape) == len(wanted)


def in_range(indices: Array, count: int) -> bool:
    """Whether all `indices` lie in `range(count)`."""
    # Seen as unsigned, a negative index is huge.
    return not indices.size or greatest(indices.view(_UNSIGNED[indices.itemsize])) < count


def check_indices(indices: Array, count: int, what: str) -> None:
    """Raise `MalformedError` unless all `indices` lie in `range(count)`."""
    if not in_range(indices, count):
        bad = indices[(indices < 0) | (indices >= count)].flat[0]
        raise MalformedError(f"{what} {bad} is referred to, but there are only {count}")

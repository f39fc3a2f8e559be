"""The checks that make an asset safe to hand to a kernel, whichever file or pack it came from."""

from typing import Any

import numpy as np

from sprue.core.arrays import Array, frozen
from sprue.core.errors import SprueError


class MalformedError(SprueError):
    """Data that breaks an invariant of an asset. Whoever read it adds the file's name."""


def settle(owner: object, field: str, dtype: Any, *shape: int | None) -> Array:
    """Freeze an array field of a frozen dataclass, and check it. `None` in `shape` is any length."""
    values = getattr(owner, field)
    if getattr(values, "dtype", None) != dtype:
        with np.errstate(over="ignore", invalid="ignore"):
            values = np.asarray(values).astype(dtype)
    array = frozen(values, dtype)
    if array.ndim != len(shape) or any(
        want not in (None, got) for want, got in zip(shape, array.shape, strict=True)
    ):
        raise MalformedError(f"{field} has the shape {array.shape}, not {shape}")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise MalformedError(f"a number in the {field} is not finite")
    object.__setattr__(owner, field, array)
    return array


def check_indices(indices: Array, count: int, what: str) -> None:
    """Every one of the int32 `indices` must lie in `range(count)`."""
    if indices.size and indices.view(np.uint32).max() >= count:
        bad = indices[(indices < 0) | (indices >= count)].flat[0]
        raise MalformedError(f"{what} {bad} is referred to, but there are only {count}")

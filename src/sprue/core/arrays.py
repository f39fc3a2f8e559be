"""Names for array types. Docstrings give the shapes."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Pixels = NDArray[np.uint8]


def frozen(values: Any, dtype: Any) -> Array:
    """Return a contiguous, read-only array of `values`. It is a view where no conversion is needed."""
    array = np.ascontiguousarray(values, dtype).view()
    array.setflags(write=False)
    return array


def sealed(values: Array, dtype: Any) -> Array:
    """Return a read-only copy of `values` that nobody can make writable again."""
    return np.frombuffer(values.astype(dtype, copy=False).tobytes(), dtype).reshape(values.shape)


def least(values: Array) -> Any:
    """Return the least of some values, or NaN if any is NaN. On small arrays, `min` takes far longer."""
    return values.item(values.argmin())


def greatest(values: Array) -> Any:
    """Return the greatest of some values, or NaN if any is NaN. On small arrays, `max` takes far longer."""
    return values.item(values.argmax())


def any_true(mask: Array) -> bool:
    """Return whether a boolean array has a true value. On small arrays, `any` takes far longer."""
    return 1 in mask.tobytes()


def alike(numbers: Array) -> list[tuple[Array, int]]:
    """Return, for each distinct integer of (n,) `numbers` in rising order, its indices and itself."""
    if not len(numbers) or least(numbers) == greatest(numbers):
        return [(np.arange(len(numbers)), number) for number in numbers[:1].tolist()]
    order = np.argsort(numbers, kind="stable")
    return [
        (same, numbers.item(same[0])) for same in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)
    ]


def aligned(size: int, *, zeroed: bool = True) -> Floats:
    """Return `size` float32s that start on a cache line, which vector loads need for full speed."""
    spare = np.zeros(size + 16, np.float32) if zeroed else np.empty(size + 16, np.float32)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(spare.data)) % 64 // 4
    return spare[start : start + size]


def runs(counts: Array) -> tuple[Array, Array]:
    """Return each item's run and its place in that run, for runs of these lengths laid end to end."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]

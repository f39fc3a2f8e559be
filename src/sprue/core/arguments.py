"""Checks of the arguments of public calls. Each returns the value to use, or raises `UsageError`.

`name` is the parameter's name, which messages put in backticks, or else a phrase such as "the time step".
"""

# ruff: noqa: PTH110, PTH112, PTH113 (unlike pathlib's tests, those of os.path never raise)

import contextlib
import os
import re
import reprlib
from collections.abc import Callable, Collection, Iterator, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from sprue.core.arrays import Array, Doubles
from sprue.core.errors import SprueError, UsageError
from sprue.core.suggest import nearest

Progress = Callable[[int, int], object]
"""A function that is called with the number of things done, and their total."""

MOST = 1e9
"""The largest time, speed, distance or angle, which keeps clocks and matrices finite."""


def wrong(value: Any, name: str, wanted: str, hint: str = "") -> UsageError:
    """Return the error that says what an argument must be, and what it was."""
    shown = os.fspath(value) if isinstance(value, os.PathLike) else value
    shown = repr(shown) if isinstance(shown, str) else reprlib.repr(shown)
    return UsageError(f"{_label(name)} must be {wanted}, not {shown}", hint)


@contextlib.contextmanager
def about(name: str) -> Iterator[None]:
    """Put a parameter's name in front of the message of a `SprueError` that is raised within."""
    try:
        yield
    except SprueError as error:
        error.message = f"{_label(name)}: {error.message}"
        raise


def number(value: Any, name: str, low: float = -MOST, high: float = MOST) -> float:
    """Return one number from `low` to `high`. True and false count as 1 and 0."""
    is_real = type(value) is float or isinstance(value, Real)  # the first test is many times quicker
    if is_real and low <= value <= high:
        return float(value)
    raise wrong(value, name, f"a number from {low:,.10g} to {high:,.10g}")


def real(value: Any, name: str, low: float = -MOST, high: float = MOST) -> float:
    """Return one number from `low` to `high`, which may not be true or false."""
    if isinstance(value, bool):
        raise wrong(value, name, "a number")
    return number(value, name, low, high)


def whole(value: Any, name: str, low: int, high: int) -> int:
    """Return one integer from `low` to `high`."""
    if isinstance(value, int | np.integer) and not isinstance(value, bool) and low <= value <= high:
        return int(value)
    raise wrong(value, name, f"a whole number from {low:,} to {high:,}")


def switch(value: Any, name: str) -> bool:
    """Return true or false. Neither "no" nor an array may pass for true."""
    if value is False or value is None or isinstance(value, int | np.integer | np.bool_):
        return bool(value)
    raise wrong(value, name, "true or false")


def text(value: Any, name: str) -> str:
    """Return a string that is not blank."""
    if isinstance(value, str) and value.strip():
        return value
    raise wrong(value, name, "a string that is not empty")


def one_of(value: Any, name: str, choices: Collection[str]) -> str:
    """Return one of a few words."""
    if isinstance(value, str) and value in choices:
        return str(value)
    raise wrong(value, name, _either([repr(choice) for choice in choices]))


def several(value: Any, name: str) -> list[Any]:
    """Return the items of a list, tuple or other iterable. One string or path counts as a list of one."""
    if isinstance(value, str | os.PathLike):
        return [value]
    if not isinstance(value, bytes | Mapping):
        with contextlib.suppress(TypeError):
            return list(value)
    raise wrong(value, name, "a list")


def progress_callback(value: Any) -> Progress:
    """Return a `Progress` function. For `None` it is one that does nothing."""
    if value is not None and not callable(value):
        raise wrong(value, "progress", "a function of the number done and the total")
    return (lambda done, total: None) if value is None else value


def worker_count(value: Any) -> int | None:
    """Return a number of processes, or `None` for one on each core."""
    return None if value is None else whole(value, "workers", 1, 4096)


def colour(value: Any, name: str) -> tuple[int, ...]:
    """Return RGB or RGBA from 0 to 255, given as such or as a CSS colour, whose `#` may be left out."""
    from PIL import ImageColor

    if not isinstance(value, str):
        channels = array_of(value, name, "iu", "a colour's name, or 3 or 4 whole numbers")
        if channels.shape not in ((3,), (4,)):
            raise wrong(value, name, "a colour's name, or 3 or 4 whole numbers")
        return tuple(_in_range(channels, name, 0, 255).tolist())
    try:
        return colour(ImageColor.getrgb(f"#{value}" if re.fullmatch(r"[\da-fA-F]+", value) else value), name)
    except ValueError:
        hint = nearest(value, ImageColor.colormap) or "give a name such as white, or digits such as e8edf4"
        raise wrong(value, name, "a colour", hint) from None


def path(value: Any, name: str) -> Path:
    """Return a path, given as `str` or `os.PathLike`. It need not exist."""
    spelt = os.fspath(value) if isinstance(value, os.PathLike) else value
    if isinstance(spelt, str) and spelt and "\0" not in spelt:
        return Path(spelt)
    raise wrong(value, name, "a path")


def output_file(value: Any, name: str, suffixes: Collection[str]) -> Path:
    """Return the path of a file to write, which ends in one of `suffixes` in any letter case."""
    file = _below_folders(path(value, name), name)
    if file.suffix.lower() not in suffixes:
        raise wrong(file, name, f"a file whose name ends in {_either(list(suffixes))}")
    if os.path.isdir(file):
        raise UsageError(f"{_label(name)} must be a file, but {file} is a folder")
    return file


def folder(value: Any, name: str, *, existing: bool) -> Path:
    """Return the path of a folder. Unless it must be `existing`, it may be one that is still to be made."""
    place = _below_folders(path(value, name), name)
    if not os.path.isdir(place) and (existing or os.path.lexists(place)):
        found = "is a file" if os.path.exists(place) else "does not exist"
        raise UsageError(f"{_label(name)} must be a folder, but {place} {found}")
    return place


def numbers(
    values: Any, name: str, shape: tuple[int, ...], low: float = -MOST, high: float = MOST
) -> Doubles:
    """Return numbers from `low` to `high`, as an array of exactly this shape."""
    return _in_range(_shaped(values, name, shape, shape), name, low, high)


def per_member(
    values: Any, name: str, count: int, shape: tuple[int, ...] = (), low: float = -MOST, high: float = MOST
) -> Doubles:
    """Return (count, *shape) numbers, given one value for all members or one for each."""
    return np.full((count, *shape), one_or_each(values, name, count, shape, low, high))


def one_or_each(
    values: Any,
    name: str,
    count: int | None,
    shape: tuple[int, ...] = (),
    low: float = -MOST,
    high: float = MOST,
) -> Any:
    """Return what `per_member` takes, without repeating one value. A `count` of `None` allows only one."""
    if not shape and (count is None or type(values) is float):
        return number(values, name, low, high)
    return _in_range(
        _shaped(values, name, shape, shape if count is None else (count, *shape)), name, low, high
    )


def array_of(values: Any, name: str, kinds: str, what: str) -> Array:
    """Return an array whose `dtype.kind` is among `kinds`. `what` describes it in the error."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):
        array = np.array(None)
    if array.dtype.kind not in kinds and (array.size or not array.ndim):
        raise wrong(values, name, what)
    return array


def _label(name: str) -> str:
    return f"`{name}`" if name.isidentifier() else name


def _either(words: list[str]) -> str:
    return " or ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _below_folders(place: Path, name: str) -> Path:
    if file := next((parent for parent in place.parents if os.path.isfile(parent)), None):
        raise UsageError(f"{_label(name)} cannot be {place}, since {file} is a file")
    return place


def _shaped(values: Any, name: str, *shapes: tuple[int, ...]) -> Doubles:
    array = array_of(values, name, "iuf", "made of numbers")
    if array.shape not in shapes:
        wanted = _either([f"of shape {shape}" if shape else "one number" for shape in dict.fromkeys(shapes)])
        raise UsageError(f"{_label(name)} must be {wanted}, not of shape {array.shape}")
    return array.astype(float)


def _in_range(array: Array, name: str, low: float, high: float) -> Array:
    fine = (array >= low) & (array <= high)
    if not fine.all():
        raise wrong(array[~fine].flat[0].item(), name, f"from {low:,.10g} to {high:,.10g}")
    return array

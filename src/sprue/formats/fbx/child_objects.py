"""Keeps ufbx's objects alive in the child process, and copies their numbers out."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

_kept: list[object] = []


class Held:
    """A ufbx object whose attributes and items are all kept alive."""

    def __init__(self, target: Any) -> None:
        self.target = target

    def __getattr__(self, name: str) -> Any:
        return hold(getattr(self.target, name))

    def __len__(self) -> int:
        return len(self.target)

    def __iter__(self) -> Iterator[Any]:
        return (hold(self.target[index]) for index in range(len(self)))

    def __bool__(self) -> bool:
        return True


def hold(value: Any) -> Any:
    """Keep a value alive for good, and return it. One of ufbx's objects is returned as `Held`."""
    _kept.append(value)
    return Held(value) if type(value).__module__ in ("ufbx", "ufbx._native") else value


def indices(items: Held) -> bytes:
    """Return a list of indices as uint32."""
    return np.fromiter(items.target, np.uint32, len(items)).tobytes()


def numbers(rows: Any) -> bytes:
    """Return the numbers of all the rows as float64."""
    return np.fromiter(chain.from_iterable(rows), np.float64).tobytes()


def stated(element: Any, name: str, default: int) -> int:
    """Return an element's whole-number property, or else that of its template, or else `default`."""
    return int(hold(element.props.target.find_int(name, default)))

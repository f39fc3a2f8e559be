"""The data objects of an `.x` file, whichever way they were written."""

from typing import NamedTuple

import numpy as np

from sprue.assets.checks import MalformedError
from sprue.core.arrays import Array
from sprue.core.text import decode

REFERENCE = b""
"""The kind of `{ name }`, which stands for the object of that name."""

_MIRROR = np.outer((1, 1, -1, 1), (1, 1, -1, 1))


class DataObject:
    """`Kind name { numbers strings children }`. Its numbers are `first:last` of the document's."""

    __slots__ = ("children", "first", "kind", "last", "name", "strings")

    def __init__(self, kind: bytes, name: bytes, first: int, last: int) -> None:
        self.kind = kind
        """In lower case."""
        self.name = name
        self.first = first
        self.last = last
        self.strings: tuple[bytes, ...] = ()
        self.children: list[DataObject] = []


class Document(NamedTuple):
    """All the numbers of a file lie end to end, so that many objects can be read in one step."""

    objects: list[DataObject]
    """Those at the top level."""
    integers: Array
    """(N,) every number, read as an integer."""
    floats: Array
    """(N,) the same numbers, read as floats. Each object's template says which reading is meant."""


class Cursor:
    """Reads one object's numbers in order."""

    def __init__(self, document: Document, item: DataObject) -> None:
        self._document = document
        self._item = item
        self._at = item.first

    def count(self) -> int:
        """One integer."""
        return int(self._document.integers[self._advance(1)][0])

    def integers(self, count: int) -> Array:
        """(count,)."""
        return self._document.integers[self._advance(count)]

    def floats(self, rows: int, columns: int = 1) -> Array:
        """(rows, columns)."""
        return self._document.floats[self._advance(rows * columns)].reshape(rows, columns)

    def rest(self) -> Array:
        """The integers that are left."""
        return self.integers(self._item.last - self._at)

    def _advance(self, count: int) -> slice:
        if not 0 <= count <= self._item.last - self._at:
            raise too_short(self._item)
        self._at += count
        return slice(self._at - count, self._at)


def cut_short() -> MalformedError:
    """The error for a file that stops before its braces close."""
    return MalformedError("the file ends in the middle of an object", "it may be cut short")


def too_short(item: DataObject) -> MalformedError:
    """The error for an object that lacks some of its numbers."""
    name = f" {text(item.name)!r}" if item.name else ""
    return MalformedError(f"the {text(item.kind)}{name} holds fewer numbers than it claims")


def text(name: bytes) -> str:
    """A name or string, which is in the code page of the computer that wrote it."""
    name = name.partition(b"\0")[0]
    return name.decode() if name.isascii() else decode(b"  " + name, "a name").text[2:]


def matrices(numbers: Array) -> Array:
    """(..., 16) stored numbers to (..., 4, 4) right-handed matrices for column vectors."""
    result = np.swapaxes(numbers.reshape(*numbers.shape[:-1], 4, 4), -1, -2) * _MIRROR
    result[..., 3, :] = 0, 0, 0, 1
    return np.asarray(result, float)

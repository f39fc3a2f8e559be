"""The data objects of an `.x` file, in the form that both parsers produce."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from sprue.core.arrays import Array
from sprue.core.damage import MalformedError
from sprue.core.text import decode
from sprue.formats.reading import Reading

REFERENCE = b""
"""The kind of `{ name }`, which stands for the object of that name."""
NUMBER_BYTES = 4
IDENTITY_NUMBERS = np.eye(4, dtype="<f4").tobytes()
"""The identity matrix, which is appended to every file's numbers for frames that have no matrix."""
NO_MATRIX = -1
"""The offset of the appended identity, since it is the last place at which a matrix can start."""

_MIRROR = np.outer((1, 1, -1, 1), (1.0, 1.0, -1.0, 1.0))
_LAST_ROW = np.array([0.0, 0.0, 0.0, 1.0])
_VISIBLE = (
    "Animation",
    "CompressedAnimationSet",
    "FVFData",
    "MeshFaceWraps",
    "NormalmapFilename",
    "Patch",
    "PatchMesh",
    "PatchMesh9",
)
_SHADING = ("EffectInstance", "PMInfo")
_UNREAD = {
    kind.lower().encode(): (code, kind)
    for code, kinds in (("mesh-content-dropped", _VISIBLE), ("mesh-extras-dropped", _SHADING))
    for kind in kinds
}
"""The standard kinds of object that are not read. Kinds that an exporter makes up get no note."""


class DataObject(msgspec.Struct, eq=False, gc=False):
    """One `Kind name { numbers strings children }`. Its numbers are `first:last` of its `XFile`'s."""

    kind: bytes
    """In lower case."""
    name: bytes
    first: int = 0
    last: int = 0
    gap: int = 0
    """In a list of keys, the bytes of tokens that were left on either side of each key's values."""
    strings: tuple[bytes, ...] = ()
    children: list["DataObject"] = []


class XFile(NamedTuple):
    """A parsed file. All its numbers lie end to end, so that many objects can be read in one step."""

    objects: list[DataObject]
    """The objects at the top level."""
    integers: Array
    """(N,) int32: every number, read as an integer."""
    floats: Array
    """(N,) float32: the same numbers, read as floats. Each object's template says which is meant."""

    def rows(self, offsets: ArrayLike, width: int) -> Array:
        """Return (n, width): the floats that start at each of these byte offsets."""
        size = width * NUMBER_BYTES
        windows = np.ndarray(self.floats.nbytes - size + 1, f"V{size}", self.floats, strides=(1,))
        rows: Array = windows[np.asarray(offsets)]
        return rows.view("<f4").reshape(-1, width)

    def matrices(self, offsets: ArrayLike) -> Array:
        """Return the (n, 4, 4) matrices at these byte offsets, right-handed and for column vectors."""
        matrices = np.multiply(self.rows(offsets, 16).reshape(-1, 4, 4).swapaxes(1, 2), _MIRROR, order="C")
        matrices[:, 3] = _LAST_ROW
        return np.asarray(matrices)


class Cursor:
    """Reads one object's numbers in order."""

    __slots__ = ("_at", "_file", "_item")

    def __init__(self, file: XFile, item: DataObject) -> None:
        self._file = file
        self._item = item
        self._at = item.first

    def count(self) -> int:
        """Read one integer."""
        return int(self._file.integers.item(self.skip(1)))

    def integers(self, count: int) -> Array:
        """Read `count` integers."""
        return self._file.integers[self.skip(count) : self._at]

    def floats(self, count: int) -> Array:
        """Read `count` floats."""
        return self._file.floats[self.skip(count) : self._at]

    def rest(self) -> Array:
        """Read all the remaining numbers as integers."""
        return self.integers(self._item.last - self._at)

    def skip(self, count: int) -> int:
        """Pass over `count` numbers, and return the index of the first."""
        first = self._at
        if not 0 <= count <= self._item.last - first:
            raise too_short(self._item)
        self._at = first + count
        return first


def cut_short() -> MalformedError:
    """Return the error for a file that stops before its braces close."""
    return MalformedError("the file ends in the middle of an object", "it may be cut short")


def too_short(item: DataObject) -> MalformedError:
    """Return the error for an object that lacks some of its numbers."""
    return MalformedError(f"{described(item)} holds fewer numbers than it claims")


def described(item: DataObject) -> str:
    """Return an object's kind and name, for a message."""
    return f"the {text(item.kind)}" + (f" {text(item.name)!r}" if item.name else "")


def text(name: bytes) -> str:
    """Decode a name or string, which is in the code page of the computer that wrote it."""
    # The spaces keep the first bytes from being taken for a byte-order mark.
    return name.decode() if name.isascii() else decode(b"  " + name, "a name").text[2:]


def note_unread(objects: Iterable[DataObject], reading: Reading) -> None:
    """Note each object of a standard kind that is not read, such as an `Animation` outside any set."""
    for item in objects:
        if item.kind in _UNREAD:
            code, kind = _UNREAD[item.kind]
            reading.note(code, "objects of the kind {} are not read", kind)

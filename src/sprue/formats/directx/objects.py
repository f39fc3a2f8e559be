"""The data objects of an `.x` file, in the form that both parsers produce."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from sprue.core.arrays import Array
from sprue.core.damage import MalformedError
from sprue.core.text import decode
from sprue.formats.reading import Reading

REFERENCE = b""
"""The kind of `{ name }`, which stands for the object of that name."""
ANIMATIONS = b"{animations}"
"""The kind of one object that stands for a run of `Animation` objects, with all their lists of keys."""
NUMBER_BYTES = 4
LAST_NUMBERS = np.append(np.eye(4), 0).astype("<f4").tobytes()
"""What is appended to every file's numbers: the identity, for frames without a matrix, and a spare number."""
NO_MATRIX = -17
"""The index of the appended identity's first number."""

_MIRROR = np.outer((1, 1, -1, 1), (1.0, 1.0, -1.0, 1.0))
_LAST_ROW = np.array([0.0, 0.0, 0.0, 1.0])
_VISIBLE = (
    "Animation",
    "CompressedAnimationSet",
    "FVFData",
    "MeshFaceWraps",
    "Patch",
    "PatchMesh",
    "PatchMesh9",
)
_EXTRAS = ("EffectInstance", "KeyValuePair", "PMInfo")
_UNREAD = {
    kind.lower().encode(): (code, kind)
    for code, kinds in (("mesh-content-dropped", _VISIBLE), ("mesh-extras-dropped", _EXTRAS))
    for kind in kinds
} | {ANIMATIONS: ("mesh-content-dropped", "Animation")}
"""The well-known kinds of object that are not read."""
_UNDERSTOOD = {
    *(REFERENCE, b"frame", b"frametransformmatrix", b"animationset", b"animtickspersecond"),
    *(b"mesh", b"meshnormals", b"meshtexturecoords", b"meshvertexcolors", b"decldata", b"skinweights"),
    *(b"meshmateriallist", b"material", b"texturefilename", b"normalmapfilename"),
    *(b"template", b"header", b"objectmatrixcomment", b"vertexduplicationindices", b"xskinmeshheader"),
}
"""The kinds that are read, and in the last row those that only repeat or describe the others."""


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
    edges: Sequence[int] = ()
    """In a run of animations, the bounds of its lists of keys. `strings` names the frame of each list."""


class XFile(NamedTuple):
    """A parsed file. All its numbers lie end to end, so that many objects can be read in one step."""

    objects: list[DataObject]
    """The objects at the top level."""
    integers: Array
    """(N,) int32: every number, read as an integer."""
    floats: Array
    """(N,) float32: the same numbers, read as floats. Each object's template says which is meant."""
    stored: bytes
    """The bytes of `floats`."""

    def rows(self, offsets: Array, width: int) -> Array:
        """Return (n, width): the floats that start at each of these byte offsets."""
        size = width * NUMBER_BYTES
        windows = np.ndarray(len(self.stored) - size + 1, f"V{size}", self.stored, 0, (1,))
        rows: Array = windows[offsets]
        return rows.view("<f4").reshape(-1, width)

    def matrices(self, firsts: Iterable[int]) -> Array:
        """Return the (n, 4, 4) `right_handed` matrices that start at these numbers."""
        stored = self.stored
        picked = b"".join([stored[first * NUMBER_BYTES : (first + 16) * NUMBER_BYTES] for first in firsts])
        return right_handed(np.frombuffer(picked, "<f4"))


def right_handed(stored: Array) -> Array:
    """Convert the floats of stored matrices to (n, 4, 4) matrices, right-handed and for column vectors."""
    matrices = stored.reshape(-1, 4, 4).swapaxes(1, 2).astype(float, "C")
    matrices *= _MIRROR
    matrices[:, 3] = _LAST_ROW
    return matrices


class Cursor:
    """Reads one object's numbers in order."""

    __slots__ = ("_at", "_file", "_item")

    def __init__(self, file: XFile, item: DataObject) -> None:
        self._file = file
        self._item = item
        self._at = item.first

    def count(self) -> int:
        """Read one integer."""
        count: int = self._file.integers.item(self.skip(1))
        return count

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
    """Note each object that is not read, such as an `Animation` outside any set."""
    for item in objects:
        if item.kind not in _UNDERSTOOD:
            code, kind = _UNREAD.get(item.kind) or ("mesh-extras-dropped", text(item.kind))
            reading.note(code, "objects of the kind {} are not read", kind)
